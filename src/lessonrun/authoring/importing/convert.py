"""Read another tool's assignment, and write it as a lesson with the files that it needs."""

import glob
import os
import re
from pathlib import Path

from lessonrun.authoring.importing import from_nbgrader, from_otter
from lessonrun.authoring.importing.draft import Draft
from lessonrun.errors import LessonrunError
from lessonrun.files import files_named_in, files_under, write_atomic
from lessonrun.lesson.ids import SET_UP, as_id
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import (
    Notebook,
    new_cell,
    new_notebook,
    read_notebook,
    write_notebook,
)

_IMPORTED = re.compile(r"(?m)^\s*(?:import|from) +(\w+)")


def import_notebook(source: Path, out: Path) -> tuple[Lesson, list[str]]:
    """Import an assignment to `out`. Return the lesson, and what could not be carried over."""
    if out.exists():
        raise LessonrunError(f"{out}: exists already. Remove it, or choose another --out.")
    original = read_notebook(source)
    try:
        draft = _convert(original)
    except (TypeError, ValueError) as error:
        raise LessonrunError(f"{source}: cannot be imported: {error}") from error
    first = next(at for at, cell in enumerate(draft.cells) if cell["cell_type"] == "code")
    draft.cells.insert(first, new_cell("code", SET_UP))
    files = _find_files(draft, source.parent)
    listed = {"files": [glob.escape(name) for name in files]} if files else {}
    notebook = new_notebook(draft.cells, id=as_id(out.stem), **listed)
    lesson = lesson_from(notebook, out)
    copies = {out.parent / name: (source.parent / name).read_bytes() for name in files}
    for path, data in copies.items():
        if path.exists() and path.read_bytes() != data:
            raise LessonrunError(
                f"{path}: exists, and is not the assignment's. Nothing was written."
            )
    for path, data in copies.items():
        if not path.exists():
            write_atomic(path, data)
    write_notebook(out, notebook)
    return lesson, list(dict.fromkeys(draft.losses))


def _convert(notebook: Notebook) -> Draft:
    kernel = notebook["metadata"].get("kernelspec")
    language = str(kernel.get("language") or "python") if isinstance(kernel, dict) else "python"
    if "python" not in language.lower():
        raise ValueError(f"it is in {language}, and code questions are for Python.")
    if from_otter.is_otters(notebook):
        draft = from_otter.convert(notebook)
    elif from_nbgrader.is_nbgraders(notebook):
        draft = from_nbgrader.convert(notebook)
    else:
        raise ValueError(
            "it has neither nbgrader's cell metadata nor otter's `# BEGIN QUESTION` cells. "
            "Give the instructor's notebook, not the one that learners get."
        )
    if not any(cell["source"].startswith("%%question") for cell in draft.cells):
        raise ValueError("it has no graded cell.")
    return draft


def _find_files(draft: Draft, folder: Path) -> list[str]:
    """List the files beside the notebook that it names. Others may be other assignments' keys."""
    text = "\n".join(cell["source"] for cell in draft.cells)
    modules = (f"{name}{suffix}" for name in _IMPORTED.findall(text) for suffix in (".py", ""))
    found = set()
    for name in map(os.path.normpath, {*draft.files, *files_named_in(text, folder), *modules}):
        path = folder / name
        if not (Path(name).is_absolute() or name.startswith(".")):
            inside = files_under(path) if path.is_dir() else filter(Path.is_file, [path])
            found |= {
                one.relative_to(folder).as_posix() for one in inside if one.suffix != ".ipynb"
            }
        elif path.is_file():
            draft.losses.append(f"The file {name}, which is not beside the notebook. List it.")
    missing = (name for name in draft.files if not (folder / name).exists())
    draft.losses += [f"The file {name}, which was not found." for name in missing]
    private = {
        name
        for name in found
        if any(Path(name).is_relative_to(other) for other in draft.private_files)
    }
    draft.losses += [
        f"The file {name}, since learners get every file that a lesson lists. Write what the tests "
        "need of it into their cases."
        for name in sorted(private)
    ]
    return sorted(found - private)
