"""What `mtrace_fast` adds to M-TRACE's transcript."""

from collections.abc import Mapping, Sequence

from timeanchor.conflicts.decision import Decision
from timeanchor.conflicts.memory import Confidence
from timeanchor.conflicts.query import Query
from timeanchor.conflicts.report import EvidenceReport
from timeanchor.facts.timeline import Claim
from timeanchor.problems import ChoiceProblem
from timeanchor.runtime.markdown import plain, table
from timeanchor.solvers.m_trace.views import option_view

SET_ASIDE = "set aside"
UNCHECKED = "The answer rests on evidence that memory could not check."


def verdict_view(
    query: Query, memory: Mapping[Claim, Confidence], decision: Decision, problem: ChoiceProblem
) -> str:
    disputed = {term for conflict in decision.conflicts for term in conflict.remembered}
    fates = {
        **dict.fromkeys(disputed, "overrules the evidence"),
        **dict.fromkeys(decision.overruled, "loses to orderly evidence"),
        **dict.fromkeys(decision.doubted, SET_ASIDE),
    }
    remembered = (
        (term.holder, term.period.worded, _worded(own), fates.get(term, "no conflict"))
        for term, own in memory.items()
    )
    parts = [
        f"**Query:** {plain(query.type)}, {plain(query.anchor)}",
        "**How far memory is trusted**",
        table(["Holder", "Years", "Confidence", "Result"], remembered) if memory else "Nothing.",
        "**The corrected timeline**",
        table(["Holder", "Years"], ((t.holder, t.period.worded) for t in decision.corrected)),
        f"**It supports** {option_view(decision.letter, problem.options)}.",
        f"**{UNCHECKED}**" if decision.letter and not decision.is_checked else "",
    ]
    return "\n\n".join(filter(None, parts))


def unread_view(lines: Sequence[str]) -> str:
    return "**Evidence that could not be read in full:**\n\n" + "\n".join(
        f"- {plain(x)}" for x in lines
    )


def passages_view(report: EvidenceReport) -> str:
    terms = (
        (
            t.holder,
            t.start,
            t.end or "present",
            _worded(t.confidence),
            "used" if t.used else SET_ASIDE,
        )
        for t in report.memory
    )
    claims = ((c.passage + 1, c.holder, c.event, c.date or "", c.quotation) for c in report.claims)
    verdicts = (
        (place + 1, verdict, " ".join(c.summary for c in report.conflicts if c.passage == place))
        for place, verdict in enumerate(report.verdicts)
    )
    answer = f"{plain(report.answer)}, from the {report.basis}" if report.answer else "none"
    parts = [
        "**From memory**",
        table(["Holder", "From", "Until", "Confidence", "Result"], terms)
        if report.memory
        else "Nothing.",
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


def _worded(confidence: Confidence) -> str:
    return confidence if isinstance(confidence, str) else f"{confidence:.0%}"
