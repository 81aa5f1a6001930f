"""A lesson, as every command sees it."""

import hashlib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from lessonrun.digests import file_digest
from lessonrun.errors import LessonrunError
from lessonrun.lesson.files import expand, is_listed, relative, starter_of
from lessonrun.lesson.notebook import PICTURES, Notebook, read_notebook
from lessonrun.lesson.variants import Variant, vary
from lessonrun.prose.scorers.settings import DEFAULT_SCORER, ScorerSettings
from lessonrun.questions.authored import released_texts
from lessonrun.questions.computed import Resolver
from lessonrun.questions.judging import Question
from lessonrun.questions.solutions import strip_solutions
from lessonrun.records.cell import CellRecord
from lessonrun.records.formats import LESSON_VERSION
from lessonrun.records.observation import input_for_cell
from lessonrun.records.store import RecordFolder
from lessonrun.render.pictures import Pictures, pictures_named
from lessonrun.settings import Settings, Share, Text, Texts, Tolerance

IMPORTED_FROM = "lessonrun_imported_from"
"""The key of the notebook's metadata that names its source in nbgrader or otter."""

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
    picture_tolerance: Share | None = None
    """The share of a picture that may differ under `check --pictures`."""


class LessonSettings(Comparison):
    """A notebook's `metadata.lessonrun`."""

    format_version: int = Field(LESSON_VERSION, alias="formatVersion")
    id: Text | None = None
    title: Text | None = None
    files: Texts = ()
    """Globs for the files that travel with the lesson, relative to its folder."""
    submit: Texts = ()
    """Globs for the files that learners write. Theirs are graded in place of these."""
    grading_files: Texts = ()
    """Globs for the files that only grading gets, such as the data of hidden cases."""
    allow: Texts = ()
    """Findings of the leak search that are let through, as with `--allow`."""
    other_tags: Texts = ()
    """Cell tags that are for other tools, about which `check` says nothing."""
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
        has_files = bool(self.submit)
        return Resolver(records, self.scorer, self.synonyms, cells, seed, imposed_scorer, has_files)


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
    is_dealt: bool = False
    """It has only the questions that one copy draws from the pools, and not all."""
    texts: tuple[str, ...] = field(default=(), repr=False)
    """Its Markdown cells."""

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells if not cell.is_question)

    @property
    def max_points(self) -> float:
        """What a learner's work is out of."""
        drawn = (one for name, one in self.questions.items() if name not in self.undrawn)
        return round(sum(question.spec.points_possible for question in drawn), 4)

    @property
    def undrawn(self) -> frozenset[str]:
        """The questions in pools that this variant's copy does not get."""
        return self.variant.undrawn if self.variant else frozenset()

    @property
    def pictures(self) -> Pictures:
        """Where the pictures of its questions are."""
        return Pictures(self.path.parent, self.original.get("metadata", {}).get(PICTURES, {}))

    def input_for(self, checkpoint: str | None) -> tuple[str, ...] | None:
        """What is typed into an answer cell whose cases run it as a program."""
        specs = (one.spec for one in self.questions.values() if one.spec.answer_cell == checkpoint)
        suites = [spec.case_suite for spec in specs if checkpoint and spec.case_suite]
        return input_for_cell(r for one in suites for r in (*one.visible().requests, *one.requests))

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
        return self._expanded(self.settings.files)

    def grading_files(self) -> list[Path]:
        """The files that code may read in grading, and that learners do not get."""
        return [
            one for found in self._expanded(self.settings.grading_files).values() for one in found
        ]

    @cached_property
    def submit_globs(self) -> tuple[str, ...]:
        """The globs of `submit`, each from the notebook's folder."""
        folder, globs = self._folder, self.settings.submit
        in_course = {one for one in globs if not expand(folder, one) and expand(self.course, one)}
        return tuple(
            relative(self.course / one, folder) if one in in_course else one for one in globs
        )

    def takes(self, name: str) -> bool:
        """Whether a learner's file is graded, going by its path from the notebook's folder.

        A wildcard does not take a file that the lesson names as its own.
        """
        if not is_listed(name, self.submit_globs) or name.endswith(".ipynb"):
            return False
        named = (found for glob, found in self.files().items() if not re.search(r"[*?[]", glob))
        own = {self.path.resolve(), *self.grading_files(), *(f[0] for f in named if len(f) == 1)}
        return name in self.submit_globs or Path(os.path.normpath(self._folder / name)) not in own

    def submitted(self) -> dict[str, Path]:
        """The instructor's own `submit` files, by path from the notebook's folder."""
        found = (file for glob in self.submit_globs for file in expand(self._folder, glob))
        named = {relative(file, self._folder): file for file in found}
        return {name: file for name, file in named.items() if self.takes(name)}

    def released_pictures(self) -> list[str]:
        """The names of the pictures that a learner's copy shows."""
        texts = [strip_solutions(text).source for text in self.texts]
        texts += (text for one in self.questions.values() for text in released_texts(one.spec))
        return list(dict.fromkeys(name for text in texts for name in pictures_named(text)))

    def layout(self) -> dict[Path, Path]:
        """Map the notebook, and then each file that learners get, to its path in their copy."""
        placed, private = self._placed(), {*self.grading_files()} - {self.path.resolve()}
        root = self._root_of(placed)
        for file in filter(None, map(self.pictures.file, self.released_pictures())):
            placed |= {file: file.relative_to(root)} if file.is_relative_to(root) else {}
        return {file: place for file, place in placed.items() if file not in private}

    @property
    def root(self) -> Path:
        """The folder that a copy of the course stands for."""
        return self._root_of(self._placed())

    def released_bytes(self, file: Path) -> bytes:
        """A file of the layout as learners get it."""
        return starter_of(file) if self.takes(relative(file, self._folder)) else file.read_bytes()

    def file_digests(self) -> dict[str, str]:
        """The digest of each file as it is released, by its path from the notebook's folder."""
        _, *files = self.layout()
        digests = {relative(file, self._folder): file_digest(file) for file in files}
        starters = ((name, starter_of(file)) for name, file in self.submitted().items())
        return digests | {name: hashlib.sha256(data).hexdigest() for name, data in starters}

    @property
    def folder_in_copy(self) -> str:
        """The notebook's folder, relative to the root of a copy of the course."""
        return self._placed()[self.path.resolve()].parent.as_posix()

    def materials(self) -> dict[str, Path]:
        """Return the files that the lesson's code may read, by path in a copy of the course."""
        placed = self._placed().items()
        return {place.as_posix(): file for file, place in placed if not self.holds_keys(file)}

    def inputs(self) -> list[Path]:
        """Every file that the lesson is made of, none of which a command may write over."""
        return [*self._placed(), *self.layout(), *self.reference.path.glob("*")]

    def unmatched_globs(self) -> list[str]:
        """Say of each glob that should match a file, and does not, which setting lists it."""
        return [
            f"{setting} lists {pattern!r}, which matches no file."
            for setting in ("files", "grading_files")
            for pattern, found in self._expanded(getattr(self.settings, setting)).items()
            if not found
        ]

    def require_files(self) -> None:
        for problem in self.unmatched_globs():
            raise LessonrunError(f"{self.path}: metadata.lessonrun.{problem}")

    def notebook(self) -> Notebook:
        """Read the whole notebook again, Markdown included, with the variant filled in."""
        return self.varied(read_notebook(self.path))

    def varied(self, notebook: Notebook) -> Notebook:
        return vary(notebook, self.id, self.settings.learner, is_dealt=self.is_dealt)[0]

    def holds_keys(self, file: Path) -> bool:
        """Whether a file is the lesson itself or a reference record, which give answers away."""
        return file == self.path.resolve() or file.is_relative_to(self.reference.path.parent)

    @property
    def _folder(self) -> Path:
        return self.path.resolve().parent

    def _root_of(self, placed: Mapping[Path, Path]) -> Path:
        return self.path.resolve().parents[len(placed[self.path.resolve()].parts) - 1]

    def _expanded(self, globs: Sequence[str]) -> dict[str, list[Path]]:
        return {one: expand(self._folder, one) or expand(self.course, one) for one in globs}

    def _placed(self) -> dict[Path, Path]:
        """Map the notebook, and each file that a setting lists, to its path in a copy."""
        paths = [self.path.resolve(), *(file for found in self.files().values() for file in found)]
        paths += [*self.submitted().values(), *self.grading_files()]
        root = os.path.commonpath([self.course, *(path.parent for path in paths)])
        return {path: path.relative_to(root) for path in paths}


def course_folder(notebook: Path) -> Path:
    """The parent of the nearest `lessons` folder, or else the notebook's own folder."""
    folders = notebook.resolve().parents
    return next((folder.parent for folder in folders if folder.name == "lessons"), folders[0])


def reference_folder(notebook: Path, lesson_id: str) -> RecordFolder:
    return RecordFolder(course_folder(notebook) / "checkpoints" / "reference" / lesson_id)
