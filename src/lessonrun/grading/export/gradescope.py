"""A Gradescope autograder: the zip that sets one up, and what it runs for each submission.

python -m lessonrun.grading.export.gradescope ROOT SOURCE
"""

import json
import shutil
import sys
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

from lessonrun.authoring.wheel import own_wheel, zipped
from lessonrun.errors import LessonrunError
from lessonrun.files import PRIVATE, file_names, read_text, require_no_input, write_atomic
from lessonrun.grading.grade import GradeOptions, grade, load_gradable
from lessonrun.grading.gradebook.policy import PolicyChanges
from lessonrun.grading.gradebook.store import open_gradebook
from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades, QuestionGrade
from lessonrun.grading.reports.spreadsheets import write_csv
from lessonrun.records.formats import GRADEBOOK_VERSION

_SETTINGS = "autograder.json"


def write_bundle(lesson_path: Path, out: Path, *, sandbox: bool) -> None:
    """Write the autograder's zip: the lesson and its files, a lessonrun wheel and the scripts."""
    lesson = load_gradable(lesson_path)
    require_no_input(out, lesson.inputs(), notebooks_too=True)
    layout = lesson.layout()
    source = lesson.path.resolve()
    members = {f"course/{place.as_posix()}": file.read_bytes() for file, place in layout.items()}
    members |= {f"course/{place}": file.read_bytes() for place, file in lesson.materials().items()}
    course = Path("course", layout[source]).parents[
        len(source.relative_to(lesson.course).parts) - 1
    ]
    for name in sorted(lesson.sources):
        if (file := lesson.reference.file(name)).exists():
            members[(course / file.relative_to(lesson.course)).as_posix()] = file.read_bytes()
    settings = {
        "formatVersion": GRADEBOOK_VERSION,
        "lesson": f"course/{layout[source].as_posix()}",
        "sandbox": sandbox,
    }
    members[_SETTINGS] = json.dumps(settings, indent=1).encode()
    members |= dict([own_wheel()])
    members["requirements.txt"] = _requirements(lesson.course).encode()
    for script in ("setup.sh", "run_autograder"):
        members[script] = (files(__package__) / "templates" / script).read_bytes()
    write_atomic(out, zipped(members), PRIVATE)


def _requirements(course: Path) -> str:
    """Return the course's requirements, less those that name a file, as lessonrun's own does."""
    listed = course / "requirements.txt"
    lines = read_text(listed).splitlines() if listed.is_file() else []
    return "".join(f"{line}\n" for line in lines if line[:1].isalnum())


def autograde(root: Path, source: Path) -> dict[str, Any]:
    """Grade the submission under `root`, and return Gradescope's results.json.

    Raises `LessonrunError` where the fault is not the learner's, so that no score is given.
    """
    settings = json.loads(read_text(source / _SETTINGS))
    with tempfile.TemporaryDirectory(prefix="lessonrun-") as name:
        scratch = Path(name)
        who = _read_roster_row(root)
        shutil.copytree(root / "submission", scratch / "in" / who[0], symlinks=True)
        write_csv(scratch / "roster.csv", [["learner", "email", "id", "name"], who])
        changes = PolicyChanges(roster=str(scratch / "roster.csv"))
        options = GradeOptions(changes, sandbox=settings["sandbox"])
        grade(source / settings["lesson"], scratch / "in", scratch / "out", options)
        with open_gradebook(scratch / "out") as book:
            (learner_grades,) = ClassGrades(book)
    if learner_grades.status == "broken":
        raise LessonrunError(" ".join(learner_grades.notes()))
    return _results(learner_grades)


def _read_roster_row(root: Path) -> list[str]:
    """Return the learner's key, email, id and name from Gradescope's metadata.

    A variant may have been released under any of the learner's names.
    """
    path = root / "submission_metadata.json"
    users = json.loads(read_text(path)).get("users") if path.is_file() else None
    user = users[0] if users else {}
    email, number, name = (str(user.get(key) or "") for key in ("email", "sid", "name"))
    return [next(iter(file_names([email or number or "learner"]).values())), email, number, name]


def _results(learner_grades: LearnerGrades) -> dict[str, Any]:
    shown = {"output_format": "text", "test_output_format": "text", "stdout_visibility": "hidden"}
    if learner_grades.points is None:
        said = " ".join(learner_grades.receipt.notes)
        return shown | {"score": 0, "output": f"Nothing could be graded. {said} Submit again."}
    tests = [
        _test(question_grade)
        for question_grade in learner_grades.lines.values()
        if question_grade.points is not None
    ]
    later = [
        question_grade.question.title
        for question_grade in learner_grades.lines.values()
        if question_grade.points is None
    ]
    notes = [
        *learner_grades.receipt.notes,
        *([f"Marked by hand: {', '.join(later)}."] if later else []),
    ]
    return shown | {"score": learner_grades.points, "output": "\n".join(notes), "tests": tests}


def _test(question_grade: QuestionGrade) -> dict[str, Any]:
    spec = question_grade.question.spec
    remarks = question_grade.grade.result.ai_feedback if question_grade.grade else ()
    said = [f"{remark.title}: {remark.text}" for remark in remarks]
    if question_grade.needs_review:
        said.append("This mark is provisional: an instructor should look at it.")
    is_secret = spec.withholds_verdict or bool(spec.case_suite and spec.case_suite.hidden)
    return {
        "name": question_grade.question.id,
        "score": question_grade.points,
        "max_score": spec.points_possible,
        "output": "\n".join(said),
        "visibility": "after_published" if is_secret else "visible",
    }


if __name__ == "__main__":
    root, source = map(Path, sys.argv[1:])
    try:
        write_atomic(
            root / "results" / "results.json", json.dumps(autograde(root, source)).encode()
        )
    except LessonrunError as error:
        sys.exit(f"error: {error}")
