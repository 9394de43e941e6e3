"""What `mtrace_fast` adds to M-TRACE's transcript."""

from collections.abc import Sequence

from timeanchor.conflicts.decision import Decision
from timeanchor.conflicts.query import Query
from timeanchor.conflicts.report import EvidenceReport
from timeanchor.problems import ChoiceProblem
from timeanchor.runtime.markdown import plain, table
from timeanchor.solvers.m_trace.views import option_view


def verdict_view(query: Query, decision: Decision, problem: ChoiceProblem) -> str:
    overruled = "; ".join(f"{term.holder} {term.period.worded}" for term in decision.overruled)
    chosen = option_view(decision.letter, problem.options)
    parts = [
        f"**Query:** {plain(query.type)}, {plain(query.anchor)}",
        f"**Memory is overruled on:** {plain(overruled)}" if overruled else "",
        "**The corrected timeline**",
        table(["Holder", "Years"], ((t.holder, t.period.worded) for t in decision.corrected)),
        f"**It supports** {chosen}.",
    ]
    return "\n\n".join(filter(None, parts))


def unread_view(lines: Sequence[str]) -> str:
    return "**Evidence that could not be read in full:**\n\n" + "\n".join(
        f"- {plain(x)}" for x in lines
    )


def passages_view(report: EvidenceReport) -> str:
    terms = ((holder, start, end or "present") for holder, start, end in report.timeline)
    claims = ((c.passage + 1, c.holder, c.event, c.date or "", c.quotation) for c in report.claims)
    verdicts = (
        (place + 1, verdict, " ".join(c.summary for c in report.conflicts if c.passage == place))
        for place, verdict in enumerate(report.verdicts)
    )
    answer = f"{plain(report.answer)}, from the {report.basis}" if report.answer else "none"
    parts = [
        "**From memory**",
        table(["Holder", "From", "Until"], terms) if report.timeline else "Nothing.",
        "**From the passages**",
        table(["Passage", "Holder", "Event", "Date", "Quotation"], claims)
        if report.claims
        else "Nothing.",
        "**Verdicts**" if report.checked else "**Verdicts, from a check that is incomplete**",
        table(["Passage", "Verdict", "Conflict"], verdicts),
        *map(plain, report.notes),
        f"**Answer for {report.as_of}:** {answer}.",
    ]
    return "\n\n".join(parts)
