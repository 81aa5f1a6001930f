"""Make a course folder from the starter course that ships with lessonrun."""

from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.files import write_atomic

_FOLDERS = ("lessons", "data", "checkpoints/reference", "answers")
_IGNORED = b".ipynb_checkpoints/\n__pycache__/\ncheckpoints/latest/\nwork/\n"


def init_course(target: Path) -> list[Path]:
    """Copy the starter course to `target`, and return the files added. None is overwritten."""
    source = starter_course()
    files = {
        target / path.relative_to(source): path.read_bytes()
        for folder in _FOLDERS
        for path in sorted((source / folder).rglob("*"))
        if path.is_file()
        and not any(
            part[0] == "." or part == "__pycache__" for part in path.relative_to(source).parts
        )
    }
    for path, data in files.items():
        if path.exists() and (path.is_dir() or path.read_bytes() != data):
            raise LessonrunError(
                f"{path}: exists, and differs from the starter course's. Nothing was written; "
                "choose a new or empty folder."
            )
    files[target / ".gitignore"] = _IGNORED
    added = [path for path in files if not path.exists()]
    for path in added:
        write_atomic(path, files[path])
    return added


def starter_course() -> Path:
    """Inside the package once it is built into a wheel; in a checkout, the checkout itself."""
    package = Path(__file__).resolve().parents[1]
    return package / "course" if (package / "course").is_dir() else package.parents[1]
