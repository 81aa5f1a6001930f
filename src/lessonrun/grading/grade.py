"""Grade a class into a gradebook, doing only what an earlier run has not done."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from lessonrun.course.roster import Roster, read_roster
from lessonrun.digests import code_digest
from lessonrun.errors import LessonrunError, suggest
from lessonrun.files import require_no_input
from lessonrun.grading.assess import Assessor
from lessonrun.grading.gradebook.outcomes import StoredOutcomes
from lessonrun.grading.gradebook.policy import PolicyChanges, updated
from lessonrun.grading.gradebook.rows import Policy, Receipt, StoredLesson
from lessonrun.grading.gradebook.store import Gradebook, open_gradebook, sole_writer
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.intake.choose import choose
from lessonrun.grading.intake.collect import LearnerFiles, collect
from lessonrun.grading.intake.enrolment import enrol, newer, orphans
from lessonrun.grading.intake.uploads import open_uploads
from lessonrun.grading.reports.spreadsheets import CHANGES, GRADES, NOTES
from lessonrun.grading.reports.summary import Summary, summarise
from lessonrun.lesson.load import load_lesson, with_scorer
from lessonrun.lesson.model import Lesson
from lessonrun.questions.marks import Broken
from lessonrun.questions.suite import Flaw
from lessonrun.records.grade import Grade
from lessonrun.runner.workers import LocalWorkers, Workers
from lessonrun.runner.workspace import Workspace
from lessonrun.scoring.answer_key import AnswerKeys
from lessonrun.scoring.examples import Examples
from lessonrun.scoring.scorers import require_scorers
from lessonrun.submission.model import Submission

_Graded = tuple[Receipt, Submission | None, dict[str, Grade]]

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


def grade(lesson_path: Path, source: Path, out: Path, options: GradeOptions) -> Summary:
    lesson = load_gradable(lesson_path)
    with ExitStack() as stack:
        uploads = stack.enter_context(open_uploads(source, skipped=[lesson_path, out]))
        own = [one for one in uploads if options.assignment in one.parts[1:-1]]
        uploads = own or uploads
        stack.enter_context(sole_writer(out))
        book = stack.enter_context(open_gradebook(out, create=True))
        _require_same_lesson(book, lesson)
        policy = updated(book.setting("policy"), options.changes)
        lesson = with_scorer(lesson, policy.scorer)
        if policy.scorer:
            require_scorers(lesson)
        roster = _roster(policy, lesson)
        for name in (GRADES, NOTES, CHANGES):
            require_no_input(out / name, [*lesson.inputs(), Path(policy.roster or lesson_path)])
        earlier = list(filter(None, map(book.receipt, book.learners())))
        by_learner, ignored = collect(uploads, roster, source, [one.learner for one in earlier])
        if not by_learner:
            raise LessonrunError(f"{source}: holds no submissions.")
        workspace = Workspace.of(
            lesson, sandbox=options.sandbox, timeout=policy.timeout, hidden=[source, out]
        )
        workers = _workers(workspace, options)
        stack.callback(workers.stop)
        stored_lesson, setting = StoredLesson.of(lesson), workspace.digest()
        keys, warnings = _solved(book, stored_lesson.lesson(), setting, workers, options.fresh)
        if _has_cases(lesson) and (warning := workspace.kernel_warning()):
            warnings.insert(0, warning)
        if ignored:
            warnings.append(f"Not a submission, and left aside: {', '.join(ignored[:10])}.")

        origin = str(source.resolve())
        with book.transaction():
            _keep_previous_points(book)
            book.set(finished=False, lessonId=lesson.id, lesson=stored_lesson, policy=policy)
            book.set(stage=setting, code=code_digest())
            enrol(book, earlier, by_learner, roster, origin)
        _log.info("learners to grade: %d, %d at a time", len(by_learner), workers.jobs)
        outcomes = StoredOutcomes(book, setting, workers.execute)
        assessor = Assessor(keys, outcomes, Examples(book.overrides()))
        tasks = (partial(_grade_one, book, assessor, one, origin) for one in by_learner.values())
        _run_all(book, tasks, workers, lambda done: options.on_progress(done, len(by_learner)))
        warnings += orphans(book)
        summary = summarise(ClassGrades(book, finished=False), warnings, outcomes.executions)
        book.set(finished=True)
        return summary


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


def _roster(policy: Policy, lesson: Lesson) -> Roster:
    roster = read_roster(Path(policy.roster)) if policy.roster else Roster()
    for learner in roster.learners.values():
        for name in set(learner.excused_from) - lesson.questions.keys():
            raise LessonrunError(
                f"{policy.roster}: {learner.key} is excused from {name!r}. Write yes, or the ids "
                f"of questions. {suggest(name, lesson.questions)}"
            )
    return roster


def _has_cases(lesson: Lesson) -> bool:
    return any(question.spec.case_suite for question in lesson.questions.values())


def _workers(workspace: Workspace, options: GradeOptions) -> Workers:
    if options.cluster is None:
        return LocalWorkers(workspace, options.jobs)
    from lessonrun.runner.cluster import ClusterWorkers

    return ClusterWorkers(workspace, options.cluster, options.jobs)


def _solved(
    book: Gradebook, lesson: Lesson, setting: str, workers: Workers, fresh: bool
) -> tuple[AnswerKeys, list[str]]:
    """Run the solutions first, which also shows that the sandbox works. Returns warnings too."""
    # If what stopped them last time has gone, such as a missing library, it stopped others too.
    if faults := book.setting("faults"):
        fresh |= faults != _broken(_flaws(AnswerKeys(lesson, workers.execute)))
    if fresh:
        book.forget_outcomes()
    keys = AnswerKeys(lesson, StoredOutcomes(book, setting, workers.execute))
    flaws = _flaws(keys)
    book.set(faults=_broken(flaws))
    found = [(name, one.fault) for name, one in lesson.questions.items() if one.fault]
    found += [(name, flaw.text) for name, flaw in flaws]
    return keys, [f"{name}: {' '.join(text.split())}" for name, text in found]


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


def _grade_one(book: Gradebook, assessor: Assessor, uploaded: LearnerFiles, origin: str) -> _Graded:
    receipt, submission = newer(book, *choose(uploaded, assessor.keys.common, origin))
    _log.info("%s: %s", receipt.learner.key, receipt.problem or receipt.file)
    if submission is None:
        return receipt, None, {}
    receipt, grades = assessor.assess(receipt, submission, book.grades(uploaded.learner.key))
    return receipt, submission, grades


def _run_all(
    book: Gradebook,
    tasks: Iterator[Callable[[], _Graded]],
    workers: Workers,
    on_done: Callable[[int], None],
) -> None:
    """Only a few submissions are in memory at a time, and their grades are saved in batches."""
    pending: set[Future[_Graded]] = set()
    unsaved: list[_Graded] = []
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


def _save(book: Gradebook, unsaved: list[_Graded]) -> int:
    with book.transaction():
        for graded in unsaved:
            book.save(*graded)
    count = len(unsaved)
    unsaved.clear()
    return count
