"""Choose whose copy is graded for a group, since each member has their own."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lessonrun.course.people.learner import Learner
from lessonrun.course.people.words import words_of
from lessonrun.grading.intake.uploads import Upload
from lessonrun.lesson.model import Lesson
from lessonrun.questions.marks import is_blank
from lessonrun.records.journal import Entry
from lessonrun.submission.progress import Progress


class PointsRange(NamedTuple):
    least: float
    most: float


@dataclass(frozen=True)
class MembersWork:
    key: str
    upload: Upload
    handed_in: float
    """When, or 0 if they have not."""
    answered: int
    is_on_time: bool
    points: Callable[[], PointsRange]


def teams(roster: Iterable[Learner], *, has_groups: bool) -> list[list[str]]:
    """List the keys of each group's members. A learner who has no group is a team of one."""
    found = defaultdict(list)
    for one in roster:
        found[words_of(one.group) if has_groups and one.group else one.key].append(one.key)
    return list(found.values())


def team_upload(theirs: Sequence[MembersWork]) -> Upload:
    """Return the work that counts for all of a team, with notes on that which does not."""
    if len(theirs) == 1:
        return theirs[0].upload
    best = max(
        _unbeaten(theirs),
        key=lambda one: (bool(one.handed_in), one.answered, one.is_on_time, one.handed_in),
    )
    others = ", ".join(one.key for one in theirs if one is not best)
    said = [f"The work of {best.key} was graded, and not that of {others}."]
    said += [
        f"{one.key} has answered more, and has not handed in."
        for one in theirs
        if one.answered > best.answered and not one.handed_in
    ]
    return replace(
        best.upload,
        notes=(*best.upload.notes, *said),
        doubt=next(filter(None, (one.upload.doubt for one in theirs)), None),
        stamp=[best.key, *(one.upload.stamp for one in theirs)],
    )


def points_range(entries: Sequence[Entry], lesson: Lesson, *, has_cells: bool) -> PointsRange:
    """Work out what a copy may earn, from the verdicts so far. `has_cells` if code was edited."""
    progress, least, most = Progress(entries, lesson.questions, lesson.settings.counts), 0.0, 0.0
    for name, question in lesson.questions.items():
        verdict, spec = progress.verdict(name), question.spec
        is_open = verdict.get("needsReview") or verdict.get("points") is None
        may_rise = (is_open and not is_blank(progress.answer(name))) or (
            spec.answer_cell and has_cells
        )
        told = min(verdict.get("points") or 0, spec.points)
        least, most = least + told, most + (spec.points if may_rise else told)
    return PointsRange(least, most)


def _unbeaten(theirs: Sequence[MembersWork]) -> list[MembersWork]:
    """Leave out the copies that cannot earn what another has. Late work must be handed in."""
    points = {one.key: one.points() for one in theirs}
    to_beat = max((points[o.key].least for o in theirs if o.is_on_time or o.handed_in), default=0)
    return [one for one in theirs if points[one.key].most >= to_beat]
