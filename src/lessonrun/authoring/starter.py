"""Make a course folder from the starter course that ships with lessonrun."""

from importlib.resources import files as resources
from pathlib import Path

from lessonrun.authoring.wheel import own_wheel
from lessonrun.errors import LessonrunError
from lessonrun.files import files_under, write_atomic

_FOLDERS = ("lessons", "data", "checkpoints/reference", "answers", "submissions")
_IGNORED = b".ipynb_checkpoints/\n__pycache__/\ncheckpoints/latest/\ngrades/\nhandout/\nwork/\n"


def init_course(target: Path) -> list[Path]:
    """Copy the starter course to `target`, and return the files added. None is overwritten."""
    source = starter_course()
    if not (source / "lessons").is_dir():
        raise LessonrunError("This copy of lessonrun was packed without the starter course.")
    files = {
        target / path.relative_to(source): path.read_bytes()
        for folder in _FOLDERS
        for path in files_under(source / folder)
    }
    files[target / "course.yml"] = (source / "course.yml").read_bytes()
    for path, data in files.items():
        if path.exists() and (path.is_dir() or path.read_bytes() != data):
            raise LessonrunError(
                f"{path}: exists, and differs from the starter course's. Nothing was written; "
                "choose a new or empty folder."
            )
    files |= {target / name: data for name, data in _git_and_ci_files().items()}
    added = [path for path in files if not path.exists()]
    for path in added:
        write_atomic(path, files[path])
    return added


def _git_and_ci_files() -> dict[str, bytes]:
    """Return the files that git and CI need. CI installs the lessonrun that made the course."""
    wheel, content = own_wheel()
    workflow = (resources(__package__) / "templates" / "workflow.yml").read_bytes()
    requirements = f"# What CI installs. Add what your lessons import.\n./.github/{wheel}\n"
    return {
        ".gitignore": _IGNORED,
        ".github/workflows/lessons.yml": workflow,
        f".github/{wheel}": content,
        "requirements.txt": requirements.encode(),
    }


def starter_course() -> Path:
    """Return the starter course's folder: inside the package in a wheel, else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "starter" if (package / "starter").is_dir() else package.parents[1]
