from inspect_ai.solver import Generate, Solver, TaskState, solver

from timeanchor.tasks.toolkit import Cost, Form, Problem, answer, ask, conflict_problem, method


class Doubts(Form):
    """Hand in the statements whose dates you doubt."""

    tool_name = "submit_doubts"
    statements: list[str]


@solver
@method(takes=Problem, cost=Cost(calls=2, copies=2, instructions=100, output=150))
def doubt_first(tools: bool = True) -> Solver:
    """List the doubtful statements, then answer."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem = conflict_problem(state, "doubt_first")
        prompt = f"Which of these statements have the wrong dates?\n\n{problem.evidence}"
        doubts = await ask("Doubter", prompt, Doubts, tools)
        listed = "\n".join(doubts.statements) if doubts else ""
        return await answer(state, f"You doubted:\n{listed or 'none'}\n\n{problem.render()}")

    return solve
