"""The names under which Inspect and timeanchor know a component."""

import functools
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar, cast

from timeanchor.plugins import load_plugins
from timeanchor.runtime.internals import without_package

F = TypeVar("F", bound=Callable[..., Any])

OUR_SCORERS: set[str] = set()


def declared_name(factory: Callable[..., object]) -> str:
    """As Inspect has it, but that our own have no prefix: PACKAGE/NAME, or in a file NAME."""
    package = factory.__module__.partition(".")[0]
    is_plugin = package != "timeanchor" and hasattr(sys.modules.get(package), "__path__")
    return f"{package}/{factory.__name__}" if is_plugin else factory.__name__


@functools.cache
def load_declarations() -> None:
    """Ours are the tasks package's, which imports every scorer and solver."""
    import_module("timeanchor.tasks")
    load_plugins()


def with_short_name(register: Callable[..., Any]) -> Callable[[F], F]:
    """Use in place of Inspect's `scorer(...)`. Logs omit the package, so `inspect score` must."""

    def decorate(factory: F) -> F:
        OUR_SCORERS.add(factory.__name__)
        register(without_package(factory))
        return cast(F, register(factory))

    return decorate
