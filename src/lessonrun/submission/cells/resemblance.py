"""Whether a notebook that does not say which lesson it is, is this one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import names_in
from lessonrun.submission.cells.matching import Matching
from lessonrun.submission.cells.outline import GivenCell
from lessonrun.submission.model import SubmittedCell

_ENOUGH = 1 / 3
"""Assignments of one course share a header, and often their ids."""


@dataclass(frozen=True)
class Resemblance:
    text: float
    """The share of the lesson's text cells that it has."""
    names: float
    """The share of the lesson's answers whose names it defines."""
    own_markers: int
    other_markers: int
    has_other_text: bool

    @classmethod
    def of(
        cls, outline: Sequence[GivenCell], cells: Sequence[SubmittedCell], lesson: Lesson
    ) -> Self:
        homes = Matching(outline, cells, lesson).homes
        code = (names_in(cell.source) for cell in cells if cell.kind == "code")
        defined = {name for names in code for name in names.bound}
        markers = {cell.marker for cell in cells if cell.marker}
        own = markers & {given.name for given in outline}
        return cls(
            text=_share([given in homes.values() for given in outline if given.role == "text"]),
            names=_share(
                [bool(s.names & defined) for s in outline if s.role == "answer" and s.names]
            ),
            own_markers=len(own),
            other_markers=len(markers - own),
            has_other_text=any(p.kind == "text" and at not in homes for at, p in enumerate(cells)),
        )

    @property
    def is_enough(self) -> bool:
        if self.other_markers > 2 * self.own_markers:
            return self.text > 2 * _ENOUGH and self.names > _ENOUGH
        can_go_by_markers = self.own_markers and not self.has_other_text
        return bool(can_go_by_markers) or max(self.text, self.names) >= _ENOUGH


def _share(found: Sequence[bool]) -> float:
    return sum(found) / len(found) if found else 0
