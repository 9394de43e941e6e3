"""`--require` and `--against`: checks for CI. What cannot be checked does not pass."""

import math
import operator
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from timeanchor.errors import InputError
from timeanchor.experiments.report.arms import Arm, ItemSet, same_items
from timeanchor.experiments.report.document import Verdict
from timeanchor.experiments.report.measures import average, dollars_each, estimate, total
from timeanchor.experiments.report.naming import counterpart
from timeanchor.experiments.report.pairs import LEVEL, PairedTest, paired_tests
from timeanchor.scorers.cost import MEASURES, ONE_OFF

MISSED = 3
"""The exit status."""
DOLLARS = "dollars"
AMOUNTS = {*MEASURES, *ONE_OFF, DOLLARS}
SIGNS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
REQUIREMENT = re.compile(
    r"(?:(?P<task>[^:<>=]+):)?(?P<key>[^:<>=]+)(?P<sign>[<>]=?)(?P<bound>[^%]+)(?P<percent>%?)"
)


class Requirement(NamedTuple):
    """A bound on every arm's mean of one score."""

    text: str
    task: str
    """Empty for every task."""
    key: str
    sign: str
    bound: float

    @classmethod
    def read(cls, text: str) -> Self:
        found = REQUIREMENT.fullmatch(text.strip().replace("≤", "<=").replace("≥", ">="))
        try:
            bound = float(found["bound"]) if found else math.nan
        except ValueError:
            bound = math.nan
        if not found or not found["key"].strip() or not math.isfinite(bound):
            raise InputError(
                f"--require {text!r} cannot be read. Give one score, one of {', '.join(SIGNS)}, "
                "and a number, in quotes for the shell: 'tad<=0.1' or 'accuracy>=80%'."
            )
        task, key = (found["task"] or "").strip(), found["key"].strip()
        return cls(
            text.strip(), task, key, found["sign"], bound / 100 if found["percent"] else bound
        )

    def covers(self, items: ItemSet) -> bool:
        return self.task in ("", items.task, items.task_name)

    def holds(self, value: float) -> bool:
        # A mean of thirds can miss its exact value in the last digit.
        return bool(SIGNS[self.sign](round(value, 12), round(self.bound, 12)))

    @property
    def as_rate(self) -> str:
        """What is wrong with this bound, if the score is a rate."""
        if self.key in AMOUNTS or self.holds(0) != self.holds(1):
            return ""
        return (
            f"{self.key} is a rate from 0 to 1, so {'every' if self.holds(0) else 'no'} result "
            "would pass. Write a tenth as 0.1 or 10%"
        )


def required(sets: Sequence[ItemSet], need: Requirement) -> Iterator[Verdict]:
    gate, covered = f"--require {need.text}", [items for items in sets if need.covers(items)]
    if not covered:
        yield Verdict(gate=gate, passed=False, reason=f"there is no result on {need.task}")
    for items in covered:
        for arm in items.arms:
            passed, reason, value = _meets(arm, need)
            yield Verdict(
                gate=gate,
                item_set=items.title,
                arm=arm.label,
                passed=passed,
                reason=reason,
                value=value,
            )


def _meets(arm: Arm, need: Requirement) -> tuple[bool, str, float | None]:
    measure = total if need.key in ONE_OFF else average if need.key in MEASURES else estimate
    cell = dollars_each(arm.scored) if need.key == DOLLARS else measure(arm.scored, need.key)
    if cell is None and need.key == DOLLARS:
        return False, "its cost in dollars is unknown", None
    if cell is None:
        return False, f"it has no score {need.key}, only {', '.join(arm.keys)}", None
    if cell.kind == "rate" and need.as_rate and not need.key.startswith(arm.run.other_scorers):
        return False, need.as_rate, cell.value
    reason = f"{need.key} is {_figure(cell.value)}"
    if not need.holds(cell.value):
        reason += f", which misses {need.bound:g} by {_figure(abs(cell.value - need.bound))}"
        return False, reason, cell.value
    if errors := _errors(arm):
        return False, f"{reason}, but {errors}", cell.value
    return True, reason, cell.value


def _figure(value: float) -> str:
    return f"{value:,.1f}" if abs(value) >= 1000 else f"{value:.4g}"


def _errors(arm: Arm) -> str:
    """Why its rates cannot be taken as they stand. With no answers, nothing drifts either."""
    if errored := len(arm.records) - len(arm.scored):
        return f"{errored:,} of its {len(arm.records):,} samples errored"
    is_mute = all(record.scores.get("unparsed") for record in arm.scored)
    return "none of its replies could be read" if is_mute else ""


def earlier_arms(arm: Arm, items: ItemSet, earlier: ItemSet) -> list[Arm]:
    """The same method on the same model. A lone arm is paired with a lone arm, whatever changed."""
    if len(items.arms) == len(earlier.arms) == 1:
        return earlier.arms
    return [o for o in earlier.arms if (o.plain_method, o.model) == (arm.plain_method, arm.model)]


def against(sets: Sequence[ItemSet], old: Sequence[ItemSet], gate: str) -> Iterator[Verdict]:
    """Fail each arm that has a significant loss of accuracy, or rise in TAD, since the old logs."""
    pairs: dict[Arm, tuple[ItemSet, Arm]] = {}
    for items in sets:
        earlier = next((own for own in old if same_items(own, items)), None)
        for arm in items.arms:
            other = counterpart(arm, earlier_arms(arm, items, earlier)) if earlier else None
            if earlier is None:
                reason = "the old logs do not hold these items, under this version of the task"
            elif other is None:
                reason = "the old logs hold no one arm with its method, model and options"
            elif {r.path.resolve() for r in arm.runs} & {r.path.resolve() for r in other.runs}:
                reason = "it would be compared with its own log"
            elif not (reason := _errors(arm)):
                pairs[arm] = items, other
                continue
            yield Verdict(
                gate=gate, item_set=items.title, arm=arm.label, passed=False, reason=reason
            )
    for key in dict.fromkeys([*(items.headline for items, _ in pairs.values()), "tad"]):
        family = [
            (arm, other)
            for arm, (items, other) in pairs.items()
            if key == items.headline or (key == "tad" and key in other.keys)
        ]
        tests = {test.a: test for test in paired_tests(family, key)}
        for arm, _ in family:
            test = tests.get(arm)
            if test is None and key == "tad":
                continue
            passed, reason = _keeps_up(test, key, len(tests))
            yield Verdict(
                gate=gate,
                item_set=pairs[arm][0].title,
                arm=arm.label,
                passed=passed,
                reason=reason,
                value=test and test.found.value,
            )


def _keeps_up(test: PairedTest | None, key: str, family: int) -> tuple[bool, str]:
    if test is None:
        return False, f"it has no item with {key} in common with the old logs"
    renamed = f" from {test.b.label}" * (test.a.label != test.b.label)
    change = f"{key} changed{renamed} by {test}"
    if test.is_significant and (test.found.value > 0 if key == "tad" else test.found.value < 0):
        return False, change
    # The sign test's p-value, had every item been lost.
    if key != "tad" and family * 2.0 ** (1 - test.clusters) >= LEVEL:
        return False, f"{change}. Those are too few for even a total loss to be significant"
    return True, change
