"""Pieces of a problem as text, for agents that may see only some of it."""

from collections.abc import Iterable, Mapping

from timeanchor.problems import BaseProblem

NOTHING = "(none)"


def context_lines(problem: BaseProblem) -> dict[int, str]:
    """The evidence, or the initial states and events, numbered from 1."""
    return dict(enumerate(filter(None, map(str.strip, problem.context())), start=1))


def numbered(lines: Mapping[int, str], only: Iterable[int] | None = None) -> str:
    numbers = sorted(lines if only is None else set(only))
    return "\n".join(f"[{number}] {lines[number]}" for number in numbers) or NOTHING


def listed(entries: Iterable[str]) -> str:
    return "\n".join(f"- {entry}" for entry in entries) or NOTHING


def require_among(numbers: Iterable[int], valid: Iterable[int]) -> None:
    """Refuse a result that cites a number which its agent was not shown."""
    shown = set(valid)
    if unknown := sorted(set(numbers) - shown):
        choices = ", ".join(map(str, sorted(shown))) or "none"
        raise ValueError(f"{unknown[0]} is not among the numbers to choose from ({choices})")
