"""The HTML report: one file, with no script and no request."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from timeanchor.experiments.report.document import Failure, Report
from timeanchor.experiments.report.plots import Plot

TEMPLATE = Path(__file__).with_name("page.html")


class Scale:
    """Places a failure's years or minutes across its drawing, in percent."""

    def __init__(self, failure: Failure) -> None:
        bars = [bar for lane in failure.lanes for bar in lane.bars]
        points = [*failure.marks.values(), *(end for bar in bars for end in (bar.start, bar.end))]
        self.first, self.last = min(points), max(max(points), min(points) + 1)

    def __call__(self, point: int) -> float:
        return round(100 * (point - self.first) / (self.last - self.first), 2)


def as_html(report: Report, plots: Sequence[Plot]) -> str:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string(TEMPLATE.read_text(encoding="utf-8"))
    return template.render(report=report, plots=plots, address=_address, Scale=Scale)


def _address(plot: Plot) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(plot.image("svg")).decode()
