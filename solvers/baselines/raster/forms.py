"""What RASTeR's agents hand in. Times are text, since they may be years or clock times."""

from typing import Literal

from pydantic import Field

from timeanchor.runtime.forms import Form, Part


class Assessment(Form):
    """Hand in your judgement of the context."""

    tool_name = "submit_assessment"
    reason: str
    label: Literal["usable", "altered", "irrelevant", "absent"]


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
