"""What `mtrace_fast` adds to M-TRACE's transcript."""

from collections.abc import Sequence

from timeanchor.conflicts.decision import Decision
from timeanchor.conflicts.query import Query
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
    return "**Evidence that could not be read:**\n\n" + "\n".join(f"- {plain(x)}" for x in lines)
