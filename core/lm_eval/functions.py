"""The Python functions that a task's YAML names."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TRUST = "trust_code"


@dataclass(frozen=True)
class Function:
    """A `!function`, by name."""

    name: str
    folder: Path


def functions_in(value: object) -> Iterator[Function]:
    if isinstance(value, Function):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from functions_in(inner)
