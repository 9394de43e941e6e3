"""What each ReAgent agent hands in. A claim is a line of the evidence, cited by its number."""

from typing import Literal

from pydantic import Field

from timeanchor.runtime.forms import Form, Part


class SubQuestions(Form):
    """Hand in the sub-questions, in the order in which to settle them."""

    tool_name = "submit_sub_questions"
    sub_questions: list[str]


class Retrieval(Form):
    """Hand in the numbers of the evidence lines that bear on the sub-question."""

    tool_name = "submit_lines"
    lines: list[int]


class Conflict(Part):
    reason: str
    weaker_line: int = Field(description="the line to give up")


class Verification(Form):
    """Hand in the lines that hold up, any conflicts, and the answer to the sub-question."""

    tool_name = "submit_verification"
    verified_lines: list[int]
    conflicts: list[Conflict]
    partial_answer: str


class Ruling(Form):
    """Hand in the lines that cannot all be true, those to keep, and where to start again."""

    tool_name = "submit_ruling"
    inconsistent_lines: list[int]
    surviving_lines: list[int]
    redo_from: int = Field(description="the number of a sub-question")


class Intervention(Form):
    """Hand in what to do about a conflict that keeps coming back."""

    tool_name = "submit_intervention"
    action: Literal["challenge", "override", "escalate", "none"]
    line: int | None = Field(description="the line to challenge or override")
