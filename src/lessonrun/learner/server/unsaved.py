"""Bring a tab's unsaved edits into a copy that an update or another tab has rewritten."""

from pathlib import Path
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.learner.notebook import OpenNotebook
from lessonrun.lesson.merge.cells import MergedCells
from lessonrun.lesson.merge.note import with_note
from lessonrun.lesson.notebook import as_mapping, read_notebook, write_notebook
from lessonrun.lesson.original import released_cells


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
                return {"error": "Both edits are the learner's own, so they must choose."}
            updated = with_note(updated, clashes, None)
        write_notebook(path, updated)
    except LessonrunError as error:
        return {"error": str(error)}
    return {}
