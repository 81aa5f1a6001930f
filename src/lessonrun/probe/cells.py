"""Finish a learner's cell that stopped only because this machine is not theirs."""

from __future__ import annotations

import ast
import json
import traceback
from typing import Any

_OBSTACLES = {"ImportError", "OSError", "EOFError", "StdinNotImplementedError", "UsageError"}
"""For want of a library, a file, the network, a keyboard or a magic."""

_met_obstacle = False


def split_at_failure(shell: Any, result: Any) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The statements of a failed cell that finished, and the rest from the one that failed."""
    frames = _cell_frames(shell, result.error_in_exec)
    if not frames:
        return [], []
    body = ast.parse(shell.transform_cell(result.info.raw_cell)).body
    done = [statement for statement in body if (statement.end_lineno or 0) < frames[0][1]]
    return done, body[len(done) :]


def resume_last_cell() -> str:
    """If the last cell met an obstacle, run the rest of it, passing over statements that fail.

    Returns the errors that were passed over, as JSON.
    """
    from IPython.core.getipython import get_ipython

    global _met_obstacle
    shell: Any = get_ipython()
    result = shell.last_execution_result
    error, rest = result.error_in_exec, split_at_failure(shell, result)[1]
    errors = []
    if rest and _is_obstacle(error, rest[0]):
        _met_obstacle = True
        errors.append(error)
        file = _cell_frames(shell, error)[0][0].f_code.co_filename
        for statement in rest[1:]:
            try:
                exec(compile(ast.Module([statement], []), file, "exec"), shell.user_ns)
            except (Exception, SystemExit) as later:
                errors.append(later)
    return json.dumps([f"{type(one).__name__}: {one}"[:300] for one in errors])


def _is_obstacle(error: BaseException, statement: ast.stmt) -> bool:
    kinds = {kind.__name__ for kind in type(error).__mro__}
    is_magic = ast.unparse(statement).startswith("get_ipython().")
    lacks_what_was_skipped = _met_obstacle and "NameError" in kinds
    return bool(kinds & _OBSTACLES) or is_magic or lacks_what_was_skipped


def _cell_frames(shell: Any, error: BaseException | None) -> list[tuple[Any, int]]:
    frames = traceback.walk_tb(error.__traceback__ if error else None)
    return [(frame, line) for frame, line in frames if frame.f_globals is shell.user_ns]
