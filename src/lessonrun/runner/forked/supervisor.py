"""Fork one kernel, pass on signals, report how it ended, and leave no process behind.

It talks in JSON lines: a request comes in, and `{"code": ...}` goes out at the end. In between may
come `{"signal": ...}`, and `{"seal": true}`, which is answered in kind.
"""

import json
import os
import select
import signal
import socket
import sys
import traceback
from contextlib import suppress
from typing import Any, NoReturn

from lessonrun.runner.forked import ipykernel_start, linux
from lessonrun.runner.forked.sandbox import Sandbox

_WATCH_SECONDS = 0.05


def serve(connection: socket.socket) -> None:
    """Fork the kernel that the connection asks for, and supervise it until either ends."""
    incoming = connection.makefile("rb", buffering=0)

    def send(**message: Any) -> None:
        with suppress(OSError):
            connection.sendall(json.dumps(message).encode() + b"\n")

    with connection.makefile("rb") as first:  # Nothing follows until the kernel has answered.
        request = json.loads(first.readline())
    os.dup2(os.open(request["log"], os.O_WRONLY | os.O_APPEND), 2)
    linux.adopt_orphans()
    sandbox = Sandbox(**request["sandbox"]) if request["sandbox"] else None
    if sandbox:
        sandbox.build()
    pid = os.fork()
    if pid == 0:
        _become_kernel(request, sandbox)
    ended, exceeded = os.pidfd_open(pid), None
    try:
        while not exceeded:
            watched = [connection.fileno(), ended]
            ready = select.select(watched, [], [], _WATCH_SECONDS if sandbox else None)[0]
            if ended in ready:
                break
            if ready:
                if not (line := incoming.readline()):
                    break
                message = json.loads(line)
                if "signal" in message:
                    with suppress(ProcessLookupError):
                        os.killpg(pid, message["signal"])
                elif sandbox:
                    sandbox.seal()
                    send(seal=True)
            exceeded = sandbox.exceeded() if sandbox else None
    finally:
        os.kill(pid, signal.SIGKILL)  # In a sandbox it is process 1, and takes the rest with it.
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if not sandbox:
            _kill_orphans()
        send(code=code, exceeded=exceeded)


def _become_kernel(request: dict[str, Any], sandbox: Sandbox | None) -> NoReturn:
    try:
        os.setsid()
        linux.die_with_parent()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.closerange(3, 1024)
        if sandbox:
            sandbox.enter()
        os.chdir(request["cwd"])
        if request["cold"]:
            os.environ.pop("MPLBACKEND")
            os.execv(request["command"][0], request["command"])
        ipykernel_start.run(request["command"][3:])
        os._exit(0)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(1)


def _kill_orphans() -> None:
    """Kill every remaining descendant.

    Each process that dies leaves its children to us, however they tried to detach.
    """
    import psutil

    while True:
        try:
            os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
