"""RASTeR's agents: what each sees, and what stands in when it fails."""

from dataclasses import dataclass

from inspect_ai.log import transcript
from inspect_ai.util import span

from timeanchor.problems import BaseProblem
from timeanchor.runtime.ask import ask
from timeanchor.runtime.prompts import Prompts
from timeanchor.solvers.baselines.passages import context_lines, numbered, require_among
from timeanchor.solvers.baselines.raster.forms import Assessment, Edge, Extension, Repair
from timeanchor.solvers.baselines.raster.graph import (
    Graph,
    extended,
    graph_table,
    graph_text,
    redated,
    undated,
    windows,
)
from timeanchor.solvers.baselines.stages import note


@dataclass(frozen=True)
class Agents:
    problem: BaseProblem
    texts: Prompts
    tools: bool

    async def assess(self) -> Assessment:
        context = numbered(context_lines(self.problem))
        prompt = self.texts("assess", context=context, question=self.problem.without_context())
        async with span("Context assessor"):
            result = await ask("Context assessor", prompt, Assessment, self.tools)
            result = result or Assessment(reason="No label was given.", label="usable")
            note("Context assessor", f"The context is taken as {result.label}.", [result.reason])
        return result

    async def build(self) -> Graph:
        graph: Graph = []
        for window in windows(len(context_lines(self.problem))):
            graph = extended(graph, await self._read(window, graph))
        transcript().info(graph_table(graph), source="Graph")
        return graph

    async def repair(self, graph: Graph) -> Graph:
        # An invented plan's durations cannot be recalled, whereas a term's length would give
        # its distrusted dates away.
        blank = undated(graph, keep_durations=self.problem.is_invented)

        def check(result: Repair) -> None:
            require_among((time.entry for time in result.times), range(1, len(graph) + 1))

        question = self.problem.without_context()
        prompt = self.texts("repair", graph=graph_text(blank), question=question)
        async with span("Time repairer"):
            result = await ask("Time repairer", prompt, Repair, self.tools, check=check)
        repaired = redated(blank, result.times if result else [])
        transcript().info(graph_table(repaired), source="Repaired graph")
        return repaired

    async def _read(self, window: range, graph: Graph) -> list[Edge]:
        def check(result: Extension) -> None:
            # Repeating the graph so far does no harm, but any other line number is a mistake.
            known = [*window, *(edge.line for edge in graph)]
            require_among((edge.line for edge in result.entries), known)
            if not any(edge.line in window for edge in result.entries):
                raise ValueError(f"it has no entry for lines {window[0]} to {window[-1]}")

        agent = f"Graph builder: lines {window[0]}-{window[-1]}"
        lines = numbered(context_lines(self.problem), window)
        prompt = self.texts("extend", graph=graph_text(graph), lines=lines)
        async with span(agent):
            result = await ask(agent, prompt, Extension, self.tools, check=check)
        return [edge for edge in result.entries if edge.line in window] if result else []
