"""Weighing memory against the evidence, and choosing the answer. No model is involved."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from timeanchor.conflicts.compare import Conflict, agree, compare
from timeanchor.conflicts.memory import Confidence, Trust, trust_in
from timeanchor.conflicts.query import Query, supported
from timeanchor.facts.matching import respell
from timeanchor.facts.timeline import Claim

# The other kinds follow from these two.
DISPUTES = ("time_span_mismatch", "holder_mismatch")
NEAREST = {"before": "before_last", "after": "after_first"}
SLACK = 1
"""The years by which a sound memory may be out, since sources date a hand-over differently."""


class Decision(NamedTuple):
    conflicts: list[Conflict[Claim]]
    doubted: list[Claim]
    """The remembered terms that were too unsure to use."""
    overruled: list[Claim]
    """The remembered terms that lost to the evidence."""
    corrected: list[Claim]
    """The timeline that the answer follows from."""
    letter: str | None
    is_checked: bool
    """False if the answer is the evidence's, and no remembered term bears it out."""


def decide(
    query: Query,
    memory: Mapping[Claim, Confidence],
    evidence: Sequence[Claim],
    options: Mapping[str, str],
    weigh: bool,
) -> Decision:
    """Correct the evidence by memory, whose names match its own, and answer from that."""
    trust = {term: trust_in(own) if weigh else Trust.FULL for term, own in memory.items()}
    remembered = [term for term in memory if trust[term] > Trust.NONE]
    # An open end changes no answer here: the side that has the end supplies it.
    conflicts = [c for c in compare(remembered, evidence) if c.kind not in ("stale", "superseded")]
    disputes = [(c.remembered[0], c.evidence[0]) for c in conflicts if c.kind in DISPUTES]
    sound = _orderly(evidence)
    overruled = [
        mine
        for mine, shown in disputes
        if trust[mine] < Trust.FULL and shown in sound and not _is_borne_out(mine, evidence)
    ]
    refuted = {shown for mine, shown in disputes if mine not in overruled}
    standing = [term for term in evidence if term not in refuted]
    if refuted:
        # The evidence has proved wrong, so drop its holders that memory was not asked about.
        names = respell(options.values(), (term.holder for term in evidence))
        needed = {query.anchor, *names.values()}
        standing = [term for term in standing if term.holder in needed]
    kept = [term for term in remembered if term not in overruled]
    is_checked = bool(kept)
    # Where the two agree but for an open end, the evidence knows when the term ended.
    kept = [t for t in kept if not any(t.holder == s.holder and agree(t, s) for s in standing)]
    corrected = sorted([*kept, *standing], key=lambda term: term.period)
    letter = choose(query, corrected, options)
    doubted = [term for term in memory if term not in remembered]
    return Decision(
        conflicts, doubted, list(dict.fromkeys(overruled)), corrected, letter, is_checked
    )


def choose(query: Query, terms: Sequence[Claim], options: Mapping[str, str]) -> str | None:
    """The one option that follows from `terms`."""
    letters = supported(query, terms, options)
    if len(letters) > 1 and query.type in NEAREST:
        # Only one option is right, so the question must mean the neighbour.
        letters = supported(query._replace(type=NEAREST[query.type]), terms, options)
    return letters[0] if len(letters) == 1 else None


def _orderly(evidence: Sequence[Claim]) -> set[Claim]:
    """The evidence that looks sound: runs of three with no gap, if no two terms overlap."""
    if any(a.overlaps(b) for a, b in combinations(evidence, 2)):
        return set()
    terms = sorted(evidence, key=lambda term: term.period)
    runs = zip(terms, terms[1:], terms[2:], strict=False)
    return {term for a, b, c in runs if (a.end, b.end) == (b.start, c.start) for term in (a, b, c)}


def _is_borne_out(term: Claim, evidence: Sequence[Claim]) -> bool:
    """Whether the evidence has these years too, for whomever. Invented years seldom match."""
    return any(agree(term, shown, SLACK) for shown in evidence)
