"""Checking passages against a timeline: the work of `check_evidence`, and of `mtrace_fast`."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from inspect_ai.util import span
from pydantic import Field

from timeanchor.conflicts.passages import YEAR
from timeanchor.conflicts.report import EvidenceReport
from timeanchor.conflicts.review import Inquiry, review
from timeanchor.facts.timeline import Claim
from timeanchor.problems import Passage, PassageProblem, is_dont_know
from timeanchor.replies.declaration import last_declaration, undecorated
from timeanchor.runtime.agent_group import AgentGroup
from timeanchor.runtime.ask import ask
from timeanchor.runtime.calls import note_failure, write
from timeanchor.runtime.forms import Form, Part
from timeanchor.runtime.prompts import Prompts
from timeanchor.solvers.m_trace_fast.agents import MOST_LINES
from timeanchor.solvers.m_trace_fast.reader import read_claims
from timeanchor.time.dates import Date, Interval, Precision
from timeanchor.time.parser import exact_date, is_ongoing, parse_date

MEMORY_TOLERANCE = 0.09
"""A month, in years. Sources date a hand-over by the vote, the resignation or the oath."""
LONGEST_ANSWER = 300
ASKS = Field(description='"who" if the question asks only for the holder at some time, or now')
WHEN = Field(description="the question's words for that time, if it has any")


class QuestionKind(Form):
    """Hand in what the question asks."""

    tool_name = "submit_question"
    asks: Literal["who", "other"] = ASKS
    date: str | None = WHEN


class RememberedTerm(Part):
    holder: str
    start: str | None = Field(description="YYYY or YYYY-MM")
    end: str | None


class Recollection(Form):
    """Hand in the terms that you remember, and what the question asks."""

    tool_name = "submit_terms"
    # A small model that has not named the office first goes on to invent its holders.
    office: str | None
    terms: list[RememberedTerm]
    asks: Literal["who", "other"] | None = ASKS
    date: str | None = WHEN


@dataclass(frozen=True)
class Checker:
    prompts: Prompts
    tools: bool = True
    weigh: bool = True
    exact: bool = False

    async def check(
        self,
        question: str,
        passages: Sequence[Passage],
        as_of: Date,
        reference: Sequence[Claim] | None = None,
    ) -> EvidenceReport:
        async with AgentGroup() as group:
            recalled = group.start("Timeline", self._recall, question, as_of, reference is None)
            reading = await read_claims(question, passages, self.prompts, self.tools)
        inquiry, remembered = recalled()
        timeline, tolerance = (
            (remembered, MEMORY_TOLERANCE) if reference is None else (reference, 0)
        )
        report, terms = review(inquiry, passages, timeline, reading, tolerance, self.exact)
        if report.answer is None:
            verdicts = zip(passages, report.verdicts, strict=True)
            kept = [passage for passage, verdict in verdicts if verdict != "contradicted"]
            async with span("Answerer"):
                report.answer = await self._answer(question, kept, as_of, terms)
            report.basis = "model" if report.answer else None
        return report

    async def _recall(
        self, question: str, as_of: Date, with_terms: bool
    ) -> tuple[Inquiry, list[Claim]]:
        """All that is asked of the question alone."""
        name = "timeline" if with_terms else "label"
        form: type[Recollection | QuestionKind] = Recollection if with_terms else QuestionKind
        prompt = self.prompts(name, question=_dated(question, as_of))
        result = await ask(name, prompt, form, self.tools)
        if not isinstance(result, Recollection | QuestionKind):
            return Inquiry(question, as_of), []
        terms = result.terms[:MOST_LINES] if isinstance(result, Recollection) else []
        claims = sorted(dict.fromkeys(filter(None, map(_claim, terms))), key=lambda c: c.period)
        inquiry = Inquiry(question, as_of, result.asks == "who", result.date or "")
        return inquiry, _consistent(claims) if self.weigh else claims

    async def _answer(
        self, question: str, passages: list[Passage], as_of: Date, terms: Sequence[Claim]
    ) -> str | None:
        """For a question that is not about one date, or a date that has no one holder."""
        shown = PassageProblem(question=question, passages=passages, as_of="").evidence
        timeline = "\n".join(f"{term.holder}: {term.period.worded}" for term in terms)
        values = {"timeline": timeline or "(none)", "passages": shown or "(none)"}
        reply = await write(self.prompts("answer", question=_dated(question, as_of), **values))
        declared = last_declaration(reply)
        answer = undecorated(declared.text)
        if (
            not answer
            or len(answer) > LONGEST_ANSWER
            or (declared.form == "bare" and "\n" in answer)
        ):
            note_failure("answerer")
            return None
        return None if is_dont_know(answer) else answer


def _dated(question: str, as_of: Date) -> str:
    """Given two dates, a small model answers for the wrong one."""
    return question if YEAR.search(question) else f"As of {as_of.worded}: {question}"


def _claim(term: RememberedTerm) -> Claim | None:
    start, end = _date(term.start), _date(term.end)
    is_open = term.end in (None, "", "null") or is_ongoing(term.end or "")
    if not (term.holder.strip() and start and (is_open or (end and start.no_later_than(end)))):
        return None
    # Asked about a year to come, a model lists terms up to it. Nobody remembers those.
    today = Date.of(datetime.date.today())
    if not start.no_later_than(today):
        return None
    return Claim(term.holder.strip(), Interval(start, end if end and end <= today else None))


def _date(text: str | None) -> Date | None:
    date = exact_date(text) or parse_date(text or "")
    # Models pad a year that way.
    return date.at(Precision.YEAR) if date and date[1:] in ((1, 1), (12, 31)) else date


def _consistent(claims: Sequence[Claim]) -> list[Claim]:
    """The terms that clash with no other. A memory that is at odds with itself refutes nothing."""

    def clash(a: Interval, b: Interval) -> bool:
        if a.end is None or b.end is None:
            return False
        return min(a.start.years_until(b.end), b.start.years_until(a.end)) > MEMORY_TOLERANCE

    return [a for a in claims if not any(b != a and clash(a.period, b.period) for b in claims)]
