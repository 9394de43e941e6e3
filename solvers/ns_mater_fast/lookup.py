"""The steps that need no model: from the program's timeline to the package's place."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from timeanchor.runtime.traces import Timeline
from timeanchor.scheduling.logistics.events import Event, position
from timeanchor.scheduling.logistics.question import Question
from timeanchor.scheduling.logistics.schedule import Span, whereabouts
from timeanchor.solvers.ns_mater_fast.mentions import ID, folded, names


def fits(question: Question, events: Sequence[Event]) -> bool:
    """Whether the plan has the events that the question names."""
    anchor, condition = question.anchor, question.condition
    named = {anchor and anchor.event, condition and condition.key} - {None}
    return named <= {event.key for event in events}


def spans_of(sentences: Sequence[str], timeline: Timeline) -> list[Span] | None:
    """The program's times in the plan's order. None unless it timed each sentence once."""
    if Counter(sentence for _, sentence, _ in timeline) != Counter(sentences):
        return None
    # Equal sentences are one vehicle's, so they happen in the order listed.
    times: dict[str, list[Span]] = defaultdict(list)
    for start, sentence, end in sorted(timeline, reverse=True):
        times[sentence].append((start, end))
    return [times[sentence].pop() for sentence in sentences]


def minute_asked(question: Question, events: Sequence[Event], spans: Sequence[Span]) -> int:
    assert question.anchor, "the parser always hands in a start"
    start, _ = spans[position(events, question.anchor.event)]
    return start + question.time.since(question.anchor.time, question.offset)


def place_at(
    minute: int, package: str, events: Sequence[Event], spans: Sequence[Span], states: Sequence[str]
) -> str | None:
    """The vehicle or location that holds the package. None if nothing says where it began."""
    start = _first_place(package, events, states)
    return whereabouts(events, spans, package, minute, start)[0] if start else None


def _first_place(package: str, events: Sequence[Event], states: Sequence[str]) -> str | None:
    for event in events:
        if event.package == package:
            return event.location if event.action == "loading" else event.vehicle
    places = {
        found[0]
        for state in map(folded, states)
        for found in ID.finditer(state)
        if found["place"] and names(state, package)
    }
    return places.pop() if len(places) == 1 else None
