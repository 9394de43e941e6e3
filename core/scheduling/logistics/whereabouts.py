"""Where a package is, given a plan and its schedule."""

from collections.abc import Sequence

from timeanchor.scheduling.logistics.events import Event
from timeanchor.scheduling.logistics.schedule import Span, batches


def whereabouts(
    events: Sequence[Event], timeline: Sequence[Span], package: str, minute: int, start: str
) -> list[str]:
    """Every right answer for a package that began at `start`. A vehicle comes before a place."""
    begun = [i for i, e in enumerate(events) if e.package == package and timeline[i][0] <= minute]
    if not begun:
        return [start]
    latest = events[begun[-1]]
    if latest.action == "unloading":
        (batch,) = (batch for batch in batches(events) if begun[-1] in batch)
        # In a serial plan the neighbours in a batch start at other times, and do not count.
        end = max(timeline[i][1] for i in batch if timeline[i][0] == timeline[begun[-1]][0])
        return [latest.vehicle, latest.location] if minute < end else [latest.location]
    for event, (begin, end) in zip(events, timeline, strict=True):
        if event.package and event.vehicle == latest.vehicle and begin <= minute < end:
            return [event.vehicle, event.location]
    return [latest.vehicle]
