"""Running shards on an existing Ray cluster. Each worker uses its own keys and addresses."""

import os
import tempfile
from collections import deque
from collections.abc import Sequence
from logging import ERROR, getLogger
from pathlib import Path
from typing import Any, NamedTuple

from dotenv import find_dotenv, load_dotenv

from timeanchor.errors import InputError
from timeanchor.experiments.compare.arms import Arm
from timeanchor.experiments.compare.ledger import EarlierWork, Ledger
from timeanchor.experiments.compare.loading import forget_tasks
from timeanchor.experiments.compare.preflight import try_back_ends
from timeanchor.experiments.compare.running import Advance, earlier_work, run_piece
from timeanchor.files.text import write_bytes
from timeanchor.runtime.faults import brief

logger = getLogger(__name__)

# About as many as one process has in flight, so a lost shard costs no more than a kill does.
SHARD_SAMPLES = 16
WORKER_DEATHS = 3
NODE_PATIENCE_SECONDS = 300

Logs = dict[str, bytes]


class Shard(NamedTuple):
    ledger: Ledger
    piece: range


class RayCluster:
    def __init__(self, address: str) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ImportError:
            raise InputError('--ray needs the ray extra: pip install "timeanchor[ray]".') from None
        self._ray: Any = ray
        try:
            ray.init(address, logging_level=ERROR, ignore_reinit_error=True)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"No Ray cluster answers at {address}: {brief(error)} "
                "Start one with `ray start --head`."
            ) from error

    def try_back_ends(self, arms: Sequence[Arm]) -> None:
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        trials = {
            node["NodeManagerAddress"] + f" ({node['NodeID'][:8]})": self._ray.remote(_try_node)
            .options(
                num_cpus=0,
                scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False),
            )
            .remote(list(arms), Path.cwd())
            for node in self._ray.nodes()
            if node["Alive"] and node["Resources"].get("CPU")
        }
        if not trials:
            raise InputError("The Ray cluster has no node with a CPU. Add one with `ray start`.")
        for node, trial in trials.items():
            try:
                fault = self._ray.get(trial, timeout=NODE_PATIENCE_SECONDS)
            except self._ray.exceptions.RayError as error:
                fault = f"{_last_line(error)} Every node needs this version of timeanchor."
            if fault:
                raise InputError(f"On the Ray node {node}: {fault}")

    def run(self, ledgers: Sequence[Ledger], target: int, advance: Advance) -> None:
        shards = [
            Shard(ledger, piece)
            for ledger in ledgers
            for piece in ledger.pieces(target, max(1, SHARD_SAMPLES // ledger.arm.epochs))
        ]
        waiting = deque(sorted(shards, key=lambda shard: shard.piece.start))
        flying: dict[Any, Shard] = {}
        try:
            while waiting or flying:
                self._launch(waiting, flying, ledgers)
                (ready,), _ = self._ray.wait(list(flying))
                ledger, piece = flying.pop(ready)
                before = ledger.missing(target)
                self._collect(ready, ledger, piece)
                advance(ledger.arm, before - ledger.missing(target))
                if any(own.start == piece.start for own in ledger.pieces(target)):
                    # Its back end is down, and every further shard would wait out its retries.
                    waiting = deque(shard for shard in waiting if shard.ledger is not ledger)
        finally:
            for reference in flying:
                self._ray.cancel(reference, force=True)
        for ledger in ledgers:
            ledger.publish()

    def _launch(
        self, waiting: deque[Shard], flying: dict[Any, Shard], ledgers: Sequence[Ledger]
    ) -> None:
        room = max(1, int(self._ray.cluster_resources().get("CPU", 1)))
        for _ in range(len(waiting)):
            if len(flying) >= room:
                return
            shard = ledger, piece = waiting.popleft()
            # A shard that may have to make a program runs alone, so that only one is made.
            busy = any(other.ledger.work == ledger.work for other in flying.values())
            if busy and ledger.work_keys(piece) - ledger.finished_work().keys():
                waiting.append(shard)
                continue
            earlier = {
                e.path.name: e.path.read_bytes() for e in ledger.parts().get(piece.start, [])[-1:]
            }
            job = self._ray.remote(_run_shard).options(
                max_retries=WORKER_DEATHS, scheduling_strategy="SPREAD"
            )
            programs = earlier_work(ledgers, ledger.work)
            flying[job.remote(ledger.arm, piece, earlier, programs, Path.cwd())] = Shard(*shard)

    def _collect(self, reference: Any, ledger: Ledger, piece: range) -> None:
        try:
            logs: Logs = self._ray.get(reference)
        except self._ray.exceptions.RayError as error:
            logger.warning(f"A shard of {ledger.arm.label} failed: {_last_line(error)}")
            return
        for name, data in logs.items():
            write_bytes(ledger.work / str(piece.start) / name, data)


def _last_line(error: Exception) -> str:
    return brief(str(error).strip().rpartition("\n")[2])


def _settle(arms: Sequence[Arm], home: Path) -> None:
    """Make a worker see the files that the command saw, or say that it cannot."""
    if home.is_dir():
        os.chdir(home)
    load_dotenv(find_dotenv(usecwd=True))
    if any(arm.read_inputs() != arm.inputs for arm in arms):
        forget_tasks()
    for arm in arms:
        if arm.read_inputs() != arm.inputs:
            raise InputError(
                f"The items or files of {arm.label} differ from those where the command runs. "
                "Give every node the same files, at the same paths."
            )


def _try_node(arms: Sequence[Arm], home: Path) -> str:
    try:
        _settle(arms, home)
        try_back_ends(arms)
    except InputError as error:
        return str(error)
    return ""


def _run_shard(arm: Arm, piece: range, earlier: Logs, programs: EarlierWork, home: Path) -> Logs:
    _settle([arm], home)
    with tempfile.TemporaryDirectory(prefix="timeanchor-") as scratch:
        for name, data in earlier.items():
            Path(scratch, name).write_bytes(data)
        run_piece([arm], piece, Path(scratch), programs, lambda arm, samples: None)
        made = (path for path in Path(scratch).glob("*.eval") if path.name not in earlier)
        return {path.name: path.read_bytes() for path in sorted(made)}
