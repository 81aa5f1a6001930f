"""Recognise which of a submission's cells is which of the lesson's.

A cell is known by its marker, else by its text, else by the names it defines and its neighbours.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from rapidfuzz import fuzz

from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import names_in
from lessonrun.questions.cell_answer import cell_of
from lessonrun.submission.cells.outline import TOP, Slot, code_gist, text_gist
from lessonrun.submission.read import Piece

T = TypeVar("T")

_LONGEST_COMPARED = 5000
_SIMILAR = 0.8
_NEIGHBOURS = 1.5
"""The score for lying between the same recognised cells. It is enough to place an answer."""


class Matching:
    def __init__(self, slots: Sequence[Slot], pieces: Sequence[Piece], lesson: Lesson) -> None:
        self.slots, self.pieces = slots, list(pieces)
        self.gists = [
            (text_gist if piece.kind == "text" else code_gist)(piece.source) for piece in pieces
        ]
        self.homes: dict[int, Slot] = {}
        """By a piece's position, the slot that it is."""
        self._by_marker(lesson)
        self._by_text()
        self._by_score(self._sameness)
        self._by_score(self._likeness)

    def _by_marker(self, lesson: Lesson) -> None:
        named = {slot.name: slot for slot in self.slots if slot.name}
        for at, piece in enumerate(self.pieces):
            if (slot := named.get(piece.marker or "")) is None:
                continue
            if slot.role == "question" and piece.kind != "question":
                # nbgrader gives a question and the cell that answers it one id.
                slot = named.get(cell_of(lesson.questions[str(slot.name)].spec) or "", slot)
            if piece.kind == "text" and slot.role in ("answer", "editable"):  # A slip of the M key.
                self.pieces[at] = piece.model_copy(update={"kind": "code"})
                self.gists[at] = code_gist(piece.source)
            self.homes[at] = slot

    def _by_text(self) -> None:
        waiting = defaultdict(list)
        for slot in self.slots:
            if slot.role == "text":
                waiting[slot.gist].append(slot)
        last = TOP
        for at, piece in enumerate(self.pieces):
            same = waiting.get(self.gists[at]) if piece.kind == "text" else None
            if same and at not in self.homes:
                self.homes[at] = slot = next((one for one in same if one.at > last), same[0])
                same.remove(slot)
            last = self.homes[at].at if at in self.homes else last

    def _by_score(self, score: Callable[[Slot, int, bool], float]) -> None:
        """Pair the code cells and the slots that are still free, the best pairs first."""
        taken = set(self.homes.values())
        slots = _with_gaps((slot, slot if slot in taken else None) for slot in self.slots)
        pieces = _with_gaps((at, self.homes.get(at)) for at in range(len(self.pieces)))
        pairs = [
            (found, slot, at)
            for slot, slot_gap in slots
            if slot.role not in ("text", "question")
            for at, gap in pieces
            if self.pieces[at].kind == "code" and (found := score(slot, at, gap == slot_gap))
        ]
        for _, slot, at in sorted(pairs, key=lambda pair: -pair[0]):
            if at not in self.homes and slot not in taken:
                self.homes[at] = slot
                taken.add(slot)

    def _sameness(self, slot: Slot, at: int, neighbours: bool) -> float:
        return 1 + neighbours if self.gists[at] == slot.gist else 0

    def _likeness(self, slot: Slot, at: int, neighbours: bool) -> float:
        defined = names_in(self.pieces[at].source).defined
        shared = len(defined & slot.names) / len(slot.names) if slot.names else 0
        similar = (
            fuzz.ratio(self.gists[at][:_LONGEST_COMPARED], slot.gist[:_LONGEST_COMPARED]) / 100
        )
        if slot.role == "answer":
            score = shared + (2 if defined & slot.own_names else 0)
            score += (2 * similar if similar > _SIMILAR else 0) + (_NEIGHBOURS if neighbours else 0)
            return score if score >= _NEIGHBOURS else 0
        is_an_answer = any(one.role == "answer" and defined & one.own_names for one in self.slots)
        is_an_edit = similar > _SIMILAR or (shared >= 0.5 and (neighbours or defined == slot.names))
        return shared + 2 * similar + neighbours if is_an_edit and not is_an_answer else 0


def _with_gaps(items: Iterable[tuple[T, Slot | None]]) -> list[tuple[T, int]]:
    """Each item that has no home yet, and the position of the last slot before it that has."""
    gap, found = TOP, []
    for item, home in items:
        if home:
            gap = home.at
        else:
            found.append((item, gap))
    return found
