"""Lay a submission's cells out in the lesson's order, and find what was written for each answer.

A cell that is none of the lesson's is the learner's helper, and stays behind the one it follows.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import names_in, respelt, star_imports, statements
from lessonrun.lesson.variants import STAMP
from lessonrun.questions.solutions import PROMPTS, bare_code, written_lines
from lessonrun.submission.cells.matching import Matching
from lessonrun.submission.cells.outline import TOP, GivenCell
from lessonrun.submission.cells.restore import restore_cells
from lessonrun.submission.model import SubmittedCell
from lessonrun.submission.pictures import without_inline_pictures

_HOUSEKEEPING = re.compile(r"import |from [\w.]+ import |lessonrun\.|%hand_in|%load_ext ")


@dataclass(frozen=True)
class PlacedCell:
    source: str
    is_helper: bool


Layout = dict[int, list[PlacedCell]]
"""By a given cell's position, the learner's cells that run there."""


@dataclass(frozen=True)
class Written:
    """What a notebook holds in answer to a question."""

    text: str
    """With the helpers that follow the answer."""
    cells: tuple[str, ...]
    """The cells of the answer itself."""

    @property
    def alone(self) -> str:
        return "\n\n".join(self.cells)


class Alignment:
    def __init__(
        self, outline: Sequence[GivenCell], cells: Sequence[SubmittedCell], lesson: Lesson
    ) -> None:
        self.code: Layout = defaultdict(list)
        """By a given cell's position, the learner's code for it and their helpers after it."""
        self.filled: set[int] = set()
        """The positions at which the learner's cells run instead of the lesson's."""
        self.edits: dict[int, str] = {}
        """By position, each read-only cell that they edited, as they left it."""
        self.written: dict[str, Written] = {}
        """By question."""
        self.notes: list[str] = []
        self._outline = outline
        self._prose: dict[int, list[str]] = defaultdict(list)
        """By position, their Markdown cells there."""
        self._comments: dict[int, list[str]] = defaultdict(list)
        """By position, their cells there that hold only comments, or the starter code too."""

        matching = Matching(outline, restore_cells(cells, outline), lesson)
        self._place(matching)
        for given in outline:
            if given.position in self.filled:
                self.code[given.position] = _starter_first(self.code[given.position], given)
        answers = {one.name: (one, self._settle(one)) for one in outline if one.role == "answer"}
        recognised = {given.position for given in matching.homes.values()}
        for given in (one for one in outline if one.role == "question"):
            spec = lesson.questions[str(given.name)].spec
            if spec.answer_cell:
                cell, work = answers[spec.answer_cell]
                words = self._words_beside(cell, given) if spec.marked_by_hand else []
            elif spec.marked_by_hand:
                start = max((at for at in recognised if at <= given.position), default=TOP)
                work, words = [], self._words_in_place_of_a_form(start)
            else:
                continue
            if text := "\n\n".join([*(one.source for one in work), *words]):
                own = (*(one.source for one in work if not one.is_helper), *words)
                self.written[str(given.name)] = Written(without_inline_pictures(text), own)

    def _place(self, matching: Matching) -> None:
        after = TOP
        read_only = {one.position: one for one in self._outline if one.role == "read-only"}
        whole = {
            one.position for at, one in matching.homes.items() if matching.bare[at] == one.bare
        }
        for at, (cell, bare) in enumerate(zip(matching.cells, matching.bare, strict=True)):
            home = matching.homes.get(at)
            after = home.position if home else after
            if cell.kind == "text":
                if bare and bare not in PROMPTS and (home is None or home.role == "question"):
                    self._prose[after].append(cell.source.strip())
            elif cell.kind == "question" or STAMP.match(cell.source):
                continue
            elif home and home.role in ("answer", "editable"):
                self.filled.add(after)
                self._add(after, PlacedCell(cell.source, is_helper=False), home)
            elif after in read_only and _is_part(bare, read_only[after]):
                # Once the cell is there whole, a copy of it or of a part is there to be run.
                if after in whole and not home:
                    self._add(after, PlacedCell(cell.source, is_helper=True))
                elif after not in whole and (bare or home):
                    self._note_edit(read_only[after], cell.source)
            elif home and after in read_only:
                self._restore(home, cell.source)
            else:
                self._add(after, PlacedCell(cell.source, is_helper=True))

    def _add(self, position: int, cell: PlacedCell, home: GivenCell | None = None) -> None:
        bare = bare_code(cell.source)
        if bare:
            self.code[position].append(cell)
        is_starter = home and written_lines(cell.source) == written_lines(home.source)
        if not is_starter and bare in ("", home and home.bare):
            self._comments[position].append(cell.source)

    def _restore(self, given: GivenCell, edited: str) -> None:
        """Undo an edit to a read-only cell, but keep its imports and its new definitions."""
        theirs = names_in(given.source)
        original = [respelt(one) for one in statements(given.source)]
        added, rest = [], []
        for one in statements(edited):
            names = names_in(one)
            is_harmless = not (names.defined & theirs.bound or names.imported & theirs.defined)
            if respelt(one) not in original and is_harmless and (names.bound or star_imports(one)):
                added.append(one)
            else:
                rest.append(respelt(one))
        if not (added or rest) or rest != original:
            self._note_edit(given, edited)
        # What `import *` brings must not replace what the lesson's cell defines.
        above = max((c.position for c in self._outline if c.position < given.position), default=TOP)
        for one in added:
            position = above if star_imports(one) else given.position
            self.code[position].append(PlacedCell(one, is_helper=True))

    def _note_edit(self, given: GivenCell, source: str) -> None:
        which = f"cell {given.name}" if given.name else f"cell that begins {given.bare[:30]!r}"
        self.notes.append(f"The read-only {which} was edited, so the lesson's was used.")
        self.edits[given.position] = f"{self.edits.get(given.position, '')}\n{source}".lstrip("\n")

    def _settle(self, given: GivenCell) -> list[PlacedCell]:
        """The learner's work for an answer cell, with any helper that defines what it should."""
        cells = self.code[given.position] = [
            replace(one, is_helper=False) if _defines(one, given.names) else one
            for one in self.code[given.position]
        ]
        work = [one for one in cells if bare_code(one.source) != given.bare]
        if not any(_defines(one, given.names) for one in work):
            at, elsewhere = next(self._defining(given), (TOP, None))
            if elsewhere and elsewhere.is_helper:
                self.code[at].remove(elsewhere)
                cells.append(replace(elsewhere, is_helper=False))
            elif elsewhere:  # Two answers in one cell, which the starter code must not undo.
                self.filled.add(given.position)
                self.code[given.position] = list(work)
            work += [replace(elsewhere, is_helper=False)] if elsewhere else []
        return work

    def _defining(self, given: GivenCell) -> Iterator[tuple[int, PlacedCell]]:
        """Cells elsewhere that define what only this one should, the last first."""
        for at in sorted(self.code.keys() - {given.position}, reverse=True):
            for one in reversed(self.code[at]):
                if _defines(one, given.own_names) and bare_code(one.source) != given.bare:
                    yield at, one

    def _words_beside(self, cell: GivenCell, question: GivenCell) -> list[str]:
        """The comments and Markdown with which a learner answers in or under an answer cell."""
        places = (cell.position, question.position)
        return [text for at in places for text in (*self._comments[at], *self._prose[at])]

    def _words_in_place_of_a_form(self, start: int) -> list[str]:
        """The cells that a learner wrote under another tool, where the question now is."""
        words = self._prose.pop(start, [])
        if any(one.position == start and one.role in ("text", "question") for one in self._outline):
            code = [one.source for one in self.code[start] if not _is_housekeeping(one.source)]
            words += [*code, *self._comments[start]]
        return words


def _defines(cell: PlacedCell, names: frozenset[str]) -> bool:
    return bool(names_in(cell.source).defined & names)


def _is_housekeeping(source: str) -> bool:
    """Whether a cell only imports, or talks to lessonrun, and so is no answer in words."""
    found = statements(source)
    return bool(found) and "#" not in source and all(map(_HOUSEKEEPING.match, found))


def _starter_first(cells: Sequence[PlacedCell], given: GivenCell) -> list[PlacedCell]:
    """Put any untouched copy of the cell first, so that it does not undo the learner's work."""
    work = [
        one
        for one in cells
        if bare_code(one.source) != given.bare or (one.is_helper and given.role != "answer")
    ]
    return [PlacedCell(given.source, is_helper=False), *work] if len(work) < len(cells) else work


def _is_part(bare: str, given: GivenCell) -> bool:
    """Whether code is the given cell, or lines that were split off it."""
    return not bare or f"\n{bare}\n" in f"\n{given.bare}\n"
