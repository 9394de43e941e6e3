"""Parsing a line for each sentence: a model reads, code checks, failures are asked again."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from inspect_ai.log import transcript
from inspect_ai.util import store_as
from pydantic import field_validator

from timeanchor.forms import Form
from timeanchor.runtime.agent_group import AgentGroup
from timeanchor.runtime.ask import ask
from timeanchor.runtime.calls import note_failure
from timeanchor.runtime.markdown import table
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import CallTrace
from timeanchor.scheduling.domain import Lines, View
from timeanchor.solvers.ns_mater.program import show

LONGEST_LINE = 80
# A small model loses its place in a long list, so each repair asks about fewer sentences a call.
REPAIR_SIZES, REPAIR_CALLS = (4, 1), 10


class EventLines(Form):
    """Hand in one line for each sentence, in order."""

    tool_name = "submit_event_lines"
    events: list[str]

    @field_validator("events", mode="before")
    @classmethod
    def _as_lines(cls, value: object) -> object:
        """Small models also send one block of text, or each line's words as a list or an object."""
        if not isinstance(value, list):
            return value.strip().splitlines() if isinstance(value, str) else value
        return list(map(_as_line, value))


@dataclass
class ParsedSentence:
    """One sentence, with the model's latest line for it and that line's fault, if any."""

    sentence: str
    record: Any = None
    line: str = ""
    fault: str | None = "no line was given"

    def update(self, entry: str, lines: Lines) -> None:
        record = read_entry(entry, lines.read)
        self.record, self.line = record or self.record, entry.replace("\n", " ")[:LONGEST_LINE]
        self.fault = lines.fault(record, self.sentence) if record else "it is in none of the forms"


@dataclass(frozen=True)
class LineParser:
    """A line that still fails its check after repair is used and flagged: checks can be wrong."""

    lines: Lines
    prompts: Prompts
    tools: bool
    chunk: int

    async def parse(self) -> list[Any] | None:
        """Parse the sentences in concurrent chunks. None if one never got a well-formed line."""
        sentences, own_name = self.lines.sentences, self.lines.agent
        parses = [ParsedSentence(sentence) for sentence in sentences]
        pending, size, trace = parses, self.chunk, store_as(CallTrace)
        for attempt in range(1 + len(REPAIR_SIZES)):
            if attempt:
                size = min(
                    size, max(REPAIR_SIZES[attempt - 1], math.ceil(len(pending) / REPAIR_CALLS))
                )
            chunks, cut_before = _chunks(pending, size), trace.truncated
            trace.repairs += len(chunks) if attempt else 0
            name = f"Repair {attempt}, chunk" if attempt else "Chunk"
            async with AgentGroup() as jobs:
                replies = [
                    jobs.start(f"{name} {number}", self._parse_chunk, chunk)
                    for number, chunk in enumerate(chunks, 1)
                ]
            pending = [parse for parse in pending if parse.fault]
            if not pending:
                break
            rows = ((parse.sentence, parse.line, parse.fault) for parse in pending)
            transcript().info(table(["Sentence", "Line", "Fault"], rows), source="Failed checks")
            if trace.truncated > cut_before:
                size = math.ceil(max(map(len, chunks)) / 2)
            elif not any(replied() for replied in replies):
                break
        # A chunk that failed is no failure if a later call made up for it.
        trace.failed_agents = [agent for agent in trace.failed_agents if agent != own_name]
        if pending:
            note_failure(own_name)
        records = [parse.record for parse in parses]
        show(View.of_sentences(sentences, records))
        return records if all(records) else None

    async def _parse_chunk(self, parses: Sequence[ParsedSentence]) -> bool:
        """Ask about these sentences. Returns whether a list of lines came back."""
        sentences = [parse.sentence for parse in parses]
        # Shown a line that belongs to another sentence, a small model hands it in again.
        marks = self.lines.marks
        wrong = (
            r for r in parses if r.line and (not r.record or marks(r.line) == marks(r.sentence))
        )
        faults = [f'"{r.line}" is wrong: {r.fault}.' for r in wrong]
        prompt = self.prompts(
            "repair_events" if faults else "parse_events",
            event_lines=self.prompts(self.lines.instructions),
            faults="\n".join(faults),
            count=len(sentences),
            events="\n".join(f"{n}. {sentence}" for n, sentence in enumerate(sentences, 1)),
        )
        result = await ask(self.lines.agent, prompt, EventLines, self.tools)
        for index, line in _aligned(sentences, result.events if result else [], self.lines):
            parses[index].update(line, self.lines)
        return result is not None


def read_entry(entry: str, read: Callable[[str], Any]) -> Any:
    """The record in an entry, which may hold a whole line as one of its parts."""
    return next(filter(None, map(read, [*entry.split("\n"), entry])), None)


def _chunks(parses: list[ParsedSentence], size: int) -> list[list[ParsedSentence]]:
    """Split into as few chunks as `size` allows, of even length so that they finish together."""
    total, count = len(parses), math.ceil(len(parses) / size)
    return [parses[total * n // count : total * (n + 1) // count] for n in range(count)]


def _aligned(sentences: Sequence[str], given: Sequence[str], lines: Lines) -> list[tuple[int, str]]:
    """Each line with its sentence's index. A skipped or extra line must not shift the others."""
    if len(given) == len(sentences):
        return list(enumerate(given))
    asked, found = ([lines.marks(text) for text in texts] for texts in (sentences, given))
    blocks = SequenceMatcher(None, asked, found, autojunk=False).get_matching_blocks()
    return [(a + n, given[b + n]) for a, b, size in blocks for n in range(size) if asked[a + n]]


def _as_line(entry: object) -> object:
    parts = list(entry.values()) if isinstance(entry, dict) else entry
    return "\n".join(map(str, parts)) if isinstance(parts, list) else entry
