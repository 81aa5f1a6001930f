"""Keep a learner's notebook as they last saved it, and as it was whenever that may be graded."""

import json
import zlib
from datetime import datetime
from http import HTTPStatus

from lessonrun.course.window import Window
from lessonrun.digests import digest
from lessonrun.lesson.ids import name_of, split_question, without_marker
from lessonrun.lesson.notebook import Notebook, tidied
from lessonrun.remote.protocol import SavedNotebook
from lessonrun.server.answers.sitting import Sitting, moment, update_sitting
from lessonrun.server.edition import OwnLesson
from lessonrun.server.errors import Refusal
from lessonrun.server.store import Store

_NO_WORK = digest([])


def save_notebook(
    store: Store, sitting: Sitting, own: OwnLesson, window: Window, sent: SavedNotebook, now: float
) -> None:
    """Store a notebook, unless that would replace work from another computer."""
    try:
        work = _own_work(notebook := tidied(sent.notebook), own)
    except ValueError as error:
        raise Refusal(f"That is not a notebook: {error}.") from error
    query = "SELECT own, changed, writer FROM notebooks WHERE sitting = ? AND revision = ?"
    rows = store.sql(query, sitting.id, sitting.revision)
    before, changed, writer = rows[0] if rows else (_NO_WORK, None, sent.writer)
    is_level = sent.revision == sitting.revision or (sent.revision and writer == sent.writer)
    if not is_level and before not in (work, _NO_WORK):
        raise Refusal("The notebook has been changed on another computer.", HTTPStatus.CONFLICT)
    packed = zlib.compress(json.dumps(notebook).encode(), 1)
    changes = {"changed": now, "touched": now} if work != before else {}
    row = changes.get("changed", changed), work, sent.writer, sent.saved_at.isoformat(), packed
    is_early = window.first_deadline is None or moment(now) <= window.first_deadline
    with store.transaction():
        spare = "FROM notebooks WHERE sitting = ? AND revision = ? AND NOT is_handed_in AND ?"
        gone = store.sql(f"SELECT length(notebook) {spare}", sitting.id, sitting.revision, is_early)
        store.sql(f"DELETE {spare}", sitting.id, sitting.revision, is_early)
        query = "INSERT INTO notebooks VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?)"
        store.sql(query, sitting.id, sitting.revision + 1, now, *row)
        size = sitting.size + len(packed) - sum(length for (length,) in gone)
        update_sitting(store, sitting.id, revision=sitting.revision + 1, size=size, **changes)


def saved_notebook(store: Store, sitting: int, by: float) -> SavedNotebook | None:
    """Return the last notebook that had come by a time."""
    query = """SELECT revision, writer, saved_at, notebook FROM notebooks
        WHERE sitting = ? AND received <= ? ORDER BY revision DESC LIMIT 1"""
    for revision, writer, saved_at, packed in store.sql(query, sitting, by):
        notebook, when = json.loads(zlib.decompress(packed)), datetime.fromisoformat(saved_at)
        query = "SELECT max(revision * is_handed_in) FROM notebooks WHERE sitting = ?"
        ((last,),) = store.sql(query, sitting)
        return SavedNotebook(
            notebook=notebook, revision=revision, writer=writer, saved_at=when, handed_in=last
        )
    return None


def _own_work(notebook: Notebook, own: OwnLesson) -> str:
    """Return a digest of the cells that the learner has written, which no lesson update changes."""
    cells = (one for one in notebook["cells"] if not split_question(one["source"]))
    return digest(
        [
            (name_of(cell), cell["cell_type"], body, cell.get("attachments") or {})
            for cell in cells
            if (body := without_marker(cell["source"]).strip()) not in own.given
        ]
    )
