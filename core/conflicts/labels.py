"""From the model's label for a question to a query that fits the question and its options."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from timeanchor.conflicts.query import Query
from timeanchor.facts.matching import identify, named_in
from timeanchor.facts.periods import is_time
from timeanchor.names import words
from timeanchor.problems import ChoiceProblem

OTHER = "other"
# The prompt's types, and the words that small models put in their place.
TYPES = {
    **dict.fromkeys(("when", "year", "years", "during"), "simple_time"),
    **dict.fromkeys(("in", "who"), "simple_entity"),
    **dict.fromkeys(("before", "earlier"), "before"),
    **dict.fromkeys(("after", "later"), "after"),
    **dict.fromkeys(
        ("last before", "just before", "last", "previous", "most recent"), "before_last"
    ),
    **dict.fromkeys(("first after", "just after", "next after", "first", "next"), "after_first"),
    OTHER: OTHER,
}
YEAR = re.compile(r"\b\d{3,4}\b")
LONE_NAME = re.compile(r"(?<!\S)[a-z]+ ([^\W\d_a-z][\w-]+)\b(?! [A-Z])")


class Label(NamedTuple):
    type: str
    anchor: str


def read_label(reply: str) -> Label | None:
    """The first line of the form "last before: Di Poe"."""
    for line in reply.splitlines():
        kind, _, anchor = re.sub(r"^\W*label\W+", "", line, flags=re.I).partition(":")
        if known := TYPES.get(" ".join(words(kind))):
            return Label(known, anchor.strip(" \t*`\"'"))
    return None


def settle(label: Label | None, problem: ChoiceProblem, holders: Sequence[str]) -> Query | None:
    """The query, or None if the question is of no known type.

    There is no second call to repair a label, so what cannot be true of this question is put
    right from its text: an anchor that it does not name, or a type that its options rule out.
    """
    kind, said = label or (None, "")
    if kind == OTHER:
        return None
    question, options = problem.question, list(problem.candidates.values())
    anchor = _anchor(said, question, holders)
    directions = [word for word in ("before", "after") if word in words(question)]
    if all(map(is_time, options)):
        is_when = kind in ("simple_time", "simple_entity") or not directions
        return Query("simple_time", anchor) if anchor and is_when else None
    if kind not in (None, "simple_time", "simple_entity"):
        return Query(kind, anchor) if anchor else None
    years = set(YEAR.findall(question)) - set(YEAR.findall(" ".join(holders)))
    if directions:
        return Query(directions[0], anchor) if anchor and len(directions) == 1 else None
    return Query("simple_entity", years.pop()) if len(years) == 1 else None


def _anchor(said: str, question: str, holders: Sequence[str]) -> str | None:
    """The holder that the question names. `said` picks among several, or finds a short form."""
    named = named_in(question, holders)
    is_quoted = bool(named_in(question, [said])) and not is_time(said)
    if is_quoted and (meant := identify(said, holders)):
        return meant
    if not named:
        surnames = set(LONE_NAME.findall(question))
        named = [holder for holder in holders if surnames.intersection(holder.split()[-1:])]
    if named:
        return named[0] if len(named) == 1 else None
    return said if is_quoted else None
