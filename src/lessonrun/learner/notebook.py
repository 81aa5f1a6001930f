"""A notebook that someone is working in, and how a kernel finds it.

It may have copied cells or a damaged question, which `load_lesson` refuses. Here they must not stop
the rest from working.
"""

import os
import posixpath
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import dropwhile, islice
from pathlib import Path
from typing import Self

from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.lesson.finding import is_notebook
from lessonrun.lesson.ids import name_of, require_safe, split_question
from lessonrun.lesson.load import lesson_settings
from lessonrun.lesson.model import LessonSettings
from lessonrun.lesson.notebook import Notebook, held_pictures, read_notebook, tidied
from lessonrun.lesson.original import released_cells, released_files, released_starters
from lessonrun.lesson.question_yaml.read import load
from lessonrun.lesson.variants import Variant, split_variant
from lessonrun.questions.respelling import texts_in
from lessonrun.render.markdown import RichText
from lessonrun.render.pictures import Pictures, pictures_named
from lessonrun.submission.carried import HAND_IN_SUFFIX

_MOST_FOLDERS = 200


@dataclass(frozen=True)
class OpenNotebook:
    """A notebook as it was last saved, or as its editor last showed it."""

    path: Path
    notebook: Notebook
    modified: float

    @classmethod
    def from_editor(cls, path: Path, notebook: Notebook) -> Self:
        try:
            return cls(path, tidied(notebook), time.time())
        except ValueError as error:
            raise LessonrunError(f"This notebook cannot be read: {error}.") from error

    @cached_property
    def settings(self) -> LessonSettings:
        try:
            return lesson_settings(self.notebook["metadata"], self.path)
        except ValueError as error:
            raise LessonrunError(str(error)) from error

    @property
    def lesson_id(self) -> str:
        try:
            return require_safe(self.settings.id) if self.settings.id else self.path.stem
        except ValueError as error:
            raise LessonrunError(f"metadata.lessonrun: {error}") from error

    @property
    def is_authors(self) -> bool:
        """Whether it is the lesson itself, in which the forms are a preview."""
        return not (self.settings.released or self.settings.journal)

    @cached_property
    def names(self) -> list[str | None]:
        """Each cell's checkpoint or question."""
        return [name_of(cell) for cell in self.notebook["cells"]]

    @cached_property
    def code(self) -> list[tuple[str, str | None]]:
        """Each code cell's source, and its checkpoint."""
        cells = zip(self.notebook["cells"], self.names, strict=True)
        return [(cell["source"], name) for cell, name in cells if cell["cell_type"] == "code"]

    @cached_property
    def starters(self) -> dict[str, str]:
        """By checkpoint, its code as it was released."""
        return released_starters(self.notebook)

    @cached_property
    def materials(self) -> str:
        """A digest of the code and data that it was released with. Only an update changes it."""
        cells = (one for one in released_cells(self.notebook) or () if one["cell_type"] == "code")
        code = [one["source"] for one in cells if not split_question(one["source"])]
        return digest(code, released_files(self.notebook))

    @cached_property
    def pictures(self) -> Pictures:
        return Pictures(self.path.parent, held_pictures(self.notebook))

    @property
    def rich(self) -> RichText:
        return RichText(self.pictures, loads_from_the_web=True)

    def cells(self, checkpoint: str) -> list[str]:
        """The sources of a checkpoint's cells, of which copying or splitting makes several."""
        return [source for source, name in self.code if name == checkpoint]

    def below(self, checkpoint: str) -> list[tuple[str, str | None]]:
        """The part of `code` that comes after a checkpoint."""
        return list(dropwhile(lambda cell: cell[1] != checkpoint, self.code))[1:]

    def variant(self, text: str | None = None) -> Variant | None:
        """The author's own, from this YAML or else from the `%%variant` cell."""
        declared = (text, *(split_variant(source) for source, _ in self.code))
        found = next((one for one in declared if one is not None), None)
        return None if found is None else Variant.draw(found, self.lesson_id, self.settings.learner)

    def missing_files(self) -> str | None:
        """Tell the learner which of the lesson's files are not here, and how to get them."""
        folder = self.path.parent
        if released := released_files(self.notebook):
            missing = [name for name in released if not (folder / name).exists()]
            shown = set(map(posixpath.normpath, self._pictures_shown() if missing else ()))
            missing = [name for name in missing if name not in shown]  # No code needs those.
        else:  # A copy from release 0.1 has only the lesson's globs.
            missing = [glob for glob in self.settings.files if not _matches_any(folder, glob)]
        if not (missing and self.settings.released):
            return None
        return (
            f"This lesson's code needs files that are not on this computer: {', '.join(missing)} "
            "(from this notebook's folder). Copy the whole folder that you got the lesson in, or "
            f"make it again with `lessonrun start {self.lesson_id}`, and put this notebook in the "
            "place of the one there. Your answers are safe, and you can hand in without the files."
        )

    def _pictures_shown(self) -> Iterator[str]:
        for cell in self.notebook["cells"]:
            with suppress(ValueError):
                question = split_question(cell["source"])
                texts = texts_in(load(question[1])) if question else [cell["source"]]
                yield from (name for text in texts for name in pictures_named(text))

    def holds(self, source: str, cell_id: str | None) -> tuple[bool, bool]:
        cells = self.notebook["cells"]
        same = [cell for cell in cells if cell["source"].strip() == source.strip()]
        return bool(same), any(cell.get("id") == cell_id for cell in cells if cell_id)


def locate(folder: Path, named: str | None, source: str, cell_id: str | None) -> OpenNotebook:
    """The notebook with the running cell.

    The editor's name for it goes stale on a rename, and the kernel's `folder` may be above it.
    """
    if named and Path(named).is_absolute() and Path(named).parent.is_dir():
        folder = Path(named).parent
    hinted = read_saved(folder / Path(named).name) if named else None
    if hinted and any(hinted.holds(source, cell_id)):
        return hinted
    for within in [folder] if hinted else islice(_folders(folder), _MOST_FOLDERS):
        holding = [one for one in _notebooks(within) if any(one.holds(source, cell_id))]
        if best := max(holding, key=lambda one: one.holds(source, cell_id)[::-1], default=hinted):
            return best
    raise LessonrunError(
        f"This notebook was not found in {folder}. Save it there, and run the cell again."
    )


def relocate(known: OpenNotebook) -> OpenNotebook:
    """The same notebook as it is now saved, under whatever name."""
    if again := read_saved(known.path):
        return again
    for other in _notebooks(known.path.parent):
        with suppress(LessonrunError):
            if other.lesson_id == known.lesson_id and not other.path.stem.endswith(HAND_IN_SUFFIX):
                return other
    raise LessonrunError(f"The notebook is no longer in {known.path.parent}. Move it back.")


def read_saved(path: Path) -> OpenNotebook | None:
    try:
        status = path.stat()
        return _parsed(path, status.st_mtime_ns, status.st_size)
    except (LessonrunError, OSError):
        return None


def _matches_any(folder: Path, pattern: str) -> bool:
    with suppress(
        ValueError, NotImplementedError, IndexError
    ):  # It is no glob that `release` took.
        return any(any(place.glob(pattern)) for place in (folder, folder.parent))
    return True


def _folders(top: Path) -> Iterator[Path]:
    """A folder and those under it, the nearest first."""
    found = [top]
    for folder in found:  # It grows.
        yield folder
        with suppress(OSError):
            inner = sorted(one.path for one in os.scandir(folder) if one.is_dir())
            found += [path for path in map(Path, inner) if not path.name.startswith(".")]


def _notebooks(folder: Path) -> list[OpenNotebook]:
    """Working copies before hand-ins, and the newest first."""
    found = [
        p for p in folder.glob("*") if p.is_file() and (p.suffix == ".ipynb" or is_notebook(p))
    ]
    found.sort(key=lambda path: (HAND_IN_SUFFIX in path.stem, -path.stat().st_mtime))
    return list(filter(None, map(read_saved, found)))


@lru_cache(maxsize=1)
def _parsed(path: Path, modified: int, size: int) -> OpenNotebook:
    """Parse the notebook once for each save, since every press of a button asks for it."""
    return OpenNotebook(path, read_notebook(path), modified / 1e9)
