"""Grade last year's submissions, and hold each mark against the one that the old tool gave."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lessonrun.course.people.learner import Learner
from lessonrun.course.people.matcher import Matcher
from lessonrun.errors import LessonrunError, in_one_line
from lessonrun.grading.comparing.old_marks import Marks, origin_of, read_old_marks
from lessonrun.grading.grade import GradeOptions, grade
from lessonrun.grading.gradebook.store import open_gradebook
from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades
from lessonrun.lesson.model import Lesson
from lessonrun.tables import write_csv

COMPARISON = "comparison.csv"

_ROUNDING = 0.002


@dataclass(frozen=True)
class Pair:
    """One learner's two marks for one question."""

    lesson: str
    question: str
    learner: str
    theirs: float | None
    ours: float | None
    why: str = ""
    """What lessonrun said of the answer."""

    @property
    def agrees(self) -> bool:
        if self.theirs is None or self.ours is None:
            return False
        return abs(self.theirs - self.ours) <= _ROUNDING


def compare(
    lesson: Lesson, submissions: Path, marks: Path, out: Path, options: GradeOptions
) -> list[Pair]:
    """Return a pair for each automatic mark that either tool gave. The gradebook goes in `out`."""
    old = read_old_marks(marks, lesson)
    if not any(name in lesson.questions for own in old.values() for name in own):
        raise LessonrunError(f"{marks}: has no marks for the questions of {lesson.id}.")
    grade(lesson.path, submissions, out, replace(options, assignment=origin_of(lesson)[0]))
    with open_gradebook(out) as book:
        return list(_pairs(lesson, old, list(ClassGrades(book))))


def write_comparison(path: Path, pairs: Sequence[Pair]) -> None:
    rows = (
        [
            one.lesson,
            one.question,
            one.learner,
            one.theirs,
            one.ours,
            "yes" if one.agrees else "no",
            one.why,
        ]
        for one in sorted(pairs, key=lambda one: one.agrees)
    )
    write_csv(path, [["lesson", "question", "learner", "old", "new", "same", "why"], *rows])


def _pairs(lesson: Lesson, old: Marks, sheets: Sequence[LearnerGrades]) -> Iterator[Pair]:
    """Questions that a person marks are left out, as is a learner who sent neither tool a file."""
    automatic = [name for name, one in lesson.questions.items() if not one.spec.marked_by_hand]
    unmatched = dict(old)
    matches = Matcher(Learner(key=name) for name in old).match_all([one.key for one in sheets])
    for sheet in sorted(sheets, key=lambda one: one.key not in old):
        theirs = unmatched.pop(next(iter(matches[sheet.key].sure), ""), {})
        for name in automatic if theirs or not sheet.receipt.problem else ():
            line = sheet.lines[name]
            ours = line.grade.result.points if line.grade else None
            yield Pair(
                lesson.id, name, sheet.key, theirs.get(name), ours, _why(sheet, name, theirs)
            )
    for learner, theirs in unmatched.items():
        for name in (name for name in automatic if name in theirs):
            yield Pair(lesson.id, name, learner, theirs[name], None, "No submission has this name.")


def _why(sheet: LearnerGrades, name: str, theirs: dict[str, float]) -> str:
    if name not in theirs:
        return "The old tool has no mark for it."
    if (found := sheet.lines[name].grade) is None:
        return " ".join(sheet.notes())
    said = (*found.doubts, *found.details) or (found.result.ai_feedback[0].text,)
    return in_one_line(" ".join(said), 500)
