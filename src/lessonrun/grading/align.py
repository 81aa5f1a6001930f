"""Find each cell of a submission its place in the lesson, however the notebook has been edited.

A cell is known by its marker, else by its text, else by the names it defines and the cells around
it. What is left over is the learner's own, and stays behind the cell that it follows.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from rapidfuzz import fuzz

from lessonrun.grading.outline import Slot, code_gist, text_gist
from lessonrun.grading.work import Piece
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import names_in
from lessonrun.lesson.variants import STAMP
from lessonrun.questions.cell_answer import cell_of
from lessonrun.questions.manual import Manual
from lessonrun.questions.solutions import PROMPTS

T = TypeVar("T")

TOP = -1
"""The position of what comes before the lesson's first cell."""

_LONGEST_COMPARED = 5000
_NEIGHBOURS = 1.5
"""The score for lying between the same recognised cells. It is enough to place an answer."""


@dataclass
class Alignment:
    code: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By a slot's position, the learner's code for it and their own cells after it."""
    text: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Likewise, the text that they added."""
    answers: dict[str, str] = field(default_factory=dict)
    """By checkpoint, what the learner wrote for it."""
    filled: set[int] = field(default_factory=set)
    """The slots in which the learner's cells run instead of the lesson's."""
    recognised: int = 0
    """How many of the places for answers were found."""
    strangers: int = 0
    """How many cells are marked as something that the lesson does not have."""
    notes: list[str] = field(default_factory=list)


def align(slots: Sequence[Slot], pieces: Sequence[Piece], lesson: Lesson) -> Alignment:
    return _Aligner(slots, list(pieces), lesson).alignment()


class _Aligner:
    def __init__(self, slots: Sequence[Slot], pieces: list[Piece], lesson: Lesson) -> None:
        self._slots, self._pieces = slots, pieces
        self._specs = {name: question.spec for name, question in lesson.questions.items()}
        self._roles = {slot.at: slot.role for slot in slots}
        self._gists = [
            (text_gist if piece.kind == "text" else code_gist)(piece.source) for piece in pieces
        ]
        self._homes: dict[int, Slot] = {}
        """By a piece's position, the slot that it is."""
        self._found = Alignment()

    def alignment(self) -> Alignment:
        self._by_marker()
        self._by_text()
        self._by_score(self._sameness)
        self._by_score(self._likeness)
        self._place()
        for slot in self._slots:
            if slot.at in self._found.filled:
                self._found.code[slot.at] = _without_copies(self._found.code[slot.at], slot)
        for slot in self._slots:
            if slot.role == "answer":
                self._settle_answer(slot)
            elif isinstance(spec := self._specs.get(slot.name or ""), Manual) and not spec.cell:
                self._settle_text(slot)
        return self._found

    def _by_marker(self) -> None:
        named = {slot.name: slot for slot in self._slots if slot.name}
        for at, piece in enumerate(self._pieces):
            slot = named.get(piece.marker or "")
            if slot and slot.role == "question" and piece.kind != "question":
                # nbgrader gives a question and the cell that answers it one id.
                slot = named.get(cell_of(self._specs[str(slot.name)]) or "", slot)
            if slot is None:
                self._found.strangers += piece.marker is not None
                continue
            if piece.kind == "text" and slot.role in (
                "answer",
                "editable",
            ):  # One slip of the M key.
                self._pieces[at] = piece.model_copy(update={"kind": "code"})
                self._gists[at] = code_gist(piece.source)
            self._homes[at] = slot
            self._found.recognised += slot.role in ("answer", "question")

    def _by_text(self) -> None:
        waiting = defaultdict(list)
        for slot in self._slots:
            if slot.role == "text":
                waiting[slot.gist].append(slot)
        last = TOP
        for at, piece in enumerate(self._pieces):
            same = waiting.get(self._gists[at]) if piece.kind == "text" else None
            if same and at not in self._homes:
                self._homes[at] = slot = next((one for one in same if one.at > last), same[0])
                same.remove(slot)
            last = self._homes[at].at if at in self._homes else last

    def _by_score(self, score: Callable[[Slot, int, bool], float]) -> None:
        """Pair the code cells and the slots that are still free, the best pairs first."""
        taken = set(self._homes.values())
        slots = _with_gaps([(slot, slot if slot in taken else None) for slot in self._slots])
        pieces = _with_gaps([(at, self._homes.get(at)) for at in range(len(self._pieces))])
        free = [(at, gap) for at, gap in pieces if self._pieces[at].kind == "code"]
        pairs = [
            (-found, slot.at, at, slot)
            for slot, slot_gap in slots
            if slot.role not in ("text", "question")
            for at, gap in free
            if (found := score(slot, at, gap == slot_gap))
        ]
        for lack, _, at, slot in sorted(pairs, key=lambda pair: pair[:3]):
            if at not in self._homes and slot not in taken:
                self._homes[at] = slot
                taken.add(slot)
                self._found.recognised += slot.role == "answer" and (
                    -lack != _NEIGHBOURS or any(one.role == "text" for one in taken)
                )

    def _sameness(self, slot: Slot, at: int, neighbours: bool) -> float:
        return (self._gists[at] == slot.gist) * (1 + neighbours)

    def _likeness(self, slot: Slot, at: int, neighbours: bool) -> float:
        defined = names_in(self._pieces[at].source).defined
        shared = len(defined & slot.names) / len(slot.names) if slot.names else 0
        similar = _similarity(self._gists[at], slot.gist)
        if slot.role == "answer":
            score = 2 * bool(defined & slot.own_names) + shared + 2 * similar * (similar > 0.8)
            score += _NEIGHBOURS * neighbours
            return score if score >= _NEIGHBOURS else 0
        is_an_answer = any(one.role == "answer" and defined & one.own_names for one in self._slots)
        is_an_edit = similar > 0.8 or (shared >= 0.5 and (neighbours or defined == slot.names))
        return 0 if is_an_answer or not is_an_edit else shared + 2 * similar + neighbours

    def _place(self) -> None:
        found, after = self._found, TOP
        fixed = [slot for slot in self._slots if slot.role == "fixed"]
        for at, piece in enumerate(self._pieces):
            slot, gist = self._homes.get(at), self._gists[at]
            after = slot.at if slot else after
            if piece.kind == "text":
                if gist and gist not in PROMPTS and (slot is None or slot.role == "question"):
                    found.text[after].append(piece.source.strip())
            elif piece.kind == "code" and not STAMP.match(piece.source):
                if slot and slot.role in ("answer", "editable"):
                    found.filled.add(after)
                    found.code[after].append(piece.source)
                elif not any(_is_part(gist, one) for one in fixed if one.at == after or slot):
                    found.code[after] += self._outside_fixed(at, slot)

    def _outside_fixed(self, at: int, slot: Slot | None) -> list[str]:
        """A helper cell, or what of an edit to a read-only cell is the learner's own addition."""
        source = self._pieces[at].source
        if slot is None or slot.role != "fixed":
            return [source]
        added = source.replace(slot.source.strip(), "")
        names = names_in(added)
        if (names.defined | names.imported) and not names.defined & slot.names:
            return [added]
        which = f"cell {slot.name}" if slot.name else f"cell that begins {slot.gist[:30]!r}"
        self._found.notes.append(f"The read-only {which} was edited, so the lesson's was used.")
        return []

    def _settle_answer(self, slot: Slot) -> None:
        found, name = self._found, str(slot.name)
        work = [source for source in found.code[slot.at] if source is not slot.source]
        if not any(names_in(source).defined & slot.names for source in work):
            for at, source in islice(self._defining(slot), 1):
                work.append(source)
                if at in found.filled and found.code[at][0] is source:  # Two answers in one cell.
                    found.filled.add(slot.at)
                    found.code[slot.at] = work[:-1]
                else:
                    found.code[at].remove(source)
                    found.code[slot.at].append(source)
        if work:
            found.answers[name] = "\n\n".join(work)

    def _settle_text(self, slot: Slot) -> None:
        """Before lessonrun, a learner wrote in cells of their own, where the question now is."""
        found, homes = self._found, {home.at for home in self._homes.values()}
        start = (
            slot.at if slot.at in homes else max((at for at in homes if at < slot.at), default=TOP)
        )
        cells = found.text.pop(start, [])
        if start == slot.at or (start != TOP and self._roles[start] == "text"):
            cells += found.code[start]
        if cells:
            found.answers[str(slot.name)] = "\n\n".join(cells)
        found.recognised += start != TOP and slot.at not in homes and start == slot.at - 1

    def _defining(self, slot: Slot) -> Iterator[tuple[int, str]]:
        """Cells elsewhere that define what the slot should, the last first."""
        for at, sources in sorted(self._found.code.items(), reverse=True):
            for source in reversed(sources):
                if names_in(source).defined & slot.own_names and code_gist(source) != slot.gist:
                    yield at, source


def _with_gaps(items: Sequence[tuple[T, Slot | None]]) -> list[tuple[T, int]]:
    """Each item that has no home yet, and the position of the last slot before it that has."""
    gap, found = TOP, []
    for item, home in items:
        if home:
            gap = home.at
        else:
            found.append((item, gap))
    return found


def _without_copies(sources: Sequence[str], slot: Slot) -> list[str]:
    """A copy that was left as it came must not undo the work before it, nor a twin repeat it."""
    distinct = {code_gist(source): source for source in sources}
    work = [source for gist, source in distinct.items() if gist and gist != slot.gist]
    return [slot.source] * (slot.gist in distinct) + work


def _is_part(gist: str, slot: Slot) -> bool:
    """Whether it is the read-only cell, or a piece that was split off it."""
    return f"\n{gist}\n" in f"\n{slot.gist}\n" or not gist


def _similarity(one: str, other: str) -> float:
    return fuzz.ratio(one[:_LONGEST_COMPARED], other[:_LONGEST_COMPARED]) / 100
