"""A real Ray cluster with two workers, which reaches nothing but loopback."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ON_LOOPBACK = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this keeps Ray on 127.0.0.1 on every system.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # By default its workers yield to every other test, and this one then takes minutes.
    "RAY_worker_niceness": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}
SMALL = "--block --num-cpus=2 --num-gpus=0 --object-store-memory=80000000 --disable-usage-stats"


class Cluster(NamedTuple):
    address: str
    head: psutil.Process

    def workers_in(self, function):
        found = []
        for process in self.head.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if f"ray::{function}" in " ".join(process.cmdline()):
                    found.append(process)
        return found


@contextmanager
def two_workers():
    # Not under TMPDIR: Ray's socket paths must stay short.
    with (
        tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home,
        socket.socket() as deaf,
    ):
        # Even with usage reporting off, the head asks cloud metadata services where it runs,
        # unless it finds this file. It then reports once that reporting is off, to this address.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 1\n")
        deaf.bind(("127.0.0.1", 0))
        sink = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        port, log = free_port(), Path(home, "head.log")
        head = _start(port, {"HOME": home, "RAY_USAGE_STATS_REPORT_URL": sink}, log)
        try:
            _wait_for(head, log)
            yield Cluster(f"127.0.0.1:{port}", head)
        finally:
            end_tree(head)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def end_tree(root):
    with suppress(psutil.NoSuchProcess):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        root.wait(30)


def _start(port, private, log):
    # Ray's default ports would clash with any other Ray on this machine.
    ports = f"--port={port} --min-worker-port=0 --max-worker-port=0 --dashboard-agent-listen-port=0"
    alone = f"--include-dashboard=false --no-monitor --temp-dir={log.parent}"
    line = f"start --head --node-ip-address=127.0.0.1 {SMALL} {ports} {alone}"
    with log.open("w") as output:
        return psutil.Popen(
            [Path(sys.executable).with_name("ray"), *line.split()],
            env=os.environ | ON_LOOPBACK | private | {"PYTHONUNBUFFERED": "1"},
            stdout=output,
            stderr=subprocess.STDOUT,
        )


def _wait_for(node, log):
    deadline = time.monotonic() + 180
    while "Ray runtime started" not in log.read_text():
        assert node.poll() is None, log.read_text()
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.2)
