"""Recognise which of a submission's cells is which of the lesson's.

A cell is known by its marker, else by its text, else by the names it defines and its neighbours.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from rapidfuzz import fuzz

from lessonrun.lesson.model import Lesson
from lessonrun.lesson.names import names_in
from lessonrun.questions.solutions import bare_code
from lessonrun.submission.cells.outline import TOP, GivenCell, bare_text
from lessonrun.submission.model import SubmittedCell

T = TypeVar("T")

_LONGEST_COMPARED = 5000
_SIMILAR = 0.8
_NEIGHBOURS = 1.5
"""The score for lying between the same recognised cells. It is enough to place an answer."""


class Matching:
    def __init__(
        self, outline: Sequence[GivenCell], cells: Sequence[SubmittedCell], lesson: Lesson
    ) -> None:
        self.outline, self.cells = outline, list(cells)
        self.bare = [
            (bare_text if cell.kind == "text" else bare_code)(cell.source) for cell in cells
        ]
        self.homes: dict[int, GivenCell] = {}
        """By a cell's position, the lesson's cell that it is."""
        self._copies: set[int] = set()
        """Marked cells that repeat an earlier one exactly. They are run where they lie."""
        self._by_marker(lesson)
        self._by_text()
        self._by_score(self._sameness)
        self._by_score(self._likeness)

    def _by_marker(self, lesson: Lesson) -> None:
        named = {given.name: given for given in self.outline if given.name}
        seen: set[tuple[GivenCell, str]] = set()
        for at, cell in enumerate(self.cells):
            if (given := named.get(cell.marker or "")) is None:
                continue
            if given.role == "question" and cell.kind != "question":
                # nbgrader gives a question and the cell that answers it one id.
                given = named.get(lesson.questions[str(given.name)].spec.answer_cell or "", given)
            if cell.kind == "text" and given.role in ("answer", "editable"):  # A slip of the M key.
                self.cells[at] = cell.model_copy(update={"kind": "code"})
                self.bare[at] = bare_code(cell.source)
            is_starter = given.role == "answer" and self.bare[at] == given.bare
            if self.bare[at] and (given, self.bare[at]) in seen and not is_starter:
                self._copies.add(at)
            else:
                self.homes[at] = given
            seen.add((given, self.bare[at]))

    def _by_text(self) -> None:
        waiting = defaultdict(list)
        for given in self.outline:
            if given.role == "text":
                waiting[given.bare].append(given)
        last = TOP
        for at, cell in enumerate(self.cells):
            same = waiting.get(self.bare[at]) if cell.kind == "text" else None
            if same and at not in self.homes:
                self.homes[at] = given = next((one for one in same if one.position > last), same[0])
                same.remove(given)
            last = self.homes[at].position if at in self.homes else last

    def _by_score(self, score: Callable[[GivenCell, int, bool], float]) -> None:
        """Pair the learner's free code cells with the lesson's, the best pairs first."""
        taken = set(self.homes.values())
        outline = _with_gaps((given, given if given in taken else None) for given in self.outline)
        cells = _with_gaps((at, self.homes.get(at)) for at in range(len(self.cells)))
        pairs = [
            (found, given, at)
            for given, given_gap in outline
            if given.role not in ("text", "question")
            for at, gap in cells
            if self.cells[at].kind == "code"
            and at not in self._copies
            and (found := score(given, at, gap == given_gap))
        ]
        for _, given, at in sorted(pairs, key=lambda pair: -pair[0]):
            if at not in self.homes and given not in taken:
                self.homes[at] = given
                taken.add(given)

    def _sameness(self, given: GivenCell, at: int, neighbours: bool) -> float:
        return 1 + neighbours if self.bare[at] == given.bare else 0

    def _likeness(self, given: GivenCell, at: int, neighbours: bool) -> float:
        defined = names_in(self.cells[at].source).defined
        shared = len(defined & given.names) / len(given.names) if given.names else 0
        similar = (
            fuzz.ratio(self.bare[at][:_LONGEST_COMPARED], given.bare[:_LONGEST_COMPARED]) / 100
        )
        if given.role == "answer":
            score = shared + (2 if defined & given.own_names else 0)
            score += (2 * similar if similar > _SIMILAR else 0) + (_NEIGHBOURS if neighbours else 0)
            return score if score >= _NEIGHBOURS else 0
        is_an_answer = any(one.role == "answer" and defined & one.own_names for one in self.outline)
        is_an_edit = similar > _SIMILAR or (
            shared >= 0.5 and (neighbours or defined == given.names)
        )
        return shared + 2 * similar + neighbours if is_an_edit and not is_an_answer else 0


def _with_gaps(items: Iterable[tuple[T, GivenCell | None]]) -> list[tuple[T, int]]:
    """Each item that has no home yet, and the position of the last home before it."""
    gap, found = TOP, []
    for item, home in items:
        if home:
            gap = home.position
        else:
            found.append((item, gap))
    return found
