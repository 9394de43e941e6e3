"""A question as a typed query, and the answers that a timeline gives to it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from timeanchor.facts.matching import respell
from timeanchor.facts.periods import split_years
from timeanchor.facts.questions import answers
from timeanchor.facts.timeline import Term


class Query(NamedTuple):
    type: str
    """One of `QUESTION_TYPES`."""
    anchor: str
    """A holder, or a year for `simple_entity`."""


def supported(query: Query, terms: Sequence[Term], options: Mapping[str, str]) -> list[str]:
    """The letters of the options that follow from `terms`. None is chosen for being near."""
    if query.type == "simple_time":
        own = [term for term in terms if term.holder == query.anchor]
        return [letter for letter, text in options.items() if _is_within(text, own)]
    found = answers(query.type, terms, query.anchor)
    names = respell(options.values(), (term.holder for term in terms))
    return [letter for letter, text in options.items() if names[text] in found]


def _is_within(option: str, terms: Sequence[Term]) -> bool:
    """Whether the option is a year of one of the terms, or the whole period of one."""
    if option.isdecimal():
        return any(int(option) in term.years for term in terms)
    return any(
        start in term.years if start == end else (start, end) == (term.start, term.end)
        for start, end in split_years(option).periods
        for term in terms
    )
