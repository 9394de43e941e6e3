"""Dates that know their precision, and intervals whose end may be open."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

FIRST_YEAR, LAST_YEAR = 1, 2100
"""The years that are read from text. A number outside them is taken for something else."""
PRESENT = 2025
"""The last year that counts as past. It is fixed so that items never change."""


class Precision(IntEnum):
    YEAR = 1
    MONTH = 2
    DAY = 3


class Date(NamedTuple):
    """A year, a month or a day. As in Wikidata, a part that is not known is 0."""

    year: int
    month: int = 0
    day: int = 0

    @property
    def precision(self) -> Precision:
        return Precision.DAY if self.day else Precision.MONTH if self.month else Precision.YEAR

    def at(self, precision: Precision) -> "Date":
        """The date without the parts that are finer than `precision`."""
        return Date(*self[:precision])

    def no_later_than(self, other: "Date") -> bool:
        """Compare at the coarser precision: 1997 is neither before nor after May 1997."""
        shared = min(self.precision, other.precision)
        return self[:shared] <= other[:shared]


@dataclass(frozen=True)
class Interval:
    """The time from `start` to `end`, both included. An end of None is open."""

    start: Date
    end: Date | None

    def at(self, precision: Precision) -> "Interval":
        return Interval(self.start.at(precision), self.end and self.end.at(precision))

    def covers(self, date: Date) -> bool:
        return self.start.no_later_than(date) and (not self.end or date.no_later_than(self.end))

    def precedes(self, other: "Interval") -> bool:
        """Whether this is over when `other` starts. They may share the date of the hand-over."""
        return self.end is not None and self.end.no_later_than(other.start)

    def overlaps(self, other: "Interval") -> bool:
        return not self.precedes(other) and not other.precedes(self)

    def __lt__(self, other: "Interval") -> bool:
        """Sort by start and then by end, with an open end last."""
        return (self.start, not self.end, self.end) < (other.start, not other.end, other.end)
