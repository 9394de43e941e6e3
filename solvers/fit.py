"""Which solver fits which task. A solver gets its public record here, or stops."""

from collections.abc import Mapping
from typing import Any

from inspect_ai.solver import TaskState

from timeanchor.errors import InputError
from timeanchor.lm_eval.item import ANSWER_KEY
from timeanchor.problems import BaseProblem, ChoiceProblem, PlanProblem, problem_in

BOTH = ("direct", "cot", "few_shot", "raster", "oracle", "guess")
TIMECONFQA = (
    *("mtrace", "mtrace_fast", "self_ask", "comparative", "gkp", "reagent", "micro_act"),
    *("closed_book", "trust_evidence", "anti_evidence"),
)
UNSEENTIMEQA = ("nsmater", "nsmater_fast", "last_vehicle")
MODEL_FREE = ("oracle", "guess", "trust_evidence", "anti_evidence", "last_vehicle")
PROGRAMMING = ("nsmater", "nsmater_fast")
# These read a true timeline or a perturbed one, which a task that a user brings does not have.
NEED_TIMELINES = ("oracle", "trust_evidence", "anti_evidence")
OURS = (*TIMECONFQA, *UNSEENTIMEQA, *BOTH)


def any_problem(state: TaskState, solver: str) -> BaseProblem:
    if solver in OURS:
        check_fit(solver, state.metadata)
    problem = problem_in(state.metadata)
    if problem is None:
        raise _misfit(solver, state.metadata)
    return problem


def conflict_problem(state: TaskState, solver: str) -> ChoiceProblem:
    """The sample's question, options and evidence. On a task without them, stop `solver`."""
    problem = any_problem(state, solver)
    if not isinstance(problem, ChoiceProblem):
        raise _misfit(solver, state.metadata)
    return problem


def plan_problem(state: TaskState, solver: str) -> PlanProblem:
    """The sample's rules, states, events and question. On a task without them, stop `solver`."""
    problem = any_problem(state, solver)
    if not isinstance(problem, PlanProblem):
        raise _misfit(solver, state.metadata)
    return problem


def check_fit(solver: str, metadata: Mapping[str, Any]) -> None:
    """Refuse, before a run, a solver that would stop on a sample with this metadata."""
    if solver not in fitting_solvers(metadata):
        raise _misfit(solver, metadata)


def fitting_solvers(metadata: Mapping[str, Any]) -> tuple[str, ...]:
    problem = problem_in(metadata)
    if ANSWER_KEY not in metadata:
        own = TIMECONFQA if isinstance(problem, ChoiceProblem) else UNSEENTIMEQA
        return () if problem is None else own + BOTH
    if problem is None:
        return ("direct", "cot", "generate")
    return (*(name for name in TIMECONFQA + BOTH if name not in NEED_TIMELINES), "generate")


def _misfit(solver: str, metadata: Mapping[str, Any]) -> InputError:
    problem, fitting = problem_in(metadata), ", ".join(fitting_solvers(metadata))
    if not fitting:
        return InputError(
            f"{solver} runs only on timeanchor's tasks: timeconfqa, unseentimeqa and yaml_task. "
            "Give this task one of Inspect's own solvers, such as generate."
        )
    if ANSWER_KEY not in metadata:
        task = "timeconfqa" if isinstance(problem, ChoiceProblem) else "unseentimeqa"
        return InputError(f"{solver} cannot do {task}. Choose from: {fitting}.")
    fix = ""
    if problem is None and solver not in (*UNSEENTIMEQA, *NEED_TIMELINES):
        fix = " The conflict methods need multiple choice, and doc_to_evidence under metadata."
    return InputError(f"{solver} cannot do this task. Choose from: {fitting}.{fix}")
