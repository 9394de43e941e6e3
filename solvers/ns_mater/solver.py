"""The NSMATeR solver: reasoning about one question (section 4.2), and the ablations (5.3)."""

from dataclasses import dataclass

from inspect_ai.log import transcript
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import span
from pydantic import Field

from timeanchor.errors import InputError, one_of
from timeanchor.problems import PlanProblem
from timeanchor.runtime.agent_group import AgentGroup
from timeanchor.runtime.ask import ask
from timeanchor.runtime.calls import answer, declare, write
from timeanchor.runtime.forms import Form, Part
from timeanchor.runtime.markdown import code_block, plain
from timeanchor.runtime.methods import Cost, method, problem_of
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import ScheduleTrace
from timeanchor.sandbox import describe_sandbox, run_python
from timeanchor.scheduling.logistics.events import Action, Change, Condition, Event
from timeanchor.solvers.ns_mater import prompts as default_prompts
from timeanchor.solvers.ns_mater.program import (
    SchedulerInputs,
    call_scheduler,
    extract_code,
    no_result,
    show_cases,
    show_events,
)
from timeanchor.solvers.ns_mater.program_source import (
    SHARED_PROGRAM,
    ProgramSource,
    dialect_of,
    is_parallel,
    refuse_easy_levels,
)

FULL = Cost(calls=4, copies=2, instructions=1300, output=600, echoes=1)
COSTS = {
    "full": FULL,
    "no_neural": Cost(calls=1, instructions=100, output=500, echoes=0.7),
    "no_symbolic": Cost(calls=1, instructions=4200, output=400, echoes=0.7),
    "no_verification": FULL,
}


@solver
@method(
    takes=PlanProblem,
    cost=lambda args: COSTS[args.get("variant", "full")],
    refuses=refuse_easy_levels,
    shared_work=SHARED_PROGRAM,
    prompts=default_prompts,
)
def nsmater(
    variant: str = "full",
    cases: str = "curated",
    extra_cases: str | None = None,
    rounds: int = 30,
    seed: int = 0,
    program: str | None = None,
    tools: bool = True,
    prompts: str | None = None,
) -> Solver:
    """Have the `coder` role write and debug a scheduler once, then answer from its timelines.

    Args:
        variant: full, or one of the ablations no_neural, no_symbolic and no_verification.
        cases: The verification cases: curated to cover every rule, or random (Table 3).
        extra_cases: A file of further cases.
        rounds: The most debugging rounds after the first draft.
        seed: Draws the random cases. Each seed gets a program of its own.
        program: A file that defines `schedule_events`, to use instead of asking the coder.
        tools: Whether agents hand in results by tool call, rather than as JSON text.
        prompts: A folder of files that replace prompts.
    """
    one_of("variant", variant, list(COSTS))
    if program is not None and variant != "full":
        raise InputError(f"program= replaces the coder, which variant={variant} changes. Drop one.")
    texts = Prompts("nsmater", prompts)
    programs = ProgramSource(texts, cases, extra_cases, rounds, seed, program, variant)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = problem_of(state, PlanProblem)
        if variant == "no_neural":
            return await _answer_by_program(state, problem, texts)
        if variant == "no_symbolic":
            examples = show_cases(programs.cases[is_parallel(state.metadata)])
            return await answer(
                state, texts("no_symbolic", cases=examples, problem=problem.render())
            )
        code = await programs.fetch(state, problem.rules)
        return await Reasoner(problem, texts, tools).run(state, code)

    return solve


class ParsedEvent(Part):
    action: Action
    subject: str
    object: str
    location: str
    minutes: int


class ParsedEvents(Form):
    """Hand in one structured event for each sentence, in order."""

    tool_name = "submit_events"
    events: list[ParsedEvent]


class ParsedCondition(ParsedEvent):
    change: Change


class ParsedQuestion(Form):
    """Hand in the question without its condition, and the condition."""

    tool_name = "submit_question"
    new_question: str
    condition: ParsedCondition | None


class ConvertedQuestion(Form):
    """Hand in the question with its times in timeline minutes."""

    tool_name = "submit_converted_question"
    working: str = Field(description="the steps of the conversion")
    converted_question: str


@dataclass(frozen=True)
class Reasoner:
    problem: PlanProblem
    prompts: Prompts
    tools: bool

    async def run(self, state: TaskState, code: str | None) -> TaskState:
        """Parse, schedule, convert times, answer. As in the paper, a failed stage ends it."""
        trace = state.store_as(ScheduleTrace)
        if code is None:
            return _give_up(state, "the coder wrote no program")
        async with AgentGroup() as parsers:
            parsed_events = parsers.start("Event parser", self._parse_events)
            parsed_question = parsers.start("Question parser", self._parse_question)
        events, split = parsed_events(), parsed_question()
        if events is None or split is None:
            return _give_up(state, "parsing failed")
        question, condition = split
        trace.events, trace.condition, trace.parsed = events, condition, True

        async with span("Symbolic agent"):
            inputs = SchedulerInputs(self.problem.states, events, self.problem.events, condition)
            run = await call_scheduler(code, inputs)
        trace.timeline = run.timeline
        if run.timeline is None:
            return _give_up(state, "the program failed")

        timeline = "\n".join(map(repr, run.timeline))
        async with span("Time conversion"):
            trace.converted_question = converted = await self._convert_times(timeline, question)
        if converted is None:
            return _give_up(state, "time conversion failed")
        async with span("Answerer"):
            return await answer(
                state, self.prompts("answer", timeline=timeline, question=converted)
            )

    async def _parse_events(self) -> list[Event] | None:
        sentences = self.problem.events

        def one_each(result: ParsedEvents) -> None:
            if len(result.events) != len(sentences):
                raise ValueError(f"there are {len(sentences)} sentences, not {len(result.events)}")

        prompt = self.prompts("parse_events", events="\n".join(sentences))
        result = await ask("event parser", prompt, ParsedEvents, self.tools, check=one_each)
        if result is None:
            return None
        events = [
            Event(e.action, e.subject, e.object, e.location, e.minutes) for e in result.events
        ]
        show_events(sentences, events)
        return events

    async def _parse_question(self) -> tuple[str, Condition | None] | None:
        prompt = self.prompts("parse_question", question=self.problem.question)
        result = await ask("question parser", prompt, ParsedQuestion, self.tools)
        if result is None:
            return None
        condition = Condition(**result.condition.model_dump()) if result.condition else None
        shown = ", ".join(map(str, condition or ["none"]))
        view = f"**Question:** {plain(result.new_question)}\n\n**Condition:** {plain(shown)}"
        transcript().info(view, source="Question")
        return result.new_question, condition

    async def _convert_times(self, timeline: str, question: str) -> str | None:
        prompt = self.prompts("convert_time", timeline=timeline, question=question)
        result = await ask("time conversion", prompt, ConvertedQuestion, self.tools)
        if result is None:
            return None
        transcript().info(plain(result.converted_question), source="Converted question")
        return result.converted_question


async def _answer_by_program(state: TaskState, problem: PlanProblem, prompts: Prompts) -> TaskState:
    """The no_neural ablation: a program for this one question prints the answer."""
    dialect = dialect_of(await describe_sandbox())
    async with span("Code generator"):
        reply = await write(prompts("no_neural", problem=problem.describe(), dialect=dialect))
    code = extract_code(reply, must_hold="print")
    if code is None:
        return _give_up(state, "the model wrote no program")
    async with span("Sandbox"):
        run = await run_python(code)
        printed = run.stdout.rstrip().rpartition("\n")[2]
        transcript().info(f"{code_block(code)}\n\n{plain(run.error or printed)}", source="Program")
    if run.error:
        return _give_up(state, "the program failed")
    return declare(state, "nsmater", f"ANSWER: {printed}")


def _give_up(state: TaskState, reason: str) -> TaskState:
    return declare(state, "nsmater", no_result(reason))
