"""The arms of a comparison: one solver on one model, with all that shapes its scores."""

import hashlib
import inspect
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from inspect_ai import Task
from inspect_ai.dataset import Dataset
from inspect_ai.util import registry_create

from timeanchor.errors import InputError
from timeanchor.experiments.compare.loading import load_task
from timeanchor.experiments.compare.settings import ArmSettings, Comparison, split_solver
from timeanchor.experiments.compare.suites import SuiteTask, check_task_args, suite_of
from timeanchor.experiments.report.arms import method_label
from timeanchor.runtime.benchmarks import Benchmark, benchmark_of
from timeanchor.runtime.default_model import NO_MODEL
from timeanchor.runtime.methods import WORK_INPUTS, Method, all_methods, is_model_free, method_named
from timeanchor.runtime.settings import DELIVERY
from timeanchor.runtime.traces import READING
from timeanchor.seeding import digest

ModelChoice = dict[str, Any]

SUITE_SOLVER = "cot"


@dataclass(frozen=True)
class Arm:
    """Plain data, so that it can be sent to another machine."""

    name: str
    task: str
    task_args: dict[str, Any]
    solver: str
    solver_args: dict[str, Any]
    model: str
    model_args: dict[str, Any]
    base_url: str | None
    roles: dict[str, ModelChoice]
    options: dict[str, Any]
    inputs: str = ""
    """A digest of the items, the task's version, and the files that the solver reads."""
    task_title: str = ""
    """Its task, as a suite shows it. It is no part of the key, so a suite resumes a lone task."""

    @cached_property
    def setup(self) -> str:
        """Names all but the model. Arms with one setup run side by side."""
        scoring = {k: v for k, v in self.options.items() if k not in {*DELIVERY, "max_samples"}}
        roles = {role: choice | {"base_url": None} for role, choice in self.roles.items()}
        parts = (self.name, self.task_args, self.solver, self.solver_args, self.model_args, roles)
        return f"{_slug(self.name or self.solver)}-{digest(parts, scoring, self.inputs)[:8]}"

    @property
    def key(self) -> str:
        return f"{self.setup}-{_slug(self.model)}-{digest(self.model)[:4]}"

    @property
    def method_label(self) -> str:
        return method_label(self.name, self.solver, self.solver_args)

    @property
    def label(self) -> str:
        own = self.method_label + ("" if self.model == NO_MODEL else f" on {self.model}")
        return f"{self.task_title}: {own}" if self.task_title else own

    @property
    def method(self) -> Method | None:
        return method_named(self.solver)

    @property
    def solver_spec(self) -> str:
        """Inspect takes a name for a path if there is such a file or folder."""
        is_hidden = self.method and "/" not in self.solver and Path(self.solver).exists()
        return f"timeanchor/{self.solver}" if is_hidden else self.solver

    @property
    def epochs(self) -> int:
        return int(self.options.get("epochs") or self.load_task().epochs or 1)

    @property
    def main_model(self) -> ModelChoice:
        return {"model": self.model, "base_url": self.base_url, "model_args": self.model_args}

    @property
    def back_ends(self) -> list[ModelChoice]:
        return [] if self.model == NO_MODEL else [self.main_model, *self.roles.values()]

    def load_task(self) -> Task:
        return load_task(self.task, self.task_args)

    def read_inputs(self) -> str:
        """With this in its name, an arm whose files were edited never resumes on old samples."""
        task = self.load_task()
        about = task.metadata or {}
        reading = [about[READING]] if READING in about else []
        return digest(task.name, task.version, self._read_files(), *reading)

    def earlier_inputs(self) -> list[str]:
        """What the first release called the same inputs. A plugin's version has not changed."""
        task, files = self.load_task(), self._read_files()
        versions = [task.version, *["1-A"] * (task.version in ("2-A", "3-A"))]
        names = (digest(task.name, version, files) for version in versions)
        return [name for name in names if name != self.inputs]

    def _read_files(self) -> str:
        found = hashlib.sha256()
        for sample in self.load_task().dataset:
            given = sample.input
            text = given if isinstance(given, str) else [message.text for message in given]
            own = (sample.metadata or {}).get("digest")
            found.update(digest(sample.id, own or [text, sample.target, sample.choices]).encode())
            if self.method and self.method.shared_work:
                found.update((sample.metadata or {}).get(WORK_INPUTS, "").encode())
        source = None if self.method else self.solver.partition("@")[0]
        for value in (source, *self.solver_args.values()):
            for file in _files(value):
                found.update(file.name.encode() + file.read_bytes())
        return found.hexdigest()


class Plan(NamedTuple):
    arms: list[Arm]
    notes: list[str]
    """What the user must be told, such as which solvers are skipped on which tasks."""
    benchmarks: list[Benchmark]
    """All that were asked for, even one on which every solver is skipped."""


def plan_of(comparison: Comparison) -> Plan:
    """Every arm on every task, checked as far as it can be without a model."""
    tasks, notes = suite_of(comparison.tasks)
    is_suite = len(tasks) > 1 or tasks[0].name not in comparison.tasks
    wanted = [*(ArmSettings(solver=name) for name in comparison.solvers), *comparison.arms]
    if not wanted and not is_suite:
        raise InputError("No solver was given. Add one or more, as --solver direct --solver cot.")
    wanted = wanted or [ArmSettings(solver=SUITE_SOLVER)]
    if is_suite:
        check_task_args(tasks, [name for own in (comparison, *wanted) for name in own.task_args])
    arms: dict[str, Arm] = {}
    benchmarks: list[Benchmark] = []
    misfits: dict[str, dict[str, str]] = defaultdict(dict)
    for task, own in product(tasks, wanted):
        for arm in _expand(comparison, own, task, is_suite):
            samples = _load(arm).dataset[: comparison.limit]
            benchmarks += [benchmark_of(sample.metadata or {}) for sample in samples[:1]]
            if reason := _misfit(arm, samples):
                if not is_suite:
                    raise InputError(reason)
                misfits[arm.method_label][task.title] = reason
                continue
            _check_solver(arm)
            arm = replace(arm, inputs=arm.read_inputs())
            if arms.setdefault(arm.key, arm) is not arm:
                raise InputError(f"{arm.label} is given twice. Drop one, or name them as arms.")
    notes += _skip_notes(list(arms.values()), misfits)
    for name in comparison.solver_args:
        if not any(name in arm.solver_args for arm in arms.values()):
            raise InputError(f"None of these solvers has a parameter {name!r}. Check -S.")
    return Plan(list(arms.values()), notes, benchmarks)


def _skip_notes(arms: Sequence[Arm], misfits: Mapping[str, Mapping[str, str]]) -> list[str]:
    for method, reasons in misfits.items():
        if not any(arm.method_label == method for arm in arms):
            listed = (f"  {task}: {reason}" for task, reason in reasons.items())
            raise InputError("\n".join([f"{method} fits none of these tasks.", *listed]))
    return [
        f"Skipped {method} on {', '.join(reasons)}, which it does not fit."
        for method, reasons in misfits.items()
    ]


def _load(arm: Arm) -> Task:
    try:
        return arm.load_task()
    except InputError as error:
        if not arm.task_title:
            raise
        raise InputError(f"{arm.task_title}: {error}") from error


def _expand(shared: Comparison, own: ArmSettings, task: SuiteTask, is_suite: bool) -> Iterator[Arm]:
    given = shared.task_args | own.task_args
    task_args = task.args | (task.taken(given) if is_suite else given)
    solver, inline = split_solver(own.solver)
    declared = method_named(solver)
    solver = declared.name if declared else solver
    # Those of a solver that declares nothing are not known before it is built.
    takes = inspect.signature(declared.factory).parameters if declared else None
    common = {k: v for k, v in shared.solver_args.items() if takes is None or k in takes}
    options = {k: v for k, v in (shared.options | own.options).items() if v is not None}
    model_free = is_model_free(solver)
    models = [NO_MODEL] if model_free else [own.model] if own.model else shared.models
    if not models:
        raise InputError(f"{solver} needs a model. Add one or more, as --model openai/gpt-5.4.")
    roles = {} if model_free else shared.model_roles | own.model_roles
    for model in models:
        yield Arm(
            name=own.name,
            task=task.name,
            task_args=task_args,
            solver=solver,
            solver_args=common | own.solver_args | inline,
            model=model,
            model_args={} if model_free else shared.model_args | own.model_args,
            base_url=None if model_free else own.model_base_url or shared.model_base_url,
            roles={r: {"model": c} if isinstance(c, str) else c for r, c in roles.items()},
            options=options,
            task_title=task.title if is_suite else "",
        )


def _misfit(arm: Arm, samples: Dataset) -> str:
    """Why the solver cannot do these samples, or ""."""
    if arm.method is None:
        return ""
    try:
        for sample in samples:
            arm.method.check(sample.metadata or {})
    except InputError as error:
        return str(error)
    return ""


def _check_solver(arm: Arm) -> None:
    if not arm.method and Path(arm.solver.partition("@")[0]).is_file():
        return
    try:
        registry_create("solver", arm.solver_spec, **arm.solver_args)
    except LookupError:
        raise InputError(
            f"There is no solver {arm.solver!r}. Choose from {', '.join(sorted(all_methods()))}, "
            "or give PACKAGE/SOLVER or FILE.py@SOLVER."
        ) from None
    except TypeError as error:
        raise InputError(f"The solver {arm.solver} cannot be built: {error}.") from error


def _files(value: object) -> list[Path]:
    try:
        path = Path(value).expanduser() if isinstance(value, str) and value else None
        if path is None or not path.exists():
            return []
        return [f for f in (sorted(path.glob("[!.]*")) if path.is_dir() else [path]) if f.is_file()]
    except (OSError, ValueError):
        # The value is text, such as a prompt, that no path can be.
        return []


def _slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")[-40:] or "arm"
