"""Work out what releasing a lesson into a folder would write there, and then write it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from lessonrun.digests import file_digest
from lessonrun.errors import LessonrunError
from lessonrun.files import read_bytes, write_atomic
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.merge.cells import MergedCells
from lessonrun.lesson.merge.note import UPDATE_NOTE, Change, with_note
from lessonrun.lesson.merge.pairing import Cell
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook, as_mapping, read_notebook, write_notebook
from lessonrun.lesson.original import released_files
from lessonrun.lesson.question_yaml import load, read_question
from lessonrun.questions.computed import Resolver
from lessonrun.questions.judging import Question
from lessonrun.questions.marks import join
from lessonrun.questions.respelling import labels_of
from lessonrun.records.journal import Entry, journal_for, work_folder
from lessonrun.submission.carried import HAND_IN_SUFFIX, with_answers
from lessonrun.submission.corrections import corrections
from lessonrun.submission.progress import Progress


def find_copy(lesson: Lesson, out: Path) -> Path:
    """Where the lesson's copy is under `out`, even if it was renamed, or else where it belongs."""
    place = (out / lesson.layout()[lesson.path.resolve()]).with_suffix(".ipynb")
    return place if place.exists() else next(_copies_in(place.parent, lesson.id), place)


def _copies_in(folder: Path, lesson_id: str) -> Iterator[Path]:
    """The newest first, and separate hand-in files last."""
    paths = sorted(
        filter(Path.is_file, folder.glob("*.ipynb")),
        key=lambda path: (path.stem.endswith(HAND_IN_SUFFIX), -path.stat().st_mtime),
    )
    return (path for path in paths if read_copy(path, lesson_id))


def read_copy(path: Path, lesson_id: str) -> Notebook | None:
    """The notebook at a path, if it is a learner's copy of this lesson."""
    with suppress(LessonrunError):
        notebook = read_notebook(path)
        own = as_mapping(notebook["metadata"].get("lessonrun"))
        return notebook if own.get("id") == lesson_id and own.get("released") else None
    return None


class Update:
    """A new release, merged with whatever is in the folder. Only `write` changes anything."""

    def __init__(self, lesson: Lesson, new: Notebook, out: Path) -> None:
        self.path, self.notebook = find_copy(lesson, out), new
        self.existed = self.path.exists()
        self.changes: list[Change] = []
        self.kept_cells: list[Cell] = []
        self.kept_files: list[Path] = []
        self.dropped_files: list[Path] = []
        """Those that the lesson no longer lists. They stay, since another lesson may."""
        self.other_copies = [
            path for path in _copies_in(self.path.parent, lesson.id) if path != self.path
        ]
        self.warnings: list[str] = []
        self.replaced: list[Path] = []
        """The files that are backed up first."""
        self.backups = work_folder(self.path.parent, lesson.id) / "backups"
        self.backup: Path | None = None
        self._files: dict[Path, Path] = {}
        self._corrections: list[Entry] = []
        self._out, self._has_work = out, self.existed
        self._old = old = read_copy(self.path, lesson.id)
        carried = old and old["metadata"]["lessonrun"].get("journal")
        self.journal = journal_for(self.path, lesson.id, carried if type(carried) is list else ())
        if old:
            self._merge(old, new)
        elif self.existed:
            self.changes.append(
                Change("The file there was no copy of this lesson, and is replaced.")
            )
        self._merge_files(lesson, released_files(old) if old else {})
        if old and any(place.exists() for place in self._files):
            self.warnings += _unmoved_keys(lesson, old, new)
        self.changes = list(dict.fromkeys(self.changes))
        self.replaced += [self.path] if self._has_work and self.changes else []

    def write(self) -> None:
        if self.replaced:
            self.backup = self.backups / datetime.now().strftime("%Y-%m-%d-%H%M%S-%f")
            for path in self.replaced:
                write_atomic(self.backup / path.relative_to(self._out), read_bytes(path))
        for place, file in self._files.items():
            write_atomic(place, file.read_bytes())
        notebook = self.notebook
        if self._old and self.backup:
            backup = self.backups if UPDATE_NOTE in notebook["metadata"] else self.backup
            notebook = with_note(notebook, self.changes, backup.relative_to(self.path.parent))
        if self._corrections:
            self.journal.append(*self._corrections)
        if not self._old or self.changes or notebook["metadata"] != self._old["metadata"]:
            has_answers = self._old and self.journal.read()
            write_notebook(
                self.path, with_answers(notebook, self.journal) if has_answers else notebook
            )

    def _merge(self, old: Notebook, new: Notebook) -> None:
        merged = MergedCells(old, new)
        own = old["metadata"]["lessonrun"]
        carried = {key: own[key] for key in ("journal",) if key in own}
        theirs = {key: old["metadata"][key] for key in ("kernelspec",) if key in old["metadata"]}
        settings = {"lessonrun": new["metadata"]["lessonrun"] | carried}
        metadata = old["metadata"] | new["metadata"] | theirs | settings
        self.notebook = new | {"cells": merged.cells, "metadata": metadata}
        self.kept_cells = merged.kept
        self._has_work = bool(self.journal.read()) or not merged.was_untouched
        self.changes += [*self._merge_questions(old, new), *merged.changes]

    def _merge_questions(self, old: Notebook, new: Notebook) -> Iterator[Change]:
        before, now = _sealed_questions(old), _sealed_questions(new)
        questions = lesson_from(new, self.path).questions
        progress = Progress(self.journal.read(), questions)
        for name, question in questions.items():
            was = _read(name, before.get(name, ""))
            if was is None:
                yield Change(f"The question “{question.title}” was added.")
            elif load(before[name]) != load(now[name]):
                entries = []
                if was.version != question.version:
                    entries = corrections(question, progress, labels_of(was.spec))
                self._corrections += entries
                progress.catch_up([*self.journal.read(), *self._corrections])
                advice = " Look at your answer to it again." if entries else ""
                yield Change(f"The question “{question.title}” was changed.{advice}")
        for name in before.keys() - now.keys():
            if was := _read(name, before[name]):
                yield Change(f"The question “{was.title}” was removed.")

    def _merge_files(self, lesson: Lesson, released: dict[str, str]) -> None:
        """A file arrives unless only the learner has changed it. Theirs is then backed up."""
        unlisted = dict(released)
        for file, within in list(lesson.layout().items())[1:]:
            place = self._out / within
            was = unlisted.pop(Path(os.path.relpath(place, self.path.parent)).as_posix(), None)
            if not place.exists():
                self._files[place] = file
                if self._old:
                    self.changes.append(Change(f"The file {within.as_posix()} was added."))
                continue
            theirs, now = file_digest(place), file_digest(file)
            if theirs != now == was:
                self.kept_files.append(place)
            elif theirs != now:
                self._files[place] = file
                self.replaced += [] if theirs == was else [place]
                yours = "" if theirs == was else " Yours is in the backup."
                self.changes.append(Change(f"The file {within.as_posix()} was changed.{yours}"))
        places = (Path(os.path.normpath(self.path.parent / name)) for name in unlisted)
        self.dropped_files = [place for place in places if place.is_file()]


def _unmoved_keys(lesson: Lesson, old: Notebook, new: Notebook) -> Iterator[str]:
    """A warning for new data: keys that come from reference records do not follow it unasked."""
    before, now = _sealed_questions(old), _sealed_questions(new)
    computed = [name for name, question in lesson.questions.items() if question.sources]
    if computed and all(before.get(name) == now[name] for name in computed):
        yield (
            f"A file has changed, and {join(computed)} may take a key from it. If you have not "
            "run `lessonrun check --update` since, do so and release again."
        )


def _sealed_questions(notebook: Notebook) -> dict[str, str]:
    return dict(filter(None, (split_question(cell["source"]) for cell in notebook["cells"])))


def _read(name: str, text: str) -> Question | None:
    try:
        return read_question(name, text, Resolver(lambda checkpoint: None))
    except ValueError:
        return None
