"""Checking an `inspect eval` command for the slips that Inspect would run on without a word."""

import sys
from collections.abc import Callable
from logging import getLogger
from pathlib import Path

from inspect_ai.util import warn_once

from timeanchor.errors import InputError, check_names, file_path
from timeanchor.files.yaml_file import read_yaml
from timeanchor.flags import check_pairs, repeated_flags
from timeanchor.runtime.internals import eval_command
from timeanchor.runtime.settings import check_settings

logger = getLogger(__name__)


def check_command_line(task: Callable[..., object] | None = None) -> None:
    """Check the command that is making `task`, if one is."""
    context = eval_command()
    if context is None:
        return
    given = context.params
    check_settings(given)
    for flag in ("t", "s", "m"):
        check_pairs(f"-{flag.upper()}", given.get(flag) or ())
    if given["s"] and not given["solver"]:
        raise InputError("-S has no effect without --solver. Name the solver too.")
    for flag, values in repeated_flags(context.command, sys.argv[1:]).items():
        warn_once(logger, f"{flag} is given more than once. Only {values[-1]} is used.")
    if task and _is_the_only(task, given["tasks"]):
        names = [pair.partition("=")[0].replace("-", "_") for pair in given["t"]]
        file = given.get("task_config")
        check_names("task", task, [*names, *(read_yaml(file_path("task", file)) if file else ())])


def _is_the_only(task: Callable[..., object], named: tuple[str, ...]) -> bool:
    """With several tasks, or one that wraps ours, a parameter may be meant for another."""
    if len(named) != 1:
        return False
    from_file = not task.__module__.startswith("timeanchor.")
    if from_file:
        return Path(named[0].partition("@")[0]).suffix == ".py"
    return named[0] == f"timeanchor/{task.__name__}"
