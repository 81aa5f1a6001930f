"""What `grade` shows: progress, then what needs attention, whose marks moved, and a summary."""

import logging
import time
from pathlib import Path
from shlex import quote
from typing import Self

import typer

from lessonrun.cli.terminal import INTERRUPTED, count, err, progress_bar, say, warn, wrap
from lessonrun.grading.gradebook.totals import TOTAL
from lessonrun.grading.reports.spreadsheets import CHANGES, GRADES, NOTES
from lessonrun.grading.reports.summary import Move, Summary

_MOST_LISTED = 40
_GRADED = ("graded", "late", "needs-review")


class GradeView:
    def __init__(self, out: Path) -> None:
        self._out, self._doing = out, "grading"
        self._started = time.monotonic()
        self._progress = progress_bar()
        self._task = self._progress.add_task("running the solutions", total=None)

    def __enter__(self) -> Self:
        for name in ("distributed", "tornado", "asyncio"):
            # Dask logs tracebacks for what we report in a sentence.
            logging.getLogger(name).addFilter(lambda record: False)
        self._progress.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if not self._progress.disable:
            self._progress.stop()
        if kind is KeyboardInterrupt:
            say("Interrupted. Run the same command to resume.", console=err)
            raise typer.Exit(INTERRUPTED)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def begin(self, assignment: str) -> None:
        self._doing = f"grading {assignment}"
        self._progress.update(self._task, completed=0, description=self._doing)

    def advance(self, done: int, total: int) -> None:
        self._progress.update(self._task, completed=done, total=total, description=self._doing)

    def show(self, summary: Summary) -> None:
        for warning in summary.warnings:
            warn(warning)
        noted = sorted(summary.notes, key=lambda one: (one[1] != "held", one[1] in _GRADED))
        for learner, status, notes in noted[:_MOST_LISTED]:
            say_note(learner, status, notes)
        self._say_how_many_more(len(noted), NOTES)
        if summary.is_regrade:
            whose = f"The marks of {count(len(summary.moves), 'learner')} moved:"
            say("\n" * bool(noted), (whose if summary.moves else "No marks moved.", "bold"))
            for learner, move in list(summary.moves.items())[:_MOST_LISTED]:
                say("  ", (learner, "bold"), "  ", _describe_change(move))
            self._say_how_many_more(len(summary.moves), CHANGES)
        self._show_totals(summary, spaced=bool(noted or summary.is_regrade))

    def _say_how_many_more(self, number: int, file: str) -> None:
        if number > _MOST_LISTED:
            say((f"and {number - _MOST_LISTED} more, in {self._out / file}", "dim"))

    def _show_totals(self, summary: Summary, *, spaced: bool) -> None:
        statuses = ", ".join(f"{n} {status}" for status, n in summary.statuses.most_common())
        took = f"{self.seconds:.1f} s, {summary.executions} executed"
        line = f"{count(summary.statuses.total(), 'learner')} ({took}): {statuses}."
        say("\n" * spaced, (line, "bold"))
        mean = sum(summary.points) / len(summary.points) if summary.points else None
        lead = "" if mean is None else f"Mean {_points(mean)} of {summary.max_points:g}. "
        say(f"{lead}Wrote {self._out / GRADES}")
        say_what_waits(summary, self._out)


def say_note(learner: str, status: str, notes: list[str]) -> None:
    heading = (f"{status:<12}", "yellow" if status in _GRADED else "red")
    say(heading, " ", (learner, "bold"), ": ", wrap(" ".join(notes), indent=13))


def say_what_waits(summary: Summary, folder: Path) -> None:
    """Name each kind of thing that waits for a person, with the command that settles it."""
    place = quote(str(folder))
    if summary.held:
        example = f"lessonrun confirm {place} {quote(summary.held[0])} LEARNER"
        say(f"{count(len(summary.held), 'submission')} held until you say whose: {example}")
    if summary.maybe_late:
        say(f"{count(summary.maybe_late, 'submission')} may be late: lessonrun late {place}")
    if summary.to_review:
        say(f"{count(summary.to_review, 'answer')} to review: lessonrun review {place}")


def _describe_change(move: Move) -> str:
    parts = {name: f"{_points(old)} → {_points(new)}" for name, (old, new) in move.items()}
    total = parts.pop(TOTAL, "the same total")
    return f"{total} ({', '.join(f'{n} {text}' for n, text in parts.items())})" if parts else total


def _points(points: float | None) -> str:
    return "blank" if points is None else f"{round(points, 2):g}"
