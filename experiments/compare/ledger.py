"""What each arm has done, read from its logs and from nothing else.

An arm's log in the log folder holds a finished run of its first items. Further items run as
parts under `in-progress/`, each an eval set named after its first position. Finished parts are
merged into that log, which is replaced in one step, and are only then deleted.
"""

import shutil
import tempfile
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from logging import getLogger
from pathlib import Path
from typing import Any, NamedTuple

from inspect_ai import task_with
from inspect_ai.log import (
    RecoveryNotAvailable,
    merge_eval_log_shards,
    read_eval_log,
    recover_eval_log,
    write_eval_log,
)

from timeanchor.errors import InputError
from timeanchor.experiments.compare.arms import Arm
from timeanchor.experiments.compare.spending import Usage
from timeanchor.experiments.report.logs import numbers, read_sample
from timeanchor.experiments.report.summaries import is_finished, read_summaries
from timeanchor.files.text import write_bytes
from timeanchor.files.yaml_file import is_yaml
from timeanchor.runtime.back_end import BROKEN
from timeanchor.runtime.traces import ESTIMATED

logger = getLogger(__name__)

IN_PROGRESS = "in-progress"
ARM_KEY = "timeanchor_arm"

EarlierWork = list[tuple[Hashable, Any]]
"""Results of a method's shared work, each with its key."""


class SampleRun(NamedTuple):
    """One sample that was run."""

    id: str
    epoch: int
    finished: bool
    usage: Usage
    calls: float
    own_share: float
    """The share of `usage` that was not program synthesis."""
    log: Path
    blocked: bool
    estimated: bool
    """Whether the back end reported no tokens."""


class Entry(NamedTuple):
    """One log."""

    path: Path
    arm: str
    status: str
    error: str
    size: int
    """How many items it was to run."""
    samples: Mapping[str, SampleRun]
    """By uuid, which a sample keeps when a retry copies it."""


class Ledger:
    def __init__(self, arm: Arm, log_dir: Path, limit: int | None) -> None:
        self.arm = arm
        self.log = log_dir / f"{arm.key}.eval"
        self.work = log_dir / IN_PROGRESS / arm.setup
        self.shared_work = arm.method.shared_work if arm.method else None
        self.samples = list(arm.load_task().dataset)
        self.ids = [n if s.id is None else s.id for n, s in enumerate(self.samples, start=1)]
        self.goal = min(len(self.ids), limit or len(self.ids))
        self._places = {str(id): place for place, id in enumerate(self.ids)}

    @property
    def done(self) -> int:
        """How many of the first items are in the arm's log."""
        return self._published().size if self.log.exists() else 0

    def parts(self) -> dict[int, list[Entry]]:
        """The arm's logs in each part, oldest first, by the part's first position."""
        parts: dict[int, list[Entry]] = {}
        for path in sorted(self.work.glob("*/*.eval"), key=lambda path: path.stat().st_mtime_ns):
            entry = _entry(path)
            if entry and entry.arm == self.arm.key:
                parts.setdefault(int(path.parent.name), []).append(entry)
        return parts

    def paid(self) -> list[SampleRun]:
        entries = [entry for part in self.parts().values() for entry in part]
        entries += [self._published()] if self.log.exists() else []
        return list({uuid: s for entry in entries for uuid, s in entry.samples.items()}.values())

    def missing(self, target: int) -> int:
        """How many samples are yet to run, over all epochs, for the first `target` items."""
        target = min(target, self.goal)
        held = {(s.id, s.epoch) for s in self.paid() if s.finished and self._places[s.id] < target}
        return target * self.arm.epochs - len(held)

    def pieces(self, target: int, largest: int | None = None) -> Iterator[range]:
        """The runs of positions that are unfinished among the first `target`."""
        at, parts, target = self.done, self.parts(), min(target, self.goal)
        while at < target:
            if whole := _finished(parts.get(at, [])):
                at += whole.size
                continue
            end = min([target, at + (largest or target), *(p for p in parts if p > at)])
            # Cutting a part short would drop the samples that it has paid for.
            held = (s for entry in parts.get(at, []) for s in entry.samples.values() if s.finished)
            end = max([end, *(self._places[sample.id] + 1 for sample in held)])
            yield range(at, end)
            at = end

    def last_error(self) -> str:
        errors = [entry.error for part in self.parts().values() for entry in part if entry.error]
        return errors[-1] if errors else ""

    def recover(self) -> None:
        """After a kill, move the samples that only Inspect's buffer holds into their logs."""
        for path in self.work.glob("*/*.eval"):
            if _entry(path) is None:
                logger.warning(f"{path} cannot be read, so its samples are run again.")
                path.replace(path.with_suffix(".damaged"))
        for part in self.parts().values():
            finished = (s for entry in part for s in entry.samples.values() if s.finished)
            if BROKEN in part[-1].error and all(sample.blocked for sample in finished):
                # The first few rejections passed for blocks, before the pattern showed.
                for entry in part:
                    entry.path.unlink()
            elif part[-1].status == "started":
                with suppress(RecoveryNotAvailable):
                    recover_eval_log(str(part[-1].path), untrusted_metrics="warn")
        for part in self.parts().values():
            for entry in part:
                self._respell(entry.path)

    def publish(self) -> None:
        """Merge the finished parts that follow on from the arm's log into it."""
        done, parts = self.done, self.parts()
        shards = [self.log] if done else []
        while whole := _finished(parts.get(done, [])):
            shards.append(whole.path)
            done += whole.size
        if done > self.done:
            self._replace_log(shards, done)
        self.drop_parts(before=done)

    def drop_parts(self, before: int) -> None:
        for start, entries in self.parts().items():
            for entry in entries if start < before else []:
                entry.path.unlink(missing_ok=True)
        for part in self.work.glob("*"):
            if not any(part.glob("*.eval")) and not any(part.glob("*.damaged")):
                shutil.rmtree(part, ignore_errors=True)
        for folder in (self.work, self.work.parent):
            with suppress(OSError):
                folder.rmdir()

    def work_keys(self, places: Iterable[int]) -> set[Hashable]:
        """The pieces of shared work, such as programs, that these items need."""
        work = self.shared_work
        return {work.key(self.samples[place].metadata or {}) for place in places} if work else set()

    def finished_work(self) -> dict[Hashable, SampleRun]:
        """For each piece of shared work that is done, a sample that used it."""
        finished = (run for run in self.paid() if run.finished) if self.shared_work else ()
        return {key: run for run in finished for key in self.work_keys([self._places[run.id]])}

    def earlier_work(self) -> EarlierWork:
        """What finished samples used. The arm's other samples must use it too."""
        found = []
        for key, run in self.finished_work().items():
            store = read_sample(run.log, self.ids[self._places[run.id]], run.epoch).store
            if self.shared_work and (result := store.get(self.shared_work.store_key)):
                found.append((key, result))
        return found

    def _respell(self, path: Path) -> None:
        """Have a log name the task's YAML as this command does.

        A group may reach the same file by another path. The arm's key shows that the items are
        the same, but Inspect would neither go on with such a log nor merge it.
        """
        if not is_yaml(self.arm.task):
            return
        log, now = read_eval_log(path, header_only=True), self.arm.task
        if log.status == "started" or log.eval.task_args.get("path") == now:
            return
        log.eval.task_args["path"] = log.eval.task_args_passed["path"] = now
        with tempfile.TemporaryDirectory(prefix="timeanchor-") as scratch:
            draft = Path(shutil.copy(path, scratch))
            write_eval_log(log, draft, header_only=True)
            write_bytes(path, draft.read_bytes())

    def _published(self) -> Entry:
        entry = _entry(self.log)
        if entry is None or entry.status != "success":
            raise InputError(f"{self.log} is damaged. Restore it, or delete it to run it again.")
        return entry

    def _replace_log(self, shards: list[Path], done: int) -> None:
        if len(shards) == 1:
            shards[0].replace(self.log)
            return
        with tempfile.TemporaryDirectory(prefix="timeanchor-") as scratch:
            for number, shard in enumerate(shards):
                folder = Path(scratch, "all.shards", str(number))
                folder.mkdir(parents=True)
                shutil.copyfile(shard, folder / "shard.eval")
                self._respell(folder / "shard.eval")
            task = self.arm.load_task()
            if "epochs" in self.arm.options:
                task = task_with(task, epochs=self.arm.epochs)
            merged = Path(scratch, "all.eval")
            merge_eval_log_shards(str(merged), task, sample_ids=self.ids[:done])
            draft = self.log.with_suffix(".tmp")
            shutil.copyfile(merged, draft)
            draft.replace(self.log)


def _finished(entries: list[Entry]) -> Entry | None:
    return next((entry for entry in reversed(entries) if entry.status == "success"), None)


def _entry(path: Path) -> Entry | None:
    stat = path.stat()
    return _read(path, stat.st_mtime_ns, stat.st_size)


@lru_cache(maxsize=4096)
def _read(path: Path, *_version: int) -> Entry | None:
    try:
        log = read_eval_log(path, header_only=True)
        samples = {summary["uuid"]: _paid(summary, path) for summary in read_summaries(path)}
    except Exception:
        # A damaged archive can fail in any layer: zip, zstd, JSON or pydantic.
        return None
    arm, size = (log.eval.metadata or {}).get(ARM_KEY, ""), len(log.eval.dataset.sample_ids or [])
    return Entry(path, arm, log.status, log.error.message if log.error else "", size, samples)


def _paid(summary: dict[str, Any], path: Path) -> SampleRun:
    usage = {
        model: (used["total_tokens"] - used["output_tokens"], used["output_tokens"])
        for model, used in summary.get("model_usage", {}).items()
    }
    cost = summary.get("scores", {}).get("cost", {}).get("value", {})
    one_off = cost.get("synthesis_tokens")
    share = cost["tokens"] / (cost["tokens"] + one_off) if one_off else 1.0
    calls = cost.get("calls", summary.get("turn_count", 0))
    scores = numbers(summary.get("scores", {}), summary)
    flags = (bool(scores.get(key)) for key in ("blocked", ESTIMATED))
    return SampleRun(
        str(summary["id"]),
        summary["epoch"],
        is_finished(summary),
        usage,
        calls,
        share,
        path,
        *flags,
    )
