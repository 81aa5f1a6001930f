"""Know a lesson of an assignment again, though the assignment may have been renamed."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lessonrun.files import file_names
from lessonrun.server.store import Store


def lesson_ids(
    store: Store, wanted: Sequence[tuple[str, str]]
) -> tuple[dict[tuple[str, str], int], list[str]]:
    """Give each assignment's lesson its permanent id. Also warn of work that is now for none."""
    with store.transaction():
        rows = store.sql("SELECT assignment, lesson, id FROM lessons")
        ids = {(assignment, lesson): number for assignment, lesson, number in rows}
        gone, new = ids.keys() - set(wanted), [one for one in wanted if one not in ids]
        for place in new:
            was = [one for one in gone if one[1] == place[1]]
            if len(was) == 1 == sum(one[1] == place[1] for one in new):  # It has been renamed.
                gone.remove(was[0])
                ids[place] = ids[was[0]]
                _move_marks(store.folder, was[0][0], *place)
                store.sql("UPDATE lessons SET assignment = ? WHERE id = ?", place[0], ids[place])
            else:
                query = "INSERT INTO lessons (id, assignment, lesson) VALUES (?, ?, ?)"
                own = store.id_for("lessons", *place) if rows else None
                ids[place] = store.insert(query, own, *place)
    worked_on = "SELECT 1 FROM sittings WHERE lesson = ? AND changed IS NOT NULL LIMIT 1"
    return ids, [
        f"The class server has work on {lesson!r} of {assignment}, which is not in the course any "
        f"more, and is not graded. If you renamed it, set metadata.lessonrun.id to {lesson!r}."
        for assignment, lesson in sorted(gone)
        if store.sql(worked_on, ids[assignment, lesson])
    ]


def _move_marks(out: Path, old: str, new: str, lesson: str) -> None:
    """Take a lesson's gradebook to its assignment's new name. `course` warns if that fails."""
    source, target = (
        Path(out, file_names([name])[name], file_names([lesson])[lesson]) for name in (old, new)
    )
    if source.is_dir() and not target.exists():
        with suppress(OSError):
            os.renames(source, target)
