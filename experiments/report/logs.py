"""Reading logs into runs: the settings of each, and a small record of each sample."""

import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from inspect_ai.log import EvalLog, EvalSample, read_eval_log, read_eval_log_sample
from inspect_ai.scorer import value_to_float

from timeanchor.errors import InputError
from timeanchor.experiments.prices import Bill, Price, bill_of, read_prices
from timeanchor.experiments.report.sent import SPELLINGS, unsent
from timeanchor.experiments.report.summaries import Summary, is_finished, read_summaries
from timeanchor.runtime.benchmarks import BENCHMARK, Benchmark, benchmark_of_log
from timeanchor.runtime.default_model import NO_MODEL
from timeanchor.runtime.registry import OUR_SCORERS
from timeanchor.runtime.settings import DELIVERY
from timeanchor.runtime.traces import (
    ESTIMATED,
    GRADER,
    METHOD_VERSION,
    READING,
    SOLVER_DIGEST,
    ProgramRecord,
    ScheduleTrace,
)
from timeanchor.scorers.cost import MEASURES, ONE_OFF
from timeanchor.seeding import digest

CARRIED = "carried_from"
"""In a sample's metadata: the task version under which its reply was written."""
LIMITS = ("token_limit", "time_limit", "working_limit", "message_limit", "turn_limit", "cost_limit")
# Reports get published.
SECRET = re.compile(r"(^|[_.])(key|token|secret|password|headers)$")
ARM_NAME = "timeanchor_arm_name"
SOURCE = "source"
"""What a report calls the digest of a local solver, among the settings."""
IMPLEMENTATION = {SOURCE, METHOD_VERSION}
"""The settings in which two methods differ by their nature."""
PRICES = "timeanchor_prices"
"""In a log's metadata: the prices that its comparison was given, by model."""

as_number = value_to_float()


class Record(NamedTuple):
    """One epoch of one item, under one seed."""

    id: str | int
    epoch: int
    uuid: str
    digest: str
    cluster: str
    groups: Mapping[str, Any]
    scores: Mapping[str, float]
    """Empty for an errored sample. Keys that do not apply are left out."""
    references: Mapping[str, float]
    log: Path
    read_answers: tuple[str, ...] = ()
    """The references that needed this item's recorded answers."""
    seed: int | None = None
    """The model's."""
    answer: str | None = None
    target: str = ""
    error: str | None = None
    bill: Bill = Bill()
    grader: str = ""
    """The model that labelled the errors of its log."""

    @property
    def place(self) -> tuple[int | None, str | int, int]:
        return self.seed, self.id, self.epoch


@dataclass(frozen=True)
class Run:
    path: Path
    task: str
    display_name: str
    benchmark: Benchmark
    version: str
    reading: int
    """How replies were read. For a plugin's task, this changes while its version does not."""
    task_args: dict[str, Any]
    name: str
    """What a comparison called this arm, if anything."""
    model: str
    solver: str
    solver_args: dict[str, Any]
    settings: dict[str, Any]
    """All else that can change a score: roles, temperature, limits."""
    records: list[Record]
    unsent: dict[str, str]
    """What became of each setting that the client did not send as given."""
    epochs: int = 1
    other_scorers: tuple[str, ...] = ()
    """Those that are not ours, whose scores may have any range."""
    task_id: str = ""
    """Inspect's, which a retry keeps."""


class Skipped(NamedTuple):
    log: str
    reason: str
    task_id: str = ""

    def __str__(self) -> str:
        return f"Skipped {self.log}: it {self.reason}."


def find_logs(folder: Path) -> list[Path]:
    """Inspect's own listing hides some shards, and drops what it cannot name."""
    if folder.is_file():
        return [folder]
    return sorted([*folder.rglob("*.eval"), *folder.rglob("[0-9][0-9][0-9][0-9]-*T*.json")])


def read_folder(
    folder: Path,
    prices: Mapping[str, Price] | None = None,
    track: Callable[[list[Path]], Iterable[Path]] = iter,
    without: Path | None = None,
) -> tuple[list[Run], list[Skipped]]:
    """Every log in a folder and beneath it, but for those in `without`. Some must be usable."""
    paths = find_logs(folder)
    if not paths:
        raise InputError(f"{folder} holds no logs. Give the --log-dir of an evaluation.")
    if without and not folder.resolve().is_relative_to(without.resolve()):
        paths = [path for path in paths if not path.resolve().is_relative_to(without.resolve())]
    if not paths:
        raise InputError(f"{folder} holds no logs but those in {without}. Give the new ones.")
    runs, skipped = read_runs(track(paths), prices)
    if not runs:
        fix = f"No log is usable in {folder}. Finish one with inspect eval-retry."
        raise InputError("\n".join([*map(str, skipped), fix]))
    return runs, skipped


def read_runs(
    paths: Iterable[Path], prices: Mapping[str, Price] | None = None
) -> tuple[list[Run], list[Skipped]]:
    """`prices` win over those that a log holds."""
    runs, skipped, pool = [], [], _Pool()
    for path in paths:
        task_id = ""
        try:
            log = read_eval_log(path, header_only=True)
            reason, task_id = _unfinished(log), log.eval.task_id
            records = [] if reason else _records(path, log, pool, prices or {})
        except Exception as error:
            # A damaged archive can fail in any layer: zip, zstd, JSON or pydantic.
            reason = f"cannot be read ({type(error).__name__}: {str(error)[:120]})"
        if not reason and not any(record.scores for record in records):
            reason = "holds no scored sample"
        if not reason and len(_method_versions(records)) > 1:
            reason = "was retried with another version of its method, so run it afresh"
        if reason:
            skipped.append(Skipped(str(path), reason, task_id))
        else:
            runs.append(_run(path, log, records))
    return runs, skipped


def missing_runs(runs: Iterable[Run], skipped: Iterable[Skipped]) -> list[str]:
    """The skipped logs that no retry has finished."""
    finished = {run.task_id for run in runs} - {""}
    return [f"{log.log} {log.reason}" for log in skipped if log.task_id not in finished]


def _scorers(log: EvalLog) -> list[str]:
    return [scorer.name.removeprefix("timeanchor/") for scorer in log.eval.scorers or []]


def _benchmark(log: EvalLog) -> Benchmark:
    return benchmark_of_log(log.eval.task.removeprefix("timeanchor/"), _scorers(log))


def _unfinished(log: EvalLog) -> str:
    if log.invalidated:
        return "has invalidated samples"
    return "" if log.status == "success" else f"is unfinished (status {log.status})"


def _settings(log: EvalLog) -> dict[str, Any]:
    spec = log.eval
    settings = {
        **spec.model_generate_config.model_dump(exclude=DELIVERY, exclude_none=True),
        **log.plan.config.model_dump(exclude=DELIVERY, exclude_none=True),
        **spec.config.model_dump(include=set(LIMITS), exclude_none=True),
        **spec.model_args,
    }
    for role, chosen in (spec.model_roles or {}).items():
        models = chosen if isinstance(chosen, list) else [chosen]
        settings[role] = ",".join(model.model for model in models)
        for model in models:
            own = model.config.model_dump(exclude=DELIVERY, exclude_none=True)
            settings |= {f"{role}.{key}": value for key, value in own.items()}
    if source := (spec.metadata or {}).get(SOLVER_DIGEST):
        settings[SOURCE] = str(source)[:8]
    return settings


def _method_versions(records: Iterable[Record]) -> set[int]:
    return {record.groups.get(METHOD_VERSION, 1) for record in records if record.scores}


def version_setting(version: int) -> dict[str, int]:
    """A first version is left out, so that its logs pool with those that recorded none."""
    return {METHOD_VERSION: version} if version != 1 else {}


def _run(path: Path, log: EvalLog, records: list[Record]) -> Run:
    spec, steps = log.eval, log.plan.steps
    settings = _settings(log) | version_setting(max(_method_versions(records)))
    return Run(
        path=path,
        task=spec.task.removeprefix("timeanchor/"),
        display_name=(spec.task_display_name or spec.task).removeprefix("timeanchor/"),
        benchmark=_benchmark(log),
        version=str(spec.task_version),
        reading=(spec.metadata or {}).get(READING, 1),
        task_args=spec.task_args,
        name=(spec.metadata or {}).get(ARM_NAME, ""),
        model="" if spec.model == NO_MODEL else spec.model,
        solver="+".join(step.solver.removeprefix("timeanchor/") for step in steps),
        solver_args={k: v for step in steps for k, v in (step.params_passed or {}).items()},
        settings={name: value for name, value in settings.items() if not SECRET.search(name)},
        records=records,
        unsent=_unsent(settings, records, spec.model),
        epochs=spec.config.epochs or 1,
        other_scorers=tuple(name for name in _scorers(log) if name not in OUR_SCORERS),
        task_id=spec.task_id,
    )


def _unsent(settings: Mapping[str, Any], records: list[Record], model: str) -> dict[str, str]:
    """A client treats every request alike, so the busiest sample and the coder's speak for all."""
    if not any(name.rpartition(".")[2] in (*SPELLINGS, "batch") for name in settings):
        return {}
    found: dict[str, str] = {}
    for key in ("calls", "synthesis_calls"):
        record = max(records, key=lambda record: record.scores.get(key, 0))
        if key == "calls" or record.scores.get(key):
            sample = read_eval_log_sample(record.log, record.id, record.epoch)
            found |= unsent(settings, sample, model)
    return found


class _Pool:
    """Most samples repeat a few small mappings. Sharing them keeps a large report in memory."""

    def __init__(self) -> None:
        self._seen: dict[object, dict[str, Any]] = {}

    def share(self, mapping: dict[str, Any]) -> dict[str, Any]:
        return self._seen.setdefault(tuple(mapping.items()), mapping)


def _records(path: Path, log: EvalLog, pool: _Pool, prices: Mapping[str, Price]) -> list[Record]:
    """In the order of their ids, so that no figure depends on which sample finished first."""
    declared, seed = _benchmark(log), _settings(log).get("seed")
    prices = {**read_prices((log.eval.metadata or {}).get(PRICES) or {}), **prices}
    groups = {CARRIED, METHOD_VERSION, declared.trend}.union(*(t.groups for t in declared.tables))
    found = (_record(s, path, pool, declared, groups, seed, prices) for s in read_summaries(path))
    # A sample that was run again is in the index twice, and the later entry counts.
    latest = {(str(record.id), record.epoch): record for record in found}
    return [latest[key] for key in sorted(latest)]


def _record(
    summary: Summary,
    path: Path,
    pool: _Pool,
    declared: Benchmark,
    groups: set[str],
    seed: int | None,
    prices: Mapping[str, Price],
) -> Record:
    about = summary.get("metadata", {})
    scores = summary["scores"] if is_finished(summary) else {}
    noted: dict[str, Any] = {}
    for name, score in scores.items():
        if name in OUR_SCORERS:
            noted |= score.get("metadata") or {}
    ours = "digest" in about
    cluster = about.get(declared.cluster) if ours or BENCHMARK in about else None
    values, target = numbers(scores, summary), summary["target"]
    answer = next((score.get("answer") for score in scores.values()), None)
    return Record(
        id=summary["id"],
        epoch=summary["epoch"],
        uuid=summary.get("uuid") or f"{path} {summary['id']} {summary['epoch']}",
        digest=sys.intern(str(about["digest"]) if ours else _text_digest(summary)),
        cluster=sys.intern(str(cluster or summary["id"])),
        groups=pool.share({k: about[k] for k in groups if isinstance(about.get(k), str | int)}),
        scores=values,
        references=pool.share(noted.get("references", {})),
        log=path,
        read_answers=tuple(k for k, own in declared.references.items() if own.reads_answers(about)),
        seed=seed,
        answer=answer and sys.intern(answer),
        target=sys.intern(target if isinstance(target, str) else " or ".join(target)),
        error=summary.get("error"),
        bill=_bill(summary, noted.get(GRADER, ""), prices, _counted(values)),
        grader=sys.intern(noted.get(GRADER, "")),
    )


def _bill(
    summary: Summary, grader: str, prices: Mapping[str, Price], counted: float | None
) -> Bill:
    """Inspect adds a grader's tokens to the sample's, but they are no cost of the method."""
    usage = summary.get("model_usage", {})
    if grader and (spent := summary.get("role_usage", {}).get(GRADER)):
        used = usage.get(grader, {})
        own = {key: amount - (spent.get(key) or 0) for key, amount in used.items() if amount}
        left = own.get("total_tokens", -1)
        usage = {model: rest for model, rest in usage.items() if model != grader}
        if left < 0:
            # An earlier grader was another model, and the log no longer says which.
            return Bill()
        usage |= {grader: used | own} if left else {}
    return bill_of(usage, prices, counted)


def _counted(scores: Mapping[str, float]) -> float | None:
    """The tokens of a sample's calls, or None if a back end gave no figures."""
    tokens = scores.get("tokens", 0) + scores.get("synthesis_tokens", 0)
    is_free = not scores or scores.get("calls") == 0
    return tokens if ESTIMATED not in scores and (tokens or is_free) else None


def _text_digest(summary: Summary) -> str:
    given = summary["input"]
    # Messages get fresh ids in every run.
    text = given if isinstance(given, str) else json.dumps([m["content"] for m in given])
    return digest(text, summary["target"])


def numbers(scores: Mapping[str, Any], summary: Summary) -> dict[str, float]:
    """Our scorers' keys under their own names, and anyone else's under the scorer's."""
    found: dict[str, Any] = {}
    for name, score in scores.items():
        value = score["value"]
        if _is_ours(name, value):
            found |= value | {ESTIMATED: (score.get("metadata") or {}).get(ESTIMATED)}
        elif isinstance(value, dict):
            found |= {f"{name}/{k}": as_number(v) for k, v in value.items() if v is not None}
        elif not isinstance(value, list):
            found[name] = as_number(value)
    if found and "tokens" not in found:
        found["tokens"] = sum(u["total_tokens"] for u in summary.get("model_usage", {}).values())
    return {sys.intern(k): v for k, v in found.items() if v is not None and not math.isnan(v)}


def _is_ours(scorer: str, value: object) -> bool:
    """Anyone might call a scorer `cost`, so that one is known by its keys."""
    if scorer not in OUR_SCORERS or not isinstance(value, dict):
        return False
    return scorer != "cost" or value.keys() == {*MEASURES, *ONE_OFF}


def read_sample(log: Path, id: str | int, epoch: int) -> EvalSample:
    return read_eval_log_sample(log, id, epoch, exclude_fields={"events", "attachments"})


def program_of(sample: EvalSample) -> ProgramRecord | None:
    return sample.store_as(ScheduleTrace).program
