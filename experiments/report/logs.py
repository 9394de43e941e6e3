"""Reading logs into runs: the settings of each, and a small record of each sample."""

import json
import math
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from inspect_ai.log import EvalLog, EvalSample, read_eval_log, read_eval_log_sample
from inspect_ai.scorer import value_to_float

from timeanchor.experiments.report.sent import SPELLINGS, unsent
from timeanchor.experiments.report.summaries import Summary, is_finished, read_summaries
from timeanchor.runtime.benchmarks import BENCHMARK, Benchmark, benchmark_of_log
from timeanchor.runtime.default_model import NO_MODEL
from timeanchor.runtime.registry import OUR_SCORERS
from timeanchor.runtime.settings import DELIVERY
from timeanchor.runtime.traces import ESTIMATED, READING, ProgramRecord, ScheduleTrace
from timeanchor.scorers.cost import MEASURES, ONE_OFF
from timeanchor.seeding import digest

CARRIED = "carried_from"
"""In a sample's metadata: the task version under which its reply was written."""
LIMITS = ("token_limit", "time_limit", "working_limit", "message_limit", "turn_limit", "cost_limit")
# Reports get published.
SECRET = re.compile(r"(^|[_.])(key|token|secret|password|headers)$")
ARM_NAME = "timeanchor_arm_name"

as_number = value_to_float()


class Record(NamedTuple):
    """One epoch of one item."""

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

    @property
    def sent(self) -> dict[str, Any]:
        notes = {k: f"{fate} ({self.settings[k]} was asked for)" for k, fate in self.unsent.items()}
        return self.settings | notes


class Skipped(NamedTuple):
    log: str
    reason: str

    def __str__(self) -> str:
        return f"Skipped {self.log}: it {self.reason}."


def find_logs(folder: Path) -> list[Path]:
    """Inspect's own listing hides some shards, and drops what it cannot name."""
    if folder.is_file():
        return [folder]
    return sorted([*folder.rglob("*.eval"), *folder.rglob("[0-9][0-9][0-9][0-9]-*T*.json")])


def read_runs(paths: Iterable[Path]) -> tuple[list[Run], list[Skipped]]:
    runs, skipped, pool = [], [], _Pool()
    for path in paths:
        try:
            log = read_eval_log(path, header_only=True)
            reason = _unfinished(log)
            records = [] if reason else _records(path, pool, _benchmark(log))
        except Exception as error:
            # A damaged archive can fail in any layer: zip, zstd, JSON or pydantic.
            reason = f"cannot be read ({type(error).__name__}: {str(error)[:120]})"
        if not reason and not any(record.scores for record in records):
            reason = "holds no scored sample"
        if reason:
            skipped.append(Skipped(str(path), reason))
        else:
            runs.append(_run(path, log, records))
    return runs, skipped


def _benchmark(log: EvalLog) -> Benchmark:
    scorers = [scorer.name.removeprefix("timeanchor/") for scorer in log.eval.scorers or []]
    return benchmark_of_log(log.eval.task.removeprefix("timeanchor/"), scorers)


def _unfinished(log: EvalLog) -> str:
    if log.invalidated:
        return "has invalidated samples"
    return "" if log.status == "success" else f"is unfinished (status {log.status})"


def _run(path: Path, log: EvalLog, records: list[Record]) -> Run:
    spec, steps = log.eval, log.plan.steps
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


def _records(path: Path, pool: _Pool, declared: Benchmark) -> list[Record]:
    """In the order of their ids, so that no figure depends on which sample finished first."""
    groups = {CARRIED, declared.trend}.union(*(table.groups for table in declared.tables))
    found = (_record(summary, path, pool, declared, groups) for summary in read_summaries(path))
    # A sample that was run again is in the index twice, and the later entry counts.
    latest = {(str(record.id), record.epoch): record for record in found}
    return [latest[key] for key in sorted(latest)]


def _record(
    summary: Summary, path: Path, pool: _Pool, declared: Benchmark, groups: set[str]
) -> Record:
    about = summary.get("metadata", {})
    scores = summary["scores"] if is_finished(summary) else {}
    references: dict[str, float] = {}
    for name, score in scores.items():
        if name in OUR_SCORERS:
            references |= (score.get("metadata") or {}).get("references", {})
    ours = "digest" in about
    cluster = about.get(declared.cluster) if ours or BENCHMARK in about else None
    return Record(
        id=summary["id"],
        epoch=summary["epoch"],
        uuid=summary.get("uuid") or f"{path} {summary['id']} {summary['epoch']}",
        digest=sys.intern(str(about["digest"]) if ours else _text_digest(summary)),
        cluster=sys.intern(str(cluster or summary["id"])),
        groups=pool.share({k: about[k] for k in groups if isinstance(about.get(k), str | int)}),
        scores=numbers(scores, summary),
        references=pool.share(references),
        log=path,
        read_answers=tuple(k for k, own in declared.references.items() if own.reads_answers(about)),
    )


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
