"""BIG-Bench Hard's temporal sequences (Suzgun et al., 2022), under the MIT licence."""

from functools import partial

from inspect_ai import Task, task

from timeanchor.datasets.public.bbh import bbh_items, official_examples
from timeanchor.runtime.benchmarks import benchmark
from timeanchor.tasks.public import MULTIPLE_CHOICE, codex_figures, public_task

NAME = "temporal_sequences"


@task
@benchmark(
    skill="scheduling",
    examples=partial(official_examples, NAME),
    published=[codex_figures(NAME, answer_only=77.6, reasoned=96.8)],
    **MULTIPLE_CHOICE,
)
def bbh_sequences(seed: int = 0) -> Task:
    """Find the free hours in a person's day.

    Args:
        seed: Decides the order.
    """
    return public_task("bbh_sequences", bbh_items(NAME), seed, version="1-A")
