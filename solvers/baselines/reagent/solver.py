"""ReAgent: decompose, retrieve and verify with backtracking, then assemble."""

import re

from inspect_ai.solver import Generate, Solver, TaskState, solver

from timeanchor.problems import ChoiceProblem
from timeanchor.replies.choice import read_choice
from timeanchor.replies.declaration import without_reasoning
from timeanchor.runtime.methods import Cost, method, problem_of
from timeanchor.runtime.outputs import final_reply
from timeanchor.runtime.prompts import Prompts
from timeanchor.solvers.baselines.passages import context_lines, listed, numbered
from timeanchor.solvers.baselines.reagent import prompts as default_prompts
from timeanchor.solvers.baselines.reagent.agents import Agents
from timeanchor.solvers.baselines.reagent.inquiry import Inquiry
from timeanchor.solvers.baselines.stages import conclude, conclude_again, note

ESCALATION = re.compile(r"\bescalate[*_` ]*:(.*)", re.I | re.S)


@solver
@method(
    takes=ChoiceProblem,
    cost=Cost(calls=11, copies=6, instructions=3500, output=900),
    prompts=default_prompts,
)
def reagent(tools: bool = True, prompts: str | None = None) -> Solver:
    """Verify evidence for each sub-question, rolling back on conflict. A reconstruction.

    Args:
        tools: Whether agents hand in results by tool call. False asks for JSON text.
        prompts: A folder of files that replace prompts.
    """
    texts = Prompts("reagent", prompts)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = problem_of(state, ChoiceProblem)
        agents = Agents(problem.question, context_lines(problem), texts, tools)
        inquiry = Inquiry(agents, await agents.decompose())
        note("Decomposer", "Sub-questions:", inquiry.sub_questions)
        await inquiry.work()
        await conclude(state, "Assembler", _assembly(problem, inquiry))
        reply = final_reply(state.output)
        escalation = ESCALATION.search(without_reasoning(reply))
        if not (inquiry.may_escalate and escalation) or read_choice(reply, problem.options):
            return state
        await inquiry.escalate([escalation[1].strip()])
        await inquiry.work()
        return await conclude_again(state, "Assembler", _assembly(problem, inquiry))

    return solve


def _assembly(problem: ChoiceProblem, inquiry: Inquiry) -> str:
    texts, board = inquiry.agents.texts, inquiry.board
    prompt = texts(
        "assemble",
        accepted=numbered(inquiry.agents.lines, board.accepted),
        findings=listed(board.findings),
        conflicts=listed(board.open_conflicts),
        question=problem.without_context(),
        format=problem.answer_format,
    )
    return f"{prompt} {texts('may_escalate')}" if inquiry.may_escalate else prompt
