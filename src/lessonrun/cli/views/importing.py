"""Print what `import` carried over, and how the marks compare with the old tool's."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from lessonrun.cli.terminal import count, say, wrap
from lessonrun.errors import in_one_line

if TYPE_CHECKING:
    from lessonrun.authoring.importing.convert import Imported
    from lessonrun.grading.comparing.comparison import Pair

_MOST_SHOWN = 3
_DIFFERS = {
    "nbgrader": "a warning from a learner's code does not fail a test",
    "otter": "tests run at their question's place, and overlook np.True_ and stray spaces",
}


def show_imported(imported: "Imported") -> None:
    lesson = imported.lesson
    questions = count(len(lesson.questions), "question")
    say((f"Wrote {lesson.path}", "bold"), f": {questions}, {count(lesson.max_points, 'point')}.")
    say("Not carried over:" if imported.losses else "Everything was carried over.")
    for loss in imported.losses:
        say(f"  - {wrap(loss, 4)}")
    for remark in imported.remarks:
        say(("note: ", "bold yellow"), wrap(remark, 6))


def show_differences(tools: set[str]) -> None:
    for tool in sorted(tools):
        say(f"Unlike in {tool}, {_DIFFERS[tool]}. `lessonrun compare` shows every mark that moves.")


def show_comparison(pairs: Sequence["Pair"], path: Path) -> None:
    for lesson, own in groupby(pairs, lambda one: one.lesson):
        say((lesson, "bold"))
        found = list(own)
        for question in dict.fromkeys(one.question for one in found):
            marks = [one for one in found if one.question == question]
            moved = [one for one in marks if not one.agrees]
            verdict = ("DIFFERS", "bold red") if moved else ("same   ", "green")
            say(
                "  ",
                verdict,
                f"  {question}  ",
                (f"{len(marks) - len(moved)} of {len(marks)}", "dim"),
            )
            for one in moved[:_MOST_SHOWN]:
                change = f"{one.learner}: {_points(one.theirs)} → {_points(one.ours)}."
                say(" " * 11, wrap(f"{change} {in_one_line(one.why, 160)}", 11))
    same = sum(one.agrees for one in pairs)
    say("\n", (f"{same} of {count(len(pairs), 'mark')} are the same.", "bold"), f" Wrote {path}")


def _points(points: float | None) -> str:
    return "none" if points is None else f"{round(points, 2):g}"
