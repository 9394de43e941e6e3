import gc
import os
from pathlib import Path

gc.set_threshold(200_000)


def pytest_configure(config):
    startup = str(Path(__file__).with_name("support") / "startup")
    os.environ["PYTHONPATH"] = os.pathsep.join(
        filter(None, [os.environ.get("PYTHONPATH"), startup])
    )
    # xdist's controller runs no test, and its workers would wait while it imported Inspect.
    if hasattr(config, "workerinput") or not config.getoption("numprocesses", None):
        config.pluginmanager.import_plugin("support.fixtures")


def pytest_collection_finish():
    # The collector would otherwise walk every imported module, again and again.
    gc.freeze()
