"""Keeping to a budget: the arms advance together, in rounds that the rest of it can pay for."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from timeanchor.experiments.compare.ledger import Ledger
from timeanchor.experiments.compare.spending import Budget, Price

# What has been measured must stay a fair guide to the next round.
GROWTH = 4
MARGIN = 1.5


def spent(ledgers: Sequence[Ledger], budget: Budget, prices: Mapping[str, Price]) -> float:
    return sum(budget.charge(paid.usage, prices) for ledger in ledgers for paid in ledger.paid())


def common_items(ledgers: Sequence[Ledger]) -> int:
    """How many of the first items every arm has done, if it has so many."""
    behind = [ledger.done for ledger in ledgers if ledger.done < ledger.goal]
    return min(behind, default=max(ledger.goal for ledger in ledgers))


def next_round(
    ledgers: Sequence[Ledger], budget: Budget, prices: Mapping[str, Price]
) -> int | None:
    """The number of items to bring every arm to, or None if one more might pass the budget."""
    level, left = common_items(ledgers), budget.amount - spent(ledgers, budget, prices)
    dearest = [
        max(
            (budget.charge(s.usage, prices) * s.own_share for s in ledger.paid() if s.finished),
            default=None,
        )
        for ledger in ledgers
    ]

    def cost(target: int) -> float:
        pairs = zip(ledgers, dearest, strict=True)
        return sum(ledger.missing(target) * (rate or 0) for ledger, rate in pairs)

    if None in dearest:
        # An arm's cost is not known until it has done one item.
        return level + 1 if cost(level + 1) < left else None
    furthest = min(GROWTH * (level + 1), max(ledger.goal for ledger in ledgers))
    affordable = bisect_right(range(level + 1, furthest + 1), left / MARGIN, key=cost)
    if affordable or cost(level + 1) <= max(left, 0):
        return level + max(affordable, 1)
    return None
