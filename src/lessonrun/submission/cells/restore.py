"""Undo the splitting and merging of cells, where it is plain what the cells were."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from lessonrun.lesson.names import compiles, names_in
from lessonrun.submission.cells.outline import Slot, code_gist
from lessonrun.submission.read import Piece

_CONTINUES = re.compile(r"\n*(?:[ \t)\]}]|(?:else|elif|except|finally)\b)")


def recut(pieces: Iterable[Piece], slots: Sequence[Slot]) -> list[Piece]:
    """A given cell that went unrecognised would run twice: as theirs, and as the lesson's."""
    found = _whole_statements(pieces)
    for slot in slots:
        if slot.role in ("fixed", "editable") and slot.gist:
            gists = [code_gist(piece.source) if piece.kind == "code" else None for piece in found]
            if slot.gist not in gists:
                found = _joined(found, gists, slot) or _parted(found, gists, slot, slots) or found
    return found


def _whole_statements(pieces: Iterable[Piece]) -> list[Piece]:
    whole: list[Piece] = []
    for piece in pieces:
        last = whole[-1] if whole else None
        if (
            last
            and last.kind == piece.kind == "code"
            and piece.marker in (None, last.marker)
            and _CONTINUES.match(piece.source)
            and not (compiles(last.source) and compiles(textwrap.dedent(piece.source)))
            and compiles(joined := f"{last.source}\n{piece.source}")
        ):
            whole[-1] = last.model_copy(update={"source": joined})
        else:
            whole.append(piece)
    return whole


def _joined(pieces: list[Piece], gists: Sequence[str | None], slot: Slot) -> list[Piece] | None:
    """With a run of cells that together are the slot made one."""
    for start in range(len(pieces)):
        rest, end = f"{slot.gist}\n", start
        while rest and end < len(pieces) and (gist := gists[end]) and rest.startswith(f"{gist}\n"):
            rest, end = rest[len(gist) + 1 :], end + 1
        if not rest:
            return [*pieces[:start], _as_given(slot), *pieces[end:]]
    return None


def _parted(
    pieces: list[Piece], gists: Sequence[str | None], slot: Slot, slots: Sequence[Slot]
) -> list[Piece] | None:
    """With a cell that is the slot and another of the lesson's cells made two."""
    others = {name for other in slots if other is not slot for name in other.own_names}
    for at, (piece, gist) in enumerate(zip(pieces, gists, strict=True)):
        if not gist or (piece.marker and piece.marker == slot.name):
            continue
        # Other lines that are added to a read-only cell are an edit, which must not stand.
        if slot.role == "editable" or piece.marker or names_in(piece.source).defined & others:
            for parts in _parts(piece, gist, slot):
                return [*pieces[:at], *parts, *pieces[at + 1 :]]
    return None


def _parts(piece: Piece, gist: str, slot: Slot) -> Iterator[list[Piece]]:
    given = slot.source.strip()
    if given not in piece.source:
        return
    if gist.startswith(f"{slot.gist}\n"):
        rest = piece.model_copy(update={"source": piece.source.replace(given, "", 1).strip("\n")})
        yield [_as_given(slot), rest]
    elif gist.endswith(f"\n{slot.gist}"):
        rest = piece.model_copy(update={"source": piece.source.rpartition(given)[0].rstrip()})
        yield [rest, _as_given(slot)]


def _as_given(slot: Slot) -> Piece:
    return Piece(kind="code", source=slot.source, marker=slot.name)
