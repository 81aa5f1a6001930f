"""Lay a submission's cells out in the lesson's order, and find what was written for each answer.

A cell that is none of the lesson's is the learner's helper, and stays behind the one it follows.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import names_in, statements
from lessonrun.lesson.variants import STAMP
from lessonrun.questions.kinds.manual import Manual
from lessonrun.questions.solutions import PROMPTS
from lessonrun.submission.cells.matching import Matching
from lessonrun.submission.cells.outline import TOP, Slot, code_gist
from lessonrun.submission.cells.restore import recut
from lessonrun.submission.read import Piece


@dataclass(frozen=True)
class Placed:
    source: str
    is_helper: bool


class Alignment:
    def __init__(self, slots: Sequence[Slot], pieces: Sequence[Piece], lesson: Lesson) -> None:
        self.code: dict[int, list[Placed]] = defaultdict(list)
        """By a slot's position, the learner's code for it and their helpers after it."""
        self.filled: set[int] = set()
        """The slots in which the learner's cells run instead of the lesson's."""
        self.answers: dict[str, str] = {}
        """By answer cell, or by manual question, what the learner wrote, helpers included."""
        self.bare_answers: dict[str, str] = {}
        """By answer cell, the same without helpers."""
        self.notes: list[str] = []
        self._slots = slots
        self._text: dict[int, list[str]] = defaultdict(list)
        matching = Matching(slots, recut(pieces, slots), lesson)
        self._place(matching)
        for slot in slots:
            if slot.at in self.filled:
                self.code[slot.at] = _without_copies(self.code[slot.at], slot)
        found = {home.at for home in matching.homes.values()}
        for slot in slots:
            question = lesson.questions.get(slot.name or "")
            if slot.role == "answer":
                self._settle_answer(slot)
            elif question and isinstance(question.spec, Manual) and not question.spec.cell:
                self._settle_text(slot, max((at for at in found if at <= slot.at), default=TOP))

    def _place(self, matching: Matching) -> None:
        after = TOP
        fixed = {slot.at: slot for slot in self._slots if slot.role == "fixed"}
        for at, (piece, gist) in enumerate(zip(matching.pieces, matching.gists, strict=True)):
            slot = matching.homes.get(at)
            after = slot.at if slot else after
            if piece.kind == "text":
                if gist and gist not in PROMPTS and (slot is None or slot.role == "question"):
                    self._text[after].append(piece.source.strip())
            elif piece.kind == "question" or STAMP.match(piece.source):
                continue
            elif slot and slot.role in ("answer", "editable"):
                self.filled.add(after)
                self.code[after].append(Placed(piece.source, is_helper=False))
            elif after not in fixed or not _is_part(gist, fixed[after]):
                own = self._added_to(slot, piece) if slot and after in fixed else piece.source
                if own:
                    self.code[after].append(Placed(own, is_helper=True))

    def _added_to(self, slot: Slot, piece: Piece) -> str:
        """Of an edit to a read-only cell, only imports and new definitions stand."""
        given, written = statements(slot.source), statements(piece.source)
        theirs = names_in(slot.source).bound
        added = [one for one in written if (names := names_in(one).bound) and not names & theirs]
        if not written or [one for one in written if one not in added] != given:
            which = f"cell {slot.name}" if slot.name else f"cell that begins {slot.gist[:30]!r}"
            self.notes.append(f"The read-only {which} was edited, so the lesson's was used.")
        return "\n".join(added)

    def _settle_answer(self, slot: Slot) -> None:
        """A helper that defines what the answer should is part of it, wherever it lies."""
        cells = self.code[slot.at] = [
            replace(one, is_helper=False) if _defines(one, slot.names) else one
            for one in self.code[slot.at]
        ]
        work = [one for one in cells if code_gist(one.source) != slot.gist]
        if not any(_defines(one, slot.names) for one in work):
            at, elsewhere = next(self._defining(slot), (TOP, None))
            if elsewhere and elsewhere.is_helper:
                self.code[at].remove(elsewhere)
                cells.append(replace(elsewhere, is_helper=False))
            elif elsewhere:  # Two answers in one cell, which the starter code must not undo.
                self.filled.add(slot.at)
                self.code[slot.at] = list(work)
            work += [replace(elsewhere, is_helper=False)] if elsewhere else []
        if work:
            name = str(slot.name)
            self.answers[name] = "\n\n".join(one.source for one in work)
            self.bare_answers[name] = "\n\n".join(one.source for one in work if not one.is_helper)

    def _settle_text(self, slot: Slot, start: int) -> None:
        """Under another tool, a learner wrote in cells of their own, where the question now is."""
        cells = self._text.pop(start, [])
        if any(one.at == start and one.role in ("text", "question") for one in self._slots):
            cells += [one.source for one in self.code[start]]
        if cells:
            self.answers[str(slot.name)] = "\n\n".join(cells)

    def _defining(self, slot: Slot) -> Iterator[tuple[int, Placed]]:
        """Cells elsewhere that define what only this slot should, the last first."""
        for at in sorted(self.code.keys() - {slot.at}, reverse=True):
            for one in reversed(self.code[at]):
                if _defines(one, slot.own_names) and code_gist(one.source) != slot.gist:
                    yield at, one


def _defines(cell: Placed, names: frozenset[str]) -> bool:
    return bool(names_in(cell.source).defined & names)


def _without_copies(cells: Sequence[Placed], slot: Slot) -> list[Placed]:
    """A copy that was left as it came must not undo the work before it, nor a twin repeat it."""
    distinct: dict[str, Placed] = {}
    for cell in cells:
        distinct.setdefault(code_gist(cell.source), cell)
    untouched = [Placed(slot.source, is_helper=False)] if slot.gist in distinct else []
    return untouched + [cell for gist, cell in distinct.items() if gist and gist != slot.gist]


def _is_part(gist: str, slot: Slot) -> bool:
    """Whether it is the read-only cell, or a piece that was split off it."""
    return not gist or f"\n{gist}\n" in f"\n{slot.gist}\n"
