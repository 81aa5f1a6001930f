"""Write the file that a learning management system takes."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from lessonrun.errors import LessonrunError, suggest
from lessonrun.files import require_no_input
from lessonrun.grading.export import canvas, moodle
from lessonrun.grading.export.source import Export
from lessonrun.grading.gradebook.folders import assignments_in, one_gradebook, require_no_new_ruling
from lessonrun.grading.gradebook.store import FILE
from lessonrun.grading.marking.relearn import settled_grades
from lessonrun.grading.reports.spreadsheets import OWN_FILES

_WRITERS = {
    "canvas": (canvas.write_canvas, "canvas.csv"),
    "moodle": (moodle.write_grade_import, "moodle.csv"),
    "moodle-worksheet": (moodle.write_worksheet, "moodle-worksheet.csv"),
    "moodle-feedback": (moodle.write_feedback_zip, "moodle-feedback.zip"),
}
_GRADESCOPE, _AUTOGRADER = "gradescope", "autograder.zip"
_NO_SANDBOX = (
    "Gradescope's containers are unlikely to allow the sandbox, and the autograder then gives no "
    "score. To run submissions without it, export with --no-sandbox."
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExportOptions:
    out: Path | None = None
    column: str | None = None
    roster: Path | None = None
    sandbox: bool = True


def export(source: Path, system: str, options: ExportOptions) -> Iterator[tuple[Path, list[str]]]:
    """Write the file for `system`, for each assignment in a folder. Yield its path and warnings.

    For Gradescope, which grades by itself, `source` may be a lesson.
    """
    if (system := system.lower()) == _GRADESCOPE:
        yield _for_gradescope(source, options)
        return
    if system not in _WRITERS:
        choices = suggest(system, [*_WRITERS, _GRADESCOPE])
        raise LessonrunError(f"--to: there is no export for {system!r}. {choices}")
    write, name = _WRITERS[system]
    assignments = assignments_in(source)
    is_for_one = options.roster and system == "moodle-worksheet"
    if len(assignments) > 1 and (options.out or options.column or is_for_one):
        raise LessonrunError(
            f"{source}: is a course. Give one assignment, such as {min(assignments)}."
        )
    for folder, gradebooks in assignments.items():
        require_no_new_ruling(gradebooks[0])
        with ExitStack() as stack:
            books = [stack.enter_context(settled_grades(one)) for one in gradebooks]
            one = Export(books, options.column, options.roster)
            has_work = any(n.receipt.file for who in one for n in who.notebooks)
            lacks_sheet = system == "moodle-worksheet" and not one.policy.worksheet
            if len(assignments) > 1 and (lacks_sheet or not has_work):
                _log.warning("%s: has no %s.", folder, "`worksheet`" if has_work else "work yet")
                continue
            inputs = [path for grades in books for path in grades.lesson.inputs()]
            inputs += (place / own for place in gradebooks for own in (FILE, *OWN_FILES))
            inputs += map(Path, filter(None, [one.policy.roster, one.policy.worksheet, one.roster]))
            require_no_input(out := options.out or folder / name, inputs, notebooks_too=True)
            write(one, out)
        where = f"{one.policy.assignment}: " * (len(assignments) > 1)
        yield out, [where + warning for warning in one.warnings]


def _for_gradescope(source: Path, options: ExportOptions) -> tuple[Path, list[str]]:
    from lessonrun.grading.export.gradescope import bundle_gradebook, write_bundle

    out = options.out or (source / _AUTOGRADER if source.is_dir() else Path(_AUTOGRADER))
    if source.is_dir():
        require_no_input(out, [(folder := one_gradebook(source)) / FILE])
        warnings = bundle_gradebook(folder, out, options.roster, sandbox=options.sandbox)
    else:
        warnings = write_bundle(source, out, roster=options.roster, sandbox=options.sandbox)
    return out, warnings + [_NO_SANDBOX] * options.sandbox
