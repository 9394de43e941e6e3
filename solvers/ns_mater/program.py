"""The scheduler that a model writes: reading it from a reply, and running it in the sandbox."""

import json
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageAssistant, execute_tools
from inspect_ai.tool import ToolCall, ToolDef, ToolError
from pydantic import TypeAdapter

from timeanchor.replies.declaration import without_reasoning
from timeanchor.runtime.markdown import table
from timeanchor.runtime.traces import Timeline
from timeanchor.sandbox import SandboxOutage, run_python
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


class SchedulerInputs(NamedTuple):
    """The arguments of `schedule_events`."""

    states: Sequence[str]
    events: Sequence[Event]
    sentences: Sequence[str]
    condition: Condition | None

    @classmethod
    def of(cls, case: Case) -> "SchedulerInputs":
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


class SchedulerResult(NamedTuple):
    timeline: Timeline | None
    error: str = ""


def true_timeline(case: Case) -> Timeline:
    return [
        (start, text, end) for text, (start, end) in zip(case.sentences, case.timeline, strict=True)
    ]


def show_cases(cases: Sequence[Case]) -> str:
    return "\n\n".join(
        f"Example input:\n{SchedulerInputs.of(case)}\nExample output:\n{true_timeline(case)!r}"
        for case in cases
    )


def extract_code(reply: str, must_hold: str = f"def {FUNCTION}") -> str | None:
    """The last code block that holds `must_hold`, or the whole reply if it is bare code."""
    text = without_reasoning(reply)
    if "```" not in text and re.match(r"(import|from|def|class|print)\b|#", text):
        blocks = [text]
    else:
        # Where backticks fence the code, triple quotes are a docstring's and not a fence.
        blocks = [
            code for fence, code in CODE_BLOCK.findall(text) if fence == "```" or "```" not in text
        ]
    return next((textwrap.dedent(block) for block in reversed(blocks) if must_hold in block), None)


async def run_program(code: str, inputs: SchedulerInputs) -> SchedulerResult:
    """The program's timeline, or what went wrong. A sandbox outage is raised instead."""
    arguments = ", ".join(map(repr, inputs.arguments().values()))
    execution = await run_python(code + DRIVER.format(function=FUNCTION, arguments=arguments))
    if execution.error:
        return SchedulerResult(None, execution.error)
    last_line = execution.stdout.rstrip().rpartition("\n")[2]
    try:
        return SchedulerResult(TIMELINE.validate_python(json.loads(last_line)))
    except (ValueError, RecursionError):
        return SchedulerResult(
            None, f"Not a list of (start, sentence, end) tuples: {last_line[:300]}"
        )


async def call_scheduler(code: str, inputs: SchedulerInputs) -> SchedulerResult:
    """Run the program, shown in the transcript as a tool call. Code makes the call, not a model."""
    runs: list[SchedulerResult] = []

    async def run(condition: str) -> str:
        result = await run_program(code, inputs)
        runs.append(result)
        if result.timeline is None:
            raise ToolError(result.error)
        rows = ((start, end, text) for start, text, end in result.timeline)
        transcript().info(table(["Start", "End", "Event"], rows), source="Timeline")
        return f"Timed {len(result.timeline)} events."

    tool = ToolDef(run, FUNCTION, "Run the scheduler.", {"condition": "The parsed condition."})
    call = ToolCall(FUNCTION, FUNCTION, {"condition": repr(inputs.arguments()["condition"])})
    result = await execute_tools([ChatMessageAssistant(content="", tool_calls=[call])], [tool])
    if not runs:
        # Inspect turns some exceptions into tool errors. An outage must not be scored.
        raise SandboxOutage(
            f"The scheduler did not run: {getattr(result.messages[0], 'error', '')}"
        )
    return runs[0]


def show_events(sentences: Sequence[str], events: Sequence[Event | None]) -> None:
    """Write each sentence and its parse to the transcript."""
    parses = (", ".join(map(str, event or ["nothing"])) for event in events)
    rows = zip(sentences, parses, strict=True)
    transcript().info(table(["Sentence", "Parsed as"], rows), source="Events")


def no_result(reason: str) -> str:
    """The reply of a sample that a failed stage has ended. It is scored as unparsed."""
    return f"There is no result, because {reason}."
