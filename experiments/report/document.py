"""A report, before it is put in any format. Its JSON is the `.json` format."""

from typing import Literal

from pydantic import BaseModel

from timeanchor.runtime.layouts import Lane

Kind = Literal["rate", "difference", "count", "amount", "p"]


class Cell(BaseModel):
    kind: Kind
    value: float
    low: float | None = None
    """With `high`, the clustered 95% interval."""
    high: float | None = None
    n: int | None = None
    """Items."""
    sd: float | None = None

    @property
    def main(self) -> str:
        if self.kind == "p":
            return "<0.001" if self.value < 0.001 else f"{self.value:.3f}"
        return self._number(self.value)

    @property
    def detail(self) -> str:
        parts = []
        if self.low is not None and self.high is not None:
            parts.append(f"[{self._number(self.low)}, {self._number(self.high)}]")
        if self.sd is not None:
            parts.append(f"(sd {self._number(self.sd)})")
        return " ".join(parts)

    def _number(self, value: float) -> str:
        if self.kind == "rate":
            return f"{100 * value:.1f}"
        if self.kind == "difference":
            return f"{100 * value:+.1f}"
        return f"{value:,.0f}" if self.kind == "count" or abs(value) >= 100 else f"{value:.2f}"


class Row(BaseModel):
    labels: list[str]
    cells: list[Cell | None]


class Table(BaseModel):
    key: str
    title: str
    note: str = ""
    label_columns: list[str]
    columns: list[str]
    rows: list[Row]
    show_n: bool = False
    """Whether each cell is shown with its count of items."""

    def detail(self, cell: Cell) -> str:
        count = f"n={cell.n:,}" if self.show_n and cell.n is not None else ""
        return " ".join(filter(None, [cell.detail, count]))

    def text_rows(self) -> list[list[str]]:
        return [
            row.labels + [f"{c.main} {self.detail(c)}".strip() if c else "–" for c in row.cells]
            for row in self.rows
        ]


class Failure(BaseModel):
    """One wrong answer, with what it takes to draw it as a timeline."""

    arm: str
    log: str
    sample_id: str | int
    epoch: int
    question: str
    answered: str
    expected: str
    explanation: str
    unit: str
    lanes: list[Lane]
    marks: dict[str, int]


class Section(BaseModel):
    """All that is known about one item set, or the scorecard over them all."""

    title: str
    notes: list[str]
    tables: list[Table]
    failures: list[Failure]


class Report(BaseModel):
    format: Literal[1] = 1
    notes: list[str]
    """What the reader must know first, such as the logs that were skipped."""
    scorecard: Section | None = None
    """Where the logs hold several benchmarks."""
    sections: list[Section]
    papers: list[Table]
    """The papers' own figures. None of these was measured here."""

    @property
    def parts(self) -> list[Section]:
        """The scorecard, if there is one, and then the sections."""
        return [self.scorecard, *self.sections] if self.scorecard else self.sections
