"""Reading what the model recalled into terms."""

from collections.abc import Sequence

from timeanchor.conflicts.compare import align
from timeanchor.conflicts.evidence import Evidence, holder_of
from timeanchor.facts.matching import identify
from timeanchor.facts.periods import split_years
from timeanchor.facts.timeline import Term

NAMELESS = ""


def read_memory(lines: Sequence[str], evidence: Evidence, options: Sequence[str]) -> list[Term]:
    """The terms, spelt as in the evidence. Years with no holder, or the topic's, are `NAMELESS`."""
    holders = [term.holder for term in evidence.terms]
    terms = []
    for text, periods in map(split_years, lines):
        holder = holder_of(text, [*holders, *options]) or NAMELESS
        is_topic = identify(holder, [evidence.topic, *holders]) == evidence.topic
        terms += [Term(NAMELESS if is_topic else holder, *period) for period in periods]
    return align(terms, evidence.terms)


def credit(terms: Sequence[Term], holder: str | None) -> list[Term]:
    """Give nameless years to `holder` if it has none of its own, and otherwise drop them."""
    named = [term for term in terms if term.holder != NAMELESS]
    if holder is None or any(term.holder == holder for term in named):
        return named
    return [term._replace(holder=term.holder or holder) for term in terms]
