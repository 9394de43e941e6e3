"""The fixtures that any test may use."""

import os
import ssl
from functools import partial

import inspect_ai
import pytest
from hypothesis import settings
from rich.console import Console
from rich.syntax import Syntax
from tenacity import wait_none

from support.helpers import AUTHORS_ITEM, write_json
from support.server import ModelServer
from timeanchor.datasets.timeconfqa.dataset import build_items
from timeanchor.tasks import timeconfqa

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def without_waste():
    """Spare each eval the work that no test can see. Together it is most of a small one's time."""
    draw = Console.print
    with pytest.MonkeyPatch.context() as patch:
        # With its display off, Inspect still lays the summary out.
        patch.setattr(Console, "print", lambda own, *a, **k: own.quiet or draw(own, *a, **k))
        # Inspect colours the source of every frame of every error that it logs.
        patch.setattr(Syntax, "__rich_console__", lambda *args: iter(()))
        # Each new client reads every certificate, and loopback needs none.
        patch.setattr(ssl.SSLContext, "load_verify_locations", lambda *args, **kwargs: None)
        patch.setattr(
            inspect_ai, "eval", partial(inspect_ai.eval, ctl_server=False, log_realtime=False)
        )
        yield


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """Keep the developer's own models, keys and logs out of every test."""
    for name in list(os.environ):
        if name.startswith(("INSPECT_", "OPENAI_", "ANTHROPIC_", "TIMEANCHOR_DATA_DIR")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("INSPECT_LOG_DIR", str(tmp_path / "logs"))
    monkeypatch.setenv("INSPECT_DISPLAY", "none")
    monkeypatch.setenv("TIMEANCHOR_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def default_items():
    return build_items().items


@pytest.fixture(scope="session")
def shared_server():
    """One for all tests, because Inspect remembers a model's address from its first use."""
    with ModelServer() as running:
        yield running
        running.shutdown()


@pytest.fixture
def server(shared_server, monkeypatch):
    shared_server.reset()
    monkeypatch.setattr(inspect_ai.model.ModelAPI, "retry_wait", lambda self: wait_none())
    for name, value in shared_server.environment.items():
        monkeypatch.setenv(name, value)
    return shared_server


@pytest.fixture
def run(tmp_path):
    """Evaluate a solver on items in the authors' layout, and return the log."""

    def evaluate(solver, model=None, items=(AUTHORS_ITEM,), status="success", **options):
        task = timeconfqa(items=write_json(tmp_path / "items.json", list(items)))
        (log,) = inspect_ai.eval(task, solver=solver, model=model, **{"max_retries": 0} | options)
        assert log.status == status, log.error
        return inspect_ai.log.read_eval_log(log.location, resolve_attachments=True)

    return evaluate
