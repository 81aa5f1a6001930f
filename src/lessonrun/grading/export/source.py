"""An assignment's grades, as the files for a learning management system need them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lessonrun.course.roster.read import Roster
from lessonrun.grading.gradebook.assignment import AssignmentGrades, by_learner
from lessonrun.grading.gradebook.rows import Policy
from lessonrun.grading.gradebook.totals import ClassGrades


@dataclass(frozen=True)
class Export:
    books: Sequence[ClassGrades]
    column: str | None = None
    """The assignment's name in that system, if it was given."""
    roster: Path | None = None
    """That system's own export, if it was given."""
    warnings: list[str] = field(default_factory=list)

    @property
    def policy(self) -> Policy:
        return self.books[0].policy

    @property
    def title(self) -> str:
        is_one = len(self.books) == 1
        return self.column or (
            self.books[0].lesson.title if is_one else str(self.policy.assignment)
        )

    @property
    def max_points(self) -> float:
        return sum(grades.lesson.max_points for grades in self.books)

    def __iter__(self) -> Iterator[AssignmentGrades]:
        return by_learner(self.books)

    def systems_file(self) -> Roster | None:
        """Read the file that was given, or else the worksheet or the roster that grading used."""
        if self.roster:
            return Roster(self.roster)
        known = self.policy.worksheet or self.policy.roster
        encoding = None if self.policy.worksheet else self.policy.encoding
        return Roster(Path(known), encoding) if known and Path(known).is_file() else None

    def points(self, one: AssignmentGrades, out_of: float) -> float | None:
        """Return a learner's points, or None and a warning if their row must be left out.

        A blank cell would erase a grade that the system already has.
        """
        key = one.learner.key
        if one.unfinished:
            self.warnings.append(f"{key} is left out: {one.unfinished}.")
            return None
        if one.status == "needs-review":
            self.warnings.append(f"{key} has a grade that still needs review.")
        extra_only = sum(notebook.points or 0 for notebook in one.notebooks)
        return round(one.share * out_of if self.max_points else extra_only, 2)

    def out_of(self, theirs: str, system: str) -> float:
        """Return what the system's assignment is out of, with a warning if points are scaled."""
        try:
            most = float(theirs.replace(",", ".")) or self.max_points
        except ValueError:
            return self.max_points
        if abs(most - self.max_points) > 1e-6:
            self.warnings.append(
                f"It is out of {most:g} in {system}, and {self.max_points:g} here, "
                "so the points are scaled."
            )
        return most
