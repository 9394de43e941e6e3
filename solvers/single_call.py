"""The baselines that make one model call."""

from inspect_ai.solver import Generate, Solver, TaskState, solver

from timeanchor.errors import flag
from timeanchor.lm_eval.item import answer_key_of
from timeanchor.problems import TEXT_FORMAT, with_format
from timeanchor.runtime.calls import answer
from timeanchor.runtime.prompts import Prompts, register_prompts
from timeanchor.runtime.registry import with_short_name
from timeanchor.runtime.traces import AnswerLine
from timeanchor.solvers.fit import check_fit, conflict_problem
from timeanchor.solvers.m_trace.prompts import WARNING

DIRECT = "{problem} Reply with that line alone, and no explanation."
CHAIN_OF_THOUGHT = "{problem} Before that line, reason through the question step by step."

register_prompts("direct", {"answer": DIRECT, "warning": WARNING})
register_prompts("cot", {"answer": CHAIN_OF_THOUGHT, "warning": WARNING})


@with_short_name(solver)
def direct(warn: bool = False, prompts: str | None = None) -> Solver:
    """Ask for the answer alone: the M-TRACE paper's "End to End".

    Args:
        warn: Open with M-TRACE's warning that the evidence may be false. Needs evidence.
        prompts: A folder of files that replace prompts.
    """
    return _single_call("direct", flag("warn", warn), Prompts("direct", prompts))


@with_short_name(solver)
def cot(warn: bool = False, prompts: str | None = None) -> Solver:
    """Ask for step-by-step reasoning, then the answer.

    Args:
        warn: Open with M-TRACE's warning that the evidence may be false. Needs evidence.
        prompts: A folder of files that replace prompts.
    """
    return _single_call("cot", flag("warn", warn), Prompts("cot", prompts))


@solver
def generate() -> Solver:
    """Send the task's prompt as it is. Unlike Inspect's solver, it names an outage's cause."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return await answer(state, state.user_prompt.text)

    return solve


def _single_call(name: str, warn: bool, prompts: Prompts) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        check_fit(name, state.metadata)
        problem, marking = state.user_prompt.text, answer_key_of(state.metadata)
        if marking and marking.matching:
            # The task's stop strings and regexes were written for its own prompt, not for ours.
            problem = with_format(problem, TEXT_FORMAT)
            state.store_as(AnswerLine).requested = True
        prompt = prompts("answer", problem=problem)
        if warn:
            conflict_problem(state, f"{name} with warn=true")
            prompt = f"{prompts('warning')}\n\n{prompt}"
        return await answer(state, prompt)

    return solve
