"""One call, with solved examples before the problem."""

from inspect_ai.solver import Generate, Solver, TaskState, solver

from timeanchor.datasets.timeconfqa.examples import conflict_examples
from timeanchor.datasets.unseentimeqa.examples import plan_examples
from timeanchor.errors import InputError, whole_number
from timeanchor.problems import ChoiceProblem
from timeanchor.runtime.prompts import Prompts, register_prompts
from timeanchor.runtime.registry import with_short_name
from timeanchor.solvers.baselines.stages import conclude, note
from timeanchor.solvers.fit import any_problem

MOST_SHOTS = 16
EXAMPLE = "## Solved example {number}\n\n{problem}\n\nANSWER: {answer}"
SAME_RULES = "The same as in the problem to solve, below."
ANSWER = """\
{examples}

## ChoiceProblem to solve

{problem} Reply with that line alone, and no explanation."""

register_prompts("few_shot", {"example": EXAMPLE, "same_rules": SAME_RULES, "answer": ANSWER})


@with_short_name(solver)
def few_shot(shots: int = 3, seed: int = 0, prompts: str | None = None) -> Solver:
    """Show solved examples, then ask for the answer alone.

    Args:
        shots: How many examples, from 1 to 16.
        seed: Decides which examples each sample gets.
        prompts: A folder of files that replace prompts.
    """
    if whole_number("shots", shots, least=1) > MOST_SHOTS:
        raise InputError(f"shots={shots} is not valid. Give 1 to {MOST_SHOTS}.")
    whole_number("seed", seed)
    texts = Prompts("few_shot", prompts)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = any_problem(state, "few_shot")
        choose = conflict_examples if isinstance(problem, ChoiceProblem) else plan_examples
        examples = choose(state.metadata, shots, seed)
        note("Examples", "Shown:", (example.problem.question for example in examples))
        solved = "\n\n".join(
            texts(
                "example",
                number=number,
                problem=shown.as_example(texts("same_rules")),
                answer=answer,
            )
            for number, (shown, answer) in enumerate(examples, start=1)
        )
        prompt = texts("answer", examples=solved, problem=problem.render())
        return await conclude(state, "Answerer", prompt)

    return solve
