"""Runs inside a kernel, as source text, to log the course files that a lesson opens.

It imports nothing of lessonrun, which the kernel's Python may not have.
"""

import os
import sys
from typing import Any


def install(log: str, course: str) -> None:
    seen: set[str] = set()

    def hook(event: str, args: "tuple[Any, ...]") -> None:
        if event not in ("open", "sqlite3.connect") or not isinstance(args[0], (str, os.PathLike)):
            return
        try:
            path = os.path.abspath(args[0])  # noqa: PTH100
            if path in seen or path == log or not os.path.realpath(path).startswith(course):
                return
            seen.add(path)
            flags = args[2] if event == "open" else 0
            creates = flags & (os.O_WRONLY | os.O_TRUNC) or not os.path.isfile(path)  # noqa: PTH113
            if not creates:
                with open(log, "a", encoding="utf-8") as file:  # noqa: PTH123
                    file.write(path + "\n")
        except (OSError, TypeError, ValueError):  # A hook's error would fail the lesson's call.
            pass

    sys.addaudithook(hook)
