"""Checking a parsed question against its text. Where the words prove nothing, the parse stands."""

import re
from collections import Counter
from typing import NamedTuple

from timeanchor.scheduling.logistics.clock import TIME, Clock, clocks_in
from timeanchor.scheduling.logistics.events import Key
from timeanchor.scheduling.logistics.question import Anchor, Question
from timeanchor.solvers.ns_mater_fast.event_check import key_fault
from timeanchor.solvers.ns_mater_fast.mentions import ID, contradicts, folded, lengths, names

CHANGES = {
    "delay": r"delay|longer|slow|overr[au]n|held up|prolong|extend",
    "expedite": r"expedit|sped|speed|faster|quicker|short|accelerat",
}
DIRECTIONS = {"before": r"before|earlier|prior|ahead of", "after": r"after|later|past\b"}


class Stretch(NamedTuple):
    """Where something stands in the text."""

    start: int
    end: int

    def gap(self, other: "Stretch") -> int:
        return max(self.start - other.end, other.start - self.end)


def question_fault(question: Question, wording: str) -> str | None:
    """Why `question` cannot be what `wording` asks, in words for the model."""
    text, anchor, condition = folded(wording), question.anchor, question.condition
    assert anchor, "the parser always hands in a start"
    if fault := _event_fault(anchor.event, text):
        return f"start_event is wrong: {fault}"
    if condition and (fault := _event_fault(condition.key, text)):
        return f"changed_event is wrong: {fault}"
    if condition and contradicts(text, condition.change, CHANGES):
        return f"change is wrong: the question does not {condition.change} an event"
    direction = "before" if question.offset < 0 else "after"
    if question.offset and contradicts(text, direction, DIRECTIONS):
        return f"when is wrong: the question does not say {direction}"
    if not names(text, question.package):
        return f"package is wrong: {question.package} is not mentioned"
    return (
        _length_fault(question, text)
        or _time_fault([anchor.time, question.time], text)
        or _pairing_fault(question, anchor, text)
    )


def _event_fault(key: Key, text: str) -> str | None:
    if not all(ID.fullmatch(name) and names(text, name) for name in key[1:]):
        return key_fault(key, text)
    if _stretches(key, text):
        return None
    faults = (key_fault(key, text[start:end]) for start, end in _phrases(key, text))
    return next(faults, f"{', '.join(key[1:])} do not belong to one event")


def _phrases(key: Key, text: str) -> list[Stretch]:
    """Where the event's three ids come together, with the words that lead up to them."""
    ids = list(ID.finditer(text))
    phrases = []
    for run in zip(ids, ids[1:], ids[2:], strict=False):
        if sorted(found[0] for found in run) == sorted(key[1:]):
            # Whatever came before ended in an id, a time or a length, and so in a digit.
            lead = re.search(r"\D*$", text[: run[0].start()])
            phrases.append(Stretch(lead.start() if lead else 0, run[2].end()))
    # In "t0 at l0_0 starts at 09:00 AM, where is p0", the time shows that p0 is of another clause.
    unbroken = [at for at in phrases if not re.search(r"\b\d", text[at.start : at.end])]
    return unbroken or phrases


def _stretches(key: Key, text: str) -> list[Stretch]:
    """Each place, from first id to last, where the text can be naming this event."""
    return [
        Stretch(next(ID.finditer(text, start)).start(), end)
        for start, end in _phrases(key, text)
        if key_fault(key, text[start:end]) is None
    ]


def _length_fault(question: Question, text: str) -> str | None:
    if (found := lengths(text)) is None:
        return None
    stated = Counter(minutes for _, minutes in found if minutes)
    change = question.condition.minutes if question.condition else 0
    used = Counter(minutes for minutes in (change, abs(question.offset)) if minutes)
    if invented := used - stated:
        field = "change" if change in invented else "when"
        return f"{field} is wrong: the question has no such length of time"
    if stated - used:
        return "a length of time is missing: it belongs in when, or in change with a changed_event"
    return None


def _time_fault(times: list[Clock], text: str) -> str | None:
    stated = clocks_in(text)
    if len(stated) < len(times):
        return None
    for time in times:
        if not (same := [clock for clock in stated if _is(time, clock)]):
            return f"{time} is not a time as the question gives it"
        stated.remove(same[0])
    return None


def _pairing_fault(question: Question, anchor: Anchor, text: str) -> str | None:
    """Every part is in the text. Is each in the right field?"""
    starts = _stretches(anchor.event, text)
    changes = _stretches(question.condition.key, text) if question.condition else []
    if not starts:
        return None
    rest = [
        found
        for found in ID.finditer(text)
        if not any(start <= found.start() < end for start, end in starts + changes)
    ]
    asked = [Stretch(*found.span()) for found in rest if found[0] == question.package]
    if not asked and any(found["package"] for found in rest):
        return f"package is wrong: the question is not about {question.package}"
    if starts == changes and {found.lastgroup for found in rest} >= {"vehicle", "place"}:
        return "start_event and changed_event are not the same event"
    start_time, time = (_place_of(clock, text) for clock in (anchor.time, question.time))
    if not start_time or not time:
        return None
    # A swap shows in two ways at once. Either alone can come of an unusual word order.
    event = min(starts, key=start_time.gap)
    crossed = bool(asked) and (event < asked[-1]) != (start_time < time)
    if crossed and event.gap(time) < event.gap(start_time):
        return "start_time and when are the wrong way round"
    if changes and question.condition:
        places = [
            at for at, minutes in lengths(text) or [] if minutes == question.condition.minutes
        ]
        crossed = len(places) == 1 and (event < changes[0]) != (start_time.start < places[0])
        if crossed and changes[0].gap(start_time) < event.gap(start_time):
            return "start_event and changed_event are the wrong way round"
    return None


def _place_of(time: Clock, text: str) -> Stretch | None:
    places = [found for found in TIME.finditer(text) if _is(time, clocks_in(found[0])[0])]
    return Stretch(*places[0].span()) if len(places) == 1 else None


def _is(time: Clock, stated: Clock) -> bool:
    # A day may be given in other words than "on day 2", which leaves `stated` without it.
    return time.minute == stated.minute and stated.day in (None, time.day)
