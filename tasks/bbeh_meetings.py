"""BIG-Bench Extra Hard's temporal sequences (Kazemi et al., 2025), under CC BY 4.0."""

from inspect_ai import Task, task

from timeanchor.datasets.public.bbeh import bbeh_items
from timeanchor.datasets.public.item import other_items
from timeanchor.runtime.benchmarks import benchmark
from timeanchor.tasks.public import FREE_TEXT, WITHOUT_MISLABELLED, gpt_4o_figure, public_task

NAME = "temporal_sequence"
# Model-labelled. Its label allows 10 minutes, but all are free for an hour on Tuesday.
MISLABELLED = {197}


@task
@benchmark(
    skill="scheduling",
    examples=lambda *asked: other_items(bbeh_items(NAME, MISLABELLED), *asked),
    tables=[WITHOUT_MISLABELLED],
    published=[gpt_4o_figure(NAME, 0.0)],
    **FREE_TEXT,
)
def bbeh_meetings(seed: int = 0) -> Task:
    """Find the longest meeting that fits several people's weeks and rules.

    Args:
        seed: Decides the order.
    """
    return public_task("bbeh_meetings", bbeh_items(NAME, MISLABELLED), seed, version="1-A")
