"""End everything that a kernel started."""

import os
import signal
import sys
from contextlib import suppress

import psutil

MARKER = "LESSONRUN_KERNEL"
"""The variable that holds a kernel's token. Even a detached child inherits it."""


def descendants(pid: int) -> list[psutil.Process]:
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def kill_all(group: int | None, token: str, known: list[psutil.Process]) -> None:
    """Kill the kernel's process group, its `known` children, and any that left both behind."""
    if group and sys.platform != "win32":
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    # A process can fork between being found and being killed, so look until none is left.
    for _ in range(20):
        for process in known:
            with suppress(psutil.Error):
                process.kill()
        if not (known := _find_by_token(token)):
            return


def _find_by_token(token: str) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(MARKER) == token:
                found.append(process)
    return found
