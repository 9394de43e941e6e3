"""Process 1 of a container: runs each program in a fork of itself.

A request and its reply are one line of JSON each, on standard input and output. When input closes
the server exits, and the container with it: that is what cleans up after `kill -9` of the run.

This file is sent to the container as text. It may use only the standard library of Python 3.9.
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import json
import linecache
import os
import resource
import select
import signal
import sys
import traceback
import types
from pathlib import Path
from typing import Any, NoReturn

PROGRAM = "program.py"
PR_SET_DUMPABLE = 4
TICK_SECONDS = 0.05
CHUNK_BYTES = 65536
IFF_UP = 1
# These hold no files. Message queues are watched by `shared_state`.
KERNEL_FILE_SYSTEMS = ("proc", "sysfs", "devpts", "mqueue")


def main() -> None:
    if os.getpid() != 1:
        sys.exit("The fork server must be process 1 of its own container.")
    # Programs share our user. Process 1 gets only the signals that it handles, and an undumpable
    # process cannot be traced or have its streams opened through /proc.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0):
        sys.exit("The fork server could not protect itself from programs.")
    faults = isolation_faults()
    while faults:
        # As a reply, this cannot be lost in a race with the container's removal.
        read_request()
        send({"faults": faults})
    # Otherwise each fork copies our memory as soon as it collects garbage.
    gc.freeze()
    pristine = shared_state()
    while True:
        serve_one(pristine)


def isolation_faults() -> list[str]:
    """Where the engine left this container more open than was asked. It only reads its state."""
    lines = Path("/proc/self/status").read_text().splitlines()
    masks = [line.split()[1] for line in lines if line.startswith("Cap")]
    faults = [f"{folder} is writable" for folder in writable_folders()]
    faults += [f"the network interface {name} is up" for name in live_interfaces()]
    if 0 in os.getresuid():
        faults.append("it runs as root")
    if any(int(mask, 16) for mask in masks):
        faults.append("it has capabilities")
    return faults


def writable_folders() -> list[str]:
    """The first that we could write to in each mount."""
    found = []
    # A later mount hides an earlier one at the same place.
    mounts = [line.split() for line in Path("/proc/self/mounts").read_bytes().splitlines()]
    for escaped, kind in {mount[1]: mount[2] for mount in mounts}.items():
        # A space in a path is written as \040.
        top = os.fsdecode(escaped.decode("unicode_escape").encode("latin-1"))
        if kind.decode() in KERNEL_FILE_SYSTEMS or not os.access(top, os.X_OK):
            continue
        if os.statvfs(top).f_flag & os.ST_RDONLY:
            continue
        if top == "/":
            return ["the root file system"]
        found.append(first_writable(Path(top)))
    return [str(folder) for folder in found if folder]


def first_writable(top: Path) -> Path | None:
    if top.is_dir() and os.access(top, os.W_OK):
        return top
    for parent, names, _ in os.walk(top):
        # Other mounts get their own turn.
        names[:] = [name for name in names if not os.path.ismount(Path(parent, name))]
        for folder in (Path(parent, name) for name in names):
            if not folder.is_symlink() and os.access(folder, os.W_OK):
                return folder
    return None


def live_interfaces(folder: Path = Path("/sys/class/net")) -> list[str]:
    """All but loopback. Some kernels put tunnels in every container, and leave them down."""
    return sorted(
        flags.parent.name
        for flags in folder.glob("*/flags")
        if flags.parent.name != "lo" and int(flags.read_text(), 16) & IFF_UP
    )


def serve_one(pristine: list[object]) -> None:
    request = read_request()
    out, err = os.pipe(), os.pipe()
    pid = os.fork()
    if pid == 0:
        confine(out[1], err[1], request["memory_bytes"])
        execute(request["code"])
    os.close(out[1])
    os.close(err[1])
    reply = watch(pid, out[0], err[0], request["seconds"], request["output_bytes"])
    os.close(out[0])
    os.close(err[0])
    reply["clean"] = shared_state() == pristine
    send(reply)


def send(reply: dict[str, Any]) -> None:
    unsent = memoryview(json.dumps(reply).encode() + b"\n")
    while unsent:
        unsent = unsent[os.write(1, unsent) :]


def read_request() -> Any:
    # Unbuffered, so that forks inherit standard streams with nothing in them.
    line = bytearray()
    while not line.endswith(b"\n"):
        chunk = os.read(0, CHUNK_BYTES)
        if not chunk:
            sys.exit(0)
        line += chunk
    return json.loads(line)


def confine(stdout: int, stderr: int, memory_bytes: int) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    os.closerange(3, 64)
    resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
    resource.setrlimit(resource.RLIMIT_NPROC, (0, 0))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def execute(code: str) -> NoReturn:
    """Run `code` as a script. Leaving by SystemExit flushes its output as Python usually does."""
    script = sys.modules["__main__"] = types.ModuleType("__main__")
    sys.argv = [PROGRAM]
    linecache.cache[PROGRAM] = (len(code), None, code.splitlines(keepends=True), PROGRAM)
    try:
        exec(compile(code, PROGRAM, "exec", dont_inherit=True), vars(script))
    except Exception as error:
        # After a MemoryError there is no room to print until the program's data is dropped.
        if isinstance(error, MemoryError):
            vars(script).clear()
            traceback.clear_frames(error.__traceback__)
        below_us = error.__traceback__ and error.__traceback__.tb_next
        traceback.print_exception(type(error), error, below_us)
        sys.exit(1)
    sys.exit(0)


def watch(pid: int, stdout: int, stderr: int, seconds: int, output_bytes: int) -> dict[str, Any]:
    """Collect the program's output until it ends or passes a limit."""
    printed = {stdout: bytearray(), stderr: bytearray()}
    pipes = [stdout, stderr]
    asleep, status, exceeded = 0.0, 0, None
    while not exceeded:
        if not pipes:
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                break
        # The pipes close a moment before the program can be reaped.
        tick = TICK_SECONDS if pipes else 0.001
        ready = select.select([0, *pipes], [], [], tick)[0]
        if 0 in ready:
            sys.exit(0)  # Nothing is sent during a run, so input has closed.
        for pipe in ready:
            chunk = os.read(pipe, CHUNK_BYTES)
            printed[pipe] += chunk
            if not chunk:
                pipes.remove(pipe)
        # Computing and sleeping are charged. Waiting for a busy machine is not.
        sleeping, computed = usage(pid)
        if sleeping and not ready:
            asleep += tick
        if sum(map(len, printed.values())) > output_bytes:
            exceeded = "output"
        elif computed + asleep > seconds:
            exceeded = "time"
    end_all_others()
    return {
        "status": -signal.SIGKILL if exceeded else os.waitstatus_to_exitcode(status),
        "stdout": printed[stdout][:output_bytes].decode(errors="replace"),
        "stderr": printed[stderr][:output_bytes].decode(errors="replace"),
        "exceeded": exceeded,
    }


def usage(pid: int) -> tuple[bool, float]:
    """Whether a process is waiting of its own accord, and its processor seconds so far."""
    fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    ticks = int(fields[11]) + int(fields[12])
    return fields[0] in (b"S", b"T", b"t"), ticks / os.sysconf("SC_CLK_TCK")


def end_all_others() -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def shared_state() -> list[object]:
    """What a program can change that outlives it. After any change the container is replaced."""
    tables = [*sorted(Path("/proc/sysvipc").glob("*")), Path("/proc/self/limits")]
    return [
        [table.read_bytes() for table in tables if table.exists()],
        sorted(Path("/dev/mqueue").glob("*")),
        os.getpriority(os.PRIO_PROCESS, 0),
        os.sched_getscheduler(0),
        os.sched_getaffinity(0),
    ]


if __name__ == "__main__":
    main()
