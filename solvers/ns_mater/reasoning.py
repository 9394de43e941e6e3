"""Neuro-symbolic reasoning about one question (section 4.2)."""

from dataclasses import dataclass

from inspect_ai.log import transcript
from inspect_ai.solver import TaskState
from inspect_ai.util import span
from pydantic import Field

from timeanchor.problems import PlanProblem
from timeanchor.runtime.agent_group import AgentGroup
from timeanchor.runtime.ask import ask
from timeanchor.runtime.calls import answer, declare
from timeanchor.runtime.forms import Form, Part
from timeanchor.runtime.markdown import plain
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import ScheduleTrace
from timeanchor.scheduling.logistics.events import Action, Change, Condition, Event
from timeanchor.solvers.ns_mater.program import Inputs
from timeanchor.solvers.ns_mater.steps import call_scheduler, show_events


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
class Reasoning:
    problem: PlanProblem
    prompts: Prompts
    tools: bool

    async def run(self, state: TaskState, code: str | None) -> TaskState:
        """As in the paper, a stage that fails ends the sample: nothing stands in for it."""
        trace = state.store_as(ScheduleTrace)
        if code is None:
            return _give_up(state, "the coder wrote no program")
        async with AgentGroup() as parsers:
            events = parsers.start("Event parser", self._parse_events)
            question = parsers.start("Question parser", self._parse_question)
        parsed, split = events(), question()
        if parsed is None or split is None:
            return _give_up(state, "parsing failed")
        trace.events, trace.condition, trace.parsed = parsed, split[1], True

        async with span("Symbolic agent"):
            run = await call_scheduler(
                code, Inputs(self.problem.states, parsed, self.problem.events, split[1])
            )
        trace.timeline = run.timeline
        if run.timeline is None:
            return _give_up(state, "the program failed")

        timeline = "\n".join(map(repr, run.timeline))
        async with span("Time conversion"):
            trace.converted_question = converted = await self._convert(timeline, split[0])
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

    async def _convert(self, timeline: str, question: str) -> str | None:
        prompt = self.prompts("convert_time", timeline=timeline, question=question)
        result = await ask("time conversion", prompt, ConvertedQuestion, self.tools)
        if result is None:
            return None
        transcript().info(plain(result.converted_question), source="Converted question")
        return result.converted_question


def _give_up(state: TaskState, reason: str) -> TaskState:
    return declare(state, "nsmater", f"There is no result, because {reason}.")
