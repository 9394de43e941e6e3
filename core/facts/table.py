"""Turning fact rows into timelines, with an account of every row that was left out."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from timeanchor.errors import InputError
from timeanchor.facts.relations import states_of
from timeanchor.facts.row import Row
from timeanchor.facts.rows import Rows, read_rows
from timeanchor.facts.timeline import RELATIONS, STATE_TYPES, StateType, Term, Timeline
from timeanchor.facts.years import FIRST_YEAR, LAST_YEAR, PRESENT, is_ongoing, is_open, read_year
from timeanchor.files.columns import spelling

BUNDLED_FACTS = Path(__file__).parent / "data" / "facts.tsv"
SPOUSE = "P26"
LONGEST_LIKELY_TERM = 100


@dataclass(frozen=True)
class FactTable:
    """The timelines in a file, and the rows that were unusable, by cause."""

    path: Path
    rows: int
    timelines: list[Timeline]
    left_out: dict[str, list[Row]]
    unit: str
    """What a row's number counts: line, row or record."""
    cautions: list[str]
    """Readings that the user may not have meant."""

    @property
    def unusable(self) -> dict[str, list[int]]:
        return {cause: [row.line for row in rows] for cause, rows in self.left_out.items()}

    @property
    def usable(self) -> int:
        return self.rows - sum(map(len, self.left_out.values()))

    def summary(self) -> str:
        listed = "; ".join(
            f"{len(rows):,} {cause} (first at {self.unit} {rows[0].line})"
            for cause, rows in self.left_out.items()
        )
        text = f"{self.path}: {self.usable:,} of {self.rows:,} rows are usable."
        return f"{text} Left out: {listed}." if listed else text


def load_facts(path: Path) -> FactTable:
    """Read a fact table or a CronQuestions folder."""
    return facts_in(read_rows(path))


def facts_in(source: Rows) -> FactTable:
    groups, doubtful = _Groups(), _Doubtful(source.unit)
    left_out: dict[str, list[Row]] = defaultdict(list)
    seen: set[tuple[str, str, str, str, int, int, bool]] = set()
    count = 0
    for row in source.rows:
        count += 1
        years = [year for year in (read_year(row.start), read_year(row.end)) if year]
        if ongoing := bool(years) and is_ongoing(row.end):
            years.append(max(years[0], PRESENT))
        cause = _fault(row, years)
        if row.relation:
            start, end = (min(years), max(years)) if years else (FIRST_YEAR, LAST_YEAR)
            fact = (row.subject, row.relation, row.object, row.state, start, end, ongoing)
            if not cause and fact in seen:
                cause = "duplicate"
            else:
                groups.add(row, _states(source, row), start, end, not cause, ongoing)
            if not cause:
                seen.add(fact)
                doubtful.see(row, end - start, ongoing)
        if cause:
            left_out[cause].append(row)
    causes = dict(sorted(left_out.items(), key=lambda pair: -len(pair[1])))
    cautions = [*source.cautions, *doubtful.cautions()]
    return FactTable(source.path, count, groups.timelines(), causes, source.unit, cautions)


def _fault(row: Row, years: list[int]) -> str:
    if row.fault:
        return row.fault
    if not (row.subject and row.relation and row.object):
        return "blank name or relation"
    if row.subject == row.object:
        return "same subject and object"
    if len(years) == 2:
        return "end before start" if years[1] < years[0] else ""
    if is_open(row.start):
        return "no start year"
    if any(re.fullmatch(r"\d{5}(\.\d+)?", cell) for cell in (row.start, row.end)):
        return "date saved as a spreadsheet's day number"
    return "no end year" if years and is_open(row.end) else "unreadable year"


def _states(source: Rows, row: Row) -> tuple[StateType, ...]:
    """The states that a row belongs to: the one that it names, or all of its relation's."""
    states = states_of(row.relation)
    if not row.state:
        return states
    named = tuple(state for state in states if spelling(state.name) == spelling(row.state))
    if not named:
        raise InputError(
            f"{source.path}, {source.unit} {row.line}: state {row.state[:60]!r} does not fit "
            f"{row.relation}. Use {' or '.join(state.name for state in states)}, leave the cell "
            "empty, or rename the column if it means something else."
        )
    return named


class _Doubtful:
    """Counts the usable rows whose reading the user should know of."""

    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.lines: dict[str, list[int]] = defaultdict(list)
        self.generic: Counter[str] = Counter()

    def see(self, row: Row, length: int, ongoing: bool) -> None:
        if row.relation not in RELATIONS:
            self.generic[row.relation] += 1
        if ongoing:
            reading = f"running to {PRESENT}, or to their timeline's last start if that is later"
            self.lines[f"Terms that have not ended are read as {reading}"].append(row.line)
        if length > LONGEST_LIKELY_TERM:
            self.lines[f"Terms last over {LONGEST_LIKELY_TERM} years"].append(row.line)

    def cautions(self) -> list[str]:
        found = [
            f"{what}: {len(lines):,} (first at {self.unit} {lines[0]})."
            for what, lines in self.lines.items()
        ]
        if self.generic:
            listed = ", ".join(f"{name!r} ({n:,})" for name, n in self.generic.most_common(10))
            more = ", and others" * (len(self.generic) > 10)
            found.append(f"These relations get generic wording: {listed}{more}.")
        if bare := [name for name in self.generic if re.fullmatch(r"P\d+", name)]:
            found.append(f"Questions will show the bare code {bare[0]}. Write its name instead.")
        return found


Key = tuple[str, str, str]


class _Groups:
    """Collects terms by state.

    A table may list a marriage from either side, so both spouse states of one person are pooled:
    apart, each would lack the other's marriages.
    """

    def __init__(self) -> None:
        self.terms: dict[Key, set[Term]] = defaultdict(set)
        self.doubts: dict[Key, set[Term]] = defaultdict(set)
        self.ongoing: dict[Key, set[Term]] = defaultdict(set)
        self.subject_lead: Counter[str] = Counter()

    def add(
        self,
        row: Row,
        states: tuple[StateType, ...],
        start: int,
        end: int,
        usable: bool,
        ongoing: bool,
    ) -> None:
        for state in states:
            topic, holder = row.subject, row.object
            if not state.topic_is_subject:
                topic, holder = holder, topic
            key = (SPOUSE if state.relation == SPOUSE else state.name, topic, state.relation)
            (self.terms if usable else self.doubts)[key].add(Term(holder, start, end))
            if usable and ongoing:
                self.ongoing[key].add(Term(holder, start, end))
            if usable and state.relation == SPOUSE:
                self.subject_lead[topic] += 1 if state.topic_is_subject else -1

    def timelines(self) -> list[Timeline]:
        found = []
        for key, terms in sorted(self.terms.items()):
            if len(terms) < 2:
                continue
            name, topic, relation = key
            if name == SPOUSE:
                name = f"spouses_of_{'subject' if self.subject_lead[topic] >= 0 else 'object'}"
            state = STATE_TYPES.get(name) or next(s for s in states_of(relation) if s.name == name)
            ongoing = self.ongoing.get(key, set())
            if ongoing:
                now = max(PRESENT, *(term.start for term in terms))
                ended, ongoing = terms - ongoing, {term._replace(end=now) for term in ongoing}
                terms = ended | ongoing
            ordered = tuple(sorted(terms, key=lambda t: (t.start, t.end, t.holder)))
            doubts = tuple(sorted(self.doubts.get(key, ())))
            found.append(Timeline(state, topic, ordered, doubts, frozenset(ongoing)))
        return found
