"""The event parser and the question parser: a model reads, code checks, failures are asked again.

An event is handed in as a line of five words, which costs under half the tokens of an object.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from inspect_ai.log import transcript
from inspect_ai.util import store_as
from pydantic import field_validator

from timeanchor.errors import InputError
from timeanchor.runtime.agent_group import AgentGroup
from timeanchor.runtime.ask import MOST_REPAIRS, ask
from timeanchor.runtime.calls import note_failure
from timeanchor.runtime.forms import Form
from timeanchor.runtime.markdown import table
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import CallTrace
from timeanchor.scheduling.logistics.clock import Clock, clocks_in
from timeanchor.scheduling.logistics.events import Action, Change, Condition, Event, Key
from timeanchor.scheduling.logistics.question import Anchor, Question
from timeanchor.solvers.ns_mater.program import show_events
from timeanchor.solvers.ns_mater_fast.checks import (
    ID,
    durations_in,
    event_fault,
    id_kind,
    normalized,
    question_fault,
    roles_of,
)

EVENT_PARSER = "event parser"
LONGEST_LINE = 80
ACTIONS: dict[str, Action] = {
    **dict.fromkeys(["load", "loading", "loaded"], "loading"),
    **dict.fromkeys(["unload", "unloading", "unloaded"], "unloading"),
    **dict.fromkeys(["move", "transport", "drive", "driving", "fly", "flying"], "transport"),
}
CHANGES: dict[str, Change] = {
    **dict.fromkeys(["delay", "delayed"], "delay"),
    **dict.fromkeys(["expedite", "expedited", "sped"], "expedite"),
}
NOTHING = ("", "null", "none")
KIND_BEFORE_ID = re.compile(rf"\b(?:package|truck|airplane|location) (?={ID.pattern})")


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


class QuestionParts(Form):
    """Hand in the parts of the question."""

    tool_name = "submit_question_parts"
    start_event: str
    start_time: str
    changed_event: str | None
    change: str | None
    package: str
    when: str

    def question(self) -> Question:
        """Raises ValueError, with a reason for the model, if a part is not in its form."""
        start, time = _clock("start_time", self.start_time), _clock("when", self.when)
        if (start.day is None) != (time.day is None):
            raise ValueError("start_time and when must both name their day, or neither")
        anchor = Anchor(_named_event("start_event", self.start_event), start)
        package = normalized(self.package).removeprefix("package ")
        if id_kind(package) not in ("package", None):
            raise ValueError(f"{package} is not a package")
        return Question(package, time, _offset(self.when), anchor, self._condition())

    def _condition(self) -> Condition | None:
        event, change = normalized(self.changed_event or ""), normalized(self.change or "")
        if event in NOTHING:
            # Small models fill in `change` regardless. A real one that is left out fails the check.
            return None
        key = _named_event("changed_event", event)
        kind, found = CHANGES.get(change.partition(" ")[0]), durations_in(change) or []
        if kind is None or len(found) != 1:
            raise ValueError('change must be "delayed by" or "expedited by", and the minutes')
        return Condition(key[0], kind, *key[1:], found[0][1])


@dataclass
class ParsedSentence:
    """One sentence, with the model's latest line for it and that line's fault, if any."""

    sentence: str
    event: Event | None = None
    line: str = ""
    fault: str | None = "no line was given"

    def update(self, line: str) -> None:
        event, self.line = read_event(line), line[:LONGEST_LINE]
        self.event = event or self.event
        self.fault = event_fault(event, self.sentence) if event else "it is in none of the forms"


@dataclass(frozen=True)
class Parsers:
    """A parse that still fails its check after repair is used and flagged: checks can be wrong."""

    prompts: Prompts
    tools: bool
    chunk: int

    async def events(self, sentences: Sequence[str]) -> list[Event] | None:
        """Parse the sentences in concurrent chunks. None if one never got a well-formed line."""
        parses = [ParsedSentence(sentence) for sentence in sentences]
        pending, size, trace = parses, self.chunk, store_as(CallTrace)
        for attempt in range(1 + MOST_REPAIRS):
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
        trace.failed_agents = [agent for agent in trace.failed_agents if agent != EVENT_PARSER]
        if pending:
            note_failure(EVENT_PARSER)
        show_events(sentences, [parse.event for parse in parses])
        events = [parse.event for parse in parses if parse.event]
        return events if len(events) == len(sentences) else None

    async def question(self, wording: str) -> Question | None:
        """Parse the question. None if no reply was well formed."""
        well_formed: list[Question] = []

        def check(parts: QuestionParts) -> None:
            well_formed.append(parts.question())
            fault = question_fault(well_formed[-1], wording)
            if fault:
                raise ValueError(fault)

        prompt = self.prompts("parse_question", question=wording)
        await ask("question parser", prompt, QuestionParts, self.tools, check=check)
        return well_formed[-1] if well_formed else None

    async def _parse_chunk(self, parses: Sequence[ParsedSentence]) -> bool:
        """Ask about these sentences. Returns whether a list of lines came back."""
        sentences = [parse.sentence for parse in parses]
        faults = [f'"{r.line}" is wrong: {r.fault}.' for r in parses if r.line]
        prompt = self.prompts(
            "repair_events" if faults else "parse_events",
            event_lines=self.prompts("event_lines"),
            faults="\n".join(faults),
            count=len(sentences),
            events="\n".join(sentences),
        )
        result = await ask(EVENT_PARSER, prompt, EventLines, self.tools)
        for index, line in _aligned(sentences, result.events if result else []):
            parses[index].update(line)
        return result is not None


def read_event(line: str) -> Event | None:
    """The event in a line such as "load p7 t5 l4_2 35". None for any other shape."""
    *words, minutes = _words(line) or [""]
    key = _key(words)
    return Event(*key, int(minutes)) if key and re.fullmatch(r"[0-9]{1,9}", minutes) else None


def _chunks(parses: list[ParsedSentence], size: int) -> list[list[ParsedSentence]]:
    """Split into as few chunks as `size` allows, of even length so that they finish together."""
    total, count = len(parses), math.ceil(len(parses) / size)
    return [parses[total * n // count : total * (n + 1) // count] for n in range(count)]


def _aligned(sentences: Sequence[str], lines: Sequence[str]) -> list[tuple[int, str]]:
    """Each line with its sentence's index. A skipped or extra line must not shift the others."""
    if len(lines) == len(sentences):
        return list(enumerate(lines))
    asked, given = (
        [frozenset(found[0] for found in ID.finditer(normalized(text))) for text in texts]
        for texts in (sentences, lines)
    )
    blocks = SequenceMatcher(None, asked, given, autojunk=False).get_matching_blocks()
    return [(a + n, lines[b + n]) for a, b, size in blocks for n in range(size) if asked[a + n]]


def _as_line(entry: object) -> object:
    parts = list(entry.values()) if isinstance(entry, dict) else entry
    if not isinstance(parts, list):
        return entry
    return next(filter(read_event, map(str, parts)), " ".join(map(str, parts)))


def _words(line: str) -> list[str]:
    bare = re.sub(r"^(?:\d+[.):]|[-*]) | min(?:ute)?s?\.?$|\.$", "", normalized(line))
    return KIND_BEFORE_ID.sub("", bare).replace(",", " ").split()


def _named_event(field: str, text: str) -> Key:
    key = _key(_words(text))
    if key is None:
        raise ValueError(f"{field} must be load, unload or move, and then three ids")
    return key


def _key(words: list[str]) -> Key | None:
    if len(words) != 4 or words[0] not in ACTIONS:
        return None
    action, ids = ACTIONS[words[0]], words[1:]
    roles = roles_of(action)
    # An id shows its kind, so ids can be put in order. A trip's two places keep theirs.
    if sorted(str(id_kind(name)) for name in ids) == sorted(roles):
        ids.sort(key=lambda name: roles.index(id_kind(name)))
    return action, ids[0], ids[1], ids[2]


def _clock(field: str, text: str) -> Clock:
    try:
        (clock,) = clocks_in(text)
    except (InputError, ValueError):
        raise ValueError(f"{field} must be one time, with minutes and AM or PM") from None
    return clock


def _offset(when: str) -> int:
    words = normalized(when)
    found = durations_in(words)
    direction = re.search(r"\b(?:before|after)\b", words)
    if found == [] and direction is None:
        return 0
    if not found or len(found) > 1 or direction is None:
        raise ValueError('when must be "at" a time, or a number of hours "before" or "after" one')
    return found[0][1] * (-1 if direction[0] == "before" else 1)
