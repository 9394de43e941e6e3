"""The `nsmater_fast` solver. Code, not a model, reads the answer from the program's timeline."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from inspect_ai.log import transcript
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import span

from timeanchor.errors import whole_number
from timeanchor.problems import PlanProblem
from timeanchor.runtime.agent_group import AgentGroup
from timeanchor.runtime.calls import declare
from timeanchor.runtime.markdown import plain, table
from timeanchor.runtime.methods import Cost, method, problem_of
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import QuestionTrace, ScheduleTrace, Timeline
from timeanchor.scheduling.logistics.events import Event, position
from timeanchor.scheduling.logistics.question import Question
from timeanchor.scheduling.logistics.schedule import Span, whereabouts
from timeanchor.solvers.ns_mater.program import SchedulerInputs, call_scheduler, no_result
from timeanchor.solvers.ns_mater.program_source import (
    SHARED_PROGRAM,
    ProgramSource,
    refuse_easy_levels,
)
from timeanchor.solvers.ns_mater_fast import prompts as default_prompts
from timeanchor.solvers.ns_mater_fast.checks import ID, mentions, normalized
from timeanchor.solvers.ns_mater_fast.parsers import Parsers

NAME = "nsmater_fast"


@solver
@method(
    takes=PlanProblem,
    cost=Cost(calls=2, copies=0.55, instructions=500, output=60, echoes=0.35),
    refuses=refuse_easy_levels,
    shared_work=SHARED_PROGRAM,
    prompts=default_prompts,
)
def nsmater_fast(
    cases: str = "curated",
    extra_cases: str | None = None,
    rounds: int = 30,
    seed: int = 0,
    program: str | None = None,
    chunk: int = 40,
    tools: bool = True,
    prompts: str | None = None,
) -> Solver:
    """NSMATeR in two calls: the model parses, its program schedules, and code reads the timeline.

    Args:
        cases: The verification cases: curated to cover every rule, or random.
        extra_cases: A file of further cases.
        rounds: The most debugging rounds after the first draft.
        seed: Draws the random cases. Each seed gets a program of its own.
        program: A file that defines `schedule_events`, to use instead of asking the coder.
        chunk: The most sentences to parse in one call. Longer plans take concurrent calls.
        tools: Whether the parsers hand in results by tool call, rather than as JSON text.
        prompts: A folder of files that replace prompts.
    """
    whole_number("chunk", chunk, least=1)
    texts = Prompts(NAME, prompts)
    programs = ProgramSource(texts, cases, extra_cases, rounds, seed, program)
    parsers = Parsers(texts, tools, chunk)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = problem_of(state, PlanProblem)
        code = await programs.fetch(state, problem.rules)
        return declare(state, NAME, await _reply(state, problem, parsers, code))

    return solve


async def _reply(state: TaskState, problem: PlanProblem, parsers: Parsers, code: str | None) -> str:
    """Parse, schedule, then look the answer up. A stage that fails ends the sample."""
    if code is None:
        return no_result("the coder wrote no program")
    async with AgentGroup() as jobs:
        parsed_events = jobs.start("Event parser", parsers.events, problem.events)
        parsed_question = jobs.start("Question parser", parsers.question, problem.question)
    events, question = parsed_events(), parsed_question()
    if events is None or question is None:
        return no_result("parsing failed")
    transcript().info(_question_view(question), source="Question")
    if not _has_named_events(question, events):
        return no_result("the parsed plan lacks an event that the parsed question names")
    trace = state.store_as(ScheduleTrace)
    trace.events, trace.condition, trace.parsed = events, question.condition, True
    state.store_as(QuestionTrace).question = question

    async with span("Symbolic agent"):
        inputs = SchedulerInputs(problem.states, events, problem.events, question.condition)
        trace.timeline = timeline = (await call_scheduler(code, inputs)).timeline
    if timeline is None:
        return no_result("the program failed")
    spans = _event_times(problem.events, timeline)
    if spans is None:
        return no_result("the program did not time each event once")

    async with span("Lookup"):
        assert question.anchor, "the parser always hands in a start"
        start, _ = spans[position(events, question.anchor.event)]
        minute = start + question.time.since(question.anchor.time, question.offset)
        trace.converted_question = asked = f"Where is {question.package} at minute {minute}?"
        transcript().info(plain(asked), source="Converted question")
        origin = _first_place(question.package, events, problem.states)
        place = whereabouts(events, spans, question.package, minute, origin)[0] if origin else None
    return f"ANSWER: {place}" if place else no_result("nothing says where the package is")


def _has_named_events(question: Question, events: Sequence[Event]) -> bool:
    """Whether the plan has the events that the question names."""
    anchor, condition = question.anchor, question.condition
    named = {anchor and anchor.event, condition and condition.key} - {None}
    return named <= {event.key for event in events}


def _event_times(sentences: Sequence[str], timeline: Timeline) -> list[Span] | None:
    """The program's times in the plan's order. None unless it timed each sentence once."""
    if Counter(sentence for _, sentence, _ in timeline) != Counter(sentences):
        return None
    # Equal sentences are one vehicle's, so they happen in the order listed.
    times: dict[str, list[Span]] = defaultdict(list)
    for start, sentence, end in sorted(timeline, reverse=True):
        times[sentence].append((start, end))
    return [times[sentence].pop() for sentence in sentences]


def _first_place(package: str, events: Sequence[Event], states: Sequence[str]) -> str | None:
    """Where the package starts, by its first event or else the initial states."""
    for event in events:
        if event.package == package:
            return event.location if event.action == "loading" else event.vehicle
    places = {
        found[0]
        for state in map(normalized, states)
        for found in ID.finditer(state)
        if found["place"] and mentions(state, package)
    }
    return places.pop() if len(places) == 1 else None


def _question_view(question: Question) -> str:
    anchor = question.anchor
    rows = [
        ("Start", f"{', '.join(anchor.event)} at {anchor.time}" if anchor else "none"),
        ("Condition", ", ".join(map(str, question.condition or ["none"]))),
        ("Package", question.package),
        ("Time", f"{question.time}, {question.offset:+} minutes"),
    ]
    return table(["Part", "Parsed as"], rows)
