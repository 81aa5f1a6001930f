"""Find the notebook that this kernel serves, and read what it can of it.

A learner's notebook may have copied cells or a damaged question, which `load_lesson` refuses. Here
they must not stop the rest from working.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.lesson.ids import checkpoint_id, require_safe, split_question
from lessonrun.lesson.load import lesson_settings
from lessonrun.lesson.model import LessonSettings, reference_folder
from lessonrun.lesson.notebook import Notebook, read_notebook
from lessonrun.lesson.question_yaml import read_spec
from lessonrun.questions.computed import Resolver
from lessonrun.questions.scoring import Question


@dataclass(frozen=True)
class Saved:
    """A notebook as it was last saved."""

    path: Path
    notebook: Notebook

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

    def question(self, name: str, text: str, ran: dict[str, str]) -> Question:
        """Read a question's YAML. `ran` has the cells as they were run, saved or not."""
        cells = {name: source for source, name in self.code if name} | ran
        reference = cache(reference_folder(self.path, self.lesson_id).read)
        resolver = Resolver(reference, self.settings.scorer, self.settings.synonyms, cells)
        return Question(name, read_spec(text, resolver), next(iter(resolver.faults), None))

    def questions(self) -> dict[str, Question]:
        found = {}
        for source, name in self.code:
            if name and (split := split_question(source)):
                with suppress(ValueError):
                    found[name] = self.question(name, split[1], {})
        return found

    def holds(self, source: str, cell_id: str | None) -> tuple[bool, bool]:
        cells = self.notebook["cells"]
        same = [cell for cell in cells if cell["source"].strip() == source.strip()]
        return bool(same), any(cell.get("id") == cell_id for cell in cells if cell_id)


def locate(folder: Path, named: str | None, source: str, cell_id: str | None) -> Saved:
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


def relocate(saved: Saved) -> Saved:
    """The same notebook as it is now, under whatever name."""
    if again := _read(saved.path):
        return again
    for other in _notebooks(saved.path.parent):
        with suppress(LessonrunError, ValueError):
            if other.lesson_id == saved.lesson_id and not other.settings.journal:
                return other
    raise LessonrunError(f"The notebook is no longer in {saved.path.parent}. Move it back.")


def _notebooks(folder: Path) -> list[Saved]:
    """Working copies before hand-ins, and the newest first."""
    paths = sorted(filter(Path.is_file, folder.glob("*.ipynb")), key=lambda p: -p.stat().st_mtime)
    return sorted(filter(None, map(_read, paths)), key=lambda one: "hand-in" in one.path.stem)


def _read(path: Path) -> Saved | None:
    try:
        return Saved(path, read_notebook(path))
    except LessonrunError:
        return None
