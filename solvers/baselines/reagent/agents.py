"""ReAgent's agents: what each sees, and what stands in when it fails."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass

from inspect_ai.util import span

from timeanchor.runtime.ask import ask
from timeanchor.runtime.forms import F
from timeanchor.runtime.prompts import Prompts
from timeanchor.solvers.baselines.passages import listed, numbered, require_among
from timeanchor.solvers.baselines.reagent.board import Board
from timeanchor.solvers.baselines.reagent.forms import (
    Intervention,
    Retrieval,
    Ruling,
    SubQuestions,
    Verification,
)

MOST_SUB_QUESTIONS = 3


@dataclass(frozen=True)
class Agents:
    question: str
    lines: dict[int, str]
    texts: Prompts
    tools: bool

    async def decompose(self) -> list[str]:
        prompt = self.texts("decompose", question=self.question, most=MOST_SUB_QUESTIONS)
        result = await self._ask("Decomposer", prompt, SubQuestions, lambda result: None)
        asked = [text for text in result.sub_questions if text.strip()] if result else []
        return asked[:MOST_SUB_QUESTIONS] or [self.question]

    async def retrieve(self, sub_question: str, board: Board) -> set[int]:
        offered = self.lines.keys() - board.discarded
        if not offered:
            return set()
        prompt = self._prompt("retrieve", offered, board, sub_question=sub_question)
        result = await self._ask(
            "Retriever", prompt, Retrieval, lambda result: require_among(result.lines, offered)
        )
        return set(result.lines) if result else offered

    async def verify(self, sub_question: str, new: Set[int], board: Board) -> Verification | None:
        def check(result: Verification) -> None:
            weaker = [conflict.weaker_line for conflict in result.conflicts]
            require_among([*result.verified_lines, *weaker], new | board.accepted)

        accepted = numbered(self.lines, board.accepted)
        prompt = self._prompt("verify", new, board, sub_question=sub_question, accepted=accepted)
        return await self._ask("Verifier", prompt, Verification, check)

    async def supervise(
        self, begun: Sequence[str], conflicts: Sequence[str], claims: Set[int], board: Board
    ) -> Ruling | None:
        steps = dict(enumerate(begun, start=1))

        def check(result: Ruling) -> None:
            require_among([*result.inconsistent_lines, *result.surviving_lines], claims)
            require_among([result.redo_from], steps)

        prompt = self._prompt(
            "supervise", claims, board, sub_questions=numbered(steps), conflicts=listed(conflicts)
        )
        return await self._ask("Supervisor", prompt, Ruling, check)

    async def control(
        self, conflicts: Sequence[str], claims: Set[int], board: Board
    ) -> Intervention | None:
        def check(result: Intervention) -> None:
            if result.action in ("challenge", "override"):
                if result.line is None:
                    raise ValueError(f"{result.action} needs a line")
                require_among([result.line], claims)

        prompt = self._prompt("control", claims, board, conflicts=listed(conflicts))
        return await self._ask("Controller", prompt, Intervention, check)

    def _prompt(self, name: str, shown: Set[int], board: Board, **values: str) -> str:
        lines, findings = numbered(self.lines, shown), listed(board.findings)
        return self.texts(name, question=self.question, lines=lines, findings=findings, **values)

    async def _ask(
        self, agent: str, prompt: str, form: type[F], check: Callable[[F], None]
    ) -> F | None:
        async with span(agent):
            return await ask(agent, prompt, form, self.tools, check=check)
