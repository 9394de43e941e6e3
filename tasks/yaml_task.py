"""Your own task, written in the YAML format of EleutherAI's lm-evaluation-harness."""

from inspect_ai import Task, task

from timeanchor.errors import InputError, file_path
from timeanchor.lm_eval.dataset import Built, build_items
from timeanchor.lm_eval.shots import HARNESS_SEED
from timeanchor.runtime.benchmarks import benchmark
from timeanchor.tasks.custom import custom_task


@task
@benchmark(export=None, selecting=("trust_code",))
def yaml_task(
    path: str | None = None,
    num_fewshot: int | None = None,
    seed: int = HARNESS_SEED,
    trust_code: bool = False,
) -> Task:
    """A multiple_choice or generate_until task in YAML. Most solvers need it to have evidence.

    Args:
        path: The file.
        num_fewshot: How many solved examples, in place of the file's own number.
        seed: Decides the examples. The default draws the ones that lm_eval does.
        trust_code: Run the Python that the file names with `!function`, outside any sandbox.
    """
    if path is None:
        raise InputError("yaml_task needs a file. Add -T path=my_task.yaml.")
    return to_task(build_items(file_path("path", path), num_fewshot, seed, trust_code))


def to_task(built: Built) -> Task:
    config = built.config
    code = [f"{function.name} {function.digest}" for function in config.functions]
    return custom_task(
        built.items,
        name=config.task,
        version="2-A",
        matching=config.matching,
        settings=config.settings,
        notes=built.notes,
        metadata={"yaml_version": str(config.metadata.version)}
        | ({"yaml_code": code} if code else {}),
    )
