"""On the path of every Python that the tests start: collecting garbage slows imports by a third."""

import atexit
import gc

gc.set_threshold(200_000)
atexit.register(gc.freeze)
