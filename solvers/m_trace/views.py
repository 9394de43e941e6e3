"""M-TRACE's results as Markdown, for a person reading the transcript."""

from collections.abc import Mapping, Sequence

from timeanchor.problems import EvidenceProblem
from timeanchor.runtime.markdown import plain, table
from timeanchor.solvers.m_trace.forms import Claim, Finding, PlainConflict, Span, StateTimeline
from timeanchor.solvers.m_trace.report import CheckedStep, ConflictReport


def timeline_view(timeline: StateTimeline) -> str:
    rows = ((s.holder, _years(Span(start=s.start_year, end=s.end_year))) for s in timeline.timeline)
    return f"**From memory: {plain(timeline.state_name)}**\n\n{table(['Holder', 'Years'], rows)}"


def steps_view(steps: Sequence[str]) -> str:
    return "\n".join(f"{number}. {plain(step)}" for number, step in enumerate(steps, start=1))


def finding_view(finding: Finding) -> str:
    return f"**From the evidence:** {plain(finding.result)}\n\n{_claims(finding.facts)}"


def check_view(step: CheckedStep) -> str:
    return f"**Against memory:** {_check(step)}\n\n{_conflicts(step.conflicts)}"


def option_view(letter: str | None, options: Mapping[str, str]) -> str:
    """Where there are no options, `letter` is the answer itself."""
    if not options:
        return plain(letter or "no answer")
    return f"{letter}) {plain(options[letter])}" if letter else "no option"


def report_view(
    report: ConflictReport, steps: Sequence[CheckedStep], problem: EvidenceProblem
) -> str:
    options = problem.options
    timeline, anchor = report.internal_timeline, report.time_anchor_conflict
    analysis, ruled = report.option_analysis, report.adjudicated_facts
    rows = (
        (
            number,
            step.description,
            step.finding.result if step.finding else "no result",
            _check(step),
        )
        for number, step in enumerate(steps, start=1)
    )
    parts = [
        f"**Question:** {plain(problem.question)}",
        timeline_view(timeline) if timeline else "**From memory:** no timeline",
        "**Steps**" if steps else "",
        table(["", "Step", "The evidence says", "Against memory"], rows) if steps else "",
        f"**Conflicts:** {len(report.conflicts) or 'none'}",
        _conflicts(report.conflicts),
        f"**Time anchor in dispute:** {plain(_fact(anchor))}" if anchor else "",
        f"**Memory supports** {option_view(analysis.internal_view, options)}. "
        f"**The evidence supports** {option_view(analysis.external_view, options)}.",
        f"**Ruled true, in place of the conflicts:**\n\n{_claims(ruled)}" if ruled else "",
        f"**Instruction to the reasoner:** {plain(report.instruction)}"
        if report.instruction
        else "",
    ]
    return "\n\n".join(filter(None, parts))


def _check(step: CheckedStep) -> str:
    if step.audit is None:
        return "not checked"
    kept = len(step.conflicts)
    dropped = len(step.audit.conflicts) - kept
    verdict = f"{kept} conflict{'s' * (kept > 1)}" if kept else "no conflict"
    if dropped:
        verdict += f" ({dropped} dropped as repeats, or as not in the evidence)"
    return verdict


def _claims(claims: Sequence[Claim]) -> str:
    rows = ((c.subject, c.relation, c.object, _years(c.years)) for c in claims)
    return table(["Subject", "Relation", "Object", "Years"], rows) if claims else ""


def _conflicts(conflicts: Sequence[PlainConflict]) -> str:
    rows = (
        (
            _fact(c),
            _years(c.external.years),
            _years(c.internal.years),
            c.severity,
            getattr(c, "summary", getattr(c, "type", "").replace("_", " ")),
        )
        for c in conflicts
    )
    return table(["Fact", "Evidence", "Memory", "Severity", "Conflict"], rows) if conflicts else ""


def _fact(conflict: PlainConflict) -> str:
    return f"{conflict.subject}, {conflict.relation}, {conflict.object}"


def _years(span: Span) -> str:
    return "–".join("?" if year is None else str(year) for year in (span.start, span.end))
