"""Running `inspect` and `timeanchor` in processes of their own."""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from support.helpers import ROOT

# A new Python spends seconds on importing these. Ours are left out, to load as they do for users.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["inspect_ai._cli.main", "openai", "anthropic"])


def command(name, *args, cwd=ROOT, **environment):
    """Run a program to its end. Only `inspect` is forked, as the others' start-up is under test."""
    line = [str(Path(sys.executable).with_name(name)), *map(str, args)]
    env = os.environ | environment
    if name != "inspect":
        return subprocess.run(line, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
        process = FORKS.Process(target=_run, args=(line, cwd, env, outputs))
        process.start()
        try:
            process.join(600)
        finally:
            process.kill()
        return subprocess.CompletedProcess(
            line, process.exitcode, *(o.read_text() for o in outputs)
        )


def _run(line, cwd, env, outputs):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(outputs, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = line
    runpy.run_path(line[0], run_name="__main__")
