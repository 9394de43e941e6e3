"""The model-free half of `mtrace_fast`: from a label and recalled lines to a decision."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from timeanchor.conflicts.compare import align
from timeanchor.conflicts.decision import Decision, decide
from timeanchor.conflicts.evidence import Evidence, read_evidence, split_years
from timeanchor.conflicts.query import Label, Query, to_query
from timeanchor.facts.matching import identify, named_in
from timeanchor.facts.timeline import Claim
from timeanchor.names import is_name
from timeanchor.problems import ChoiceProblem

NAMELESS = ""


class Resolution(NamedTuple):
    evidence: Evidence
    remembered: list[Claim]
    query: Query | None
    decision: Decision | None
    """None if there is no query."""


def resolve(
    problem: ChoiceProblem,
    label: Label | None,
    recalled: Sequence[str],
    weigh: bool,
    from_prose: Sequence[Claim] = (),
) -> Resolution:
    options = problem.candidates
    names = [split_years(line).text for line in recalled]
    evidence = read_evidence(
        problem.evidence, problem.question, list(options.values()), names, from_prose
    )
    remembered = _read_memory(recalled, evidence, list(options.values()))
    holders = [term.holder for term in (*evidence.terms, *_credit(remembered, None))]
    query = to_query(label, problem, list(dict.fromkeys(holders)))
    asked_about = query.anchor if query and query.type == "simple_time" else None
    remembered = align(_credit(remembered, asked_about), evidence.terms)
    decision = decide(query, remembered, evidence.terms, options, weigh) if query else None
    return Resolution(evidence, remembered, query, decision)


def _read_memory(lines: Sequence[str], evidence: Evidence, options: Sequence[str]) -> list[Claim]:
    """The terms, spelt as in the evidence. Years with no holder, or the topic's, are `NAMELESS`."""
    holders = [term.holder for term in evidence.terms]
    terms = []
    for text, periods in map(split_years, lines):
        holder = _holder_in(text, [*holders, *options])
        is_topic = identify(holder, [evidence.topic, *holders]) == evidence.topic
        terms += [Claim(NAMELESS if is_topic else holder, period) for period in periods]
    return align(terms, evidence.terms)


def _holder_in(text: str, known: Sequence[str]) -> str:
    """Whose years a recalled line gives. A line that is more than a name must name one `known`."""
    if is_name(re.sub(r"\(.*?\)", "", text)) or text.islower():
        return text
    named = named_in(text, [name for name in known if not name.isdecimal()])
    return named[0] if len(named) == 1 else NAMELESS


def _credit(terms: Sequence[Claim], holder: str | None) -> list[Claim]:
    """Give nameless years to `holder` if it has none of its own, and otherwise drop them."""
    named = [term for term in terms if term.holder != NAMELESS]
    if holder is None or any(term.holder == holder for term in named):
        return named
    return [term._replace(holder=term.holder or holder) for term in terms]
