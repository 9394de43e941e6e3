"""Tasks and models, from the names that users give."""

import copy
import inspect
import json
import runpy
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from inspect_ai import Task, list_tasks
from inspect_ai.model import GenerateConfig, Model, get_model
from inspect_ai.util import registry_create

from timeanchor.errors import InputError, check_names
from timeanchor.files.yaml_file import is_yaml
from timeanchor.runtime.back_end import guard
from timeanchor.runtime.benchmarks import all_benchmarks
from timeanchor.runtime.internals import registered_task


def load_task(name: str, args: Mapping[str, Any]) -> Task:
    """A copy of the task that the caller may adapt. Its dataset is shared."""
    return copy.copy(_built(name, json.dumps(args, sort_keys=True, default=str)))


def parameters_of(name: str) -> list[str] | None:
    """The parameters that a user can give a task. None if it takes any."""
    file, _, function = name.partition("@")
    factory: Callable[..., object] | None
    if declared := all_benchmarks().get(
        "yaml_task" if is_yaml(name) else name.removeprefix("timeanchor/")
    ):
        factory = declared.factory
    else:
        factory = _in_file(file, function) if file.endswith(".py") else registered_task(name)
    if factory is None:
        raise _no_task(name)
    parameters = inspect.signature(factory).parameters.values()
    if any(own.kind is own.VAR_KEYWORD for own in parameters):
        return None
    return [own.name for own in parameters if not (is_yaml(name) and own.name == "path")]


def forget_tasks() -> None:
    """Files may have changed since a task was built from them."""
    _built.cache_clear()


def load_model(choice: str | Mapping[str, Any], memoize: bool = True) -> Model:
    """A name, or Inspect's form for a role: `{model: NAME, model_args: {...}, temperature: 0}`."""
    config: dict[str, Any] = {"model": choice} if isinstance(choice, str) else dict(choice)
    name, args = config.pop("model", None), config.pop("model_args", {})
    if not name:
        raise InputError(f"The role {choice} names no model. Add `model: NAME`.")
    base_url = config.pop("base_url", None)
    settings = GenerateConfig(**config)
    return guard(get_model(name, base_url=base_url, config=settings, memoize=memoize, **args))


@cache
def _built(name: str, written_args: str) -> Task:
    args, short = json.loads(written_args), name.removeprefix("timeanchor/")
    if is_yaml(name):
        short, args = "yaml_task", {"path": name, **args}
    file, _, function = name.partition("@")
    if file.endswith(".py"):
        factory = _in_file(file, function)
        check_names("task", factory, args)
        task: Task = factory(**args)
        return task
    if declared := all_benchmarks().get(short):
        check_names("task", declared.factory, args)
        name = short if "/" in short else f"timeanchor/{short}"
    try:
        return registry_create("task", name, **args)
    except LookupError:
        raise _no_task(name) from None
    except TypeError as error:
        raise InputError(f"The task {name} cannot be built: {error}. Check -T.") from error


def _no_task(name: str) -> InputError:
    return InputError(
        f"There is no task {name!r}. Give one that `timeanchor list` shows, PACKAGE/TASK, "
        "or a .py or .yaml file."
    )


def _in_file(file: str, function: str) -> Any:
    names = [info.name for info in list_tasks(file)] if Path(file).is_file() else []
    if function not in names and (function or len(names) != 1):
        raise InputError(f"Name one task in {file}, as FILE@NAME. It has: {', '.join(names) or 0}.")
    return runpy.run_path(file)[function or names[0]]
