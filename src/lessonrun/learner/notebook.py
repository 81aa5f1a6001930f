"""Find the notebook that this kernel serves, and read what it can of it.

A learner's notebook may have copied cells or a damaged question, which `load_lesson` refuses. Here
they must not stop the rest from working.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import dropwhile
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.lesson.ids import checkpoint_id, require_safe
from lessonrun.lesson.load import lesson_settings
from lessonrun.lesson.model import LessonSettings
from lessonrun.lesson.notebook import Notebook, is_notebook, read_notebook
from lessonrun.lesson.variants import Variant, split_variant


@dataclass(frozen=True)
class SavedNotebook:
    """A notebook as it was last saved."""

    path: Path
    notebook: Notebook
    modified: float

    @cached_property
    def settings(self) -> LessonSettings:
        try:
            return lesson_settings(self.notebook["metadata"], self.path)
        except ValueError as error:
            raise LessonrunError(str(error)) from error

    @property
    def lesson_id(self) -> str:
        return require_safe(self.settings.id) if self.settings.id else self.path.stem

    @cached_property
    def code(self) -> list[tuple[str, str | None]]:
        """Each code cell's source, and its checkpoint."""
        found = []
        for cell in self.notebook["cells"]:
            if cell["cell_type"] == "code":
                name = None
                with suppress(ValueError):
                    name = checkpoint_id(cell["source"], cell["metadata"].get("tags", []))
                found.append((cell["source"], name))
        return found

    def cells(self, checkpoint: str) -> list[str]:
        """The sources of a checkpoint's cells, of which copying or splitting makes several."""
        return [source for source, name in self.code if name == checkpoint]

    def below(self, checkpoint: str) -> list[tuple[str, str | None]]:
        """The part of `code` that comes after a checkpoint."""
        return list(dropwhile(lambda cell: cell[1] != checkpoint, self.code))[1:]

    def variant(self, text: str | None = None) -> Variant | None:
        """The author's own, from this YAML or else from the saved `%%variant` cell."""
        declared = (text, *(split_variant(source) for source, _ in self.code))
        found = next((one for one in declared if one is not None), None)
        return None if found is None else Variant.draw(found, self.lesson_id, self.settings.learner)

    def holds(self, source: str, cell_id: str | None) -> tuple[bool, bool]:
        cells = self.notebook["cells"]
        same = [cell for cell in cells if cell["source"].strip() == source.strip()]
        return bool(same), any(cell.get("id") == cell_id for cell in cells if cell_id)


def locate(folder: Path, named: str | None, source: str, cell_id: str | None) -> SavedNotebook:
    """The notebook with the running cell. Jupyter's name for it goes stale when it is renamed."""
    hinted = _read(folder / Path(named).name) if named else None
    if hinted and any(hinted.holds(source, cell_id)):
        return hinted
    holding = [one for one in _notebooks(folder) if any(one.holds(source, cell_id))]
    if best := max(holding, key=lambda one: one.holds(source, cell_id)[::-1], default=hinted):
        return best
    raise LessonrunError(
        f"This notebook was not found in {folder}. Save it, and run the cell again."
    )


def relocate(saved: SavedNotebook) -> SavedNotebook:
    """The same notebook as it is now, under whatever name."""
    if again := _read(saved.path):
        return again
    for other in _notebooks(saved.path.parent):
        with suppress(LessonrunError, ValueError):
            if other.lesson_id == saved.lesson_id and not other.settings.journal:
                return other
    raise LessonrunError(f"The notebook is no longer in {saved.path.parent}. Move it back.")


def _notebooks(folder: Path) -> list[SavedNotebook]:
    """Working copies before hand-ins, and the newest first."""
    found = [
        p for p in folder.glob("*") if p.is_file() and (p.suffix == ".ipynb" or is_notebook(p))
    ]
    paths = sorted(found, key=lambda path: -path.stat().st_mtime)
    return sorted(filter(None, map(_read, paths)), key=lambda one: "hand-in" in one.path.stem)


def _read(path: Path) -> SavedNotebook | None:
    try:
        status = path.stat()
        return _parsed(path, status.st_mtime_ns, status.st_size)
    except (LessonrunError, OSError):
        return None


@lru_cache(maxsize=1)
def _parsed(path: Path, modified: int, size: int) -> SavedNotebook:
    """Parse the notebook once for each save, since every press of a button asks for it."""
    return SavedNotebook(path, read_notebook(path), modified / 1e9)
