"""Grade a class into a gradebook, doing only what an earlier run has not done."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from lessonrun.course.excuses import Excuses
from lessonrun.course.people.learner import Learner
from lessonrun.course.roster.read import Roster
from lessonrun.digests import code_digest, digest
from lessonrun.errors import LessonrunError
from lessonrun.files import require_no_input
from lessonrun.grading.assess import Assessor
from lessonrun.grading.gradebook.outcomes import StoredOutcomes
from lessonrun.grading.gradebook.policy import PolicyChanges, updated
from lessonrun.grading.gradebook.rows import Policy, StoredLesson
from lessonrun.grading.gradebook.store import Gradebook, open_gradebook, sole_writer
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.intake.choose import Chooser
from lessonrun.grading.intake.enrolment import Batch, enrol, orphans
from lessonrun.grading.intake.uploads import Upload, open_uploads
from lessonrun.grading.one_learner import Graded, LearnerGrader
from lessonrun.grading.reports.spreadsheets import OWN_FILES
from lessonrun.grading.reports.summary import Summary, summarise
from lessonrun.lesson.load import load_lesson, with_scorer
from lessonrun.lesson.model import Lesson
from lessonrun.questions.marks import Broken
from lessonrun.questions.suite import Flaw
from lessonrun.runner.places import workers_for
from lessonrun.runner.plan import Execute, Observations, Plan
from lessonrun.runner.workers import Workers
from lessonrun.runner.workspace import Workspace
from lessonrun.scoring.answer_key import AnswerKeys
from lessonrun.scoring.examples import Examples
from lessonrun.scoring.scorers import require_scorers

_SAVE_SECONDS = 0.25

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GradeOptions:
    changes: PolicyChanges = field(default_factory=PolicyChanges)
    sandbox: bool = True
    jobs: int | None = None
    cluster: str | None = None
    fresh: bool = False
    """Execute everything again."""
    on_progress: Callable[[int, int], None] = lambda done, total: None
    assignment: str | None = None
    """Where each learner has a folder for each assignment, as in nbgrader, the one to grade."""


@dataclass(frozen=True)
class PartOfCourse:
    """What `course.yml` settles for one lesson, in place of `grade`'s own options."""

    policy: Policy
    roster: Sequence[Learner]
    siblings: Sequence[Lesson]
    """The other lessons whose work is in the same folder."""
    other_assignments: Sequence[str] = ()
    """Those that share the folder, in which a learner may have a folder for each."""
    other_work: Sequence[str] = ()
    """The names of the course's remaining assignments and lessons."""
    served: Mapping[str, Upload] = field(default_factory=dict)
    """By learner, their work on the class server."""


def grade(lesson_path: Path, source: Path, out: Path, options: GradeOptions) -> Summary:
    with graded(load_gradable(lesson_path), source, out, options) as run:
        return summarise(run.grades, run.warnings, run.executions)


@dataclass(frozen=True)
class Run:
    grades: ClassGrades
    warnings: list[str]
    executions: int


@contextmanager
def graded(
    lesson: Lesson,
    source: Path | None,
    out: Path,
    options: GradeOptions,
    part: PartOfCourse | None = None,
) -> Iterator[Run]:
    """Grade a lesson's submissions. The gradebook stays open, and unfinished, within the block."""
    with ExitStack() as stack:
        uploads: list[Upload] = []
        if source and (source.exists() or not part):  # A course's work may be yet to come.
            uploads = stack.enter_context(open_uploads(source, skipped=[lesson.path, out]))
        uploads = [one for one in uploads if options.assignment in one.parts[1:-1]] or uploads
        elsewhere = set(part.other_assignments if part else ())
        uploads = [one for one in uploads if elsewhere.isdisjoint(one.parts[:-1])]
        source = source or out
        stack.enter_context(sole_writer(out))
        book = stack.enter_context(open_gradebook(out, create=True))
        _require_same_lesson(book, lesson)
        policy = part.policy if part else _own_policy(book, options.changes)
        lesson = with_scorer(lesson, policy.scorer)
        if policy.scorer:
            require_scorers(lesson)
        roster, warnings = (part.roster, []) if part else roster_for(lesson, policy)
        for name in OWN_FILES:
            require_no_input(out / name, [*lesson.inputs(), Path(policy.roster or lesson.path)])
        if not (uploads or part or book.learners()):
            raise LessonrunError(f"{source}: holds no submissions.")
        workspace = Workspace.of(
            lesson, sandbox=options.sandbox, timeout=policy.timeout, hidden=[source, out]
        )
        workers = workers_for(workspace, options.jobs, options.cluster)
        stack.callback(workers.stop)
        execute = workers.execute if _has_cases(lesson) else _only_to_show(workers.execute)
        stored_lesson, setting = StoredLesson.of(lesson), workspace.digest()
        keys, flaws, is_fresh = _solved(
            book, stored_lesson.lesson(), setting, execute, options.fresh
        )
        warnings += filter(
            None, [workspace.kernel_warning() if _has_cases(lesson) else None, *flaws]
        )

        siblings = part.siblings if part else ()
        about = [name for one in (lesson, *siblings) for name in (one.id, one.title, one.path.stem)]
        about += filter(None, [policy.assignment, options.assignment])
        batch = Batch(
            source, uploads, roster, about, bool(policy.groups), part.served if part else {}
        )
        edition = digest(stored_lesson.model_dump(), setting)
        with book.transaction():
            _keep_previous_points(book)
            book.set(finished=False, lessonId=lesson.id, lesson=stored_lesson, policy=policy)
            book.set(stage=setting, code=code_digest(), edition=edition)
            by_learner, changes = enrol(book, batch)
            if not (part or any(one.uploads for one in by_learner.values()) or book.learners()):
                raise LessonrunError(f"{source}: holds no submissions.")
        _log.info("learners to grade: %d, %d at a time", len(by_learner), workers.jobs)
        outcomes = StoredOutcomes(book, setting, execute)
        assessor = Assessor(keys, outcomes, Examples(book.overrides()))
        chooser = Chooser(
            keys.common, batch.origin, policy.zone, siblings, part.other_work if part else ()
        )
        one_by_one = LearnerGrader(book, chooser, assessor, edition)
        waiting = [one for one in by_learner.values() if is_fresh or not one_by_one.is_done(one)]
        tasks = (partial(one_by_one.grade, one) for one in waiting)
        _run_all(book, tasks, workers, lambda done: options.on_progress(done, len(waiting)))
        warnings += [*changes, *orphans(book)]
        yield Run(ClassGrades(book, finished=False), warnings, outcomes.executions)
        book.set(finished=True)
        book.note_a_change()


def load_gradable(path: Path) -> Lesson:
    lesson = load_lesson(path)
    if lesson.settings.released:
        raise LessonrunError(f"{path}: is a learner's copy. Grade against the instructor's lesson.")
    if not lesson.questions:
        raise LessonrunError(
            f"{path}: has no questions. If it is nbgrader's or otter's, use `lessonrun import`."
        )
    lesson.require_files()
    return lesson


def _require_same_lesson(book: Gradebook, lesson: Lesson) -> None:
    if (known := book.setting("lessonId")) not in (None, lesson.id):
        raise LessonrunError(
            f"{book.folder}: is the gradebook of {known!r}, not of {lesson.id!r}. "
            "Choose another --out; or, if you renamed it, set its metadata.lessonrun.id back."
        )


def _own_policy(book: Gradebook, changes: PolicyChanges) -> Policy:
    policy = updated(book.setting("policy"), changes)
    if policy.assignment:
        raise LessonrunError(
            f"{book.folder}: is part of a course. Grade it with `lessonrun course`."
        )
    return policy


def roster_for(lesson: Lesson, policy: Policy) -> tuple[list[Learner], list[str]]:
    """Read the class list that a policy names. Also return a warning of any column left unread."""
    if not policy.roster:
        return [], []
    roster = Roster(Path(policy.roster), policy.encoding, [lesson.id])
    learners = roster.learners(policy.zone, policy.groups, lesson.id)
    excuses = Excuses({lesson.id: [lesson]}, roster.path)
    excused = [excuses.applied(one, lesson.id, lesson) for one in learners]
    return excused, roster.warnings([*filter(None, [policy.groups])])


def _only_to_show(execute: Execute) -> Execute:
    """Do without a sandbox where no grade needs one: the marker then sees the saved outputs."""

    def if_possible(plan: Plan) -> Observations:
        try:
            return execute(plan)
        except LessonrunError as error:
            raise Broken(str(error)) from error

    return if_possible


def _has_cases(lesson: Lesson) -> bool:
    return any(question.spec.case_suite for question in lesson.questions.values())


def _solved(
    book: Gradebook, lesson: Lesson, setting: str, execute: Execute, fresh: bool
) -> tuple[AnswerKeys, list[str], bool]:
    """Run the solutions first, which also shows that the sandbox works.

    Also return warnings, and whether everything must be executed afresh.
    """
    # If what stopped them last time has gone, such as a missing library, it stopped others too.
    if faults := book.setting("faults"):
        fresh |= faults != _broken(_flaws(AnswerKeys(lesson, execute)))
    if fresh:
        book.forget_outcomes()
    keys = AnswerKeys(lesson, StoredOutcomes(book, setting, execute))
    flaws = _flaws(keys)
    book.set(faults=_broken(flaws))
    found = [(name, one.fault) for name, one in lesson.questions.items() if one.fault]
    found += [(name, flaw.text) for name, flaw in flaws]
    return keys, [f"{name}: {' '.join(text.split())}" for name, text in found], fresh


def _flaws(keys: AnswerKeys) -> list[tuple[str, Flaw]]:
    try:
        solutions = keys.common.solutions()
    except Broken as error:
        raise LessonrunError(f"Nothing was graded. {error}") from error
    return [(name, flaw) for name, solution in solutions.items() for flaw in solution.flaws]


def _broken(flaws: list[tuple[str, Flaw]]) -> list[str]:
    return sorted(name for name, flaw in flaws if flaw.effect == "broken")


def _keep_previous_points(book: Gradebook) -> None:
    """Keep the points from before this run, or from before the one that it resumes."""
    if book.setting("finished"):
        for sheet in ClassGrades(book):
            book.save_previous(sheet.key, sheet.as_points())


def _run_all(
    book: Gradebook,
    tasks: Iterator[Callable[[], Graded]],
    workers: Workers,
    on_done: Callable[[int], None],
) -> None:
    """Only a few submissions are in memory at a time, and their grades are saved in batches."""
    pending: set[Future[Graded]] = set()
    unsaved: list[Graded] = []
    done, saved_at = 0, time.monotonic()
    with ThreadPoolExecutor(workers.jobs, "lessonrun") as threads:
        try:
            while pending := pending | {
                threads.submit(task) for task in islice(tasks, 2 * workers.jobs - len(pending))
            }:
                finished, pending = wait(pending, _SAVE_SECONDS, FIRST_COMPLETED)
                unsaved += [future.result() for future in finished]
                if unsaved and time.monotonic() - saved_at > _SAVE_SECONDS:
                    done, saved_at = done + _save(book, unsaved), time.monotonic()
                    on_done(done)
            on_done(done + _save(book, unsaved))
        except BaseException:
            workers.stop()
            threads.shutdown(cancel_futures=True)
            raise


def _save(book: Gradebook, unsaved: list[Graded]) -> int:
    with book.transaction():
        for graded in unsaved:
            book.save(*graded)
    count = len(unsaved)
    unsaved.clear()
    return count
