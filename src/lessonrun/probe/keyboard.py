"""Stand in for the person at the keyboard, while code is checked."""

from __future__ import annotations

import builtins
import contextlib
import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

_PAUSE = re.compile(r"(?i)\b(?:press|hit)\W+(?:the |any )?(?:enter|return|key)")


@contextlib.contextmanager
def unattended(lines: Sequence[str] | None) -> Iterator[io.StringIO]:
    """Collect what is printed, and answer `input()` with the lines, even where one could type."""
    printed, stderr = io.StringIO(), io.StringIO()
    with _typing(lines), contextlib.redirect_stdout(printed), contextlib.redirect_stderr(stderr):
        yield printed


def type_into_next_cell(lines: str) -> None:
    """Have the next cell's `input()` read these lines, which come as JSON."""
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    stack = contextlib.ExitStack()

    def begin(info: Any) -> None:
        stack.enter_context(_typing(json.loads(lines)))

    def end(result: Any) -> None:
        stack.close()
        shell.events.unregister("pre_run_cell", begin)
        shell.events.unregister("post_run_cell", end)

    shell.events.register("pre_run_cell", begin)
    shell.events.register("post_run_cell", end)


@contextlib.contextmanager
def _typing(lines: Sequence[str] | None) -> Iterator[None]:
    """The prompts are not printed, since no two learners word them alike."""
    keyboard = io.StringIO("".join(f"{line}\n" for line in lines or ()))

    def read(prompt: object = "") -> str:
        if lines is None:
            raise EOFError("input() cannot be used while the code is checked. Use the parameters")
        if not (line := keyboard.readline() or "\n" * bool(_PAUSE.search(str(prompt)))):
            raise EOFError(f"input() was called more than the {len(lines)} times that it should be")
        return line[:-1]

    before, stdin = builtins.input, sys.stdin
    # A lesson may have put its own script in the place of `input`.
    is_usual = str(getattr(before, "__module__", "")).startswith(("ipykernel", "builtins"))
    if is_usual or lines is not None:
        builtins.input, sys.stdin = read, keyboard
    try:
        yield
    finally:
        sys.stdin = stdin
        if builtins.input is read:
            builtins.input = before
