"""End a kernel quickly, and log the files that it reads and the commands that fail."""

import _io
import atexit
import contextlib
import functools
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


def log_files(log: str, course: str) -> None:
    """Append to `log` each path that is used, after a word for how, such as `read` or `listed`.

    A file counts as read only if that comes first. Outside `course`, Python's own files and the
    system's are left out.
    """
    folders = (sys.prefix, sys.base_prefix, os.path.dirname(log), "/proc", "/sys", "/dev", "/usr")  # noqa: PTH120
    others = tuple(os.path.realpath(one) + os.sep for one in folders)
    seen: set[tuple[str, str]] = set()
    stat = os.stat

    def note(use: str, name: object) -> None:
        # An error here would fail the lesson's own call.
        with contextlib.suppress(OSError, TypeError, ValueError):
            path = os.path.abspath(os.fsdecode(name))  # type: ignore[arg-type]  # noqa: PTH100
            if (use, path) in seen or path == log or ("written", path) in seen:
                return
            seen.add((use, path))
            real = os.path.realpath(path) + os.sep
            if real.startswith(course) or not real.startswith(others):
                with open(log, "a", encoding="utf-8") as file:  # noqa: PTH123
                    file.write(f"{use} {path}\n")

    def hook(event: str, args: "tuple[Any, ...]") -> None:
        if event in ("os.listdir", "os.scandir"):
            is_import = "importlib" in sys._getframe(1).f_code.co_filename
            note("searched" if is_import else "listed", "." if args[0] is None else args[0])
        elif event in ("open", "sqlite3.connect") and isinstance(args[0], (str, os.PathLike)):
            flags = args[2] if event == "open" else os.O_CREAT
            with contextlib.suppress(OSError, TypeError, ValueError):
                is_there = os.access(args[0], os.F_OK)
                if flags & (os.O_WRONLY | os.O_TRUNC) or (flags & os.O_CREAT and not is_there):
                    note("written", args[0])
                else:
                    note("read" if is_there else "seen", args[0])

    @functools.wraps(stat)
    def logged_stat(path: Any, **options: Any) -> os.stat_result:
        __tracebackhide__ = True
        note("seen", path)
        return stat(path, **options)

    sys.addaudithook(hook)
    os.stat = logged_stat  # Python raises no audit event for it.
    for ability in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        ability.update([logged_stat] if stat in ability else [])
