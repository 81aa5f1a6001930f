"""Grade every assignment of a course, spend slip days, and total the term."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from lessonrun.course.course_file import Assignment, Course
from lessonrun.course.people.learner import Learner
from lessonrun.errors import LessonrunError
from lessonrun.files import file_names, require_no_input
from lessonrun.grading.grade import GradeOptions, PartOfCourse, graded, load_gradable
from lessonrun.grading.gradebook.assignment import AssignmentGrades
from lessonrun.grading.gradebook.folders import write_index
from lessonrun.grading.gradebook.rows import LateCharge, Policy
from lessonrun.grading.gradebook.store import FILE, Gradebook, sole_writer
from lessonrun.grading.gradebook.totals import LearnerGrades
from lessonrun.grading.intake.transfers import top_of
from lessonrun.grading.intake.uploads import Upload
from lessonrun.grading.reports.summary import Summary, summarise
from lessonrun.grading.term.classes import Classes
from lessonrun.grading.term.standing import Entry, Standing
from lessonrun.lesson.model import Lesson

Served = Callable[[Assignment, Lesson, Sequence[Learner]], Mapping[str, Upload]]
"""Gives each learner's work on a lesson, as the class server has it."""

_NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class GradedLesson:
    assignment: Assignment
    name: str
    """The assignment's, and the lesson's too if there are several."""
    folder: Path
    summary: Summary


@dataclass
class Term:
    course: Course
    out: Path
    now: datetime
    warnings: list[str]
    lessons: list[GradedLesson] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)


def grade_course(
    course: Course,
    out: Path,
    options: GradeOptions,
    on_start: Callable[[str], None] = lambda name: None,
    now: datetime | None = None,
    served: Served | None = None,
) -> Term:
    """Check all of a course's files, and then grade its assignments in order of due date."""
    if (out / FILE).exists():
        raise LessonrunError(f"{out}: is the gradebook of one lesson. Choose another --out.")
    for name in ("course.csv", "notes.csv"):
        require_no_input(out / name, [course.path, course.roster])
    lessons = {one.name: lessons_of(one) for one in course.assignments}
    classes, folders = Classes(course, lessons), gradebook_folders(lessons, out)
    parts = {one.name: list(_parts(course, one, lessons, classes)) for one in course.assignments}
    term = Term(course, out, now or datetime.now(UTC), [*course.warnings, *classes.warnings])
    entries: dict[str, list[Entry]] = {one.key: [] for one in classes.learners}
    with sole_writer(out):
        term.warnings += _left_behind(out, folders)
        classes.learn_names(folder for own in folders.values() for folder in own)
        for assignment in sorted(course.assignments, key=lambda one: one.due or _NEVER):
            on_start(name := assignment.name)
            own = [replace(one, roster=classes.with_other_names(one.roster)) for one in parts[name]]
            if served:
                own = [
                    replace(part, served=served(assignment, lesson, part.roster))
                    for lesson, part in zip(lessons[name], own, strict=True)
                ]
            notebooks = list(zip(lessons[name], folders[name], own, strict=True))
            for key, entry in _grade(term, assignment, notebooks, options, entries):
                entries[key].append(entry)
        write_index(out, folders)
    in_order = sorted(classes.learners, key=lambda one: (one.key.casefold(), one.key))
    term.standings = [Standing(course, one, entries[one.key]) for one in in_order]
    return term


def lessons_of(assignment: Assignment) -> list[Lesson]:
    lessons = [load_gradable(path) for path in assignment.lessons]
    if len({one.id.casefold() for one in lessons}) < len(lessons):
        raise LessonrunError(
            f"Two lessons of {assignment.name} have the same id. List each once, and give each "
            "its own metadata.lessonrun.id."
        )
    return lessons


def gradebook_folders(lessons: Mapping[str, Sequence[Lesson]], out: Path) -> dict[str, list[Path]]:
    return {
        name: [
            out / folder / inner for inner in file_names(one.id for one in lessons[name]).values()
        ]
        for name, folder in file_names(lessons).items()
    }


def _parts(
    course: Course,
    assignment: Assignment,
    lessons: Mapping[str, Sequence[Lesson]],
    classes: Classes,
) -> Iterator[PartOfCourse]:
    policy = Policy(
        assignment=assignment.name,
        roster=str(course.roster.resolve()),
        worksheet=str(assignment.worksheet.resolve()) if assignment.worksheet else None,
        encoding=course.encoding,
        groups=assignment.groups,
        due=assignment.due,
        due_zone=assignment.due_zone,
        timezone=course.timezone,
        late_penalty=course.late.penalty,
        grace=course.late.grace,
        has_slip_days=bool(course.late.slip_days),
        trusts_file_times=course.late.trust_file_times,
        scorer=course.scorer,
        timeout=course.timeout,
    )
    # Assignments may share a folder, as they do where each learner has one, as in nbgrader.
    sharing = [one.name for one in course.assignments if one.submissions == assignment.submissions]
    rest = {name: own for name, own in lessons.items() if name not in sharing}
    names = {*rest, *(one.id for own in rest.values() for one in own)}
    other_work = sorted(names - {assignment.name, *(one.id for one in lessons[assignment.name])})
    for lesson in lessons[assignment.name]:
        siblings = [one for name in sharing for one in lessons[name] if one.id != lesson.id]
        others = tuple(name for name in sharing if name != assignment.name)
        yield PartOfCourse(
            policy, classes.of(assignment, lesson, policy.zone), siblings, others, other_work
        )


def _grade(
    term: Term,
    assignment: Assignment,
    notebooks: Sequence[tuple[Lesson, Path, PartOfCourse]],
    options: GradeOptions,
    earlier: Mapping[str, Sequence[Entry]],
) -> list[tuple[str, Entry]]:
    """Grade one assignment. Return the entry of each learner on the roster."""
    source, late = assignment.submissions, term.course.late
    with ExitStack() as stack:
        runs = [
            stack.enter_context(graded(lesson, source, folder, options, part))
            for lesson, folder, part in notebooks
        ]
        sheets = [{one.key: one for one in run.grades} for run in runs]
        keys = [one.key for one in notebooks[0][2].roster]
        charges: list[dict[str, LateCharge]] = [{} for _ in runs]
        for key in keys:
            left = late.slip_days - sum(one.slip_days for one in earlier.get(key, ()))
            left *= key in earlier
            for own, charge in zip(
                charges, _charges([one[key] for one in sheets], left), strict=False
            ):
                own[key] = charge
        for run, loaded, own in zip(runs, sheets, charges, strict=True):
            with run.grades.book.transaction():
                run.grades.book.replace_charges(own)
            loaded |= {key: replace(one, charge=own.get(key)) for key, one in loaded.items()}
            summary = summarise(run.grades, run.warnings, run.executions, list(loaded.values()))
            name = assignment.name + f"/{run.grades.lesson.id}" * (len(runs) > 1)
            term.lessons.append(GradedLesson(assignment, name, run.grades.book.folder, summary))
        confirmed = {name for run in runs for name in _confirmed_tops(run.grades.book)}
    titles = [lesson.title for lesson, *_ in notebooks]
    results = {key: AssignmentGrades([one[key] for one in sheets]) for key in earlier}
    unclaimed = [
        key
        for own in sheets
        for key, one in own.items()
        if key not in earlier and _is_unclaimed(one, confirmed)
    ]
    entries = [
        (k, Entry.of(one, assignment, titles, late.grace, term.now)) for k, one in results.items()
    ]
    if unclaimed:
        return [(key, replace(one, may_have_sent=one.status == "missing")) for key, one in entries]
    has_work = any(one.receipt.file for own in sheets for one in own.values())
    if not has_work and any(entry.status == "missing" for _, entry in entries):
        where = (
            f"{source} has no work" if source and source.exists() else f"{source} does not exist"
        )
        cause = where if source else "it has no `submissions`, and no work on a class server"
        term.warnings.append(
            f"{assignment.name} counts 0 for everyone: {cause}, and it is not due later."
        )
    return entries


def _is_unclaimed(sheet: LearnerGrades, confirmed: Collection[str]) -> bool:
    """Whether work that is nobody's could be that of any learner who seems to have sent none."""
    receipt = sheet.receipt
    return bool(receipt.work) and not (
        receipt.is_held or receipt.learner.has_left or top_of(receipt) in confirmed
    )


def _confirmed_tops(book: Gradebook) -> list[str]:
    confirmations = book.confirmations()
    return [top for top, label in book.setting("labels").items() if label in confirmations]


def _charges(notebooks: Sequence[LearnerGrades], slip_days_left: int) -> list[LateCharge]:
    """Charge each notebook for the assignment's lateness, which is that of the latest."""
    days = max((one.lateness.days for one in notebooks if one.earned is not None), default=0)
    earned = sum(one.earned or 0 for one in notebooks)
    return [
        LateCharge(
            days=days,
            slip_days=min(days, slip_days_left),
            share=(one.earned or 0) / earned if earned else 1,
        )
        for one in notebooks
        if days
    ]


def _left_behind(out: Path, folders: Mapping[str, Sequence[Path]]) -> Iterator[str]:
    """Yield a warning for each gradebook that the course no longer has, as after a renaming."""
    used = {folder for own in folders.values() for folder in own}
    for path in sorted(out.glob(f"*/*/{FILE}")):
        if path.parent not in used:
            yield (
                f"{path.parent} is not part of the course any more, and its marks do not count. "
                "If you renamed its assignment, rename its folder. If you renamed its lesson, set "
                f"metadata.lessonrun.id to {path.parent.name!r}."
            )
