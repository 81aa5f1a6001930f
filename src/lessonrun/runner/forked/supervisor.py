"""Fork one kernel or opening, pass on signals, report how it ended, and leave no process behind.

It talks in JSON lines: a request comes in, and `{"code": ...}` goes out at the end. In between may
come `{"signal": ...}`, `{"watch": ...}`, and `{"seal": true}`, which is answered in kind. An
opening reports on each of its cells over the same connection.
"""

import gc
import json
import os
import select
import signal
import socket
import sys
import traceback
from contextlib import suppress
from functools import partial
from typing import IO, Any, NoReturn

from lessonrun.runner.forked import ipykernel_start, leftovers, linux
from lessonrun.runner.forked.opening import Opening
from lessonrun.runner.forked.sandbox import Sandbox

_WATCH_SECONDS = 0.05


def fork_for_each(
    listener: socket.socket, until: IO[str] | None = None, opening: Opening | None = None
) -> NoReturn:
    """Fork a supervisor for each connection, `until` a stream closes or this process is killed."""
    # A collection in a child would write to every object's header, and so copy every page.
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    watched: list[Any] = [listener, until] if until else [listener]
    while until not in select.select(watched, [], [])[0]:
        connection, _ = listener.accept()
        if os.fork() == 0:
            try:
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _serve(connection, opening)
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        connection.close()
    os._exit(0)


def _serve(connection: socket.socket, opening: Opening | None) -> None:
    """Fork what the connection asks for, and supervise it until either ends."""
    incoming = connection.makefile("rb", buffering=0)
    with connection.makefile("rb") as first:  # Nothing follows until the child has answered.
        request = json.loads(first.readline())
    os.dup2(os.open(request["log"], os.O_WRONLY | os.O_APPEND), 2)
    linux.adopt_orphans()
    sandbox = Sandbox(**request["sandbox"]) if request["sandbox"] else None
    if sandbox:
        sandbox.build(as_a_copy=opening is not None)
    pid = os.fork()
    if pid == 0:
        _become(request, sandbox, opening, connection)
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
                elif sandbox and "watch" in message:
                    sandbox.watch(message["watch"])
                elif sandbox:
                    sandbox.seal()
                    _send(connection, seal=True)
            exceeded = sandbox.exceeded() if sandbox else None
    finally:
        os.kill(pid, signal.SIGKILL)  # In a sandbox it is process 1, and takes the rest with it.
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if not sandbox:
            _kill_orphans()
        _send(connection, code=code, exceeded=exceeded)


def _send(connection: socket.socket, **message: Any) -> None:
    with suppress(OSError):
        connection.sendall(json.dumps(message).encode() + b"\n")


def _become(
    request: dict[str, Any],
    sandbox: Sandbox | None,
    opening: Opening | None,
    connection: socket.socket,
) -> NoReturn:
    try:
        os.setsid()
        linux.die_with_parent()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        fonts, is_opening = leftovers.open_fonts() if opening else [], "opening" in request
        for number in leftovers.open_files():
            if number > 2 and not (is_opening and number == connection.fileno()):
                os.close(number)
        if sandbox:
            sandbox.enter(may_nest=is_opening)
        os.chdir(opening.cwd if opening else request["cwd"])
        if request["cold"]:
            os.environ.pop("MPLBACKEND")
            os.execv(request["command"][0], request["command"])
        leftovers.reopen(fonts)
        leftovers.renew_numpy_generator()
        ipykernel_start.settle(arguments := request["command"][3:])
        if is_opening:
            _share(opening or Opening(), connection, **request["opening"])
        else:
            ipykernel_start.run(arguments[1], opening.attach if opening else None)
        os._exit(0)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(1)


def _share(opening: Opening, connection: socket.socket, address: str, **work: Any) -> None:
    """Run an opening's cells, and then serve as a template at `address`."""
    if opening.run(**work, report=partial(_send, connection)):
        listener = socket.create_server(address, family=socket.AF_UNIX, backlog=socket.SOMAXCONN)
        _send(connection, ready=True)
        os.close(connection.detach())
        fork_for_each(listener, opening=opening)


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
