"""A report as Markdown, LaTeX, CSV or HTML. In each, a model's or a user's text stays text."""

import base64
import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import jinja2

from timeanchor.experiments.report.document import Failure, Report, Table
from timeanchor.experiments.report.plots import Plot

PAPERS = "The papers' own figures"
MARKDOWN_SPECIAL = re.compile(r"([\\`*_|#$~<>\[\]&!@:])")
LATEX_SPECIAL = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
}
CSV_COLUMNS = ("item_set", "table", "row", "column", "value", "low", "high", "n", "sd")
FORMULA_STARTS = tuple("=+-@\N{FULLWIDTH EQUALS SIGN}")


def as_markdown(report: Report) -> str:
    parts = ["# timeanchor report", *(f"> {_md(note)}" for note in report.notes)]
    for section in report.parts:
        parts += [f"## {_md(section.title)}", *(f"> {_md(note)}" for note in section.notes)]
        parts += map(_markdown_table, section.tables)
        if section.failures:
            listed = (f"- {_md(_sentence(failure))}" for failure in section.failures)
            parts += ["### A few failures", "\n".join(listed)]
    if report.papers:
        parts += [f"## {PAPERS}", *map(_markdown_table, report.papers)]
    return "\n\n".join(parts) + "\n"


def as_latex(report: Report) -> str:
    """Tables to `\\input`. They need the booktabs and graphicx packages."""
    parts = [r"% Needs \usepackage{booktabs} and \usepackage{graphicx}."]
    parts += [f"% {_line(note)}" for note in report.notes]
    for section in report.parts:
        parts += [f"% {_line(note)}" for note in section.notes]
        parts += [_latex_table(table, f"{section.title}. ") for table in section.tables]
        # LaTeX holds only so many floats at a time.
        parts.append(r"\clearpage")
    parts += [_latex_table(table, "") for table in report.papers]
    return "\n\n".join(parts) + "\n"


def as_csv(report: Report) -> str:
    """One number on each line, with rates from 0 to 1."""
    text = io.StringIO()
    # Quoting all text keeps a cell whole where the spreadsheet splits at semicolons too.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(CSV_COLUMNS)
    for line in _csv_lines(report):
        writer.writerow([_inert(cell) if isinstance(cell, str) else cell for cell in line])
    return text.getvalue()


def _csv_lines(report: Report) -> Iterator[tuple[object, ...]]:
    groups = [("", report.notes, []), *((s.title, s.notes, s.tables) for s in report.parts)]
    for title, notes, tables in [*groups, (PAPERS, [], report.papers)]:
        for table in tables:
            for row in table.rows:
                name = " | ".join(filter(None, row.labels))
                for column, c in zip(table.columns, row.cells, strict=True):
                    if c:
                        yield title, table.key, name, column, c.value, c.low, c.high, c.n, c.sd
        yield from ((title, "note", note, "", *[None] * 5) for note in notes)


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula."""
    line = _line(text)
    return f"'{line}" if line.startswith(FORMULA_STARTS) else line


def _line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())


def _md(text: str) -> str:
    return MARKDOWN_SPECIAL.sub(r"\\\1", _line(text))


def _tex(text: str) -> str:
    return "".join(LATEX_SPECIAL.get(sign, sign) for sign in _line(text))


def _markdown_table(table: Table) -> str:
    header = [_md(name) for name in table.label_columns + table.columns]
    rule = ["---"] * len(table.label_columns) + ["--:"] * len(table.columns)
    labels = len(table.label_columns)
    body = [[*map(_md, row[:labels]), *row[labels:]] for row in table.text_rows()]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *body))
    return f"### {_md(table.title)}\n\n{_md(table.note)}\n\n{grid}"


def _latex_table(table: Table, prefix: str) -> str:
    header, *body = (
        " & ".join(map(_tex, cells)) + r" \\"
        for cells in (table.label_columns + table.columns, *table.text_rows())
    )
    alignment = "l" * len(table.label_columns) + "r" * len(table.columns)
    lines = [
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{_tex(f'{prefix}{table.title}. {table.note}')}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines)


def _sentence(failure: Failure) -> str:
    return (
        f"{failure.arm}: {failure.question} Answered {failure.answered}, not {failure.expected}. "
        f"{failure.explanation} Sample {failure.sample_id}, epoch {failure.epoch}, in {failure.log}"
    )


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
    """One file, with no script and no request."""
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string(TEMPLATE.read_text(encoding="utf-8"))
    return template.render(report=report, plots=plots, address=_address, Scale=Scale)


def _address(plot: Plot) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(plot.image("svg")).decode()
