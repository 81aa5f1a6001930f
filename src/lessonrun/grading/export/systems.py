"""Write the file that a learning management system takes."""

from pathlib import Path

from lessonrun.errors import LessonrunError, suggest
from lessonrun.files import require_no_input
from lessonrun.grading.gradebook.store import open_gradebook
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.relearn import settled_grades
from lessonrun.grading.reports.spreadsheets import GRADES, NOTES, write_canvas, write_moodle

_FILES = {"canvas": "canvas.csv", "moodle": "moodle.csv", "gradescope": "autograder.zip"}
_NO_SANDBOX = (
    "Gradescope's containers are unlikely to allow the sandbox, and the autograder then gives no "
    "score. To run submissions without it, export with --no-sandbox."
)


def export(source: Path, system: str, out: Path | None, *, sandbox: bool) -> tuple[Path, list[str]]:
    """Write the file for `system`, and return its path and any warnings.

    `source` is a gradebook's folder. For Gradescope, which grades by itself, it may be a lesson.
    """
    if (system := system.lower()) not in _FILES:
        raise LessonrunError(f"--to: there is no export for {system!r}. {suggest(system, _FILES)}")
    out = out or (source / _FILES[system] if source.is_dir() else Path(_FILES[system]))
    if system != "gradescope":
        with settled_grades(source) as grades:
            own = (source / name for name in ("gradebook.sqlite", GRADES, NOTES))
            roster = map(Path, filter(None, [grades.policy.roster]))
            require_no_input(out, [*own, *roster, *grades.lesson.inputs()], notebooks_too=True)
            return out, (write_canvas if system == "canvas" else write_moodle)(grades, out)
    from lessonrun.grading.export.gradescope import write_bundle

    if source.is_dir():
        require_no_input(out, [source / "gradebook.sqlite"])
        with open_gradebook(source) as book:
            source = ClassGrades(book).lesson.path
    write_bundle(source, out, sandbox=sandbox)
    return out, [_NO_SANDBOX] if sandbox else []
