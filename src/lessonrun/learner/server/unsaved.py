"""Bring a tab's unsaved edits into a copy that an update or another tab has rewritten."""

from pathlib import Path
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.files import read_bytes, write_atomic
from lessonrun.learner.notebook import OpenNotebook
from lessonrun.lesson.merge.cells import MergedCells
from lessonrun.lesson.merge.note import Change, with_note
from lessonrun.lesson.notebook import as_mapping, read_notebook, write_notebook
from lessonrun.lesson.original import released_cells
from lessonrun.records.journal import new_backup

_CLASH = "Two tabs or programs changed the same lines. The cell has one version. This is the other:"


def merge_unsaved(path: Path, message: dict[str, Any]) -> dict[str, Any]:
    """The message has the tab's notebook as it was last `saved`, and as it is `now`."""
    try:
        saved, now = (
            OpenNotebook.from_editor(path, as_mapping(message.get(key))).notebook
            for key in ("saved", "now")
        )
        updated = read_notebook(path)
        merged = MergedCells(now, updated, base=saved["cells"])
        updated["cells"] = merged.cells
        if clashes := [change for change in merged.changes if change.code]:
            if released_cells(updated) == released_cells(saved):
                clashes = [Change(_CLASH, change.code) for change in clashes]
            backup = new_backup(path.parent, OpenNotebook.from_editor(path, now).lesson_id)
            write_atomic(backup / path.name, read_bytes(path))
            updated = with_note(updated, clashes, backup.relative_to(path.parent))
        write_notebook(path, updated)
    except LessonrunError as error:
        return {"error": str(error)}
    return {}
