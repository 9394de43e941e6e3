"""UnSeenTimeQA: where is a package at a given time in an invented schedule?

The official items are those of Uddin et al. (2025), under the MIT licence.
"""

from logging import getLogger

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import GenerateConfig

from timeanchor.datasets.unseentimeqa.dataset import build_items
from timeanchor.datasets.unseentimeqa.item import PlanItem
from timeanchor.runtime.command_line import check_command_line
from timeanchor.runtime.default_model import task_model
from timeanchor.runtime.settings import MOST_RETRIES
from timeanchor.sandbox import SANDBOX
from timeanchor.scorers.cost import cost
from timeanchor.scorers.records import plan_metadata
from timeanchor.scorers.unseentimeqa import unseentimeqa_diagnosis, unseentimeqa_outcome
from timeanchor.solvers import cot

logger = getLogger("timeanchor")


@task
def unseentimeqa(
    source: str = "official",
    level: str | list[str] = "hard_serial,hard_parallel",
    question_type: str | list[str] | None = None,
    split: int | str | list[int] | None = None,
    n: int | None = None,
    seed: int = 0,
    events: int | None = None,
    rules: str = "published",
) -> Task:
    """Questions about logistics plans that no model can have memorised.

    Args:
        source: official, generated, or the path of a file or of a folder laid out like upstream's.
        level: One or more of easy, medium, hard_serial and hard_parallel.
        question_type: One or more of static_time, relative_time and hypothetical_time.
        split: One or more of the official splits 1, 2 and 3.
        n: How many items.
        seed: Decides the order, and the generated plans.
        events: The length of generated plans, from 10 to 500.
        rules: published, or complete to add the conventions that the official rule text omits.
    """
    check_command_line(unseentimeqa)
    built = build_items(source, level, question_type, split, n, seed, events, rules)
    for note in built.notes:
        logger.warning(note)
    return Task(
        dataset=MemoryDataset([to_sample(item) for item in built.items], name="unseentimeqa"),
        solver=cot(),
        scorer=[unseentimeqa_outcome(), unseentimeqa_diagnosis(), cost()],
        sandbox=SANDBOX,
        model=task_model(),
        config=GenerateConfig(max_retries=MOST_RETRIES),
        version="2-A",
        metadata={"notes": built.notes},
    )


def to_sample(item: PlanItem) -> Sample:
    return Sample(
        id=item.sample_id,
        input=item.problem.render(),
        target=item.answers,
        metadata=plan_metadata(item),
    )
