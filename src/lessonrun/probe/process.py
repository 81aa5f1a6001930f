"""End a kernel quickly, and log the files that it reads and the commands that fail."""

import _io
import atexit
import contextlib
import gc
import os
import sys
from typing import Any


def flush_and_exit() -> None:
    """End the kernel without losing what the lesson wrote.

    An ordinary shutdown takes most of a second, and far longer if the lesson left a child process.
    """
    from ipykernel.kernelapp import IPKernelApp

    try:
        atexit.unregister(IPKernelApp.instance().close)  # It would wait for this very call.
        atexit._run_exitfuncs()
        # Testing against the abstract `io.IOBase` would take ten times as long.
        files = [found for found in gc.get_objects() if issubclass(type(found), _io._IOBase)]
        for file in files:
            with contextlib.suppress(Exception):
                file.flush()
    finally:
        os._exit(0)


def log_failed_commands(log: str) -> None:
    """Append to `log` each `!` command that fails, which IPython passes over without a word."""
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    system = shell.system

    def logged(command: str) -> None:
        # IPython fills in `$name` from the frame that called it, which would now be this one.
        filled = shell.var_expand(command, depth=1)
        shell.var_expand = lambda text, *args, **kwargs: text
        try:
            system(filled)
        finally:
            del shell.var_expand
        if status := shell.user_ns.get("_exit_code"):
            with open(log, "a", encoding="utf-8") as file:  # noqa: PTH123
                print(f"`{' '.join(command.split())}` ended with status {status}", file=file)

    shell.system = logged


def log_reads(log: str, course: str) -> None:
    """Append to `log` each file that is read before it is written.

    Outside `course`, Python's own files and the system's are left out.
    """
    folders = (sys.prefix, sys.base_prefix, os.path.dirname(log), "/proc", "/sys", "/dev", "/usr")  # noqa: PTH120
    others = tuple(os.path.realpath(one) + os.sep for one in folders)
    seen: set[str] = set()

    def hook(event: str, args: "tuple[Any, ...]") -> None:
        if event not in ("open", "sqlite3.connect") or not isinstance(args[0], (str, os.PathLike)):
            return
        try:
            path = os.path.abspath(args[0])  # noqa: PTH100
            if path in seen or path == log:
                return
            seen.add(path)
            real = os.path.realpath(path)
            if real.startswith(others) and not real.startswith(course):
                return
            flags = args[2] if event == "open" else 0
            creates = flags & (os.O_WRONLY | os.O_TRUNC) or not os.path.isfile(path)  # noqa: PTH113
            if not creates:
                with open(log, "a", encoding="utf-8") as file:  # noqa: PTH123
                    file.write(path + "\n")
        except (OSError, TypeError, ValueError):  # A hook's error would fail the lesson's call.
            pass

    sys.addaudithook(hook)
