"""Forking xdist's workers from the server that forks commands, so Inspect is imported once."""

import atexit
import os
import sys
from multiprocessing import forkserver

from execnet.gateway_base import Popen2IO

from support.processes import FORKS


class ForkedWorker(Popen2IO):
    """Stands in for execnet's `Popen2IOMaster`, which talks to a new `python -c CODE`."""

    def __init__(self, line, execmodel):
        forkserver.ensure_running()
        server = vars(forkserver._forkserver)
        contact = {key: server[key] for key in server if key.endswith(("address", "authkey"))}
        ours, theirs = FORKS.Pipe()
        with ours, theirs:
            self.process = FORKS.Process(target=_work, args=(line[-1], theirs, contact))
            self.process.start()
            ends = (os.fdopen(os.dup(ours.fileno()), mode) for mode in ("wb", "rb"))
            super().__init__(*ends, execmodel)

    def wait(self):
        self.process.join()
        return self.process.exitcode

    def kill(self):
        self.process.kill()


def _work(code, pipe, contact):
    # A forked process would otherwise start a server of its own.
    vars(forkserver._forkserver).update(contact, ensure_running=lambda: None)
    with pipe:
        for number in (0, 1):
            os.dup2(pipe.fileno(), number)
    sys.stdin = os.fdopen(0, closefd=False)
    try:
        exec(code, {"__name__": "__main__"})
    finally:
        atexit._run_exitfuncs()
