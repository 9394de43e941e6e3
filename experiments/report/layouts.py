"""Our measurements in the two papers' table layouts, and each task's own breakdowns."""

from collections.abc import Callable, Iterator
from itertools import product

from timeanchor.datasets.timeconfqa.item import EVIDENCE_KINDS
from timeanchor.datasets.timeconfqa.perturb import PERTURBATIONS
from timeanchor.datasets.unseentimeqa import item as plans
from timeanchor.experiments.report.arms import ItemSet
from timeanchor.experiments.report.document import Cell, Row, Table
from timeanchor.experiments.report.logs import Record
from timeanchor.experiments.report.measures import average, estimate, over_repeats, where
from timeanchor.experiments.report.tables import INTERVALS, Column, arm_table, for_keys
from timeanchor.facts.question_types import QUESTION_TYPES
from timeanchor.scheduling.logistics.rules import LEVELS

Measure = Callable[[list[Record], str], Cell | None]

MTRACE_COLUMNS = {
    "disturb_class": ("backward", "forward", "mixed", "timeline"),
    "complexity": ("simple", "complex"),
    "answer_type": ("entity", "time"),
}


def task_tables(items: ItemSet) -> Iterator[Table]:
    if items.task == "timeconfqa":
        yield _by_evidence(items)
        yield _mtrace_layout(items)
        yield _perturbation_by_type(items)
    if items.task == "unseentimeqa":
        yield _nsmater_layout(items, "accuracy")
        yield _nsmater_layout(items, "official")
        yield _beyond_last_vehicle(items)
        yield _cost_by_type(items)


def _within(measure: Measure, key: str, **wanted: str) -> Column:
    return lambda records: measure(where(records, wanted), key)


def _by_evidence(items: ItemSet) -> Table:
    columns = {kind: _within(estimate, "accuracy", evidence=kind) for kind in EVIDENCE_KINDS}
    arms = items.arms if len({r.groups.get("evidence") for r in items.arms[0].scored}) > 1 else []
    table = arm_table("evidence", "Accuracy by kind of evidence", INTERVALS, arms, columns)
    return table.model_copy(update={"show_n": True})


def _mtrace_layout(items: ItemSet) -> Table:
    columns = for_keys(estimate, ["accuracy", "tad"])
    for group, names in MTRACE_COLUMNS.items():
        columns |= {name: _within(estimate, "accuracy", **{group: name}) for name in names}
    note = f"{INTERVALS} After the first two, columns are accuracy within a group."
    return arm_table("mtrace_layout", "In the M-TRACE paper's layout", note, items.arms, columns)


def _perturbation_by_type(items: ItemSet) -> Table:
    rows = []
    for arm, kind in product(items.arms, PERTURBATIONS):
        records = where(arm.scored, {"disturb_class": kind})
        cells = [estimate(where(records, {"type": name}), "accuracy") for name in QUESTION_TYPES]
        if any(cells):
            rows.append(Row(labels=[arm.method, arm.model, kind], cells=cells))
    return Table(
        key="perturbation_by_type",
        title="Accuracy by perturbation and question type",
        note=INTERVALS,
        label_columns=["Method", "Model", "Perturbation"],
        columns=list(QUESTION_TYPES),
        rows=rows,
        show_n=True,
    )


def _nsmater_layout(items: ItemSet, key: str) -> Table:
    splits = len({r.groups.get("split") for arm in items.arms for r in arm.scored}) > 1

    def spread(records: list[Record], key: str) -> Cell | None:
        return over_repeats(records, key, lambda r: r.groups.get("split") if splits else r.epoch)

    columns: dict[str, Column] = {}
    for level in LEVELS:
        for kind in plans.QUESTION_TYPES:
            name = f"{level} {kind.removesuffix('_time')}"
            columns[name] = _within(spread, key, level=level, question_type=kind)
        columns[f"{level} all"] = _within(spread, key, level=level)
    note = f"Percent: the mean over {'splits' if splits else 'epochs'}, and its standard deviation."
    if key == "official":
        note += " This is the papers' rule, by which any gold id inside the answer counts."
    title = f"In the NSMATeR paper's layout: {key}"
    table = arm_table(f"nsmater_layout_{key}", title, note, items.arms, columns)
    return table.model_copy(update={"show_n": True})


def _beyond_last_vehicle(items: ItemSet) -> Table:
    def hard(records: list[Record], key: str) -> Cell | None:
        return estimate((r for r in records if r.references.get("last_vehicle") == 0), key)

    columns = for_keys(hard, ["accuracy"])
    columns |= {level: _within(hard, "accuracy", level=level) for level in LEVELS}
    title = "Accuracy on the items that last_vehicle gets wrong"
    note = f"Here, ignoring time scores 0. {INTERVALS}"
    table = arm_table("beyond_last_vehicle", title, note, items.arms, columns)
    return table.model_copy(update={"show_n": True})


def _cost_by_type(items: ItemSet) -> Table:
    columns = {
        f"{kind.removesuffix('_time')} {key}": _within(average, key, question_type=kind)
        for kind, key in product(plans.QUESTION_TYPES, ("seconds", "tokens"))
    }
    note = "Means for one question. Seconds are the model calls' times added up."
    return arm_table("cost_by_type", "Cost by question type", note, items.methods, columns)
