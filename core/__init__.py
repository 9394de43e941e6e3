"""Benchmarks and methods for temporal reasoning in language models."""

from importlib import import_module
from typing import Any

from timeanchor.errors import InputError

# Each name's module. Inspect imports this package at every start, and these take seconds.
_LAZY = {
    "load_results": "timeanchor.experiments.report.rows",
}

__all__ = ["InputError", *_LAZY]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
