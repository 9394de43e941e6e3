"""Taking a scheduler from a reply, and running it in the sandbox."""

import json
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import TypeAdapter

from timeanchor.replies.declaration import without_reasoning
from timeanchor.runtime.traces import Timeline
from timeanchor.sandbox import run_python
from timeanchor.scheduling.logistics.cases import Case
from timeanchor.scheduling.logistics.events import Condition, Event

FUNCTION = "schedule_events"
CODE_BLOCK = re.compile(
    r"^[ \t]*(```|''')[ \t]*(?:python3?|py)?[ \t]*\n(.*?)^[ \t]*\1", re.S | re.M | re.I
)
TIMELINE = TypeAdapter(Timeline)
DRIVER = """

import json as _json
_result = {function}({arguments})
print()
print(_json.dumps([list(_entry) for _entry in _result]))
"""


class Inputs(NamedTuple):
    """The arguments of `schedule_events`."""

    states: Sequence[str]
    events: Sequence[Event]
    sentences: Sequence[str]
    condition: Condition | None

    @classmethod
    def of(cls, case: Case) -> "Inputs":
        return cls(case.initial_states, case.events, case.sentences, case.condition)

    def arguments(self) -> dict[str, object]:
        return {
            "initial_states_description": list(self.states),
            "events_format": [tuple(event) for event in self.events],
            "events_str": list(self.sentences),
            "condition": list(self.condition) if self.condition else None,
        }

    def __str__(self) -> str:
        return "\n".join(f"{name} = {value!r}" for name, value in self.arguments().items())


class Run(NamedTuple):
    timeline: Timeline | None
    error: str = ""


def true_timeline(case: Case) -> Timeline:
    return [
        (start, text, end) for text, (start, end) in zip(case.sentences, case.timeline, strict=True)
    ]


def show_cases(cases: Sequence[Case]) -> str:
    return "\n\n".join(
        f"Example input:\n{Inputs.of(case)}\nExample output:\n{true_timeline(case)!r}"
        for case in cases
    )


def extract_code(reply: str, must_hold: str = f"def {FUNCTION}") -> str | None:
    """The last code block that holds `must_hold`, or the whole reply if it is bare code."""
    text = without_reasoning(reply)
    if "```" not in text and re.match(r"(import|from|def|class|print)\b|#", text):
        blocks = [text]
    else:
        # A docstring's quotes are no fence where there are backticks.
        blocks = [
            code for fence, code in CODE_BLOCK.findall(text) if fence == "```" or "```" not in text
        ]
    return next((textwrap.dedent(block) for block in reversed(blocks) if must_hold in block), None)


async def run_program(code: str, inputs: Inputs) -> Run:
    """The program's timeline, or what went wrong. A sandbox outage is raised instead."""
    arguments = ", ".join(map(repr, inputs.arguments().values()))
    execution = await run_python(code + DRIVER.format(function=FUNCTION, arguments=arguments))
    if execution.error:
        return Run(None, execution.error)
    last_line = execution.stdout.rstrip().rpartition("\n")[2]
    try:
        return Run(TIMELINE.validate_python(json.loads(last_line)))
    except (ValueError, RecursionError):
        return Run(None, f"Not a list of (start, sentence, end) tuples: {last_line[:300]}")
