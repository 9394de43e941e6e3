"""RASTeR: assess the context, build and repair a graph of it, then answer."""

from inspect_ai.solver import Generate, Solver, TaskState, solver

from timeanchor.problems import BaseProblem
from timeanchor.runtime.methods import Cost, method, problem_of
from timeanchor.runtime.prompts import Prompts
from timeanchor.solvers.baselines.raster import prompts as default_prompts
from timeanchor.solvers.baselines.raster.agents import Agents
from timeanchor.solvers.baselines.raster.graph import graph_text
from timeanchor.solvers.baselines.stages import conclude


@solver
@method(
    takes=BaseProblem,
    cost=Cost(calls=5, copies=4, instructions=1200, output=400, echoes=1.5),
    prompts=default_prompts,
)
def raster(tools: bool = True, prompts: str | None = None) -> Solver:
    """Answer from a temporal graph of the context, or from memory without one. A reconstruction.

    Args:
        tools: Whether agents hand in results by tool call. False asks for JSON text.
        prompts: A folder of files that replace prompts.
    """
    texts = Prompts("raster", prompts)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = problem_of(state, BaseProblem)
        agents = Agents(problem, texts, tools)
        asked = {"question": problem.without_context(), "format": problem.answer_format}
        label = (await agents.assess()).label
        graph = await agents.build() if label in ("usable", "altered") else []
        if not graph:
            return await conclude(state, "Closed-book answerer", texts("closed_book", **asked))
        if label == "altered":
            graph = await agents.repair(graph)
        prompt = texts("from_graph", graph=graph_text(graph), **asked)
        return await conclude(state, "Graph reasoner", prompt)

    return solve
