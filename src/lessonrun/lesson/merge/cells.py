"""Merge a new release's cells with a learner's: the lesson's changes arrive, and theirs stay."""

import uuid
from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz import fuzz, process

from lessonrun.lesson.ids import name_of, split_question, without_marker
from lessonrun.lesson.merge.lines import merge_code, merge_text
from lessonrun.lesson.merge.note import Change
from lessonrun.lesson.merge.pairing import Cell, pair
from lessonrun.lesson.notebook import Notebook, section_of
from lessonrun.lesson.original import given_cells, released_cells, starters
from lessonrun.questions.solutions import YOUR_ANSWER

_TOP = -1
_SAME_LINE = 80
"""The likeness, in percent, of a line and its correction."""


class MergedCells:
    def __init__(self, copy: Notebook, new: Notebook, base: list[Cell] | None = None) -> None:
        """`base` is what both began as. By default, that is the copy's cells as released."""
        self.cells: list[Cell] = []
        self.kept: list[Cell] = []
        """Those of them that hold work from the copy."""
        self.changes: list[Change] = []
        known = base or released_cells(copy)
        self._is_guessed = known is None
        self._answer_cells = dict(starters(copy))
        self._new = new["cells"]
        base, theirs = known or list(given_cells(copy)), copy["cells"]
        self.was_untouched = [*map(_body, known or ())] == [*map(_body, theirs)]
        base = base + list(self._returned(base, theirs))
        in_copy = pair(base, theirs, by_id=True, least=85)
        in_new = pair(base, self._new, by_id=False, least=55)
        own = self._own_cells(base, theirs, in_copy, in_new)
        was = {now: at for at, now in in_new.items()}
        self._keep_all(own[_TOP])
        for position, cell in enumerate(self._new):
            if (at := was.get(position)) is None:
                self._take(position, "was added")
            elif at in in_copy:
                self._merge(base[at], theirs[in_copy[at]], position)
            elif name_of(cell) or _body(cell) != _body(base[at]):  # Else it stays deleted.
                self._take(position, "is back")
            self._keep_all(own[position])

    def _returned(self, base: list[Cell], theirs: list[Cell]) -> Iterator[Cell]:
        """The checkpoints that once left the lesson and are back, if the learner's was kept."""
        kept = set(map(name_of, theirs)) - set(map(name_of, base)) - {None}
        return (cell | {"id": ""} for cell in self._new if name_of(cell) in kept)

    def _own_cells(
        self, base: list[Cell], theirs: list[Cell], in_copy: dict[int, int], in_new: dict[int, int]
    ) -> dict[int, list[Cell]]:
        """Their cells that the new lesson lacks, by the position of the cell that each follows."""
        own: dict[int, list[Cell]] = defaultdict(list)
        origins, after = {position: at for at, position in in_copy.items()}, _TOP
        for position, cell in enumerate(theirs):
            if (at := origins.get(position)) is None:
                own[after].append(cell)
            elif at in in_new:
                after = in_new[at]
            elif not _is_locked(cell) and (self._is_guessed or _body(cell) != _body(base[at])):
                own[after].append(cell)
                self._note(after, cell, "has left the lesson. Yours is kept")
            else:
                self._note(after, cell, "was removed")
        return own

    def _merge(self, base: Cell, theirs: Cell, position: int) -> None:
        new = self._new[position]
        was, own, now = _body(base), _body(theirs), _body(new)
        is_known = not self._is_guessed or name_of(base) in self._answer_cells
        if own == now:
            self.cells.append(_as_released(theirs, new, own))
        elif _is_locked(new) and (was != now or split_question(new["source"])):
            edited = "" if own == was else ". Your edit to it is in the backup"
            self._take(position, f"was changed{edited}")
        elif not is_known:
            self._merge_without_base(theirs, position)
        elif own == was:
            self._take(position, "was changed")
        elif was == now:
            self._keep(_as_released(theirs, new, own))
        elif (both := self._with_both_edits(new, was, own)) is not None:
            self._keep(_as_released(theirs, new, both))
            self._note(position, new, "was changed, around what you wrote")
        else:
            self._keep_theirs(theirs, position)

    def _with_both_edits(self, new: Cell, was: str, own: str) -> str | None:
        if new["cell_type"] != "code":
            return merge_text(was, own, _body(new))
        others = [cell["source"] for cell in self.cells if cell["cell_type"] == "code"]
        return merge_code(was, own, _body(new), others)

    def _merge_without_base(self, theirs: Cell, position: int) -> None:
        """Choose between two versions of a cell, either of which may be the one that changed."""
        new = self._new[position]
        lines = _body(new).splitlines()
        is_correction = new["cell_type"] != "code" and all(
            process.extractOne(line, lines, scorer=fuzz.ratio, score_cutoff=_SAME_LINE)
            for line in filter(str.strip, _body(theirs).splitlines())
        )
        if is_correction and YOUR_ANSWER not in new["source"]:
            self._take(position, "was changed")
        else:
            self._keep_theirs(theirs, position)

    def _keep_theirs(self, theirs: Cell, position: int) -> None:
        new = self._new[position]
        if new["cell_type"] == "code" or YOUR_ANSWER in new["source"]:
            self._keep(_as_released(theirs, new, _body(theirs)))
            self._note(position, new, "is kept as you have it. The lesson's reads", _body(new))
        else:
            self._take(position, "was changed. Your version is below it")
            self._keep_all([theirs])

    def _take(self, position: int, what: str) -> None:
        self.cells.append(self._new[position])
        self._note(position, self._new[position], what)

    def _keep(self, cell: Cell) -> None:
        self.cells.append(cell)
        self.kept.append(cell)

    def _keep_all(self, cells: list[Cell]) -> None:
        """Keep cells as the learner's own, under new ids if theirs are taken."""
        for cell in cells:
            if not cell.get("id") or any(cell["id"] == c["id"] for c in (*self._new, *self.cells)):
                cell = cell | {"id": uuid.uuid4().hex[:12]}
            self.cells.append(cell)
            self.kept += [cell] if cell["source"].strip() else []

    def _note(self, position: int, cell: Cell, what: str, code: str | None = None) -> None:
        if not split_question(cell["source"]):
            section = section_of(self._new, position)
            kind = "A code cell" if cell["cell_type"] == "code" else "Text"
            where = f" under “{section}”" if section else ""
            self.changes.append(Change(f"{kind}{where} {what}{':' if code else '.'}", code))


def _body(cell: Cell) -> str:
    source = str(cell["source"])
    return (without_marker(source) if cell["cell_type"] == "code" else source).strip("\n")


def _is_locked(cell: Cell) -> bool:
    return cell["metadata"].get("editable") is False or bool(split_question(cell["source"]))


def _as_released(theirs: Cell, new: Cell, body: str) -> Cell:
    """The learner's cell with this body, and the id, checkpoint and pictures of the lesson's."""
    source = theirs["source"]
    if body != _body(theirs) or name_of(theirs) != name_of(new):
        is_marked = new["cell_type"] == "code" and new["source"].strip("\n") != _body(new)
        source = f"# checkpoint: {name_of(new)}\n{body}" if is_marked else body
    released = ("tags", "editable", "deletable")
    metadata = {key: value for key, value in theirs["metadata"].items() if key not in released}
    pictures = theirs.get("attachments", {}) | new.get("attachments", {})
    cell = theirs | {"id": new["id"], "source": source, "metadata": new["metadata"] | metadata}
    return cell | ({"attachments": pictures} if pictures and cell["cell_type"] != "code" else {})
