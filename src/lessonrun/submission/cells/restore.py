"""Undo the splitting and merging of cells, where it is plain what the cells were."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from lessonrun.lesson.names import compiles, names_in
from lessonrun.questions.solutions import bare_code
from lessonrun.submission.cells.outline import GivenCell
from lessonrun.submission.model import SubmittedCell

_CONTINUES = re.compile(r"\n*(?:[ \t)\]}]|(?:else|elif|except|finally)\b)")


def restore_cells(
    cells: Iterable[SubmittedCell], outline: Sequence[GivenCell]
) -> list[SubmittedCell]:
    """Rejoin or split the learner's cells to match the lesson's, lest a given cell run twice."""
    found = _whole_statements(cells)
    for given in outline:
        if given.role in ("read-only", "editable") and given.bare:
            bare = [bare_code(cell.source) if cell.kind == "code" else None for cell in found]
            if given.bare not in bare:
                found = _joined(found, bare, given) or _parted(found, bare, given, outline) or found
    return found


def _whole_statements(cells: Iterable[SubmittedCell]) -> list[SubmittedCell]:
    whole: list[SubmittedCell] = []
    for cell in cells:
        last = whole[-1] if whole else None
        if (
            last
            and last.kind == cell.kind == "code"
            and cell.marker in (None, last.marker)
            and _CONTINUES.match(cell.source)
            and not (compiles(last.source) and compiles(textwrap.dedent(cell.source)))
            and compiles(joined := f"{last.source}\n{cell.source}")
        ):
            whole[-1] = last.model_copy(update={"source": joined})
        else:
            whole.append(cell)
    return whole


def _joined(
    cells: list[SubmittedCell], bare: Sequence[str | None], given: GivenCell
) -> list[SubmittedCell] | None:
    """Join a run of cells that together are the given cell. None if there is no such run."""
    for start in range(len(cells)):
        rest, end = f"{given.bare}\n", start
        while rest and end < len(cells) and (part := bare[end]) and rest.startswith(f"{part}\n"):
            rest, end = rest[len(part) + 1 :], end + 1
        if not rest:
            return [*cells[:start], _as_given(given), *cells[end:]]
    return None


def _parted(
    cells: list[SubmittedCell],
    bare: Sequence[str | None],
    given: GivenCell,
    outline: Sequence[GivenCell],
) -> list[SubmittedCell] | None:
    """Split the given cell off one that it was merged with. None if there is no such cell."""
    others = {name for other in outline if other is not given for name in other.own_names}
    for at, (cell, code) in enumerate(zip(cells, bare, strict=True)):
        if not code or (cell.marker and cell.marker == given.name):
            continue
        # Other lines that are added to a read-only cell are an edit, which must not stand.
        if given.role == "editable" or cell.marker or names_in(cell.source).defined & others:
            for parts in _parts(cell, code, given):
                return [*cells[:at], *parts, *cells[at + 1 :]]
    return None


def _parts(cell: SubmittedCell, bare: str, given: GivenCell) -> Iterator[list[SubmittedCell]]:
    text = given.source.strip()
    if text not in cell.source:
        return
    if bare.startswith(f"{given.bare}\n"):
        rest = cell.model_copy(update={"source": cell.source.replace(text, "", 1).strip("\n")})
        yield [_as_given(given), rest]
    elif bare.endswith(f"\n{given.bare}"):
        rest = cell.model_copy(update={"source": cell.source.rpartition(text)[0].rstrip()})
        yield [rest, _as_given(given)]


def _as_given(given: GivenCell) -> SubmittedCell:
    return SubmittedCell(kind="code", source=given.source, marker=given.name)
