"""A submission as something to execute: cells and cases in order, and the place they run in.

These are plain data, so that they can be sent to another machine, and their outputs cached.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from lessonrun import limits
from lessonrun.errors import LessonrunError
from lessonrun.lesson.model import Lesson
from lessonrun.runner.kernels import cold_start
from lessonrun.runner.kernels.launch import sandbox_limits

Output = dict[str, Any]
"""A cell's `status` and `error`, and its `record` if that was asked for; or a list of `cases`."""

MISHAPS = ("timeout", "kernel-died", "not-run")


@dataclass(frozen=True)
class Step:
    """A cell, or the cases of one question."""

    name: str | None
    """The checkpoint that the cell belongs to, or the question."""
    source: str = ""
    requests: tuple[dict[str, Any], ...] = ()
    recorded: bool = False

    @property
    def has_lasting_effects(self) -> bool:
        return not self.requests or any(request["keep"] for request in self.requests)


@dataclass(frozen=True)
class Stage:
    """What every submission to one lesson runs in: a fresh copy of its files, within limits."""

    folder: str
    files: Mapping[str, Path]
    libraries: tuple[str, ...] | None
    cell_seconds: float
    most: Mapping[str, float]
    sandbox: bool
    hidden: tuple[str, ...]
    digest: str = field(repr=False)
    """Of all that can change an output, besides the steps."""

    @classmethod
    def of(
        cls, lesson: Lesson, *, sandbox: bool, timeout: float | None, hidden: Sequence[Path] = ()
    ) -> Self:
        files, most = lesson.materials(), sandbox_limits()
        seconds = timeout or lesson.settings.timeout or limits.cell_seconds()
        contents = {place: _file_digest(file) for place, file in files.items()}
        is_cold = cold_start.reason_for_cold(lesson.code, lesson.path.resolve().parent)
        return cls(
            folder=lesson.folder_in_copy,
            files=files,
            libraries=None if is_cold else cold_start.libraries(lesson.code),
            cell_seconds=seconds,
            most=most,
            sandbox=sandbox,
            hidden=tuple(str(path.resolve()) for path in (lesson.course, *hidden)),
            digest=digest(lesson.folder_in_copy, contents, float(seconds), most, sandbox),
        )


def step_keys(stage_digest: str, steps: Sequence[Step]) -> list[str]:
    """For each step, a digest of it and of everything before it that it could depend on."""
    keys, before = [], stage_digest
    for step in steps:
        asked = [step.name, step.requests] if step.requests else step.recorded
        keys.append(digest(before, step.source, asked))
        if step.has_lasting_effects:
            before = digest(before, step.source, step.requests)
    return keys


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:32]


def _file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise LessonrunError(f"{path}: cannot be read: {error.strerror}.") from error
