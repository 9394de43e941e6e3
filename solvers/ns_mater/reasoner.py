"""Answering one question (section 4.2): parse it, run the program, and read the result."""

from dataclasses import dataclass
from typing import Any

from inspect_ai.log import transcript
from inspect_ai.solver import TaskState
from inspect_ai.util import span

from timeanchor.forms import Form
from timeanchor.runtime.agent_group import AgentGroup
from timeanchor.runtime.ask import ask
from timeanchor.runtime.calls import answer, declare
from timeanchor.runtime.markdown import plain
from timeanchor.runtime.prompts import Prompts
from timeanchor.runtime.traces import QuestionTrace, ScheduleTrace
from timeanchor.scheduling.domain import Domain, Lines, NoResult, Parser, Prompt, Reader
from timeanchor.solvers.ns_mater.line_parser import LineParser
from timeanchor.solvers.ns_mater.program import call_program, show


@dataclass(frozen=True)
class Reasoner:
    name: str
    prompts: Prompts
    tools: bool
    chunk: int = 40

    async def run(
        self, state: TaskState, domain: Domain, reader: Reader[Any], code: str | None
    ) -> TaskState:
        """As in the paper, a stage that fails ends the sample."""
        try:
            result = await self._conclude(state, domain, reader, code)
        except NoResult as failure:
            return declare(state, self.name, no_result(str(failure)))
        finally:
            _record(state, reader)
        if not isinstance(result, Prompt):
            return declare(state, self.name, f"ANSWER: {result}")
        async with span("Answerer"):
            return await answer(state, self.prompts(result.name, **result.values))

    async def _conclude(
        self, state: TaskState, domain: Domain, reader: Reader[Any], code: str | None
    ) -> str | Prompt:
        if code is None:
            raise NoResult("the coder wrote no program")
        async with AgentGroup() as group:
            jobs = [group.start(own.agent.capitalize(), self._ask, own) for own in reader.parsers()]
        parsed = [job() for job in jobs]
        if None in parsed:
            raise NoResult("parsing failed")
        inputs = reader.inputs(parsed)
        state.store_as(ScheduleTrace).parsed = True

        async with span("Symbolic agent"):
            output, error, _ = await call_program(code, domain, inputs)
        if error:
            raise NoResult("the program failed")

        converted = None
        if converter := reader.converter(output):
            async with span(converter.agent.capitalize()):
                converted = await self._ask(converter)
            if converted is None:
                raise NoResult(f"{converter.agent} failed")
        return reader.answer(output, converted)

    async def _ask(self, parser: Parser) -> Any:
        """The last well-formed value, even one that its check still doubts, or None."""
        if isinstance(parser, Lines):
            return await LineParser(parser, self.prompts, self.tools, self.chunk).parse()
        values = []

        def check(form: Form) -> None:
            values.append(parser.read(form))
            if fault := parser.fault(values[-1]):
                raise ValueError(fault)

        prompt = self.prompts(parser.prompt.name, **parser.prompt.values)
        await ask(parser.agent, prompt, parser.form, self.tools, check=check)
        if values and parser.view:
            show(parser.view(values[-1]))
        return values[-1] if values else None


def no_result(reason: str) -> str:
    """The reply of a sample that a failed stage has ended. It is scored as unparsed."""
    return f"There is no result, because {reason}."


def _record(state: TaskState, reader: Reader[Any]) -> None:
    for name, value in reader.trace.items():
        kind = QuestionTrace if name in QuestionTrace.model_fields else ScheduleTrace
        setattr(state.store_as(kind), name, value)
    if converted := reader.trace.get("converted_question"):
        transcript().info(plain(converted), source="Converted question")
