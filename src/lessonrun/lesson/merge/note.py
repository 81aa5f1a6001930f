"""The note in a learner's copy that says what updates have changed. It stays until it is read."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import PurePath

from lessonrun.lesson.notebook import Notebook, as_mapping

UPDATE_NOTE = "lessonrun_update"


@dataclass(frozen=True)
class Change:
    """Something that an update did to a cell, a question or a file."""

    text: str
    code: str | None = None
    """The lesson's new version of a cell, if the learner's was kept instead."""


def with_note(copy: Notebook, changes: Iterable[Change], backup: PurePath | None) -> Notebook:
    """The copy with these changes added to its note. `backup` is relative to its folder."""
    note = as_mapping(copy["metadata"].get(UPDATE_NOTE))
    unread = note["changes"] if isinstance(note.get("changes"), list) else []
    added = [one for one in map(asdict, changes) if one not in unread]
    note = note | {"changes": [*unread, *added]} | ({"backup": backup.as_posix()} if backup else {})
    return copy | {"metadata": copy["metadata"] | {UPDATE_NOTE: note}}
