"""The options for running a lesson, and the outcome of a run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from lessonrun.lesson.model import Lesson
from lessonrun.records.capture import Output
from lessonrun.records.cell import CellRecord
from lessonrun.records.observation import Observation


@dataclass(frozen=True)
class RunOptions:
    out: Path | None = None
    """Records go in a folder for each lesson under this one; nowhere, if it is None."""
    all_cells: bool = False
    keep_going: bool = False
    timeout: float | None = None
    cold: bool = False
    sandbox: bool = False
    watch_reads: bool = False
    kept_cases: bool = False
    """Also run the cases that say `keep`, on reaching their question."""
    keep_outputs: bool = False
    """Keep what each recorded cell showed, in order, for a page."""


@dataclass(frozen=True)
class Mishap:
    """Something that went wrong in a cell which ran to its end all the same."""

    cell: str
    kind: Literal["traceback", "command", "no-exception"]
    text: str = ""


@dataclass(frozen=True)
class FilesUsed:
    """The paths that a lesson's kernel used, in the course or anywhere else."""

    read: frozenset[Path] = frozenset()
    written: frozenset[Path] = frozenset()
    listed: frozenset[Path] = frozenset()
    seen: frozenset[Path] = frozenset()
    """It asked whether they exist, or for their size."""
    searched: frozenset[Path] = frozenset()
    """The folders in which Python looked for a module."""


@dataclass(frozen=True)
class LessonRun:
    """The outcome of running one lesson."""

    lesson: Lesson
    records: dict[str, CellRecord]
    """The cell records by checkpoint id, in the notebook's order."""
    failures: tuple[CellRecord, ...]
    """The cells that failed, whether or not they are checkpoints."""
    seconds: float
    problem: str | None = None
    """Why the lesson did not run to its end, if no cell is to blame."""
    files_read: frozenset[Path] = frozenset()
    observed: dict[str, list[Observation]] = field(default_factory=dict)
    """By code question, what its kept cases gave."""
    mishaps: tuple[Mishap, ...] = ()
    outputs: dict[str, tuple[Output, ...]] = field(default_factory=dict, repr=False)
    files_used: FilesUsed = field(default=FilesUsed(), repr=False)

    @property
    def ok(self) -> bool:
        return not self.failures and self.problem is None


def first_failure(run: LessonRun) -> str:
    """Say in one line why a run is not `ok`."""
    return run.problem or f"{run.failures[0].checkpoint_id}: {run.failures[0].error}"
