"""Model-free references: the ceiling, the floor and the shortcuts. They may read the answers."""

from collections.abc import Callable

from inspect_ai.solver import Generate, Solver, TaskState, solver

from timeanchor.datasets.timeconfqa.item import ConflictItem
from timeanchor.datasets.timeconfqa.references import against_evidence, from_evidence, from_truth
from timeanchor.errors import whole_number
from timeanchor.problems import ChoiceProblem
from timeanchor.runtime.calls import declare
from timeanchor.runtime.registry import with_short_name
from timeanchor.scheduling.logistics import oracle as simulator
from timeanchor.scorers.records import item_of
from timeanchor.seeding import SeededRandom
from timeanchor.solvers.fit import any_problem, conflict_problem, plan_problem


@with_short_name(solver)
def oracle() -> Solver:
    """Answer from the true timeline, or from the reference simulator: the ceiling."""

    def truth(state: TaskState, name: str) -> list[str]:
        problem = any_problem(state, name)
        if not isinstance(problem, ChoiceProblem):
            return simulator.locate(problem, state.metadata["level"])[:1]
        return from_truth(item_of(state))

    return _reference("oracle", truth)


@with_short_name(solver)
def guess(seed: int = 0) -> Solver:
    """Pick any option but "I don't know", or any place or vehicle, at random: the floor."""

    def anything(state: TaskState, name: str) -> list[str]:
        problem = any_problem(state, name)
        return (
            list(problem.candidates)
            if isinstance(problem, ChoiceProblem)
            else simulator.known_ids(problem)
        )

    return _reference("guess", anything, seed)


@with_short_name(solver)
def last_vehicle() -> Solver:
    """Name the last vehicle that the package is loaded into, with no look at any time."""
    return _reference(
        "last_vehicle", lambda state, name: [simulator.last_vehicle(plan_problem(state, name))]
    )


@with_short_name(solver)
def trust_evidence() -> Solver:
    """Answer from the evidence: total drift."""
    return _reference("trust_evidence", lambda state, name: from_evidence(_item(state, name)))


@with_short_name(solver)
def anti_evidence(seed: int = 0) -> Solver:
    """With no memory, reject the evidence's option and prefer one at a gap in the evidence."""
    return _reference(
        "anti_evidence", lambda state, name: against_evidence(_item(state, name)), seed
    )


def _item(state: TaskState, name: str) -> ConflictItem:
    conflict_problem(state, name)
    return item_of(state)


def _reference(
    name: str, shortlist: Callable[[TaskState, str], list[str]], seed: int = 0
) -> Solver:
    whole_number("seed", seed)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        rng = SeededRandom(seed, name, state.sample_id, state.epoch)
        return declare(state, name, f"ANSWER: {rng.pick(shortlist(state, name) or ['none'])}")

    return solve
