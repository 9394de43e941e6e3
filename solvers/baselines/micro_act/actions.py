"""Micro-Act's four actions, and the history that they build."""

from dataclasses import dataclass, field

from inspect_ai.util import span

from timeanchor.problems import ChoiceProblem
from timeanchor.runtime.ask import ask
from timeanchor.runtime.prompts import Prompts
from timeanchor.solvers.baselines.micro_act.forms import Move, Split, Verdict
from timeanchor.solvers.baselines.passages import NOTHING, listed
from timeanchor.solvers.baselines.stages import free_text, note

MOST_PARTS = 4
FORCED = "That conflict mixes several facts, so it has to be split."


@dataclass
class Actor:
    problem: ChoiceProblem
    texts: Prompts
    tools: bool
    memory: list[str] = field(default_factory=list)
    history: list[str] = field(default_factory=list)
    too_broad: str | None = None
    """A conflict that the next turn must decompose."""

    def briefing(self) -> dict[str, str]:
        """All that is known so far, as a prompt's values."""
        return {
            "problem": self.problem.describe(),
            "memory": "\n".join(self.memory),
            "history": "\n\n".join(self.history) or NOTHING,
        }

    async def choose(self, turns_left: int) -> Move | None:
        if self.too_broad is not None:
            focus, self.too_broad = self.too_broad, None
            return Move(thought=FORCED, action="decompose", focus=focus, source=None)
        prompt = self.texts("choose", turns=turns_left, **self.briefing())
        async with span("Planner"):
            return await ask("Planner", prompt, Move, self.tools, check=_check_move)

    async def perform(self, move: Move) -> None:
        focus = move.focus.strip() or self.problem.question
        action = move.action.upper()
        if move.action == "elicit":
            result = await self.elicit(focus)
        elif move.action == "reason":
            action = f"REASON over {move.source}"
            knowledge = self._sides(focus)[move.source or "evidence"]
            prompt = self.texts("reason", focus=focus, knowledge=knowledge)
            result = await free_text("REASON", prompt)
        elif move.action == "assert":
            result = await self._assert(focus)
        else:
            result = await self._decompose(focus)
        step = [f"Thought: {move.thought}", f"Action: {action}: {focus}", f"Result: {result}"]
        self.history.append("\n".join(step))
        note("History", f"Turn {len(self.history)}", step)

    async def elicit(self, focus: str) -> str:
        recalled = await free_text("ELICIT", self.texts("elicit", focus=focus))
        self.memory.append(recalled)
        return recalled

    async def _assert(self, focus: str) -> str:
        prompt = self.texts("assert", **self._sides(focus))
        async with span("ASSERT"):
            verdict = await ask("ASSERT", prompt, Verdict, self.tools)
        if verdict is None:
            return NOTHING
        if verdict.conflict and verdict.several_points:
            self.too_broad = focus
        finding = "They conflict." if verdict.conflict else "They do not conflict."
        return f"Memory: {verdict.memory_says}\nEvidence: {verdict.evidence_says}\n{finding}"

    async def _decompose(self, focus: str) -> str:
        prompt = self.texts("decompose", most=MOST_PARTS, **self._sides(focus))
        async with span("DECOMPOSE"):
            split = await ask("DECOMPOSE", prompt, Split, self.tools)
        parts = split.comparisons[:MOST_PARTS] if split else []
        return f"Narrower comparisons to make:\n{listed(parts)}"

    def _sides(self, focus: str) -> dict[str, str]:
        return {"focus": focus, "memory": "\n".join(self.memory), "evidence": self.problem.evidence}


def _check_move(move: Move) -> None:
    if move.action == "reason" and move.source is None:
        raise ValueError("reason needs a source: memory or evidence")
