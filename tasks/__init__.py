"""The benchmarks, as Inspect tasks."""

from timeanchor.plugins import import_all
from timeanchor.tasks.dyknow import dyknow
from timeanchor.tasks.timeconfqa import timeconfqa
from timeanchor.tasks.unseentimeqa import unseentimeqa
from timeanchor.tasks.yaml_task import yaml_task

__all__ = ["dyknow", "timeconfqa", "unseentimeqa", "yaml_task"]

# The imports above are for type checkers. A new file declares itself without them.
import_all(__name__)
