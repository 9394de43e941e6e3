"""The NSMATeR solver, and its ablations (section 5.3)."""

from inspect_ai.log import transcript
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import span

from timeanchor.errors import InputError, one_of
from timeanchor.problems import PlanProblem
from timeanchor.runtime.calls import answer, declare, write
from timeanchor.runtime.markdown import code_block, plain
from timeanchor.runtime.methods import Cost, method, problem_of
from timeanchor.runtime.prompts import Prompts
from timeanchor.sandbox import describe_sandbox, run_python
from timeanchor.solvers.ns_mater import prompts as default_prompts
from timeanchor.solvers.ns_mater.arguments import PROGRAM, easy_level, is_parallel, program_maker
from timeanchor.solvers.ns_mater.program import extract_code, show_cases
from timeanchor.solvers.ns_mater.program_maker import dialect_of
from timeanchor.solvers.ns_mater.reasoning import Reasoning
from timeanchor.solvers.ns_mater.steps import fetch_program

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
    refuses=easy_level,
    shared_work=PROGRAM,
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
    maker = program_maker(texts, cases, extra_cases, rounds, seed, program, variant)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        problem, parallel = problem_of(state, PlanProblem), is_parallel(state.metadata)
        if variant == "no_neural":
            return await _program_alone(state, problem, texts)
        if variant == "no_symbolic":
            examples = show_cases(maker.cases[parallel])
            return await answer(
                state, texts("no_symbolic", cases=examples, problem=problem.render())
            )
        code = await fetch_program(state, maker, problem.rules, parallel)
        return await Reasoning(problem, texts, tools).run(state, code)

    return solve


async def _program_alone(state: TaskState, problem: PlanProblem, prompts: Prompts) -> TaskState:
    """One program for this one question, whose last printed line is the answer."""
    dialect = dialect_of(await describe_sandbox())
    async with span("Code generator"):
        reply = await write(prompts("no_neural", problem=problem.describe(), dialect=dialect))
    code = extract_code(reply, must_hold="print")
    if code is None:
        return declare(state, "nsmater", "There is no result, because the model wrote no program.")
    async with span("Sandbox"):
        run = await run_python(code)
        printed = run.stdout.rstrip().rpartition("\n")[2]
        transcript().info(f"{code_block(code)}\n\n{plain(run.error or printed)}", source="Program")
    failed = "There is no result, because the program failed."
    return declare(state, "nsmater", failed if run.error else f"ANSWER: {printed}")
