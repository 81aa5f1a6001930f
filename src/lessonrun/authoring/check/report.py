"""The outcome of checking a lesson, which the terminal, JUnit XML and pytest all show."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from lessonrun.authoring.check.pictures import ChangedPicture
from lessonrun.records.cell import CellRecord
from lessonrun.runner.outcome import FilesUsed

# Brackets keep these apart from any checkpoint's id.
RUNS = "(runs)"
FILES = "(files)"
VARIANTS = "(variants)"
SOURCE = "(source)"
LOADS = "(loads)"
CACHED = "(cached)"


@dataclass(frozen=True)
class Case:
    """The outcome of one check on a lesson, such as that of a checkpoint or a question."""

    name: str
    outcome: Literal["passed", "failed", "skipped"]
    detail: str = ""
    seconds: float = 0
    updated: bool = False
    warnings: tuple[str, ...] = ()
    pictures: tuple[ChangedPicture, ...] = ()

    def strictly(self) -> Self:
        """The case as `--strict` has it, failed by any warning."""
        if not self.warnings:
            return self
        detail = "\n".join(filter(None, [self.detail, *self.warnings]))
        return replace(self, outcome="failed", detail=detail, updated=False, warnings=())

    @classmethod
    def of(cls, name: str, problems: Sequence[str], seconds: float = 0) -> Self:
        """Make a case that fails if there are any problems, and passes otherwise."""
        return cls(name, "failed" if problems else "passed", "\n".join(problems), seconds)


@dataclass(frozen=True)
class Report:
    """The outcomes of all the checks on one lesson."""

    lesson_id: str
    path: str
    cases: tuple[Case, ...]
    seconds: float = 0
    files_used: FilesUsed = field(default_factory=FilesUsed)

    @property
    def ok(self) -> bool:
        return all(case.outcome != "failed" for case in self.cases)


def describe_failure(record: CellRecord, most_lines: int = 25) -> str:
    """Describe a failed cell: its error, where that arose, and the last lines that it printed."""
    trace = (record.traceback or "").strip().splitlines()
    # IPython's traceback opens with a rule and the error's name, and closes with the error.
    if len(trace) > 3 and trace[0].startswith("-----"):
        trace = trace[2:-1]
    context = [line for line in trace if line.strip()] or record.code.splitlines()
    if len(context) > most_lines:
        context[most_lines - 10 : -9] = ["..."]
    printed = (record.stdout + record.stderr).splitlines()[-5:]
    lines = [*context, *(["Last output:", *printed] if printed else [])]
    return "\n".join([str(record.error)[:2000], *(f"  {line[:200]}" for line in lines)])
