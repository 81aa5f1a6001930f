"""Read another tool's assignment, and write it as a lesson with the files that it needs."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lessonrun.authoring.importing import from_nbgrader, from_otter
from lessonrun.authoring.importing.companions import Companions, find_companions
from lessonrun.authoring.importing.draft import Draft
from lessonrun.authoring.importing.nbgrader_config import Config
from lessonrun.authoring.importing.trial import Trial
from lessonrun.authoring.leaks import leaks_in_source, repeated_secrets
from lessonrun.errors import LessonrunError, brief
from lessonrun.files import write_atomic
from lessonrun.lesson.ids import SET_UP, as_id, split_question
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.model import IMPORTED_FROM, Lesson, course_folder
from lessonrun.lesson.notebook import (
    Notebook,
    new_cell,
    new_notebook,
    read_notebook,
    write_notebook,
)
from lessonrun.lesson.text_notebook import KEEP_SETTINGS
from lessonrun.questions.marks import Broken
from lessonrun.questions.solutions import bare_code

_MOST_TRIALS = 5


class NoAssignment(LessonrunError):
    """The notebook is neither an nbgrader source nor an otter master with something to grade."""


@dataclass(frozen=True)
class Imported:
    lesson: Lesson
    tool: str
    losses: list[str]
    """What could not be carried over, and so may change a mark."""
    remarks: list[str]
    """What the instructor should know besides."""


def import_notebook(
    source: Path, out: Path, lesson_id: str | None = None, *, run: bool = True
) -> Imported:
    """Import an assignment to `out`. With `run`, its solutions are tried in the sandbox first."""
    if out.exists():
        raise LessonrunError(f"{out}: exists already. Remove it, or choose another --out.")
    try:
        tool, draft = _convert(read_notebook(source), source)
    except (TypeError, ValueError) as error:
        raise LessonrunError(f"{source}: cannot be imported: {error}") from error
    first = next(at for at, cell in enumerate(draft.cells) if cell["cell_type"] == "code")
    draft.cells.insert(first, new_cell("code", SET_UP))
    importing = _Import(draft, source, out, lesson_id or as_id(out.stem))
    if run:
        importing.try_solutions()
    importing.allow_repeats()
    files = importing.companions()
    for name, data in files.contents.items():
        if (path := out.parent / name).exists() and path.read_bytes() != data:
            raise LessonrunError(
                f"{path}: exists, and is not the assignment's. Nothing was written."
            )
    lesson = importing.write(out)
    losses, remarks = draft.losses + files.notes, draft.remarks + files.remarks
    return Imported(lesson, tool, list(dict.fromkeys(losses)), list(dict.fromkeys(remarks)))


def _convert(notebook: Notebook, source: Path) -> tuple[str, Draft]:
    if from_otter.is_otters(notebook):
        tool = "otter"
    elif from_nbgrader.is_nbgraders(notebook):
        tool = "nbgrader"
    else:
        raise NoAssignment(
            f"{source}: cannot be imported: it has neither nbgrader's cell metadata nor otter's "
            "`BEGIN QUESTION` cells. Give the instructor's notebook, not the one that learners get."
        )
    kernel = notebook["metadata"].get("kernelspec")
    language = str(kernel.get("language") or "python") if isinstance(kernel, dict) else "python"
    if "python" not in language.lower():
        raise ValueError(f"it is in {language}, and code questions are for Python.")
    if tool == "otter":
        draft = from_otter.convert(notebook, source.parent)
    else:
        draft = from_nbgrader.convert(notebook, Config.near(source))
    if not (draft.answer_cells or any(split_question(one["source"]) for one in draft.cells)):
        raise NoAssignment(f"{source}: cannot be imported: it has no solution and no graded cell.")
    return tool, draft


class _Import:
    """A draft on its way to being a lesson."""

    def __init__(self, draft: Draft, source: Path, out: Path, lesson_id: str) -> None:
        self._draft, self._source, self._id = draft, source.resolve(), lesson_id
        self._may_go_up = course_folder(out) != out.resolve().parent
        self._allowed: list[str] = []

    def companions(self) -> Companions:
        return find_companions(self._draft, self._source.parent, may_go_up=self._may_go_up)

    def write(self, out: Path) -> Lesson:
        files = self.companions()
        allowed = {"allow": self._allowed} if self._allowed else {}
        notebook = new_notebook(self._draft.cells, id=self._id, **files.settings, **allowed)
        origin = {"assignment": self._source.parent.name, "notebook": self._source.stem}
        notebook["metadata"] |= KEEP_SETTINGS | {IMPORTED_FROM: origin | {"ids": self._draft.ids}}
        lesson = lesson_from(notebook, out)
        for name, data in files.contents.items():
            if not (out.parent / name).exists():
                write_atomic(out.parent / name, data)
        write_notebook(out, notebook)
        return lesson

    def try_solutions(self) -> None:
        """Find the files that are needed and the cells that raise, and name any test that fails."""
        draft = self._draft
        try:
            for _ in range(_MOST_TRIALS):
                with self._scratch() as lesson:
                    trial = Trial(lesson)
                    if needed := trial.missing_files(self._source.parent) - draft.needed:
                        draft.needed |= needed
                    elif raising := trial.raising_cells():
                        for record in raising:
                            self._expect_error(record.code, str(record.error))
                    else:
                        draft.losses += trial.problems()
                        return
        except (LessonrunError, Broken) as error:
            cause = str(error).partition(", so nothing was run")[0]
            draft.remarks.append(f"Its solutions were not tried. {cause.rstrip('.')}.")

    def allow_repeats(self) -> None:
        """The old tool showed the same cells, so what they give away is no new leak."""
        with self._scratch() as lesson:
            for name, text in dict([*repeated_secrets(lesson), *leaks_in_source(lesson)]).items():
                self._allowed.append(name)
                self._draft.remarks.append(
                    f"As before, {text.partition(' Only a line')[0]} `allow` lists it."
                )

    @contextmanager
    def _scratch(self) -> Iterator[Lesson]:
        with tempfile.TemporaryDirectory(prefix="lessonrun-") as folder:
            try:
                lesson = self.write(path := Path(folder, "lessons", "lesson.ipynb"))
            except LessonrunError as error:
                cause = str(error).removeprefix(f"{path}: ")
                raise LessonrunError(f"{self._source}: cannot be imported: {cause}") from error
            yield lesson

    def _expect_error(self, source: str, error: str) -> None:
        for cell in (cell for cell in self._draft.cells if cell["source"] == source):
            tags = cell["metadata"].get("tags", [])
            cell["metadata"]["tags"] = list(dict.fromkeys([*tags, "raises-exception"]))
        first = brief(bare_code(source).partition("\n")[0], 40)
        self._draft.remarks.append(
            f"The cell that begins {first} raises {error[:120]}, and is tagged raises-exception."
        )
