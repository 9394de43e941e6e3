"""RASTeR's temporal knowledge graph, and the windows of text that it is built from."""

from collections.abc import Iterable, Iterator, Sequence

from timeanchor.runtime.markdown import table
from timeanchor.solvers.baselines.passages import NOTHING
from timeanchor.solvers.baselines.raster.forms import Dating, Edge

WINDOW = 12
OVERLAP = 6

Graph = list[Edge]
"""In the order of the text: a plan's events may have no other clock."""


def windows(count: int) -> Iterator[range]:
    """Overlapping runs of the line numbers from 1 to `count`."""
    for first in range(1, max(count - OVERLAP, 1) + 1, WINDOW - OVERLAP):
        yield range(first, min(first + WINDOW, count + 1))


def extended(graph: Graph, edges: Sequence[Edge]) -> Graph:
    """A line that is read twice keeps its later reading.

    Merging equal entries instead would drop an event that a plan really lists twice.
    """
    reread = {edge.line for edge in edges}
    kept = [edge for edge in graph if edge.line not in reread]
    return sorted([*kept, *edges], key=lambda edge: edge.line)


def undated(graph: Graph, keep_durations: bool) -> Graph:
    blanks = dict.fromkeys(["start", "end"] if keep_durations else ["start", "end", "duration"])
    return [edge.model_copy(update=blanks) for edge in graph]


def redated(graph: Graph, times: Iterable[Dating]) -> Graph:
    given = {time.entry: {"start": time.start, "end": time.end} for time in times}
    return [edge.model_copy(update=given.get(n)) for n, edge in enumerate(graph, start=1)]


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
