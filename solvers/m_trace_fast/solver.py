"""`mtrace_fast`: the model labels the question and recalls years, and code does the rest."""

from logging import getLogger

from inspect_ai.log import transcript
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import span, store_as, warn_once

from timeanchor.conflicts.resolution import Resolution, resolve
from timeanchor.problems import DONT_KNOW, ChoiceProblem
from timeanchor.runtime.calls import declare, note_failure
from timeanchor.runtime.methods import Cost, method, problem_of
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import MemoryCheck
from timeanchor.solvers.m_trace.report import MTraceTrace
from timeanchor.solvers.m_trace.views import report_view
from timeanchor.solvers.m_trace_fast import agents, views
from timeanchor.solvers.m_trace_fast import prompts as default_prompts
from timeanchor.solvers.m_trace_fast.report import fill_report

logger = getLogger(__name__)

NO_QUERY = (
    "mtrace_fast could not turn a question into one of its six queries, and so answered "
    '"I don\'t know". Such samples count as agent_failed. mtrace and cot take any question.'
)
UNREAD = (
    "mtrace_fast could not read some evidence, and went on without it. Such samples count as "
    'agent_failed. It reads one fact a line, as "subject | relation | object | 1940-1959".'
)


@solver
@method(
    takes=ChoiceProblem,
    cost=Cost(calls=2, copies=0, instructions=700, output=180),
    prompts=default_prompts,
)
def mtrace_fast(weigh: bool = True, prompts: str | None = None) -> Solver:
    """Check the evidence against remembered years in code, with two model calls.

    Args:
        weigh: Whether an orderly run of terms in the evidence outweighs remembered years that
            match nothing there. False lets memory win every conflict, as in M-TRACE.
        prompts: A folder of files that replace prompts.
    """
    texts = Prompts("mtrace_fast", prompts)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = problem_of(state, ChoiceProblem)
        async with span("Query"):
            label = await agents.label_question(problem, texts)
        async with span("Internal state timeline"):
            recalled = await agents.recall(problem, label, texts)
        if not recalled.is_readable:
            note_failure("timeline")
        async with span("Conflict checker"):
            result = resolve(problem, label, recalled.lines, weigh)
            _record(result, problem)
        return declare(state, "mtrace_fast", f"ANSWER: {_answer(result, problem)}")

    return solve


def _answer(result: Resolution, problem: ChoiceProblem) -> str:
    if result.decision and result.decision.letter:
        return result.decision.letter
    # A user's question may have no such option.
    return next((x for x in problem.options if x not in problem.candidates), DONT_KNOW)


def _record(result: Resolution, problem: ChoiceProblem) -> None:
    """Leave the report for the reader of the transcript, and for the diagnostic scorer."""
    evidence, remembered, query, decision = result
    if evidence.unread:
        note_failure("evidence reader")
        warn_once(logger, UNREAD)
        transcript().info(views.unread_view(evidence.unread), source="Failure")
    if query is None or decision is None:
        note_failure("query")
        warn_once(logger, NO_QUERY)
        transcript().info("**The question fits none of the queries.**", source="Failure")
        return
    report = fill_report(query, remembered, evidence, decision.conflicts, problem.candidates)
    store_as(MTraceTrace).report = report
    transcript().info(report_view(report, [], problem), source="Conflict report")
    transcript().info(views.verdict_view(query, decision, problem), source="Verdict")
    check = store_as(MemoryCheck)
    check.remembered = [claim.as_term() for claim in remembered]
    check.memory_supports = report.option_analysis.internal_view
    check.disputed = [t.holder for conflict in decision.conflicts for t in conflict.evidence]
    check.reported = True
