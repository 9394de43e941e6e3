"""Where two timelines of one state disagree."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Literal, NamedTuple

from timeanchor.errors import InputError, whole_number
from timeanchor.facts.matching import respell
from timeanchor.facts.periods import period_of
from timeanchor.facts.timeline import Term
from timeanchor.facts.years import LAST_YEAR

Kind = Literal["time_span_mismatch", "holder_mismatch", "sequence_violation", "overlap_violation"]
Tenure = tuple[str, int, int | None]
"""A holder, a start year, and an end year or None if the term goes on."""


class Conflict(NamedTuple):
    """One disagreement, with each side's terms. Names are spelt as in the evidence."""

    kind: Kind
    remembered: tuple[Term, ...]
    evidence: tuple[Term, ...]
    severity: float
    """From 0 to 1."""

    @property
    def summary(self) -> str:
        ours, theirs = (
            " and ".join(map(_worded, side)) for side in (self.remembered, self.evidence)
        )
        return f"Memory has {ours}, but the evidence has {theirs}."


def find_conflicts(
    remembered: Iterable[Tenure],
    evidence: Iterable[Tenure],
    *,
    tolerance: int = 0,
    aliases: Mapping[str, str] | None = None,
) -> list[Conflict]:
    """The conflicts between two timelines, most severe first.

    Years are inclusive, and neighbours may share a hand-over year. What only one side mentions is
    no conflict, unless the other gives those years to someone else.

    Args:
        remembered: `(holder, start, end)` for each term. An end of None is open, and agrees with
            any end: the other side may know of one since.
        evidence: The same, from the other source.
        tolerance: How many years a start or an end may be out without being a conflict.
        aliases: Names that spelling cannot connect, as `{"Lula": "Luiz Inácio da Silva"}`.
    """
    whole_number("tolerance", tolerance, least=0)
    theirs = _terms("evidence", evidence)
    ours = align(_terms("remembered", remembered), theirs, aliases)
    pairs = pair_up(ours, theirs)
    found = [
        Conflict("time_span_mismatch", (mine,), (shown,), 1 - shared_share(mine, shown))
        for mine, shown in pairs
        if not agree(mine, shown, tolerance)
    ]
    found += _order_conflicts(pairs, tolerance)
    found += _holder_conflicts(ours, theirs, pairs, tolerance)
    rounded = (conflict._replace(severity=round(conflict.severity, 2)) for conflict in found)
    return sorted(rounded, key=lambda c: (-c.severity, c.evidence, c.remembered))


def align(
    terms: Sequence[Term], others: Sequence[Term], aliases: Mapping[str, str] | None = None
) -> list[Term]:
    """`terms` without repeats, and with their holders spelt as in `others`."""
    names = respell((t.holder for t in terms), (t.holder for t in others), aliases)
    return list(dict.fromkeys(term._replace(holder=names[term.holder]) for term in terms))


def pair_up(ours: Sequence[Term], theirs: Sequence[Term]) -> list[tuple[Term, Term]]:
    """Each holder's terms on one side with those on the other, the closest first and each once."""
    pairs: list[tuple[Term, Term]] = []
    possible = ((a, b) for a, b in product(ours, theirs) if a.holder == b.holder)
    for mine, shown in sorted(possible, key=lambda pair: (_distance(*pair), sorted(pair))):
        if not any(mine == a or shown == b for a, b in pairs):
            pairs.append((mine, shown))
    return pairs


def agree(one: Term, other: Term, tolerance: int = 0) -> bool:
    """Whether two terms have the same years, whoever holds them."""
    return _distance(one, other) <= tolerance


def shared_share(one: Term, other: Term) -> float:
    """The share of their years that two terms have in common."""
    one, other = _closed(one, other), _closed(other, one)
    shared = min(one.end, other.end) - max(one.start, other.start) + 1
    return max(shared, 0) / (max(one.end, other.end) - min(one.start, other.start) + 1)


def _closed(term: Term, other: Term) -> Term:
    """An open term may have ended when the other side says."""
    return term._replace(end=max(term.start, other.end)) if term.end == LAST_YEAR else term


def _distance(one: Term, other: Term) -> int:
    ends = 0 if LAST_YEAR in (one.end, other.end) else abs(one.end - other.end)
    return max(abs(one.start - other.start), ends)


def _order_conflicts(pairs: Sequence[tuple[Term, Term]], tolerance: int) -> Iterator[Conflict]:
    for (a, shown_a), (b, shown_b) in combinations(sorted(pairs, key=lambda p: p[0][1:]), 2):
        unmoved = agree(a, shown_a, tolerance) and agree(b, shown_b, tolerance)
        if unmoved or not a.precedes(b) or b.precedes(a):
            continue
        if shown_b.precedes(shown_a) and not shown_a.precedes(shown_b):
            yield Conflict("sequence_violation", (a, b), (shown_b, shown_a), 1.0)
        elif shown_a.overlaps(shown_b) and LAST_YEAR not in (shown_a.end, shown_b.end):
            severity = shared_share(shown_a, shown_b)
            yield Conflict("overlap_violation", (a, b), (shown_a, shown_b), severity)


def _holder_conflicts(
    ours: Sequence[Term], theirs: Sequence[Term], pairs: Sequence[tuple[Term, Term]], tolerance: int
) -> Iterator[Conflict]:
    """Years that the two sides give to holders whom the other side lacks."""
    # Where either side shows two holders at once, a second name contradicts nothing.
    if any(a.overlaps(b) for side in (ours, theirs) for a, b in combinations(side, 2)):
        return
    mine_paired, shown_paired = {a for a, _ in pairs}, {b for _, b in pairs}
    for mine, shown in product(ours, theirs):
        both_paired = mine in mine_paired and shown in shown_paired
        if both_paired or mine.holder == shown.holder:
            continue
        # An open term is only known to cover its first year.
        a, b = (t._replace(end=t.start) if t.end == LAST_YEAR else t for t in (mine, shown))
        if (a.overlaps(b) and min(a.end - b.start, b.end - a.start) > tolerance) or (
            a[1:] == b[1:] and a.start < a.end
        ):
            yield Conflict("holder_mismatch", (mine,), (shown,), shared_share(a, b))


def _terms(side: str, spells: Iterable[Tenure]) -> list[Term]:
    terms = []
    for spell in spells:
        match spell:
            case (str(holder), int(start), int() | None as end) if end is None or start <= end:
                terms.append(Term(holder, start, LAST_YEAR if end is None else end))
            case _:
                raise InputError(
                    f"{side} holds {spell!r}. Give (holder, start, end), with whole years in "
                    "order, and None for an open end."
                )
    return list(dict.fromkeys(terms))


def _worded(term: Term) -> str:
    return f"{term.holder} {period_of(term)}"
