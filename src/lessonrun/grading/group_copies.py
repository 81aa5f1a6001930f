"""Choose whose copy counts for a group on the class server, where each member has their own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import lt

from lessonrun.digests import digest
from lessonrun.grading.assess import Assessor
from lessonrun.grading.gradebook.rows import Comparison
from lessonrun.grading.gradebook.store import Gradebook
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
    def merit(self) -> tuple[float, ...]:
        points, copy = sum(one.result.points or 0 for one in self.grades.values()), self.copy
        return round(points, 4), round(self.most, 4), -sum(copy.days_late), copy.handed_in

    def is_earlier_than(self, other: "_Scored") -> bool:
        return any(map(lt, self.copy.days_late, other.copy.days_late))

    def digest(self) -> str:
        answers = {name: one.answer for name, one in self.grades.items()}
        return digest(self.copy.key, self.copy.days_late, answers, self.least, self.most)


def record_choice(book: Gradebook, key: str, seen: Comparison) -> None:
    """Keep a person's word that this member's copy counts, with the comparison that they saw."""
    choice = {"key": key, "members": seen.members, "digest": seen.digest}
    book.set(chosenCopies=[*(book.setting("chosenCopies") or ()), choice])


class GroupCopies:
    def __init__(self, book: Gradebook, chooser: Chooser, assessor: Assessor) -> None:
        self._chooser, self._assessor = chooser, assessor
        recorded = book.setting("chosenCopies") or ()
        self._choices = {frozenset(one["members"]): (one["key"], one["digest"]) for one in recorded}
        self._settled: dict[frozenset[str], tuple[Upload, Comparison]] = {}

    def choices_for(self, files: LearnerFiles) -> list[object]:
        return [self._choices.get(_members(one)) for one in files.uploads if one.copies]

    def settle(self, files: LearnerFiles) -> tuple[LearnerFiles, Comparison | None]:
        """Return a learner's files with one copy in place of their group's several."""
        if (work := next((one for one in files.uploads if one.copies), None)) is None:
            return files, None
        if (members := _members(work)) not in self._settled:
            # Members are graded side by side, and must all get the first choice that is made.
            self._settled.setdefault(members, self._choose(files, work))
        chosen, comparison = self._settled[members]
        uploads = [chosen if one is work else one for one in files.uploads]
        return replace(files, uploads=uploads), comparison

    def _choose(self, files: LearnerFiles, work: Upload) -> tuple[Upload, Comparison]:
        scored = [self._score(files, one) for one in work.copies]
        comparison = Comparison(
            members=tuple(one.key for one in work.copies),
            digest=digest(sorted(one.digest() for one in scored)),
        )
        named, seen = self._choices.get(_members(work), (None, None))
        best = max(scored, key=lambda one: (one.copy.key == named, one.merit))
        others = [one for one in scored if one is not best]
        names = ", ".join(one.copy.key for one in others)
        said = [f"The work of {best.copy.key} was graded, and not that of {names}."]
        chosen = replace(
            best.copy.upload,
            notes=(*best.copy.upload.notes, *said, *["Staff chose it."] * bool(named)),
            doubt=work.doubt or (None if seen == comparison.digest else _doubt(best, others)),
            last_worked=work.last_worked,
        )
        return chosen, comparison

    def _score(self, files: LearnerFiles, copy: MembersCopy) -> _Scored:
        receipt, submission = self._chooser.choose(replace(files, uploads=[copy.upload]))
        if submission is None:
            return _Scored(copy, {})
        receipt, grades = self._assessor.assess(receipt, submission, {}, files.teammates)
        return _Scored(copy, grades, is_broken=receipt.problem == "broken")


def _members(work: Upload) -> frozenset[str]:
    return frozenset(one.key for one in work.copies)


def _doubt(best: _Scored, others: Sequence[_Scored]) -> str | None:
    """Name the copies that may earn more, once they are marked or lateness is counted."""
    if rivals := [one.copy.key for one in others if one.most and one.is_earlier_than(best)]:
        cause = f"The copy of {best.copy.key} is more days late than that of {join(rivals)}."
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
