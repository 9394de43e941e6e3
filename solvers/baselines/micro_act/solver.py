"""Micro-Act: recall, then a bounded loop of thought and action, then the answer."""

from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import span

from timeanchor.errors import whole_number
from timeanchor.problems import ChoiceProblem
from timeanchor.runtime.methods import Cost, method, problem_of
from timeanchor.runtime.prompts import Prompts
from timeanchor.solvers.baselines.micro_act import prompts as default_prompts
from timeanchor.solvers.baselines.micro_act.actions import Actor
from timeanchor.solvers.baselines.stages import conclude

MOST_TURNS = 10_000


@solver
@method(
    takes=ChoiceProblem,
    cost=Cost(calls=10, copies=6, instructions=5000, output=1000),
    prompts=default_prompts,
)
def micro_act(turns: int = 8, tools: bool = True, prompts: str | None = None) -> Solver:
    """Compare memory with the evidence through four actions, then answer. A reconstruction.

    Args:
        turns: The most actions after the opening recall.
        tools: Whether agents hand in results by tool call. False asks for JSON text.
        prompts: A folder of files that replace prompts.
    """
    whole_number("turns", turns, least=1, most=MOST_TURNS)
    texts = Prompts("micro_act", prompts)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = problem_of(state, ChoiceProblem)
        actor = Actor(problem, texts, tools)
        await actor.elicit(problem.question)
        for turn in range(turns):
            async with span(f"Turn {turn + 1}"):
                move = await actor.choose(turns - turn)
                # After a failure the history is unchanged, so another turn would fail alike.
                if move is None or move.action == "finish":
                    break
                await actor.perform(move)
        prompt = texts("answer", format=problem.answer_format, **actor.briefing())
        return await conclude(state, "Answerer", prompt)

    return solve
