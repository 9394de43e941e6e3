"""On the path of every Python that the tests start: collecting garbage slows imports by a third."""

import atexit
import gc
import os
import sys

gc.set_threshold(200_000)
atexit.register(gc.freeze)
if "RAY_RAYLET_PID" in os.environ:
    # Inspect imports this SDK wherever it finds it, and the cluster's workers call no such model.
    sys.modules["anthropic"] = None
