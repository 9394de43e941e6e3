"""The report's plots. Each function yields nothing where the logs have nothing to show."""

import io
import re
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from timeanchor.experiments.report.arms import Arm, ItemSet, spelled
from timeanchor.experiments.report.document import Cell
from timeanchor.experiments.report.logs import program_of, read_sample
from timeanchor.experiments.report.measures import average, by_item, estimate

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#555555")
OUTCOMES = {
    "accuracy": "#0072b2",
    "tad": "#d55e00",
    "other": "#e69f00",
    "idk": "#bbbbbb",
    "unparsed": "#555555",
}
MARKERS = "osD^vP*X"
BAND = 5
WIDTH = 6.0
STYLE = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.hashsalt": "timeanchor",
    "font.size": 10,
}

Series = Mapping[str, Sequence[tuple[float, Cell]]]


class Plot(NamedTuple):
    key: str
    title: str
    section: str
    """The title of its item set; empty for a plot across item sets."""
    figure: Figure

    def image(self, kind: str) -> bytes:
        buffer = io.BytesIO()
        with matplotlib.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self.figure.savefig(buffer, format=kind, dpi=160, bbox_inches="tight")
        return buffer.getvalue()


def draw(sets: Sequence[ItemSet]) -> list[Plot]:
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        kinds = (_outcomes, _against_cost, _against_trend, _rounds, _stages)
        own = [plot for items in sets for kind in kinds for plot in kind(items)]
        return [*own, *_against_sweep(sets)]


def _outcomes(items: ItemSet) -> Iterator[Plot]:
    if not items.has("unparsed"):
        return
    shares = {}
    for label, arm in _labelled(items.arms):
        count = len({record.id for record in arm.scored})
        # Over all items, so that the shares add up where some have no drift answer.
        own = {key: sum(by_item(arm.scored, key).values.values()) / count for key in OUTCOMES}
        shares[f"n={count:,}: {label}"] = own | {"other": 1 - sum(own.values()) + own["other"]}
    colours = {key: colour for key, colour in OUTCOMES.items() if items.has(key) or key == "other"}
    yield Plot(
        "outcomes", "Outcomes, as shares of all items", items.title, _stacked(shares, colours)
    )


def _stages(items: ItemSet) -> Iterator[Plot]:
    keys = [key for key in items.benchmark.stages if items.has(key)]
    shares = {
        label: {
            key: sum(r.scores.get(key, 0) for r in arm.scored) / len(arm.scored) for key in keys
        }
        for label, arm in _labelled(items.arms)
        if set(keys) & set(arm.keys)
    }
    if shares:
        figure = _stacked(shares, dict(zip(keys, PALETTE[1:], strict=False)))
        title = "Wrong answers by the stage that failed, as shares of all samples"
        yield Plot("stages", title, items.title, figure)


def _against_cost(items: ItemSet) -> Iterator[Plot]:
    for key in ("calls", "tokens"):
        series = {}
        for label, arm in _labelled(items.methods):
            cost, score = average(arm.scored, key), estimate(arm.scored, items.headline)
            if cost and score:
                series[label] = [(cost.value, score)]
        if series:
            figure = _curves(series, f"{key} for one question", items.headline)
            figure.axes[0].set_xlim(left=0)
            yield Plot(key, f"{items.headline.capitalize()} against {key}", items.title, figure)


def _against_trend(items: ItemSet) -> Iterator[Plot]:
    series, trend = {}, items.benchmark.trend
    for label, arm in _labelled(items.arms):
        bands = defaultdict(list)
        for record in arm.scored:
            if isinstance(size := record.groups.get(trend), int):
                bands[(size - 1) // BAND].append(record)
        points = [
            (sum(r.groups[trend] for r in band) / len(band), estimate(band, items.headline))
            for _, band in sorted(bands.items())
        ]
        if points:
            series[label] = [(size, cell) for size, cell in points if cell]
    if series:
        figure = _curves(series, f"{trend}, in bands of {BAND}", items.headline)
        yield Plot(trend, f"Accuracy against {trend}", items.title, figure)


def _rounds(items: ItemSet) -> Iterator[Plot]:
    series = {}
    for label, arm in _labelled(items.methods):
        programmed = (record for record in arm.scored if "unverified_program" in record.scores)
        for level, record in {r.groups.get("level"): r for r in programmed}.items():
            program = program_of(read_sample(record.log, record.id, record.epoch))
            if program and program.accuracies:
                cells = [Cell(kind="rate", value=share) for share in program.accuracies]
                series[f"{label}, {level}"] = list(enumerate(cells))
    if series:
        figure = _curves(series, "debugging round (0 is the first draft)", "events timed right")
        figure.axes[0].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        yield Plot("rounds", "Verification rounds", items.title, figure)


def _against_sweep(sets: Sequence[ItemSet]) -> Iterator[Plot]:
    sweeps = defaultdict(list)
    for items in sets:
        if (name := items.benchmark.sweep) in items.task_args:
            rest = spelled(items.task_args | {name: None})
            sweeps[items.task, items.version, rest].append(items)
    for sweep in sweeps.values():
        name = sweep[0].benchmark.sweep
        sweep.sort(key=lambda items: items.task_args[name])
        if len({items.task_args[name] for items in sweep}) < 2:
            continue
        for key in ("accuracy", "tad"):
            series = defaultdict(list)
            for items in sweep:
                for arm in items.arms:
                    if cell := estimate(arm.scored, key):
                        series[_recipe(arm)].append((items.task_args[name], cell))
            title = f"{'Accuracy' if key == 'accuracy' else 'TAD'} against {name}"
            yield Plot(f"{name}_{key}", title, "", _curves(series, name, key))


def _recipe(arm: Arm) -> str:
    """A sweep names each arm after its value, so its points are joined by what they ran."""
    run = arm.run
    return " ".join(filter(None, [run.solver, arm.model, spelled(run.solver_args | run.settings)]))


def _labelled(arms: Sequence[Arm]) -> Iterator[tuple[str, Arm]]:
    several = len({arm.model for arm in arms} - {""}) > 1
    return ((arm.label if several else arm.method, arm) for arm in arms)


def _axes(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(WIDTH, height))
    return figure, figure.subplots()


def _stacked(shares: Mapping[str, Mapping[str, float]], colours: Mapping[str, str]) -> Figure:
    figure, axes = _axes(0.6 + 0.55 * len(shares))
    rows, left = range(len(shares)), [0.0] * len(shares)
    for key, colour in colours.items():
        widths = [own[key] for own in shares.values()]
        bars = axes.barh(rows, widths, 0.5, left, color=colour, label=key)
        ink = "black" if colour in ("#bbbbbb", "#e69f00") else "white"
        numbers = [f"{100 * width:.0f}" if width >= 0.05 else "" for width in widths]
        axes.bar_label(bars, numbers, label_type="center", color=ink, fontsize=9)
        left = [start + width for start, width in zip(left, widths, strict=True)]
    # Names go above their bars: beside them, long ones would leave no room for the bars.
    for row, label in enumerate(shares):
        axes.text(0, row - 0.3, _printable(label), fontsize=9)
    axes.set(xlim=(0, 1), ylim=(len(shares) - 0.5, -0.7), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower left", bbox_to_anchor=(-0.02, 1), ncols=5, columnspacing=1)
    return figure


def _curves(series: Series, across: str, up: str) -> Figure:
    figure, axes = _axes(3.2)
    lines = []
    for index, points in enumerate(series.values()):
        places, colour = [place for place, _ in points], PALETTE[index % len(PALETTE)]
        marker = MARKERS[index % len(MARKERS)]
        lines += axes.plot(places, [cell.value for _, cell in points], color=colour, marker=marker)
        if ranges := [(at, c.low, c.high) for at, c in points if c.low is not None]:
            axes.vlines(*zip(*ranges, strict=True), color=colour, alpha=0.45)
    axes.set(xlabel=across, ylabel=_printable(up))
    if all(cell.kind == "rate" for points in series.values() for _, cell in points):
        axes.set_ylim(-0.03, 1.03)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", alpha=0.3)
    names = [textwrap.fill(_printable(label), 70) for label in series]
    axes.legend(lines, names, loc="upper left", bbox_to_anchor=(-0.02, -0.18), fontsize=9)
    return figure


def _printable(text: str) -> str:
    """An SVG file cannot hold control characters."""
    return re.sub(r"[\x00-\x1f]", " ", text)
