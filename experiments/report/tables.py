"""The tables that every task has."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from timeanchor.experiments.report.arms import Arm, ItemSet
from timeanchor.experiments.report.document import Cell, Row, Table
from timeanchor.experiments.report.logs import Record
from timeanchor.experiments.report.measures import (
    average,
    by_item,
    count,
    estimate,
    over_repeats,
    total,
)
from timeanchor.experiments.report.statistics import difference_of, holm, numbered
from timeanchor.runtime.layouts import INTERVALS
from timeanchor.runtime.traces import ESTIMATED
from timeanchor.scorers.cost import MEASURES, ONE_OFF
from timeanchor.scorers.health import HEALTH

Measure = Callable[[list[Record]], Cell | None]

WARNINGS = ["unparsed", *HEALTH, "unverified_program", "regex_timeout"]
NOT_RATES = {*MEASURES, *ONE_OFF, *WARNINGS[1:], ESTIMATED}


def arm_table(
    key: str, title: str, note: str, arms: Sequence[Arm], columns: dict[str, Measure]
) -> Table:
    """One row for each arm. Columns and rows with nothing in them are left out."""
    grid = [[column(arm.scored) for column in columns.values()] for arm in arms]
    used = [index for index in range(len(columns)) if any(cells[index] for cells in grid)]
    return Table(
        key=key,
        title=title,
        note=note,
        label_columns=["Method", "Model"],
        columns=[name for index, name in enumerate(columns) if index in used],
        rows=[
            Row(labels=[arm.method, arm.model], cells=[cells[index] for index in used])
            for arm, cells in zip(arms, grid, strict=True)
            if any(cells)
        ],
    )


def for_keys(
    measure: Callable[[list[Record], str], Cell | None], keys: Sequence[str]
) -> dict[str, Measure]:
    def column(key: str) -> Measure:
        return lambda records: measure(records, key)

    return {key: column(key) for key in keys}


def results(items: ItemSet) -> Table:
    counts = {*NOT_RATES, *items.benchmark.stages}
    keys = dict.fromkeys(key for arm in items.arms for key in arm.keys if key not in counts)
    columns: dict[str, Measure] = {"items": lambda records: count(len({r.id for r in records}))}
    columns |= for_keys(estimate, list(keys)) | for_keys(average, ["calls", "tokens"])
    note = f"{INTERVALS} Calls and tokens are means for one question."
    return arm_table("results", "Results", note, items.arms, columns)


def reference_scores(items: ItemSet) -> dict[str, Cell]:
    """Each reference's expected score, on every item that any arm answered."""
    records = {record.id: record for arm in items.arms for record in arm.scored}.values()
    scored = [record._replace(scores=record.references) for record in records]
    return {name: cell for name in items.benchmark.references if (cell := estimate(scored, name))}


def references(items: ItemSet) -> Table:
    return Table(
        key="references",
        title="Floor and ceiling, with no model",
        note="The expected score of each reference on every item that any arm here answered.",
        label_columns=["Reference", "Role"],
        columns=["accuracy"],
        rows=[
            Row(labels=[name, items.benchmark.references[name].role], cells=[cell])
            for name, cell in reference_scores(items).items()
        ],
        show_n=True,
    )


def health(items: ItemSet) -> Table:
    note = (
        "Counts of samples, over all epochs. An errored sample has no score and is in no rate. "
        "All the others are in every rate."
    )
    columns: dict[str, Measure] = {"scored": lambda records: count(len(records))}
    table = arm_table("health", "Health", note, items.arms, columns | for_keys(total, WARNINGS))
    table.columns.insert(1, "errored")
    for arm, row in zip(items.arms, table.rows, strict=True):
        row.cells.insert(1, count(len(arm.records) - len(arm.scored)))
    return table


def costs(items: ItemSet) -> Table:
    note = "Means for one question. Making a program is paid once, and is shown as a total."
    made = [k for k in ONE_OFF if any(r.scores.get(k) for a in items.methods for r in a.scored)]
    columns = for_keys(average, MEASURES) | for_keys(total, made)
    return arm_table("cost", "Cost", note, items.methods, columns)


def error_stages(items: ItemSet) -> Table:
    note = "Wrong answers, by the first stage that failed."
    return arm_table(
        "stages", "Error stages", note, items.methods, for_keys(total, list(items.benchmark.stages))
    )


def over_epochs(items: ItemSet) -> Table:
    def spread(records: list[Record], key: str) -> Cell | None:
        return over_repeats(records, key, lambda record: record.epoch)

    repeated = [arm for arm in items.arms if any(record.epoch > 1 for record in arm.scored)]
    note = "The mean of the epochs' rates, and their standard deviation."
    columns = for_keys(spread, [items.headline, "tad"])
    return arm_table("epochs", "Over epochs", note, repeated, columns)


def paired(items: ItemSet, key: str) -> Table:
    """Every pair of arms, on the items that both have."""
    arms = items.methods if len(items.methods) > 1 else items.arms
    scores = [(arm, by_item(arm.scored, key)) for arm in arms]
    homes = {id: cluster for _, found in scores for id, cluster in found.clusters.items()}
    clusters = numbered(homes.values())
    aligned = [(arm, np.array([own.values.get(id, np.nan) for id in homes])) for arm, own in scores]
    pairs = []
    for (first, a), (second, b) in combinations(aligned, 2):
        gaps = b - a
        if (shared := ~np.isnan(gaps)).any():
            pairs.append((second, first, difference_of(gaps[shared], clusters[shared])))
    adjusted = iter(holm([found.p for *_, found in pairs if found.p is not None]))
    rates = all(0 <= value <= 1 for _, found in scores for value in found.values.values())
    rows = []
    for arm, other, (value, n, low, high, p) in pairs:
        gap = Cell(kind="difference" if rates else "amount", value=value, low=low, high=high, n=n)
        tests = [None if p is None else Cell(kind="p", value=p)]
        tests += [None if p is None else Cell(kind="p", value=next(adjusted))]
        rows.append(Row(labels=[arm.label, other.label], cells=[count(n), gap, *tests]))
    return Table(
        key=f"paired_{key}",
        title=f"Paired differences in {key}",
        note="A minus B on the items that both answered. Holm's correction is over this whole "
        "table, and applies to the p-value, not to the interval.",
        label_columns=["A", "B"],
        columns=["shared items", "difference", "p", "p (Holm)"],
        rows=rows,
    )
