"""Find the notebooks in files and folders, without reading them."""

from collections.abc import Iterable
from pathlib import Path

from lessonrun.errors import LessonrunError, suggest
from lessonrun.lesson import text_notebook


def find_notebooks(paths: Iterable[Path]) -> list[Path]:
    """The named files, and the notebooks under the named folders, each once."""
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            near = [str(other) for other in path.parent.glob("*")]
            advice = suggest(str(path), near)
            hint = f" {advice}" if advice.startswith("Did") else ""
            raise LessonrunError(f"{path}: no such file or folder.{hint}")
        inside = _notebooks_under(path) if path.is_dir() else [path]
        if not inside:
            raise LessonrunError(f"{path}: holds no notebooks (.ipynb, or Jupytext's .md or .py).")
        for notebook in inside:
            found.setdefault(notebook.resolve(), notebook)
    return list(found.values())


def _notebooks_under(folder: Path) -> list[Path]:
    found = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if path.is_dir():
            if not path.is_symlink() and not (path / "pyvenv.cfg").exists():
                found += _notebooks_under(path)
        elif is_notebook(path):
            found.append(path)
    return found


def is_notebook(path: Path) -> bool:
    """Whether a file is a notebook to load.

    Of a pair that Jupytext keeps in step, only the text file counts, since that is where edits go.
    """
    if path.name.startswith("."):
        return False
    if path.suffix.lower() != ".ipynb":
        return text_notebook.is_text_notebook(path)
    twins = (path.with_suffix(suffix) for suffix in text_notebook.SUFFIXES)
    return not any(map(text_notebook.is_paired, twins))
