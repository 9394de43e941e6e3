"""The documented address of `find_conflicts`."""

from timeanchor.conflicts.compare import Conflict, find_conflicts

__all__ = ["Conflict", "find_conflicts"]
