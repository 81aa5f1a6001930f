"""A lesson, as every command sees it."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from lessonrun.digests import file_digest
from lessonrun.errors import LessonrunError
from lessonrun.lesson.notebook import Notebook, read_notebook
from lessonrun.lesson.variants import Variant, vary
from lessonrun.prose.scorers.settings import DEFAULT_SCORER, ScorerSettings
from lessonrun.questions.computed import Resolver
from lessonrun.questions.judging import Question
from lessonrun.records.cell import CellRecord
from lessonrun.records.formats import LESSON_VERSION
from lessonrun.records.store import RecordFolder
from lessonrun.settings import Settings, Text, Texts, Tolerance

_LANGUAGE_OF_KERNEL = {"ir": "r", "julia": "julia", "bash": "bash", "octave": "octave"}


def _check_patterns(masks: tuple[str, ...]) -> tuple[str, ...]:
    for mask in masks:
        try:
            re.compile(mask)
        except re.error as error:
            raise ValueError(f"{mask!r} is not a regular expression: {error}.") from None
    return masks


class Comparison(Settings):
    """How `check` compares output that differs from run to run."""

    masks: Annotated[Texts, AfterValidator(_check_patterns)] = ()
    """Regular expressions, or the names of ready-made ones, for text to overlook."""
    tolerance: Tolerance | None = None
    """How far a printed number may be from the reference's."""


class LessonSettings(Comparison):
    """A notebook's `metadata.lessonrun`."""

    format_version: int = Field(LESSON_VERSION, alias="formatVersion")
    id: Text | None = None
    title: Text | None = None
    files: Texts = ()
    """Globs for the files that travel with the lesson, relative to its folder."""
    timeout: float | None = Field(None, gt=0)
    """Seconds that a cell may take."""
    scorer: ScorerSettings = DEFAULT_SCORER
    """Judges prose, in questions that name no scorer of their own."""
    synonyms: tuple[Texts, ...] = ()
    """Sets of words and phrases that mean the same throughout the lesson."""
    counts: Literal["last", "best"] = "last"
    """Which of a learner's attempts, within the limit, is graded."""
    released: bool = False
    """This is a learner's copy."""
    learner: Text | None = None
    """Whom the copy was released to, if to anyone in particular. Grading does not believe it."""
    variant: Text | None = None
    """The stamp of the copy's variant."""
    journal: tuple[Any, ...] = ()
    """In a learner's notebook, their journal's entries."""

    def resolver(
        self,
        records: Callable[[str], CellRecord | None],
        cells: Mapping[str, str],
        imposed_scorer: ScorerSettings | None = None,
    ) -> Resolver:
        """Make the `Resolver` that gives one question this lesson's defaults and records."""
        seed = (self.learner or "").strip().casefold()
        return Resolver(records, self.scorer, self.synonyms, cells, seed, imposed_scorer)


@dataclass(frozen=True, slots=True)
class Cell:
    """A code cell."""

    number: int
    """Its place among the notebook's code cells, from 1."""
    source: str
    tags: frozenset[str]
    checkpoint: str | None
    is_question: bool
    comparison: Comparison

    @property
    def name(self) -> str:
        return self.checkpoint or f"cell-{self.number:03}"


@dataclass(frozen=True)
class Lesson:
    """A parsed lesson: its settings, its code cells and its questions."""

    id: str
    path: Path
    title: str
    settings: LessonSettings
    kernel_name: str | None
    language: str | None
    cells: tuple[Cell, ...]
    questions: Mapping[str, Question]
    variant: Variant | None = None
    records: Mapping[str, CellRecord] | None = None
    """The records that computed keys come from, if not the reference records."""
    original: Notebook = field(default_factory=dict, repr=False, compare=False)
    """The notebook before its variant was filled in, without outputs and attachments."""
    scorer: str | None = None
    """The `--scorer` that judges its prose, in place of those that it names."""

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells if not cell.is_question)

    @property
    def max_points(self) -> float:
        return round(sum(question.spec.points for question in self.questions.values()), 4)

    @property
    def sources(self) -> set[str]:
        """The checkpoints whose output the questions take values from."""
        return {name for question in self.questions.values() for name in question.sources}

    @property
    def checkpoints(self) -> list[Cell]:
        """The cells that get a record."""
        return [cell for cell in self.cells if cell.checkpoint and not cell.is_question]

    @property
    def kernel_language(self) -> str:
        """The notebook's language, or else the one that its kernel's name suggests."""
        guess = _LANGUAGE_OF_KERNEL.get(str(self.kernel_name).partition("-")[0], "python")
        return (self.language or guess).lower()

    @property
    def is_python(self) -> bool:
        return "python" in self.kernel_language

    @property
    def names_a_kernel(self) -> bool:
        """Whether it asks for a particular kernel, and not just for Python."""
        return self.kernel_name not in (None, "python", "python3")

    @property
    def course(self) -> Path:
        return course_folder(self.path)

    @property
    def reference(self) -> RecordFolder:
        """The folder of the lesson's reference records."""
        return reference_folder(self.path, self.id)

    def record(self, checkpoint: str) -> CellRecord | None:
        """Return the record of a checkpoint, from which computed keys are taken."""
        return self.records.get(checkpoint) if self.records else self.reference.read(checkpoint)

    def files(self) -> dict[str, list[Path]]:
        """The files that each glob of `metadata.lessonrun.files` stands for."""
        folder = self.path.resolve().parent
        return {
            pattern: _expand(folder, pattern) or _expand(self.course, pattern)
            for pattern in self.settings.files
        }

    def layout(self) -> dict[Path, Path]:
        """Map the notebook, and then each listed file, to its path in a copy of the course."""
        paths = [self.path.resolve(), *(file for found in self.files().values() for file in found)]
        root = os.path.commonpath([self.course, *(path.parent for path in paths)])
        return {path: path.relative_to(root) for path in paths}

    def file_digests(self) -> dict[str, str]:
        """The digest of each listed file, by its path from the notebook's folder."""
        source, *files = self.layout()
        return {Path(os.path.relpath(f, source.parent)).as_posix(): file_digest(f) for f in files}

    @property
    def folder_in_copy(self) -> str:
        """The notebook's folder, relative to the root of a copy of the course."""
        return self.layout()[self.path.resolve()].parent.as_posix()

    def materials(self) -> dict[str, Path]:
        """Return the files that a learner's code may read, by path in a copy of the course."""
        layout = self.layout().items()
        return {place.as_posix(): file for file, place in layout if not self.holds_keys(file)}

    def require_files(self) -> None:
        for pattern in (pattern for pattern, found in self.files().items() if not found):
            raise LessonrunError(f"{self.path}: its files list {pattern!r}, which matches none.")

    def notebook(self) -> Notebook:
        """Read the whole notebook again, Markdown included, with the variant filled in."""
        return vary(read_notebook(self.path), self.id, self.settings.learner)[0]

    def holds_keys(self, file: Path) -> bool:
        """Whether a file is the lesson itself or a reference record, which give answers away."""
        return file == self.path.resolve() or file.is_relative_to(self.reference.path.parent)


def course_folder(notebook: Path) -> Path:
    """The parent of the nearest `lessons` folder, or else the notebook's own folder."""
    folders = notebook.resolve().parents
    return next((folder.parent for folder in folders if folder.name == "lessons"), folders[0])


def reference_folder(notebook: Path, lesson_id: str) -> RecordFolder:
    return RecordFolder(course_folder(notebook) / "checkpoints" / "reference" / lesson_id)


def _expand(folder: Path, pattern: str) -> list[Path]:
    pattern = pattern.replace("\\", "/")
    if Path(pattern).is_absolute():
        return []
    found = [folder] if pattern.strip("./") == "" else sorted(folder.glob(pattern))
    within = (inner for path in found for inner in (path, *sorted(path.rglob("*"))))
    return list(dict.fromkeys(path.resolve() for path in within if path.is_file()))
