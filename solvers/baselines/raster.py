"""RASTeR, reconstructed: assess the context, build and repair a graph of it, then answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from inspect_ai.log import transcript
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import span
from pydantic import Field

from timeanchor.problems import BaseProblem
from timeanchor.runtime.ask import ask
from timeanchor.runtime.forms import Form, Part
from timeanchor.runtime.markdown import table
from timeanchor.runtime.methods import Cost, method, problem_of
from timeanchor.runtime.prompts import Prompts
from timeanchor.solvers.baselines.common import (
    NOTHING,
    ask_agent,
    conclude,
    context_lines,
    note,
    numbered,
    require_among,
)

WINDOW = 12
OVERLAP = 6

ASSESS = """\
Judge whether the context bears on the question, and whether its times are coherent. Give it one \
label.

- usable: it is relevant, and its times make sense.
- altered: it is relevant, but its times seem wrong or contradict each other.
- irrelevant: it does not bear on the question.
- absent: there is no context.

Context:
{context}

{question}"""

EXTEND = """\
You are building a temporal knowledge graph, a few lines of text at a time. Turn each of the \
lines below into entries with a subject, a relation and an object, keeping every place and name \
that the line mentions. Copy the start, end and duration where the line states them, and use null \
where it does not. Spell names as the graph already does.

Graph so far:
{graph}

Lines:
{lines}"""

REPAIR = """\
The times in this temporal knowledge graph were unreliable, and have been removed. From what you \
know, give each entry its start and end, using null where you cannot tell.

Graph:
{graph}

{question}"""

FROM_GRAPH = """\
Temporal knowledge graph, with its entries in the order of the text that they came from:
{graph}

{question}

First list the entries that matter for the question, then reason from them to the answer. \
{format}"""

CLOSED_BOOK = """\
{question}

There is no usable context, so reason from what you know. {format}"""


class Assessment(Form):
    """Hand in your judgement of the context."""

    tool_name = "submit_assessment"
    reason: str
    label: Literal["usable", "altered", "irrelevant", "absent"]


# Times are text, since they may be years or clock times.
class Edge(Part):
    line: int = Field(description="the number of the line that states it")
    subject: str
    relation: str
    object: str
    start: str | None
    end: str | None
    duration: str | None


class Extension(Form):
    """Hand in the graph entries that these lines state."""

    tool_name = "submit_entries"
    entries: list[Edge]


class Dating(Part):
    entry: int = Field(description="the number of the graph entry")
    start: str | None
    end: str | None


class Repair(Form):
    """Hand in the right times for the graph's entries."""

    tool_name = "submit_times"
    times: list[Dating]


Graph = list[Edge]
"""Entries keep the order of the text, which may be all that orders a plan's events."""


@solver
@method(
    takes=BaseProblem,
    cost=Cost(calls=5, copies=4, instructions=1200, output=400, echoes=1.5),
    prompts={
        "assess": ASSESS,
        "extend": EXTEND,
        "repair": REPAIR,
        "from_graph": FROM_GRAPH,
        "closed_book": CLOSED_BOOK,
    },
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
        label = (await agents.assess()).label if context_lines(problem) else None
        graph = await agents.build() if label in ("usable", "altered") else []
        if not graph:
            return await conclude(state, "Closed-book answerer", texts("closed_book", **asked))
        if label == "altered":
            graph = await agents.repair(graph)
        prompt = texts("from_graph", graph=graph_text(graph), **asked)
        return await conclude(state, "Graph reasoner", prompt)

    return solve


@dataclass(frozen=True)
class Agents:
    """RASTeR's agents: what each is shown, and what is used in its place when it fails."""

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
            edges = await self._extract_edges(window, graph)
            # A line that is read twice keeps its later reading. Merging equal entries instead
            # would drop an event that a plan really lists twice.
            reread = {edge.line for edge in edges}
            kept = [edge for edge in graph if edge.line not in reread]
            graph = sorted([*kept, *edges], key=lambda edge: edge.line)
        transcript().info(graph_table(graph), source="Graph")
        return graph

    async def repair(self, graph: Graph) -> Graph:
        """Remove the graph's times, and have the model supply them from memory."""
        # An invented plan keeps its durations, which no model can recall. A real term loses
        # its duration too, as that would reveal the distrusted dates.
        removed = ["start", "end"] if self.problem.is_invented else ["start", "end", "duration"]
        blank = [edge.model_copy(update=dict.fromkeys(removed)) for edge in graph]

        def check(result: Repair) -> None:
            require_among((time.entry for time in result.times), range(1, len(graph) + 1))

        question = self.problem.without_context()
        prompt = self.texts("repair", graph=graph_text(blank), question=question)
        result = await ask_agent("Time repairer", prompt, Repair, self.tools, check=check)
        times = result.times if result else []
        given = {time.entry: {"start": time.start, "end": time.end} for time in times}
        repaired = [edge.model_copy(update=given.get(n)) for n, edge in enumerate(blank, start=1)]
        transcript().info(graph_table(repaired), source="Repaired graph")
        return repaired

    async def _extract_edges(self, window: range, graph: Graph) -> list[Edge]:
        def check(result: Extension) -> None:
            # Repeating the graph so far does no harm, but any other line number is a mistake.
            known = [*window, *(edge.line for edge in graph)]
            require_among((edge.line for edge in result.entries), known)
            if not any(edge.line in window for edge in result.entries):
                raise ValueError(f"it has no entry for lines {window[0]} to {window[-1]}")

        agent = f"Graph builder: lines {window[0]}-{window[-1]}"
        lines = numbered(context_lines(self.problem), window)
        prompt = self.texts("extend", graph=graph_text(graph), lines=lines)
        result = await ask_agent(agent, prompt, Extension, self.tools, check=check)
        return [edge for edge in result.entries if edge.line in window] if result else []


def windows(count: int) -> Iterator[range]:
    """Overlapping runs of the line numbers from 1 to `count`."""
    for first in range(1, max(count - OVERLAP, min(count, 1)) + 1, WINDOW - OVERLAP):
        yield range(first, min(first + WINDOW, count + 1))


def graph_text(graph: Graph) -> str:
    # Not in square brackets, which would make an entry's number look like a line's.
    entries = (
        f"Entry {number}: {edge.subject} | {edge.relation} | {edge.object}{_times(edge)}"
        for number, edge in enumerate(graph, start=1)
    )
    return "\n".join(entries) or NOTHING


def graph_table(graph: Graph) -> str:
    header = [name.capitalize() for name in Edge.model_fields]
    return table(header, ([cell or "" for cell in edge.model_dump().values()] for edge in graph))


def _times(edge: Edge) -> str:
    times = {"start": edge.start, "end": edge.end, "duration": edge.duration}
    return "".join(f" | {name} {time}" for name, time in times.items() if time)
