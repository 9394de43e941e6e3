"""The two parsers. The model reads the text; code checks, and asks again about what fails."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from inspect_ai.log import transcript
from inspect_ai.util import store_as

from timeanchor.runtime.agent_group import AgentGroup
from timeanchor.runtime.ask import MOST_REPAIRS, ask
from timeanchor.runtime.calls import note_failure
from timeanchor.runtime.markdown import table
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import CallTrace
from timeanchor.scheduling.logistics.events import Event
from timeanchor.scheduling.logistics.question import Question
from timeanchor.solvers.ns_mater.steps import show_events
from timeanchor.solvers.ns_mater_fast.event_check import event_fault
from timeanchor.solvers.ns_mater_fast.forms import EventLines, QuestionParts, read_event
from timeanchor.solvers.ns_mater_fast.mentions import ID, folded
from timeanchor.solvers.ns_mater_fast.question_check import question_fault

EVENT_PARSER = "event parser"
LONGEST_LINE = 80


@dataclass
class ParsedSentence:
    """One sentence, and the model's latest word on it."""

    sentence: str
    event: Event | None = None
    line: str = ""
    fault: str | None = "no line was given"

    def take(self, line: str) -> None:
        event, self.line = read_event(line), line[:LONGEST_LINE]
        self.event = event or self.event
        self.fault = event_fault(event, self.sentence) if event else "it is in none of the forms"


@dataclass(frozen=True)
class Parsers:
    """A parse that is still doubted after repair is used and flagged, as the check can be wrong."""

    prompts: Prompts
    tools: bool
    chunk: int

    async def events(self, sentences: Sequence[str]) -> list[Event] | None:
        """None if some sentence never got a well-formed line."""
        readings = [ParsedSentence(sentence) for sentence in sentences]
        pending, size, trace = readings, self.chunk, store_as(CallTrace)
        for attempt in range(1 + MOST_REPAIRS):
            chunks, cut_before = _chunks(pending, size), trace.truncated
            trace.repairs += len(chunks) if attempt else 0
            name = f"Repair {attempt}, chunk" if attempt else "Chunk"
            async with AgentGroup() as jobs:
                replies = [
                    jobs.start(f"{name} {number}", self._read, chunk)
                    for number, chunk in enumerate(chunks, 1)
                ]
            if not (pending := [reading for reading in pending if reading.fault]):
                break
            rows = ((reading.sentence, reading.line, reading.fault) for reading in pending)
            transcript().info(table(["Sentence", "Line", "Fault"], rows), source="Failed checks")
            if trace.truncated > cut_before:
                size = math.ceil(max(map(len, chunks)) / 2)
            elif not any(replied() for replied in replies):
                break
        # A chunk that failed is no failure if a later call made up for it.
        trace.failed_agents = [agent for agent in trace.failed_agents if agent != EVENT_PARSER]
        if pending:
            note_failure(EVENT_PARSER)
        show_events(sentences, [reading.event for reading in readings])
        events = [reading.event for reading in readings if reading.event]
        return events if len(events) == len(sentences) else None

    async def question(self, wording: str) -> Question | None:
        """None if no reply was well formed."""
        well_formed: list[Question] = []

        def check(parts: QuestionParts) -> None:
            well_formed.append(parts.question())
            if fault := question_fault(well_formed[-1], wording):
                raise ValueError(fault)

        prompt = self.prompts("parse_question", question=wording)
        await ask("question parser", prompt, QuestionParts, self.tools, check=check)
        return well_formed[-1] if well_formed else None

    async def _read(self, readings: Sequence[ParsedSentence]) -> bool:
        """Ask about these sentences. Returns whether a list of lines came back."""
        sentences = [reading.sentence for reading in readings]
        faults = [f'"{r.line}" is wrong: {r.fault}.' for r in readings if r.line]
        prompt = self.prompts(
            "repair_events" if faults else "parse_events",
            event_lines=self.prompts("event_lines"),
            faults="\n".join(faults),
            count=len(sentences),
            events="\n".join(sentences),
        )
        result = await ask(EVENT_PARSER, prompt, EventLines, self.tools)
        for index, line in _aligned(sentences, result.events if result else []):
            readings[index].take(line)
        return result is not None


def _chunks(readings: list[ParsedSentence], size: int) -> list[list[ParsedSentence]]:
    """As few as `size` allows, of even length, so that they finish together."""
    total, count = len(readings), math.ceil(len(readings) / size)
    return [readings[total * n // count : total * (n + 1) // count] for n in range(count)]


def _aligned(sentences: Sequence[str], lines: Sequence[str]) -> list[tuple[int, str]]:
    """Each line with its sentence's index. A skipped or extra line must not shift the others."""
    if len(lines) == len(sentences):
        return list(enumerate(lines))
    asked, given = (
        [frozenset(found[0] for found in ID.finditer(folded(text))) for text in texts]
        for texts in (sentences, lines)
    )
    blocks = SequenceMatcher(None, asked, given, autojunk=False).get_matching_blocks()
    return [(a + n, lines[b + n]) for a, b, size in blocks for n in range(size) if asked[a + n]]
