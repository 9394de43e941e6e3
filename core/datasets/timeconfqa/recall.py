"""Appendix C's knowledge check: asking a model for a fact, and judging what it recalls."""

import dataclasses
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from timeanchor.datasets.timeconfqa.wording import word_period_question
from timeanchor.facts.timeline import Term, Timeline
from timeanchor.facts.years import ONGOING

TEMPERATURES = (0.0, 0.2, 0.5, 0.7)
RECALL = """\
{question} Answer from memory. End your reply with a line of the form "ANSWER: START-END", using \
two years. If there were several periods, separate them with commas."""
STILL_THERE = re.compile(rf"\b(?:{'|'.join(sorted(ONGOING))})\b", re.I)
PERIOD = re.compile(r"(\d{1,4})(?:\s*(?:[-–—]|to|until)\s*(\d{1,4}))?")


class Probe(NamedTuple):
    """The question for one fact."""

    prompt: str
    years: tuple[int, int]
    spells: int
    """How many terms the holder has: a reply may not list more, or guessing would pay."""
    ongoing: bool = False

    def is_recalled_by(self, answer: str) -> bool:
        if self.ongoing:
            answer = STILL_THERE.sub(str(self.years[1]), answer)
        periods = [_period(start, end) for start, end in PERIOD.findall(answer)]
        return self.years in periods and len(periods) <= self.spells


def probe_for(timeline: Timeline, term: Term) -> Probe:
    spells = sum(other.holder == term.holder for other in (*timeline.terms, *timeline.doubts))
    question = word_period_question(timeline, term.holder)
    prompt = RECALL.format(question=question)
    return Probe(prompt, (term.start, term.end), spells, term in timeline.ongoing)


def keep_known(timelines: Iterable[Timeline], is_known: Callable[[Probe], bool]) -> list[Timeline]:
    """The timelines with known terms only. The rest become doubts, so no question spans them."""
    kept = []
    for timeline in timelines:
        known = tuple(term for term in timeline.terms if is_known(probe_for(timeline, term)))
        unknown = tuple(term for term in timeline.terms if term not in known)
        if len(known) > 1:
            kept.append(
                dataclasses.replace(timeline, terms=known, doubts=timeline.doubts + unknown)
            )
    return kept


def _period(start: str, end: str) -> tuple[int, int]:
    """Read "1997-2007", "1979-90" or "1984"."""
    if len(start) == 4 and len(end) == 2:
        return int(start), int(start) + (int(end) - int(start)) % 100
    return int(start), int(end or start)
