"""The tasks of a comparison, from the names of tasks, of suites and of lm-eval group files."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from timeanchor.errors import InputError
from timeanchor.experiments.compare.loading import parameters_of
from timeanchor.experiments.report.arms import spelled
from timeanchor.files.yaml_file import YAML_SUFFIXES
from timeanchor.lm_eval.group import read_group
from timeanchor.runtime.benchmarks import all_benchmarks

TEMPORAL = "temporal"


class SuiteTask(NamedTuple):
    name: str
    args: dict[str, Any]
    """What its group file sets."""

    @property
    def title(self) -> str:
        return f"{self.name} ({spelled(self.args)})" if self.args else self.name

    def taken(self, args: Mapping[str, Any]) -> dict[str, Any]:
        """Those of `args` that the task has a parameter for."""
        known = parameters_of(self.name) if args else None
        return {name: value for name, value in args.items() if known is None or name in known}


def temporal_tasks() -> list[str]:
    """A plugin's benchmarks stay out, so that the suite is the same wherever it is run."""
    return sorted(name for name, own in all_benchmarks().items() if own.skill and "/" not in name)


def tasks_named(names: Sequence[str]) -> list[SuiteTask]:
    """Each task once, however many of the suites hold it."""
    found: list[SuiteTask] = []
    seen = []
    for task in (task for name in names for task in _expand(name)):
        path = Path(task.name).expanduser().resolve() if _is_yaml(task.name) else None
        identity = (path or task.name.removeprefix("timeanchor/"), task.args)
        if identity not in seen:
            seen.append(identity)
            found.append(task)
    return found


def check_task_args(tasks: Sequence[SuiteTask], names: Collection[str]) -> None:
    for name in names:
        if not any(task.taken({name: None}) for task in tasks):
            valid = sorted({own for task in tasks for own in parameters_of(task.name) or ()})
            raise InputError(
                f"None of these tasks has a parameter {name!r}. Check -T. "
                f"They have: {', '.join(valid) or 'none'}."
            )


def _expand(name: str) -> Iterator[SuiteTask]:
    group = read_group(Path(name).expanduser()) if _is_yaml(name) else None
    if group is None:
        yield from _named(name, {})
        return
    for member in group.members:
        # A group file is data, and may be a stranger's.
        if not _is_yaml(member.task) and member.task.partition("@")[0].endswith(".py"):
            raise InputError(
                f"{name} names the Python file {member.task}, and a group runs no code. "
                "Give that task on the command line, beside the group."
            )
        yield from _named(member.task, member.args)


def _named(name: str, args: dict[str, Any]) -> list[SuiteTask]:
    return [SuiteTask(own, args) for own in (temporal_tasks() if name == TEMPORAL else [name])]


def _is_yaml(name: str) -> bool:
    return name.lower().endswith(YAML_SUFFIXES)
