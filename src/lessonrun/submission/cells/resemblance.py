"""Whether a notebook that does not say which lesson it is, is this one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import names_in
from lessonrun.submission.cells.matching import Matching
from lessonrun.submission.cells.outline import Slot
from lessonrun.submission.read import Piece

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
    def of(cls, slots: Sequence[Slot], pieces: Sequence[Piece], lesson: Lesson) -> Self:
        homes = Matching(slots, pieces, lesson).homes
        code = (names_in(piece.source) for piece in pieces if piece.kind == "code")
        defined = {name for names in code for name in names.bound}
        markers = {piece.marker for piece in pieces if piece.marker}
        own = markers & {slot.name for slot in slots}
        return cls(
            text=_share([slot in homes.values() for slot in slots if slot.role == "text"]),
            names=_share(
                [bool(s.names & defined) for s in slots if s.role == "answer" and s.names]
            ),
            own_markers=len(own),
            other_markers=len(markers - own),
            has_other_text=any(p.kind == "text" and at not in homes for at, p in enumerate(pieces)),
        )

    @property
    def is_enough(self) -> bool:
        if self.other_markers > 2 * self.own_markers:
            return self.text > 2 * _ENOUGH and self.names > _ENOUGH
        can_go_by_markers = self.own_markers and not self.has_other_text
        return bool(can_go_by_markers) or max(self.text, self.names) >= _ENOUGH


def _share(found: Sequence[bool]) -> float:
    return sum(found) / len(found) if found else 0
