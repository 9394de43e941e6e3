"""All that follows the two replies: reading both sides, settling the query, and deciding."""

from collections.abc import Sequence
from typing import NamedTuple

from timeanchor.conflicts.compare import align
from timeanchor.conflicts.decision import Decision, decide
from timeanchor.conflicts.evidence import Evidence, read_evidence
from timeanchor.conflicts.labels import Label, settle
from timeanchor.conflicts.memory import credit, read_memory
from timeanchor.conflicts.query import Query
from timeanchor.facts.periods import split_years
from timeanchor.facts.timeline import Term
from timeanchor.problems import ChoiceProblem


class Resolution(NamedTuple):
    evidence: Evidence
    remembered: list[Term]
    query: Query | None
    decision: Decision | None
    """None if there is no query."""


def resolve(
    problem: ChoiceProblem, label: Label | None, recalled: Sequence[str], weigh: bool
) -> Resolution:
    options = problem.candidates
    names = [split_years(line).text for line in recalled]
    evidence = read_evidence(problem.evidence, problem.question, list(options.values()), names)
    remembered = read_memory(recalled, evidence, list(options.values()))
    holders = [term.holder for term in (*evidence.terms, *credit(remembered, None))]
    query = settle(label, problem, list(dict.fromkeys(holders)))
    asked_about = query.anchor if query and query.type == "simple_time" else None
    remembered = align(credit(remembered, asked_about), evidence.terms)
    decision = decide(query, remembered, evidence.terms, options, weigh) if query else None
    return Resolution(evidence, remembered, query, decision)
