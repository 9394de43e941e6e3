"""What Micro-Act's calls hand in."""

from typing import Literal

from pydantic import Field

from timeanchor.runtime.forms import Form


class Move(Form):
    """Hand in your thought and the next action."""

    tool_name = "submit_move"
    thought: str
    action: Literal["elicit", "reason", "assert", "decompose", "finish"]
    focus: str = Field(description="the question or comparison to act on")
    source: Literal["memory", "evidence"] | None = Field(description="what to reason over")


class Verdict(Form):
    """Hand in what each side says on one point, and whether they conflict."""

    tool_name = "submit_verdict"
    memory_says: str
    evidence_says: str
    conflict: bool
    several_points: bool = Field(description="whether the comparison mixes several facts")


class Split(Form):
    """Hand in the narrower comparisons."""

    tool_name = "submit_comparisons"
    comparisons: list[str]
