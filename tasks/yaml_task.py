"""Your own task, written in the YAML format of EleutherAI's lm-evaluation-harness."""

from inspect_ai import Task, task

from timeanchor.errors import InputError, file_path
from timeanchor.lm_eval.dataset import Built, build_items
from timeanchor.lm_eval.shots import HARNESS_SEED
from timeanchor.runtime.benchmarks import benchmark
from timeanchor.tasks.custom import custom_task


@task
@benchmark(export=None)
def yaml_task(
    path: str | None = None, num_fewshot: int | None = None, seed: int = HARNESS_SEED
) -> Task:
    """A multiple_choice or generate_until task in YAML. Most solvers need it to have evidence.

    Args:
        path: The file.
        num_fewshot: How many solved examples, in place of the file's own number.
        seed: Decides the examples. The default draws the ones that lm_eval does.
    """
    if path is None:
        raise InputError("yaml_task needs a file. Add -T path=my_task.yaml.")
    return to_task(build_items(file_path("path", path), num_fewshot, seed))


def to_task(built: Built) -> Task:
    config = built.config
    return custom_task(
        built.items,
        name=config.task,
        version="2-A",
        matching=config.matching,
        settings=config.settings,
        notes=built.notes,
        metadata={"yaml_version": str(config.metadata.version)},
    )
