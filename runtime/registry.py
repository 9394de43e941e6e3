"""Registering a component with Inspect as both `NAME` and `timeanchor/NAME`."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from inspect_ai.solver import solver

from timeanchor.errors import check_names

F = TypeVar("F", bound=Callable[..., Any])


def with_short_name(register: Callable[..., Any]) -> Callable[[F], F]:
    """Use in place of Inspect's decorator `register`, such as `solver` or `scorer(metrics)`.

    `--solver mtrace` needs the short name. So does `inspect score`, because logs record a scorer
    without its package.
    """

    def decorate(factory: F) -> F:
        @functools.wraps(factory)
        def checked(*args: Any, **kwargs: Any) -> Any:
            check_names("solver" if register is solver else "scorer", factory, kwargs)
            return factory(*args, **kwargs)

        register(without_package(checked))
        return cast(F, register(checked))

    return decorate


def without_package(factory: F) -> F:
    """A copy of `factory` that Inspect will register under its bare name."""

    @functools.wraps(factory)
    def copy(*args: Any, **kwargs: Any) -> Any:
        return factory(*args, **kwargs)

    # Inspect adds the prefix only when it can find the module. Tests pin this behaviour.
    copy.__module__ = "timeanchor short name"
    return cast(F, copy)
