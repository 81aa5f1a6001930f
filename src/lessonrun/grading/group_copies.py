"""Choose whose copy counts for a group on the class server, where each member has their own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lessonrun.grading.assess import Assessor
from lessonrun.grading.intake.choose import Chooser
from lessonrun.grading.intake.learner_files import LearnerFiles
from lessonrun.grading.intake.uploads import MembersCopy, Upload
from lessonrun.questions.marks import is_blank, join
from lessonrun.records.grade import Grade


@dataclass(frozen=True)
class _Scored:
    copy: MembersCopy
    grades: Mapping[str, Grade]
    is_broken: bool = False
    """It could not be scored, through no fault of theirs."""

    @property
    def least(self) -> float:
        return sum(map(_least, self.grades.values()))

    @property
    def most(self) -> float:
        return math.inf if self.is_broken else sum(map(_most, self.grades.values()))

    @property
    def merit(self) -> tuple[float, float, bool, float]:
        points = sum(one.result.points or 0 for one in self.grades.values())
        return round(points, 4), round(self.most, 4), self.copy.is_on_time, self.copy.handed_in


class GroupCopies:
    def __init__(self, chooser: Chooser, assessor: Assessor, named: Mapping[str, float]) -> None:
        """`named` has the members whose copy staff have chosen, and when they did."""
        self._chooser, self._assessor, self._named = chooser, assessor, named
        self._chosen: dict[tuple[str, ...], Upload] = {}

    def choices_for(self, files: LearnerFiles) -> list[float | None]:
        return [self._named.get(copy.key) for one in files.uploads for copy in one.copies]

    def settle(self, files: LearnerFiles) -> LearnerFiles:
        """Return a learner's files with one copy in place of all their group's."""
        uploads = [self._for_all(files, one) if one.copies else one for one in files.uploads]
        return replace(files, uploads=uploads)

    def _for_all(self, files: LearnerFiles, work: Upload) -> Upload:
        members = tuple(one.key for one in work.copies)
        # Members are graded side by side, and must all get the first choice that is made.
        return self._chosen.get(members) or self._chosen.setdefault(
            members, self._choose(files, work)
        )

    def _choose(self, files: LearnerFiles, work: Upload) -> Upload:
        scored = [self._score(files, one) for one in work.copies]
        best = max(scored, key=lambda one: (self._named.get(one.copy.key, 0), one.merit))
        others, named_at = [o for o in scored if o is not best], self._named.get(best.copy.key, 0)
        since = [one for one in others if one.copy.last_worked > named_at]
        names = ", ".join(one.copy.key for one in others)
        said = [f"The work of {best.copy.key} was graded, and not that of {names}."]
        return replace(
            best.copy.upload,
            notes=(*best.copy.upload.notes, *said, *["Staff chose it."] * bool(named_at)),
            doubt=work.doubt or _doubt(best, since),
            last_worked=work.last_worked,
            copies=work.copies,
        )

    def _score(self, files: LearnerFiles, copy: MembersCopy) -> _Scored:
        receipt, submission = self._chooser.choose(replace(files, uploads=[copy.upload]))
        if submission is None:
            return _Scored(copy, {})
        receipt, grades = self._assessor.assess(receipt, submission, {}, files.teammates)
        return _Scored(copy, grades, is_broken=receipt.problem == "broken")


def _doubt(best: _Scored, others: Sequence[_Scored]) -> str | None:
    """Name the copies that may earn more, once they are marked or lateness is counted."""
    is_late = not best.copy.is_on_time
    if rivals := [one.copy.key for one in others if is_late and one.copy.is_on_time and one.most]:
        cause = f"The copy of {best.copy.key} is late, and that of {join(rivals)} is not."
    elif rivals := [one.copy.key for one in others if _may_earn_more(one, best)]:
        cause = f"The copy of {join(rivals)} may earn more than that of {best.copy.key}."
    else:
        return None
    return f"{cause} Say whose counts with `lessonrun confirm DIR --copy LEARNER`."


def _may_earn_more(other: _Scored, best: _Scored) -> bool:
    """Whether any marking could put it ahead. Answers that are the same would be marked alike."""
    shared = (
        one
        for name, one in other.grades.items()
        if name in best.grades and _is_same(one, best.grades[name])
    )
    return round(other.most - best.least - sum(_most(g) - _least(g) for g in shared), 4) > 0


def _is_same(one: Grade, other: Grade) -> bool:
    ours, theirs = ((g.answer, g.pasted, _least(g), _most(g)) for g in (one, other))
    return ours == theirs and not is_blank(one.answer)


def _least(grade: Grade) -> float:
    return 0 if grade.result.needs_review else grade.result.points or 0


def _most(grade: Grade) -> float:
    return grade.result.max_points if grade.result.needs_review else grade.result.points or 0
