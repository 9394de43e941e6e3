import inspect_ai
import pytest

from support.helpers import AUTHORS_ITEM, PREMIERS
from support.scripted import Script
from timeanchor.datasets.unseentimeqa.generate import generate
from timeanchor.tasks import unseentimeqa
from timeanchor.tasks.unseentimeqa import to_sample


@pytest.fixture
def item():
    """An item whose evidence has eight lines."""
    lines = [f"Avalon | head of government | {name} | {a}-{b}" for name, a, b in PREMIERS]
    return AUTHORS_ITEM | {"disturbed_knowledge": "\n".join(lines)}


@pytest.fixture(scope="session")
def plan():
    """An item with rule text that lacks the conventions, as the published text does."""
    made = next(generate("hard_parallel", "static_time", 0, 20))
    return made.model_copy(update={"domain_description": "Trucks drive and airplanes fly."})


@pytest.fixture
def run_plan():
    def evaluate(solver, model, item, status="success"):
        task = unseentimeqa(source="generated", n=1)
        sample = to_sample(item)
        sample.metadata["benchmark"] = "unseentimeqa"
        task = inspect_ai.task_with(task, dataset=[sample], sandbox=None)
        (log,) = inspect_ai.eval(task, solver=solver, model=model, max_retries=0)
        assert log.status == status, log.error
        return log

    return evaluate


@pytest.fixture
def scripted():
    """Make a script from each agent's replies. A list is given in turn, and its last repeats."""

    def make(answer="ANSWER: A", **replies):
        replies["answer"] = answer
        queues = {k: list(v) if isinstance(v, list) else [v] for k, v in replies.items()}

        def respond(request):
            queue = queues[request.agent]
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
            return reply(request) if callable(reply) else reply

        return Script(respond)

    return make
