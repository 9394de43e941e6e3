"""`--dry-run`: the calls, tokens and money that are still to be spent."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from timeanchor.experiments.compare.arms import Arm
from timeanchor.experiments.compare.ledger import Ledger
from timeanchor.experiments.compare.spending import Price, Usage, dollars
from timeanchor.runtime.outputs import CHARACTERS_IN_A_TOKEN
from timeanchor.solvers.fit import MODEL_FREE


class Shape(NamedTuple):
    """What a solver typically sends and receives for one question."""

    calls: float
    copies: float
    """How many times the problem's text is sent."""
    instructions: int
    """Other input tokens."""
    output: int
    echoes: float = 0
    """Further output, in copies of the problem's text."""


SHAPES = {
    "direct": Shape(1, 1, 15, 10),
    "cot": Shape(1, 1, 15, 200, 0.5),
    "closed_book": Shape(1, 0, 100, 10),
    "few_shot": Shape(1, 2, 600, 10),
    "self_ask": Shape(1.2, 1.2, 700, 150),
    "comparative": Shape(1, 1, 500, 250),
    "gkp": Shape(2, 1, 550, 350),
    "reagent": Shape(11, 6, 3500, 900),
    "micro_act": Shape(10, 6, 5000, 1000),
    "raster": Shape(5, 4, 1200, 400, 1.5),
    "mtrace": Shape(13, 6, 8000, 2200),
    "mtrace:no_report": Shape(3, 1, 1100, 700),
    "mtrace_fast": Shape(2, 0, 700, 180),
    "nsmater": Shape(4, 2, 1300, 600, 1),
    "nsmater:no_neural": Shape(1, 1, 100, 500, 0.7),
    "nsmater:no_symbolic": Shape(1, 1, 4200, 400, 0.7),
    "nsmater_fast": Shape(2, 0.55, 500, 60, 0.35),
    **dict.fromkeys(MODEL_FREE, Shape(0, 0, 0, 0)),
}
SYNTHESIS_ROUNDS = 10
SYNTHESIS_ROUND = (3000, 1500)
CAVEAT = (
    "No model was called. An assumed row is a rough guide: it cannot know how much a model "
    "writes, and leaves out reasoning tokens and repairs. Run with --limit 5, then again with "
    "--dry-run, to have it measured."
)


class Forecast(NamedTuple):
    calls: float
    usage: Usage
    basis: str


def show_estimate(ledgers: Sequence[Ledger], prices: Mapping[str, Price]) -> None:
    grid = Table(box=box.SIMPLE_HEAD, collapse_padding=True)
    grid.add_column("Arm", overflow="fold")
    for name in ("Samples", "Calls", "Tokens in", "Tokens out", "Dollars", "Basis"):
        grid.add_column(name, justify="right", no_wrap=True)
    rows = [(own.arm.label, own.missing(own.goal), forecast(own)) for own in ledgers]
    known = [found for *_, found in rows if found]
    basis = "" if len(known) == len(rows) else "partial"
    whole = Forecast(sum(f.calls for f in known), _added([f.usage for f in known]), basis)
    for label, samples, found in [*rows, ("Total", sum(row[1] for row in rows), whole)]:
        cells = _cells(found, prices) if found else ["?"] * 4 + ["unknown"]
        grid.add_row(Text(label), f"{samples:,}", *cells)
    console = Console(highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(grid)
    console.print(CAVEAT)
    if unpriced := whole.usage.keys() - prices.keys():
        console.print(Text(f"For dollars, add --price {min(unpriced)}=IN,OUT (a million tokens)."))


def forecast(ledger: Ledger) -> Forecast | None:
    """From the arm's finished samples if it has any. None for a solver that is not ours."""
    arm, samples = ledger.arm, ledger.missing(ledger.goal)
    if finished := [paid for paid in ledger.paid() if paid.finished]:
        scale = samples / len(finished)
        usage = _added([_scaled(paid.usage, paid.own_share * scale) for paid in finished])
        return Forecast(scale * sum(paid.calls for paid in finished), usage, "measured")
    shape = _shape(arm)
    if shape is None:
        return None
    characters = fmean(len(str(sample.input)) for sample in ledger.samples[: ledger.goal])
    size = characters / CHARACTERS_IN_A_TOKEN
    output = shape.output + shape.echoes * size
    output = min(output, shape.calls * arm.options.get("max_tokens", output))
    each = (shape.instructions + shape.copies * size, output)
    rounds, coder = _synthesis_rounds(ledger), arm.roles.get("coder", arm.main_model)["model"]
    usages = [_scaled({arm.model: each}, samples), _scaled({coder: SYNTHESIS_ROUND}, rounds)]
    return Forecast(shape.calls * samples + rounds, _added(usages), "assumed")


def _shape(arm: Arm) -> Shape | None:
    variant = arm.solver_args.get("variant")
    if arm.solver_args.get("conflict_report") is False:
        variant = "no_report"
    return SHAPES.get(f"{arm.solver}:{variant}", SHAPES.get(arm.solver))


def _synthesis_rounds(ledger: Ledger) -> int:
    args = ledger.arm.solver_args
    if "program" in args or args.get("variant") in ("no_neural", "no_symbolic"):
        return 0
    most = 0 if args.get("variant") == "no_verification" else args.get("rounds", SYNTHESIS_ROUNDS)
    return len(ledger.rule_sets(range(ledger.goal))) * (1 + min(int(most), SYNTHESIS_ROUNDS))


def _scaled(usage: Usage, by: float) -> Usage:
    return {model: (sent * by, got * by) for model, (sent, got) in usage.items() if sent * by}


def _added(usages: Sequence[Usage]) -> Usage:
    sums: dict[str, tuple[float, float]] = defaultdict(lambda: (0, 0))
    for model, (sent, got) in (pair for usage in usages for pair in usage.items()):
        sums[model] = sums[model][0] + sent, sums[model][1] + got
    return sums


def _cells(found: Forecast, prices: Mapping[str, Price]) -> list[str]:
    sent, got = (sum(pair[side] for pair in found.usage.values()) for side in (0, 1))
    money = f"{dollars(found.usage, prices):,.2f}" if found.usage.keys() <= prices.keys() else "?"
    return [f"{found.calls:,.0f}", f"{sent:,.0f}", f"{got:,.0f}", money, found.basis]
