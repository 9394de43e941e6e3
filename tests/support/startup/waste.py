"""Work that every eval does and no test can see. Together it is most of a small one's time."""

import email
import logging
import os
import ssl
import traceback
from functools import cache

from inspect_ai._eval.task import log as task_log
from inspect_ai._util import rich as inspect_rich
from inspect_ai._util import zipfile as inspect_zip
from inspect_ai._util.constants import TRACE
from inspect_ai.agent._acp.event_mapping import _AcpEventRouter
from inspect_ai.util import _store_model
from rich.console import Console
from rich.text import Text


def spare(patch):
    draw = Console.print
    # With its display off, Inspect still lays the summary out.
    patch.setattr(Console, "print", lambda own, *a, **k: own.quiet or draw(own, *a, **k))
    # Inspect lays out the source of every frame of every error that it logs.
    patch.setattr(inspect_rich, "rich_traceback", _plain_traceback)
    # Each new client reads every certificate, and loopback needs none.
    patch.setattr(ssl.SSLContext, "load_verify_locations", lambda *args, **kwargs: None)
    # Each read of a list in a sample's store builds its validator afresh.
    patch.setattr(_store_model, "TypeAdapter", cache(_store_model.TypeAdapter))
    # Each eval searches the installed packages for its task's, and parses their READMEs.
    patch.setattr(email, "message_from_string", cache(email.message_from_string))
    patch.setattr(task_log, "resolve_task_distribution", cache(task_log.resolve_task_distribution))
    # Each member of a log, however small, is compressed by twelve new threads.
    patch.setattr(inspect_zip, "_ZSTD_THREADS", 0)
    # Each event is translated for an editor that might attach to the run.
    patch.setattr(_AcpEventRouter, "attach", lambda own: None)
    # Each write of a log waits for the disk, which only a power cut would show.
    patch.setattr(os, "fsync", lambda descriptor: None)
    # Every call and file operation is written to a trace file, and twice to pytest's capture.
    logging.disable(TRACE)


def _plain_traceback(exc_type, exc_value, exc_traceback, highlight_code=True):
    lines = traceback.format_exception(exc_type, exc_value, exc_traceback, limit=-1)
    return Text("".join(lines), no_wrap=True)
