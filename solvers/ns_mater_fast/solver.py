"""The `nsmater_fast` solver."""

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
from timeanchor.runtime.traces import QuestionTrace, ScheduleTrace
from timeanchor.scheduling.logistics.question import Question
from timeanchor.solvers.ns_mater.arguments import PROGRAM, easy_level, is_parallel, program_maker
from timeanchor.solvers.ns_mater.program import Inputs
from timeanchor.solvers.ns_mater.steps import call_scheduler, fetch_program
from timeanchor.solvers.ns_mater_fast import lookup
from timeanchor.solvers.ns_mater_fast import prompts as default_prompts
from timeanchor.solvers.ns_mater_fast.parsers import Parsers

NAME = "nsmater_fast"


@solver
@method(
    takes=PlanProblem,
    cost=Cost(calls=2, copies=0.55, instructions=500, output=60, echoes=0.35),
    refuses=easy_level,
    shared_work=PROGRAM,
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
    maker = program_maker(texts, cases, extra_cases, rounds, seed, program)
    parsers = Parsers(texts, tools, chunk)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem, parallel = problem_of(state, PlanProblem), is_parallel(state.metadata)
        code = await fetch_program(state, maker, problem.rules, parallel)
        return declare(state, NAME, await _reply(state, problem, parsers, code))

    return solve


async def _reply(state: TaskState, problem: PlanProblem, parsers: Parsers, code: str | None) -> str:
    """A stage that fails ends the sample: nothing stands in for it."""
    if code is None:
        return _no_result("the coder wrote no program")
    async with AgentGroup() as jobs:
        parsed_events = jobs.start("Event parser", parsers.events, problem.events)
        parsed_question = jobs.start("Question parser", parsers.question, problem.question)
    events, question = parsed_events(), parsed_question()
    if events is None or question is None:
        return _no_result("parsing failed")
    transcript().info(_question_view(question), source="Question")
    if not lookup.fits(question, events):
        return _no_result("the parsed plan lacks an event that the parsed question names")
    trace = state.store_as(ScheduleTrace)
    trace.events, trace.condition, trace.parsed = events, question.condition, True
    state.store_as(QuestionTrace).question = question

    async with span("Symbolic agent"):
        inputs = Inputs(problem.states, events, problem.events, question.condition)
        trace.timeline = timeline = (await call_scheduler(code, inputs)).timeline
    if timeline is None:
        return _no_result("the program failed")
    if (spans := lookup.spans_of(problem.events, timeline)) is None:
        return _no_result("the program did not time each event once")

    async with span("Lookup"):
        minute = lookup.minute_asked(question, events, spans)
        trace.converted_question = asked = f"Where is {question.package} at minute {minute}?"
        transcript().info(plain(asked), source="Converted question")
        place = lookup.place_at(minute, question.package, events, spans, problem.states)
    return f"ANSWER: {place}" if place else _no_result("nothing says where the package is")


def _question_view(question: Question) -> str:
    anchor = question.anchor
    rows = [
        ("Start", f"{', '.join(anchor.event)} at {anchor.time}" if anchor else "none"),
        ("Condition", ", ".join(map(str, question.condition or ["none"]))),
        ("Package", question.package),
        ("Time", f"{question.time}, {question.offset:+} minutes"),
    ]
    return table(["Part", "Parsed as"], rows)


def _no_result(reason: str) -> str:
    return f"There is no result, because {reason}."
