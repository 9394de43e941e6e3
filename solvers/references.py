"""Solvers that call no model: each runs the reference of its name in the task's declaration."""

from collections.abc import Callable
from typing import ParamSpec

from inspect_ai.solver import Generate, Solver, TaskState, solver

from timeanchor.problems import BaseProblem
from timeanchor.runtime.benchmarks import benchmark_of
from timeanchor.runtime.calls import declare
from timeanchor.runtime.methods import NO_MODEL_CALL, method
from timeanchor.seeding import SeededRandom

P = ParamSpec("P")


def reference(factory: Callable[P, Solver]) -> Callable[P, Solver]:
    """Declare a method that fits each benchmark with a reference of the same name."""
    name = factory.__name__
    declared = method(takes=BaseProblem, cost=NO_MODEL_CALL, needs=lambda b: name in b.references)
    return declared(factory)


@solver
@reference
def oracle() -> Solver:
    """Answer from the true timeline, or from the reference simulator: the ceiling."""
    return _pick("oracle")


@solver
@reference
def guess(seed: int = 0) -> Solver:
    """Pick any option but "I don't know", or any place or vehicle, at random."""
    return _pick("guess", seed)


@solver
@reference
def last_vehicle() -> Solver:
    """Name the last vehicle that the package is loaded into, with no look at any time."""
    return _pick("last_vehicle")


@solver
@reference
def trust_evidence() -> Solver:
    """Answer from the evidence: total drift."""
    return _pick("trust_evidence")


@solver
@reference
def anti_evidence(seed: int = 0) -> Solver:
    """With no memory, reject the evidence's option and prefer one at a gap in the evidence."""
    return _pick("anti_evidence", seed)


@solver
@reference
def repair_evidence(seed: int = 0) -> Solver:
    """With no memory, mend the evidence's gaps and overlaps, and answer from the result."""
    return _pick("repair_evidence", seed)


@solver
@reference
def trust_memory() -> Solver:
    """Answer as a perfect memory of the real facts would, with no look at the evidence."""
    return _pick("trust_memory")


def _pick(name: str, seed: int = 0) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        shortlist = benchmark_of(state.metadata).references[name].shortlist(state.metadata)
        rng = SeededRandom(seed, name, state.sample_id, state.epoch)
        return declare(state, name, f"ANSWER: {rng.pick(shortlist or ['none'])}")

    return solve
