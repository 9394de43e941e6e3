"""Importing the modules whose declarations timeanchor should know."""

import pkgutil
import re
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from logging import getLogger

logger = getLogger(__name__)


@cache
def load_plugins() -> bool:
    """Import each Inspect plugin that depends on timeanchor. Returns whether there is one."""
    found = False
    for entry in entry_points(group="inspect_ai"):
        needs = (entry.dist.requires or []) if entry.dist else []
        if any(re.match(r"timeanchor(?![\w.-])", need, re.I) for need in needs):
            try:
                found = bool(entry.load())
            except Exception as error:
                logger.warning(f"The plugin {entry.name} cannot be loaded: {error!r}")
    return found


def import_all(package: str) -> None:
    """Import every module in a package, so that a new file needs no mention anywhere else."""
    for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        import_module(module.name)
