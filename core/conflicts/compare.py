"""Where two timelines of one state disagree."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Generic, Literal, NamedTuple, TypeVar

from timeanchor.errors import InputError, whole_number
from timeanchor.facts.matching import respell
from timeanchor.facts.timeline import STORED_OPEN_END, Claim, Term

Kind = Literal["time_span_mismatch", "holder_mismatch", "sequence_violation", "overlap_violation"]
Tenure = tuple[str, int, int | None]
"""A holder, a start year, and an end year or None if the term goes on."""
Pair = tuple[Claim, Claim]
T = TypeVar("T", Term, Claim)


class Conflict(NamedTuple, Generic[T]):
    """One disagreement, with each side's terms. Names are spelt as in the evidence."""

    kind: Kind
    remembered: tuple[T, ...]
    evidence: tuple[T, ...]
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
) -> list[Conflict[Term]]:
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
    theirs, ours = _claims("evidence", evidence), _claims("remembered", remembered)
    return [
        Conflict(kind, tuple(map(Claim.as_term, mine)), tuple(map(Claim.as_term, shown)), severity)
        for kind, mine, shown, severity in compare(align(ours, theirs, aliases), theirs, tolerance)
    ]


def compare(
    ours: Sequence[Claim], theirs: Sequence[Claim], tolerance: int = 0
) -> list[Conflict[Claim]]:
    """`find_conflicts`, for claims whose names `align` has matched."""
    pairs = _pair_up(ours, theirs)
    found = [
        Conflict("time_span_mismatch", (mine,), (shown,), 1 - _share_in_common(mine, shown))
        for mine, shown in pairs
        if not agree(mine, shown, tolerance)
    ]
    found += _order_conflicts(pairs, tolerance)
    found += _holder_conflicts(ours, theirs, pairs, tolerance)
    rounded = (conflict._replace(severity=round(conflict.severity, 2)) for conflict in found)
    return sorted(rounded, key=lambda c: (-c.severity, c.evidence, c.remembered))


def align(
    claims: Sequence[Claim], others: Sequence[Claim], aliases: Mapping[str, str] | None = None
) -> list[Claim]:
    """`claims` without repeats, and with their holders spelt as in `others`."""
    names = respell((c.holder for c in claims), (c.holder for c in others), aliases)
    return list(dict.fromkeys(claim._replace(holder=names[claim.holder]) for claim in claims))


def agree(one: Claim, other: Claim, tolerance: int = 0) -> bool:
    """Whether two claims have the same years, whoever holds them."""
    return _distance(one, other) <= tolerance


def _distance(one: Claim, other: Claim) -> int:
    ends = 0 if one.end is None or other.end is None else abs(one.end - other.end)
    return max(abs(one.start - other.start), ends)


def _pair_up(ours: Sequence[Claim], theirs: Sequence[Claim]) -> list[Pair]:
    """Match each holder's claims across the sides, the closest first and each once."""
    pairs: list[Pair] = []
    possible = ((a, b) for a, b in product(ours, theirs) if a.holder == b.holder)
    for mine, shown in sorted(possible, key=lambda pair: (_distance(*pair), sorted(pair))):
        if not any(mine == a or shown == b for a, b in pairs):
            pairs.append((mine, shown))
    return pairs


def _share_in_common(one: Claim, other: Claim) -> float:
    """The share of their years that both have. An open claim is taken to end with the other."""
    # Two open claims have no length of their own, so they are measured as they are stored.
    last = next((claim.end for claim in (one, other) if claim.end is not None), STORED_OPEN_END)
    a, b = (claim.as_term(open_end=max(claim.start, last)) for claim in (one, other))
    shared = min(a.end, b.end) - max(a.start, b.start) + 1
    return max(shared, 0) / (max(a.end, b.end) - min(a.start, b.start) + 1)


def _order_conflicts(pairs: Sequence[Pair], tolerance: int) -> Iterator[Conflict[Claim]]:
    for (a, shown_a), (b, shown_b) in combinations(sorted(pairs, key=lambda p: p[0].period), 2):
        unmoved = agree(a, shown_a, tolerance) and agree(b, shown_b, tolerance)
        if unmoved or not a.precedes(b) or b.precedes(a):
            continue
        if shown_b.precedes(shown_a) and not shown_a.precedes(shown_b):
            yield Conflict("sequence_violation", (a, b), (shown_b, shown_a), 1.0)
        elif shown_a.overlaps(shown_b) and None not in (shown_a.end, shown_b.end):
            severity = _share_in_common(shown_a, shown_b)
            yield Conflict("overlap_violation", (a, b), (shown_a, shown_b), severity)


def _holder_conflicts(
    ours: Sequence[Claim], theirs: Sequence[Claim], pairs: Sequence[Pair], tolerance: int
) -> Iterator[Conflict[Claim]]:
    """Years that the two sides give to holders whom the other side lacks."""
    # Where either side shows two holders at once, a second name contradicts nothing.
    if any(a.overlaps(b) for side in (ours, theirs) for a, b in combinations(side, 2)):
        return
    mine_paired, shown_paired = {a for a, _ in pairs}, {b for _, b in pairs}
    for mine, shown in product(ours, theirs):
        both_paired = mine in mine_paired and shown in shown_paired
        if both_paired or mine.holder == shown.holder:
            continue
        # An open claim is only known to cover its first year.
        a, b = (claim.as_term(open_end=claim.start) for claim in (mine, shown))
        if min(a.end - b.start, b.end - a.start) > tolerance or (a[1:] == b[1:] and a.overlaps(b)):
            severity = _share_in_common(Claim.from_years(*a), Claim.from_years(*b))
            yield Conflict("holder_mismatch", (mine,), (shown,), severity)


def _claims(side: str, tenures: Iterable[Tenure]) -> list[Claim]:
    claims = []
    for tenure in tenures:
        match tenure:
            case (str(holder), int(start), int() | None as end) if end is None or start <= end:
                claims.append(Claim.from_years(holder, start, end))
            case _:
                raise InputError(
                    f"{side} holds {tenure!r}. Give (holder, start, end), with whole years in "
                    "order, and None for an open end."
                )
    return list(dict.fromkeys(claims))


def _worded(term: Term | Claim) -> str:
    claim = Claim.from_years(*term) if isinstance(term, Term) else term
    return f"{claim.holder} {claim.worded_years}"
