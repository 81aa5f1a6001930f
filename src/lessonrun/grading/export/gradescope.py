"""A Gradescope autograder: the zip that sets one up, and what it runs for each submission.

python -m lessonrun.grading.export.gradescope ROOT SOURCE
"""

import json
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from lessonrun.authoring.wheel import own_wheel, zipped
from lessonrun.course.people.learner import Learner
from lessonrun.course.people.matcher import Matcher
from lessonrun.course.roster.read import Roster
from lessonrun.errors import LessonrunError
from lessonrun.files import PRIVATE, read_text, require_no_input, write_atomic
from lessonrun.grading.grade import GradeOptions, PartOfCourse, graded, load_gradable
from lessonrun.grading.gradebook.rows import Policy
from lessonrun.grading.gradebook.store import open_gradebook
from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades, QuestionGrade
from lessonrun.lesson.load import with_scorer
from lessonrun.lesson.model import Lesson
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.records.formats import Document

_SETTINGS = "autograder.json"
_UPLOAD = "the upload"
"""The name of the folder that is graded, which all who submitted it answer to."""
_OURSELVES = re.compile(
    r"(?:.*/)?lessonrun(?![\w])(?:-\d[^\s\[]*)?\s*(?:\[(.*?)\])?(?![\w-])|\.\[(.*?)\]"
)


class _Settings(Document):
    format_version: int = 1
    lesson: str
    sandbox: bool
    policy: Policy = Policy()
    roster: tuple[Learner, ...] = ()
    """Who is who, if variants were released under names that Gradescope may not have."""


def bundle_gradebook(folder: Path, out: Path, roster: Path | None, *, sandbox: bool) -> list[str]:
    """Write the autograder for a gradebook's lesson, with its scorer, time limit and roster."""
    with open_gradebook(folder) as book:
        grades = ClassGrades(book)
        known = [one for one in book.people().values() if one.on_roster]
    policy = Policy(scorer=grades.policy.scorer, timeout=grades.policy.timeout)
    return write_bundle(grades.lesson.path, out, policy, roster or known, sandbox=sandbox)


def write_bundle(
    lesson_path: Path,
    out: Path,
    policy: Policy | None = None,
    roster: Path | Sequence[Learner] | None = None,
    *,
    sandbox: bool,
) -> list[str]:
    """Write the autograder's zip: the lesson and its files, a lessonrun wheel and the scripts.

    Return warnings.
    """
    policy = policy or Policy()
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
    learners = Roster(roster).learners() if isinstance(roster, Path) else roster or ()
    who = {"key", "name", "login", "number", "email", "formerly"}
    settings = _Settings(
        lesson=f"course/{layout[source].as_posix()}",
        sandbox=sandbox,
        policy=policy,
        roster=tuple(Learner(**one.model_dump(include=who)) for one in learners if lesson.variant),
    )
    members[_SETTINGS] = settings.model_dump_json(indent=1, by_alias=True).encode()
    wheel, content = own_wheel()
    members[wheel] = content
    requirements, extras = _requirements(with_scorer(lesson, policy.scorer))
    members["requirements.txt"] = "".join(f"{line}\n" for line in requirements).encode()
    wheel += f"[{','.join(sorted(extras))}]" if extras else ""
    for script in ("setup.sh", "run_autograder"):
        template = (files(__package__) / "templates" / script).read_bytes()
        members[script] = template.replace(b"@WHEEL@", wheel.encode())
    write_atomic(out, zipped(members), PRIVATE)
    unknown = (
        "The lesson has variants. Unless you released them under the email addresses, ids or names "
        "that Gradescope has, export again with the --roster of the release."
    )
    return [unknown] if lesson.variant and not learners else []


def _requirements(lesson: Lesson) -> tuple[list[str], set[str]]:
    """Return the course's requirements, less lessonrun and local files, and lessonrun's extras."""
    listed = lesson.course / "requirements.txt"
    lines = [line.strip() for line in read_text(listed).splitlines()] if listed.is_file() else []
    ours = {line: found for line in lines if (found := _OURSELVES.match(line.removeprefix("-e ")))}
    extras = {name for one in ours.values() for name in re.findall(r"\w+", one[1] or one[2] or "")}
    parts = (part for one in lesson.questions.values() for part in prose_parts(one.spec).values())
    extras |= {"semantic"} & {part.scorer.name for part in parts}
    return [line for line in lines if line[:1].isalnum() and line not in ours], extras


def autograde(root: Path, source: Path) -> dict[str, Any]:
    """Grade the submission under `root`, and return Gradescope's results.json.

    Raises `LessonrunError` where the fault is not the learner's, so that no score is given.
    """
    settings = _Settings.model_validate_json(read_text(source / _SETTINGS))
    submitters = _submitters(root, Matcher(settings.roster))
    part = PartOfCourse(settings.policy.model_copy(update={"groups": "group"}), submitters, ())
    lesson, options = (
        load_gradable(source / settings.lesson),
        GradeOptions(sandbox=settings.sandbox),
    )
    with tempfile.TemporaryDirectory(prefix="lessonrun-") as name:
        scratch = Path(name)
        shutil.copytree(root / "submission", scratch / "in" / _UPLOAD, symlinks=True)
        with graded(lesson, scratch / "in", scratch / "out", options, part) as run:
            learner_grades = next(iter(run.grades))
    if learner_grades.status == "broken":
        raise LessonrunError(" ".join(learner_grades.notes()))
    return _results(learner_grades)


def _submitters(root: Path, roster: Matcher) -> list[Learner]:
    """Return the learner, or the group, that Gradescope names, with the ids of the release."""
    path = root / "submission_metadata.json"
    users = json.loads(read_text(path)).get("users") if path.is_file() else None
    found = {}
    for user in users or [{}]:
        email, number, name = (str(user.get(key) or "") for key in ("email", "sid", "name"))
        own = Learner(
            key=email or number or name or "learner", email=email, number=number, name=name
        )
        if key := roster.same_person(own):
            listed = roster.learners[key]
            own = listed.model_copy(update={"formerly": (*listed.formerly, *own.aliases())})
        found[own.key] = own.model_copy(update={"group": _UPLOAD, "on_roster": True})
    return list(found.values())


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
