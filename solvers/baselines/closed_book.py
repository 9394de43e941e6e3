"""A control: the question and its options, with the evidence withheld."""

from inspect_ai.solver import Generate, Solver, TaskState, solver

from timeanchor.problems import list_options
from timeanchor.runtime.calls import answer
from timeanchor.runtime.prompts import Prompts, register_prompts
from timeanchor.runtime.registry import with_short_name
from timeanchor.solvers.fit import conflict_problem

# Worded as `direct` is, so that the evidence is the only difference between the two.
CLOSED_BOOK = """\
Question: {question}

{options}

{format} Reply with that line alone, and no explanation."""

register_prompts("closed_book", {"answer": CLOSED_BOOK})


@with_short_name(solver)
def closed_book(prompts: str | None = None) -> Solver:
    """Answer from memory alone, to show what ignoring the evidence is worth.

    Args:
        prompts: A folder of files that replace prompts.
    """
    texts = Prompts("closed_book", prompts)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = conflict_problem(state, "closed_book")
        prompt = texts(
            "answer",
            question=problem.question,
            options=list_options(problem.options),
            format=problem.answer_format,
        )
        return await answer(state, prompt)

    return solve
