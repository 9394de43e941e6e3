"""A control: the question and its options, with the evidence withheld."""

from inspect_ai.solver import Generate, Solver, TaskState, solver

from timeanchor.problems import ChoiceProblem, list_options
from timeanchor.runtime.calls import answer
from timeanchor.runtime.methods import Cost, method, problem_of
from timeanchor.runtime.prompts import Prompts

# Worded as `direct` is, so that the evidence is the only difference between the two.
CLOSED_BOOK = """\
Question: {question}

{options}

{format} Reply with that line alone, and no explanation."""


@solver
@method(
    takes=ChoiceProblem,
    cost=Cost(calls=1, copies=0, instructions=100, output=10),
    prompts={"answer": CLOSED_BOOK},
)
def closed_book(prompts: str | None = None) -> Solver:
    """Answer from memory alone, to show what ignoring the evidence is worth.

    Args:
        prompts: A folder of files that replace prompts.
    """
    texts = Prompts("closed_book", prompts)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = problem_of(state, ChoiceProblem)
        prompt = texts(
            "answer",
            question=problem.question,
            options=list_options(problem.options),
            format=problem.answer_format,
        )
        return await answer(state, prompt)

    return solve
