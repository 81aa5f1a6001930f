"""Work out what releasing a lesson into a folder would write there, and then write it."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lessonrun.authoring.update_questions import Asked, MergedQuestions
from lessonrun.digests import file_digest
from lessonrun.files import read_bytes, write_atomic
from lessonrun.lesson.files import relative
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.merge.cells import MergedCells
from lessonrun.lesson.merge.note import UPDATE_NOTE, Change, with_note
from lessonrun.lesson.merge.pairing import Cell
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook, write_notebook
from lessonrun.lesson.original import released_files
from lessonrun.records.journal import BACKUPS, Entry, journal_for, new_backup, work_folder
from lessonrun.remote.protocol import Seat
from lessonrun.submission.carried import with_answers
from lessonrun.submission.copies import copies_in, copy_at, moved_copy, read_copy
from lessonrun.submission.own_files import carried_files, is_as_released

_MOVED = "The notebook had been moved to {}. This copy has its work and the data, so go on here."


def find_copy(lesson: Lesson, out: Path) -> Path:
    """Where the lesson's copy is under `out`, even if it was renamed, or else where it belongs."""
    return copy_at((out / lesson.layout()[lesson.path.resolve()]).with_suffix(".ipynb"), lesson.id)


class Update:
    """A new release, merged with whatever is in the folder. Only `write` changes anything."""

    def __init__(
        self, lesson: Lesson, new: Notebook, out: Path, earlier: Notebook | None = None
    ) -> None:
        """`earlier` is their copy as it is on another computer, if there is none here."""
        self.path, self.notebook = find_copy(lesson, out), new
        self.existed = self.path.exists()
        self.changes: list[Change] = []
        self.kept_cells: list[Cell] = []
        self.kept_files: list[Path] = []
        self.dropped_files: list[Path] = []
        """Those that the lesson no longer lists. They stay, since another lesson may."""
        self.other_copies = [
            path for path in copies_in(self.path.parent, lesson.id) if path != self.path
        ]
        self.warnings: list[str] = []
        self.replaced: list[Path] = []
        """The files that are backed up first."""
        self.backups = work_folder(self.path.parent, lesson.id) / BACKUPS
        self.backup: Path | None = None
        self._files: dict[Path, Callable[[], bytes]] = {}
        self._corrections: list[Entry] = []
        self._out, self._lesson_id, self._has_work = out, lesson.id, self.existed
        moved = None if self.existed else moved_copy(self.path, lesson.id, out)
        self._old = old = read_copy(moved or self.path, lesson.id)
        if moved:
            self.existed = True
            self.other_copies.append(moved)
            self.changes.append(Change(_MOVED.format(moved.relative_to(out).as_posix())))
        carried = old and old["metadata"]["lessonrun"].get("journal")
        self.journal = journal_for(self.path, lesson.id, carried if type(carried) is list else ())
        self._merge_files(lesson, released_files(had) if (had := old or earlier) else {})
        if old:
            self._merge(lesson, old, new)
        elif self.existed:
            self.changes.append(
                Change("The file there was no copy of this lesson, and is replaced.")
            )
        self.changes = list(dict.fromkeys(self.changes))
        self.replaced += [self.path] if self._has_work and self.changes and not moved else []

    def write(self) -> None:
        if self.replaced:
            self.backup = new_backup(self.path.parent, self._lesson_id)
            for path in self.replaced:
                write_atomic(self.backup / path.relative_to(self._out), read_bytes(path))
        for place, content in self._files.items():
            write_atomic(place, content())
        notebook = self.notebook
        if self._old and self._has_work and self.changes:
            backup = self.backups if UPDATE_NOTE in notebook["metadata"] else self.backup
            shown = backup.relative_to(self.path.parent) if backup and self.backup else None
            notebook = with_note(notebook, self.changes, shown)
        if self._corrections:
            self.journal.append(*self._corrections)
        if not self._old or self.changes or notebook["metadata"] != self._old["metadata"]:
            has_answers = self._old and self.journal.read()
            write_notebook(
                self.path, with_answers(notebook, self.journal) if has_answers else notebook
            )

    def _merge(self, lesson: Lesson, old: Notebook, new: Notebook) -> None:
        merged = MergedCells(old, new)
        own = old["metadata"]["lessonrun"]
        carried = {key: own[key] for key in ("journal",) if key in own}
        theirs = {key: old["metadata"][key] for key in ("kernelspec",) if key in old["metadata"]}
        settings = {"lessonrun": new["metadata"]["lessonrun"] | carried}
        metadata = old["metadata"] | new["metadata"] | theirs | settings
        self.notebook = new | {"cells": merged.cells, "metadata": metadata}
        self.kept_cells = merged.kept
        self._has_work = bool(self.replaced or self.journal.read()) or not merged.was_untouched
        has_new_data = any(place.exists() for place in self._files)
        asked = Asked.in_copy(old), Asked.in_copy(new, lesson_from(new, lesson.path).questions)
        # The class server corrects the attempts that it has judged.
        attempts = [] if Seat.of(new) else self.journal.read()
        questions = MergedQuestions(lesson, *asked, attempts, has_new_data)
        self._corrections = questions.entries
        self.changes[:0] = [*questions.changes, *merged.changes]
        self.warnings += questions.warnings
        if (whose := own.get("learner")) and whose != lesson.settings.learner:
            self.warnings.append(f"{self.path} was the copy of {whose}, whose work is in it.")

    def _merge_files(self, lesson: Lesson, released: dict[str, str]) -> None:
        """A file arrives unless only the learner has changed it. Theirs is then backed up."""
        unlisted, digests = dict(released), lesson.file_digests()
        restored = self._restore_own_files(lesson, released)
        for file, within in list(lesson.layout().items())[1:]:
            place, content = self._out / within, partial(lesson.released_bytes, file)
            was = unlisted.pop(name := relative(place, self.path.parent), None)
            now = digests[relative(file, lesson.path.resolve().parent)]
            theirs = file_digest(place) if place.exists() else None
            is_edited = theirs is not None and theirs not in (was, now)
            if lesson.takes(name) and (is_edited or name in restored):
                self._keep_own_file(place, content if was != now else None)
            elif theirs is None:
                self._files[place] = content
                if self._old:
                    self.changes.append(Change(f"The file {within.as_posix()} was added."))
            elif theirs != now == was:
                self.kept_files.append(place)
            elif theirs != now:
                self._files[place] = content
                self.replaced += [] if theirs == was else [place]
                yours = "" if theirs == was else " Yours is in the backup."
                self.changes.append(Change(f"The file {within.as_posix()} was changed.{yours}"))
        places = (Path(os.path.normpath(self.path.parent / name)) for name in unlisted)
        self.dropped_files = [place for place in places if place.is_file()]

    def _restore_own_files(self, lesson: Lesson, released: dict[str, str]) -> set[str]:
        """Bring back the learner's files from their journal, if the folder has lost them."""
        restored = set()
        for name, kept in carried_files(self.journal.read()).items():
            place = Path(os.path.normpath(self.path.parent / name))
            is_lost = not place.exists() or file_digest(place) == released.get(name)
            if lesson.takes(name) and is_lost and not is_as_released(kept.data, released.get(name)):
                self._files[place] = partial(bytes, kept.data)
                self.changes.append(Change(f"Your {name} was brought back from this notebook."))
                restored.add(name)
        return restored

    def _keep_own_file(self, place: Path, new: Callable[[], bytes] | None) -> None:
        """A learner's own file is never replaced. A new starter goes beside it."""
        self.kept_files.append(place)
        if new:
            self._files[place.with_name(f"{place.name}.new")] = new
            said = f"{place.name} was changed. Yours stays, and the new one is {place.name}.new."
            self.changes.append(Change(f"The starter code in {said}"))
