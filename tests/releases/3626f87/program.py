"""A user's program, written against this release. It must run unchanged on every later one."""

import inspect_ai
from inspect_ai.scorer import mean, scorer
from inspect_ai.solver import solver

import timeanchor
from timeanchor import sandbox, solvers, tasks
from timeanchor.facts.conflicts import find_conflicts
from timeanchor.tasks import toolkit


class Year(toolkit.Part):
    year: int


class Years(toolkit.Form):
    """Hand in the years."""

    tool_name = "submit_years"
    years: list[Year]


@solver
def with_years():
    async def solve(state, generate):
        problem = toolkit.conflict_problem(state, "with_years")
        assert isinstance(problem, toolkit.Problem)
        notes = await toolkit.write(f"Take notes on: {problem.evidence}")
        found = await toolkit.ask("Years", problem.question, Years, tools=True)
        prompt = f"{notes} {found.years[0].year}\n{toolkit.render_problem(problem)}"
        return await toolkit.answer(state, prompt)

    return solve


@solver
def count_events():
    async def solve(state, generate):
        problem = toolkit.plan_problem(state, "count_events")
        assert isinstance(problem, toolkit.PlanProblem)
        run = await sandbox.run_python(f"print(len({list(problem.events)!r}))", timeout=10)
        state.metadata["counted"] = [run.stdout, run.error, (await sandbox.describe_sandbox()).name]
        return state

    return solve


@scorer(metrics=[mean()])
def chose_a():
    async def score(state, target):
        reply = toolkit.without_reasoning(state.output.completion)
        letter = toolkit.read_choice(reply, toolkit.conflict_problem(state, "chose_a").options)
        return inspect_ai.scorer.Score(value=int(letter == "A"))

    return score


def main(model):
    """Returns what the program found, for the test to compare with what the release gave."""
    question = toolkit.Question(
        id=1,
        question="Who led in 1965?",
        options=["Bea", "Al"],
        answer="Bea",
        evidence="Al led in 1965.",
        drift="Al",
        type="simple_entity",
        cluster="Avalon",
    )
    own = toolkit.choice_task([question], scorers=[chose_a()], version="1-A")
    conflicts = tasks.timeconfqa(
        facts="facts.tsv",
        n=3,
        seed=1,
        question_type="simple_time",
        perturbation="forward",
        magnitude=2,
        evidence="conflicting",
    )
    plans = tasks.unseentimeqa(
        source="generated", level="hard_parallel", n=2, seed=1, events=10, rules="complete"
    )
    runs = {
        "own": (own, with_years()),
        "conflicts": (conflicts, solvers.trust_evidence()),
        "plans": (plans, [count_events(), solvers.oracle()]),
        "yaml": (tasks.yaml_task(path="mine.yaml", num_fewshot=0), solvers.direct(warn=False)),
    }
    found = {}
    for name, (task, method) in runs.items():
        (log,) = inspect_ai.eval(task, model=model, solver=method)
        assert log.status == "success", log.error
        found[name] = {
            s.name: s.metrics["mean"].value for s in log.results.scores if "mean" in s.metrics
        }
        found[name]["ids"] = [sample.id for sample in log.samples]
        found[name]["counted"] = log.samples[0].metadata.get("counted", [])[:2]
    (conflict,) = find_conflicts([("Bea Brook", 1961, 1969)], [("B. Brook", 1941, 1965)])
    found["conflict"] = [conflict.kind, conflict.severity, conflict.summary]
    try:
        tasks.timeconfqa(evidence="none")
    except timeanchor.InputError as error:
        found["refused"] = isinstance(error, ValueError)
    found["sandbox"] = [sandbox.SANDBOX, sandbox.SandboxOutage.__name__, callable(toolkit.cost())]
    return found
