"""Keep the class server's copy of a learner's notebook level with the file on this computer."""

import socket
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path

from filelock import FileLock

from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.files import read_bytes, stamps_of, write_atomic
from lessonrun.lesson.merge.cells import MergedCells
from lessonrun.lesson.merge.note import Change, with_note
from lessonrun.lesson.notebook import Notebook, as_mapping, read_notebook, tidied, write_notebook
from lessonrun.lesson.original import released_cells
from lessonrun.records.formats import Document
from lessonrun.records.journal import BACKUPS
from lessonrun.remote.connection import Refused, as_json, ask
from lessonrun.remote.protocol import SavedNotebook, Seat, Status
from lessonrun.remote.sign_in import Link

_CLASH = "You changed the same lines on two computers. The cell has those {}. The others:"
_ELSEWHERE = (
    "You have worked on this notebook on another computer. Its cells are not being sent until "
    "that work is brought in: save, and run `lessonrun start`."
)


class _Agreed(Document):
    """The notebook as this computer and the server last both had it."""

    revision: int = 0
    name: str = ""
    content: str = ""
    """A digest of its cells, with their outputs."""
    notebook: Notebook | None = None
    """Without its outputs."""


class Mirror:
    """Sends the notebook as it is saved, and brings in what was done on another computer."""

    def __init__(self, folder: Path, seat: Seat) -> None:
        self._folder, self._route = folder, f"lessons/{seat.lesson}/notebook"
        self._file = folder / "sent.json"
        self._writer = digest(socket.gethostname(), str(folder.resolve()))
        self._sent: object = None

    def forget(self) -> None:
        """Take it that nothing was ever sent from here."""
        self._file.unlink(missing_ok=True)
        self._sent = None

    def has_news(self, path: Path) -> bool:
        return self._sent != stamps_of([path])

    def is_behind(self, status: Status) -> bool:
        return status.revision > self._agreed().revision

    def send(self, link: Link, path: Path, *, whole: bool = False) -> None:
        """Send the file if its cells have changed; or, if `whole`, even only their outputs."""
        if not (whole or self.has_news(path)):
            return
        with self._locked():
            stamp, agreed, notebook = (
                stamps_of([path]),
                self._agreed(),
                _to_send(read_notebook(path)),
            )
            is_duplicate = (
                agreed.name not in ("", path.name) and path.with_name(agreed.name).exists()
            )
            if whole:
                is_new = agreed.content != digest(notebook["cells"])
            else:
                is_new = not is_duplicate and _written(agreed.notebook) != _written(notebook)
            if is_new:
                self._agree(self._post(link, path, notebook, agreed.revision), path, notebook)
            self._sent = stamp

    def bring_in(
        self, link: Link, path: Path, release: Notebook | None = None, edited: float | None = None
    ) -> list[Change]:
        """Merge the server's notebook into the file. In a clash, a hand-in or the last save wins.

        If the file has just been updated, give the `release` and when it was `edited` before that.
        """
        with self._locked():
            saved, mine = ask(link, self._route, SavedNotebook), read_notebook(path)
            theirs, base = tidied(saved.notebook), self._agreed().notebook
            other = theirs
            if release:
                other, base = _updated(theirs, release), base and _updated(base, release)
            elif released_cells(theirs) != released_cells(mine):
                raise LessonrunError(_ELSEWHERE)
            is_older = (edited or path.stat().st_mtime) < saved.saved_at.timestamp()
            is_handed_in = saved.handed_in > self._agreed().revision
            winner, loser = (other, mine) if is_older or is_handed_in else (mine, other)
            said = _CLASH.format("that you handed in" if is_handed_in else "that were saved last")
            merged = MergedCells(winner, loser, base=base["cells"] if base else None)
            changes = [Change(said, one.code) for one in merged.changes if one.code]
            result = mine | {"cells": merged.cells}
            if changes:
                backup = Path(BACKUPS, f"before-revision-{saved.revision}")
                write_atomic(self._folder / backup / path.name, read_bytes(path))
                result = with_note(result, changes, self._folder.relative_to(path.parent) / backup)
            if changes or _written(result) != _written(mine):
                write_notebook(path, result)
                changes.insert(0, Change("Your work was brought in from the class server."))
            self._agree(saved.revision, path, theirs)
            self._sent = None
            return changes

    def _post(self, link: Link, path: Path, notebook: Notebook, revision: int) -> int:
        when = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        saved = SavedNotebook(
            notebook=notebook, revision=revision, writer=self._writer, saved_at=when
        )
        try:
            return ask(link, self._route, Status, saved).revision
        except Refused as error:
            if error.status == HTTPStatus.CONFLICT:
                raise Refused(_ELSEWHERE, error.status) from error
            lighter = _without_outputs(notebook)
            if error.status != HTTPStatus.REQUEST_ENTITY_TOO_LARGE or lighter == notebook:
                raise
            return self._post(link, path, lighter, revision)  # Grading makes the outputs again.

    def _agreed(self) -> _Agreed:
        with suppress(OSError, ValueError):
            return _Agreed.model_validate_json(self._file.read_bytes())
        return _Agreed()

    def _agree(self, revision: int, path: Path, notebook: Notebook) -> None:
        content, bare = digest(notebook["cells"]), _without_outputs(notebook)
        agreed = _Agreed(revision=revision, name=path.name, content=content, notebook=bare)
        write_atomic(self._file, as_json(agreed))

    def _locked(self) -> FileLock:
        return FileLock(self._folder / "sent.lock")


def _to_send(notebook: Notebook) -> Notebook:
    """Leave out the journal, which the server has, and the state of any widgets."""
    metadata = {key: one for key, one in notebook["metadata"].items() if key != "widgets"}
    own = {
        key: one for key, one in as_mapping(metadata.get("lessonrun")).items() if key != "journal"
    }
    return notebook | {"metadata": metadata | {"lessonrun": own}}


def _written(notebook: Notebook | None) -> object:
    cells = notebook["cells"] if notebook else ()
    return [(one["cell_type"], one["source"], one.get("attachments") or {}) for one in cells]


def _without_outputs(notebook: Notebook) -> Notebook:
    cells = [one | {"outputs": []} if "outputs" in one else one for one in notebook["cells"]]
    return notebook | {"cells": cells}


def _updated(copy: Notebook, release: Notebook) -> Notebook:
    return release | {"cells": MergedCells(copy, release).cells}
