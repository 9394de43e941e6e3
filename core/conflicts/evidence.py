"""Reading evidence, as text, into the timeline of the state that a question asks about."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from timeanchor.facts.matching import identify, named_in
from timeanchor.facts.timeline import RELATIONS, Claim
from timeanchor.time.dates import Interval, Precision
from timeanchor.time.parser import DatedLine, split_periods

KNOWN_RELATION = re.compile(rf"[\s,:]+({'|'.join(RELATIONS.values())})[\s,:]+(?!of\b)", re.I)
FIELD_BREAKS = (re.compile(r"\s*[|\t]\s*"), re.compile(r",\s+(?![JS]r\b)"))
DENIAL = re.compile(r"\b(not|never|no longer)\b|n['’]t\b")
PARTICLES = {"of", "the", "and", "de", "del", "della", "di", "da", "do", "dos", "du", "la", "le"}
PARTICLES |= {"van", "von", "der", "den", "ter", "zu", "af", "al", "el", "bin", "ibn", "y", "e"}


class Evidence(NamedTuple):
    terms: list[Claim]
    topic: str = ""
    """What the terms are held of. Empty if the lines do not say."""
    relation: str = ""
    topic_is_subject: bool = False
    unread: tuple[str, ...] = ()
    """Lines with no years, or no holder to give them to."""


def read_evidence(
    evidence: str, question: str, options: Sequence[str] = (), remembered: Sequence[str] = ()
) -> Evidence:
    """The terms that the evidence gives. Lines about another state are left out.

    A line is a subject, a relation and an object, then years. Bars, tabs or commas divide the
    fields, or nothing if the relation is one of `RELATIONS`. A line may also be a holder and
    years, or a sentence that names just one of the options and remembered holders.
    """
    states: dict[tuple[str, str], list[Claim]] = defaultdict(list)
    subjects, loose, unread = set(), [], []
    known = [*options, *(name for name in remembered if not _is_sentence(name))]
    for line in filter(str.strip, evidence.splitlines()):
        text, periods = split_years(line)
        if periods and (fields := _fields(text)):
            subject, relation, object_ = fields
            subjects.add(subject)
            # Either end of the line may be the holder, so it is read both ways.
            for topic, name in ((object_, subject), (subject, object_)):
                states[topic, relation] += [Claim(name, period) for period in periods]
        elif periods and not _may_mislead(text, periods) and (holder := holder_of(text, known)):
            loose += [Claim(holder, period) for period in periods]
        else:
            unread.append(line.strip())

    def relevance(state: tuple[str, str]) -> tuple[int, int, bool, bool]:
        topic, holders = state[0], {term.holder for term in states[state]}
        asked = {identify(option, holders) for option in options} - {None}
        is_named = bool(named_in(question, [topic]))
        mentions = len(asked.union(named_in(question, holders))) + is_named
        return mentions, len(holders), is_named, identify(topic, remembered) is None

    if not states:
        return Evidence(list(dict.fromkeys(loose)), unread=tuple(unread))
    topic, relation = max(states, key=relevance)
    terms = list(dict.fromkeys([*states[topic, relation], *loose]))
    return Evidence(terms, topic, relation, topic in subjects, tuple(unread))


def split_years(line: str) -> DatedLine:
    """A line's text and periods. Claims are compared by their years, so months are dropped."""
    text, periods = split_periods(line)
    return DatedLine(text, [period.at(Precision.YEAR) for period in periods])


def holder_of(text: str, known: Sequence[str]) -> str | None:
    """The holder that a name or a sentence is about. A sentence must name one who is `known`."""
    if not _is_sentence(text):
        return text or None
    named = named_in(text, [name for name in known if not name.isdecimal()])
    return named[0] if len(named) == 1 else None


def _may_mislead(text: str, periods: Sequence[Interval]) -> bool:
    """Whether this is a sentence that denies something, or that dates an event and not a term."""
    is_event = any(period.start == period.end for period in periods)
    return _is_sentence(text) and (is_event or bool(DENIAL.search(text)))


def _is_sentence(text: str) -> bool:
    """Whether there is a lower-case word that names do not have."""
    parts = re.sub(r"\(.*?\)", "", text).split()
    return not text.islower() and any(
        part.isalpha() and part.islower() and part not in PARTICLES for part in parts
    )


def _fields(text: str) -> tuple[str, str, str] | None:
    for pattern in (FIELD_BREAKS[0], KNOWN_RELATION, FIELD_BREAKS[1]):
        match [field.strip() for field in pattern.split(text)]:
            case [subject, relation, object_] if subject and relation and object_:
                return subject, relation, object_
    return None
