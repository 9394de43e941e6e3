"""Micro-Act, reconstructed: compare memory with the evidence in ever smaller pieces."""

from dataclasses import dataclass, field
from typing import Literal

from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import span
from pydantic import Field

from timeanchor.errors import whole_number
from timeanchor.problems import EvidenceProblem
from timeanchor.runtime.forms import Form
from timeanchor.runtime.methods import Cost, evidence_problem_of, method
from timeanchor.runtime.prompts import Prompts
from timeanchor.solvers.baselines.common import (
    NOTHING,
    ask_agent,
    conclude,
    free_text,
    listed,
    note,
)

MOST_TURNS = 10_000
MOST_PARTS = 4
FORCED_THOUGHT = "That conflict mixes several facts, so it has to be split."

ELICIT = """\
From your own memory, write down briefly what you know that bears on this, with years where you \
can.

{focus}"""

CHOOSE = """\
You are finding out exactly where your memory and the evidence disagree, before you answer.

{problem}

Your memory:
{memory}

Steps so far:
{history}

Write a thought, then choose the next action and its focus. Turns left: {turns}.

- elicit: recall more from memory. The focus is a question.
- reason: work out what one source implies for the focus. Set the source to memory or evidence.
- assert: test whether memory and evidence conflict on the focus.
- decompose: split a comparison that is too broad to test into narrower ones, which can \
themselves be split.
- finish: stop, because you are ready to answer."""

REASON = """\
Using only the knowledge below, reason briefly, one step at a time, about this: {focus}

Knowledge:
{knowledge}"""

ASSERT = """\
State what the memory says and what the evidence says about this point, and decide whether the \
two conflict. Say also whether the point mixes several facts that should be compared one by one.

Point: {focus}

Memory:
{memory}

Evidence:
{evidence}"""

DECOMPOSE = """\
This comparison between memory and evidence is too broad. Split it into at most {most} narrower \
ones, each about a single fact.

Comparison: {focus}

Memory:
{memory}

Evidence:
{evidence}"""

ANSWER = """\
{problem}

Your memory:
{memory}

Your comparison of memory and evidence:
{history}

Answer the question in the light of all of this. {format}"""


class Move(Form):
    """Hand in your thought and the next action."""

    tool_name = "submit_move"
    thought: str
    action: Literal["elicit", "reason", "assert", "decompose", "finish"]
    focus: str = Field(description="the question or comparison to act on")
    source: Literal["memory", "evidence"] | None = Field(description="what to reason over")


class Verdict(Form):
    """Hand in what each side says on one point, and whether they conflict."""

    tool_name = "submit_verdict"
    memory_says: str
    evidence_says: str
    conflict: bool
    several_points: bool = Field(description="whether the comparison mixes several facts")


class Split(Form):
    """Hand in the narrower comparisons."""

    tool_name = "submit_comparisons"
    comparisons: list[str]


@solver
@method(
    takes=EvidenceProblem,
    cost=Cost(calls=10, copies=6, instructions=5000, output=1000),
    prompts={
        "elicit": ELICIT,
        "choose": CHOOSE,
        "reason": REASON,
        "assert": ASSERT,
        "decompose": DECOMPOSE,
        "answer": ANSWER,
    },
)
def micro_act(turns: int = 8, tools: bool = True, prompts: str | None = None) -> Solver:
    """Compare memory with the evidence through four actions, then answer. A reconstruction.

    Args:
        turns: The most actions after the opening recall.
        tools: Whether agents hand in results by tool call. False asks for JSON text.
        prompts: A folder of files that replace prompts.
    """
    whole_number("turns", turns, least=1, most=MOST_TURNS)
    texts = Prompts("micro_act", prompts)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = evidence_problem_of(state)
        actor = Actor(problem, texts, tools)
        await actor.elicit(problem.question)
        for turn in range(turns):
            async with span(f"Turn {turn + 1}"):
                move = await actor.choose(turns - turn)
                # After a failure the history is unchanged, so another turn would fail alike.
                if move is None or move.action == "finish":
                    break
                await actor.perform(move)
        prompt = texts("answer", format=problem.answer_format, **actor.prompt_values())
        return await conclude(state, "Answerer", prompt)

    return solve


@dataclass
class Actor:
    """Chooses and performs the four actions on one question, and keeps their history."""

    problem: EvidenceProblem
    texts: Prompts
    tools: bool
    memory: list[str] = field(default_factory=list)
    history: list[str] = field(default_factory=list)
    must_decompose: str | None = None
    """A conflict that the next turn must decompose."""

    def prompt_values(self) -> dict[str, str]:
        """The problem, the memory and the history so far, to fill a prompt."""
        return {
            "problem": self.problem.describe(),
            "memory": "\n".join(self.memory),
            "history": "\n\n".join(self.history) or NOTHING,
        }

    async def choose(self, turns_left: int) -> Move | None:
        if self.must_decompose is not None:
            focus, self.must_decompose = self.must_decompose, None
            return Move(thought=FORCED_THOUGHT, action="decompose", focus=focus, source=None)
        prompt = self.texts("choose", turns=turns_left, **self.prompt_values())
        return await ask_agent("Planner", prompt, Move, self.tools, check=_check_move)

    async def perform(self, move: Move) -> None:
        focus = move.focus.strip() or self.problem.question
        action = move.action.upper()
        if move.action == "elicit":
            result = await self.elicit(focus)
        elif move.action == "reason":
            action = f"REASON over {move.source}"
            knowledge = self._sources(focus)[move.source or "evidence"]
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
        prompt = self.texts("assert", **self._sources(focus))
        verdict = await ask_agent("ASSERT", prompt, Verdict, self.tools)
        if verdict is None:
            return NOTHING
        if verdict.conflict and verdict.several_points:
            self.must_decompose = focus
        finding = "They conflict." if verdict.conflict else "They do not conflict."
        return f"Memory: {verdict.memory_says}\nEvidence: {verdict.evidence_says}\n{finding}"

    async def _decompose(self, focus: str) -> str:
        prompt = self.texts("decompose", most=MOST_PARTS, **self._sources(focus))
        split = await ask_agent("DECOMPOSE", prompt, Split, self.tools)
        parts = split.comparisons[:MOST_PARTS] if split else []
        return f"Narrower comparisons to make:\n{listed(parts)}"

    def _sources(self, focus: str) -> dict[str, str]:
        return {"focus": focus, "memory": "\n".join(self.memory), "evidence": self.problem.evidence}


def _check_move(move: Move) -> None:
    if move.action == "reason" and move.source is None:
        raise ValueError("reason needs a source: memory or evidence")
