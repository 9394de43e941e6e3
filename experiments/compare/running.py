"""Running one run of items for arms that share a setup, as an Inspect eval set."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

from inspect_ai import Task, eval_set, task_with
from inspect_ai.dataset import MemoryDataset
from inspect_ai.solver import SolverSpec, TaskState

from timeanchor.experiments.compare.arms import Arm
from timeanchor.experiments.compare.ledger import ARM_KEY, EarlierWork, Ledger
from timeanchor.experiments.compare.loading import load_model
from timeanchor.experiments.compare.preflight import try_back_ends
from timeanchor.experiments.report.logs import ARM_NAME
from timeanchor.runtime.methods import EARLIER_WORK
from timeanchor.runtime.settings import MOST_RETRIES

# Each request has had its own retries by then. A second go mends what broke only once.
TASK_RETRIES = 1

Advance = Callable[[Arm, int], None]


class Runner(Protocol):
    def try_back_ends(self, arms: Sequence[Arm]) -> None: ...

    def run(self, ledgers: Sequence[Ledger], target: int, advance: Advance) -> None:
        """Leave logs of each arm's first `target` items, as far as they can be run."""


class ThisProcess:
    def try_back_ends(self, arms: Sequence[Arm]) -> None:
        try_back_ends(arms)

    def run(self, ledgers: Sequence[Ledger], target: int, advance: Advance) -> None:
        batches: dict[tuple[Path, range], list[Ledger]] = defaultdict(list)
        for ledger in ledgers:
            for piece in ledger.pieces(target):
                batches[ledger.work, piece].append(ledger)
        failed: set[Ledger] = set()
        for (work, piece), batch in batches.items():
            if batch := [ledger for ledger in batch if ledger not in failed]:
                arms, programs = [ledger.arm for ledger in batch], earlier_work(ledgers, work)
                run_piece(arms, piece, work / str(piece.start), programs, advance)
            for ledger in batch:
                ledger.publish()
                if ledger.done < piece.stop:
                    failed.add(ledger)


def earlier_work(ledgers: Sequence[Ledger], work: Path) -> EarlierWork:
    """The shared work that is already in use in one setup."""
    return [found for ledger in ledgers if ledger.work == work for found in ledger.earlier_work()]


def run_piece(
    arms: Sequence[Arm], piece: range, folder: Path, programs: EarlierWork, advance: Advance
) -> None:
    """Run, or go on with, the eval set in `folder`. The logs say how it went."""
    first = arms[0]
    options: dict[str, Any] = {"max_retries": MOST_RETRIES, **first.options}
    eval_set(
        [_task(arm, programs, advance) for arm in arms],
        log_dir=str(folder),
        # As a spec, the solver is recorded, so `inspect eval-retry` would use it too.
        solver=SolverSpec(first.solver_spec, first.solver_args, first.solver_args),
        model=None,
        limit=(piece.start, piece.stop),
        retry_attempts=TASK_RETRIES,
        log_dir_allow_dirty=True,
        log_format="eval",
        # Resuming needs these, whatever the task or the environment asks for.
        fail_on_error=True,
        score_on_error=False,
        log_samples=True,
        log_realtime=True,
        display="none",
        ctl_server=False,
        **options,
    )


def _task(arm: Arm, programs: EarlierWork, advance: Advance) -> Task:
    task = arm.load_task()
    own_cleanup = task.cleanup
    if programs and arm.method and (work := arm.method.shared_work):
        samples = [sample.model_copy() for sample in task.dataset]
        for sample in samples:
            own = work.key(sample.metadata or {})
            earlier = [result for key, result in programs if key == own]
            sample.metadata = {**(sample.metadata or {}), EARLIER_WORK: earlier}
        task = task_with(task, dataset=MemoryDataset(samples, name=task.dataset.name))

    async def count(state: TaskState) -> None:
        advance(arm, 1)
        if own_cleanup:
            await own_cleanup(state)

    roles = {role: load_model(choice) for role, choice in arm.roles.items()}
    return task_with(
        task,
        model=load_model(arm.main_model),
        model_roles={**(task.model_roles or {}), **roles},
        metadata={**(task.metadata or {}), ARM_KEY: arm.key, ARM_NAME: arm.name},
        cleanup=count,
    )
