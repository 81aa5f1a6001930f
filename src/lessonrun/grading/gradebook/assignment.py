"""Add up a learner's marks over an assignment, which may have several notebooks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lessonrun.course.people.learner import Learner
from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades, Status

_GRAVEST_FIRST: tuple[Status, ...] = (
    "held",
    "broken",
    "unreadable",
    "wrong-lesson",
    "no-answers",
    "needs-review",
    "late",
    "graded",
    "missing",
    "excused",
)


@dataclass(frozen=True)
class AssignmentGrades:
    """One learner's marks for one assignment."""

    notebooks: Sequence[LearnerGrades]

    @property
    def learner(self) -> Learner:
        with_work = (one for one in self.notebooks if one.receipt.file)
        return next(with_work, self.notebooks[0]).receipt.learner

    @property
    def status(self) -> Status:
        return min((one.status for one in self.notebooks), key=_GRAVEST_FIRST.index)

    @property
    def unfinished(self) -> str | None:
        """Why there is no grade to publish yet, if there is none."""
        if self.status not in ("graded", "late", "needs-review"):
            return self.status
        is_whole = all(one.is_whole for one in self.notebooks if one.status != "missing")
        return None if is_whole else "an answer is not marked yet"

    @property
    def share(self) -> float:
        """The share of the points that they earned. A notebook that did not come earns none."""
        counted = [one for one in self.notebooks if one.status != "excused"]
        whole = sum(one.whole_points for one in counted)
        return sum(one.scaled_points or 0 for one in counted) / whole if whole else 0

    def comments(self) -> list[str]:
        """List what markers have said to the learner, and what lateness has cost them."""
        said = [
            f"{line.question.title}: {text}"
            for one in self.notebooks
            for line in one.lines.values()
            if not line.excused and (text := line.comment)
        ]
        penalty = sum(one.penalty for one in self.notebooks)
        return said + [f"{round(penalty, 2):g} off for being late."] * bool(penalty)


def by_learner(books: Sequence[ClassGrades]) -> Iterator[AssignmentGrades]:
    for key in dict.fromkeys(key for grades in books for key in grades.learners()):
        yield AssignmentGrades([one for grades in books if (one := grades.of(key))])
