"""Grade a class into a gradebook, doing only what an earlier run has not done."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from lessonrun.course.roster import Roster, read_roster
from lessonrun.errors import LessonrunError, suggest
from lessonrun.grading.assess import Assessor
from lessonrun.grading.gradebook.policy import PolicyChanges, updated
from lessonrun.grading.gradebook.rows import Grade, Policy, Submission
from lessonrun.grading.gradebook.store import Gradebook, open_gradebook, sole_writer
from lessonrun.grading.gradebook.totals import Marks
from lessonrun.grading.intake.choose import choose
from lessonrun.grading.intake.collect import Pile, collect
from lessonrun.grading.intake.enrolment import enrol, newer, orphans
from lessonrun.grading.intake.uploads import open_uploads
from lessonrun.grading.reports.summary import Summary, summarise
from lessonrun.lesson.load import load_lesson
from lessonrun.lesson.model import Lesson
from lessonrun.questions.kinds.code.kind import Code
from lessonrun.questions.marks import Broken
from lessonrun.runner.plan import Stage
from lessonrun.runner.workers import LocalWorkers, Outputs, Workers
from lessonrun.scoring.answer_key import Editions, Snapshot
from lessonrun.scoring.code_marking import solution_trouble
from lessonrun.scoring.examples import Examples
from lessonrun.submission.read import Work

_Graded = tuple[Submission, Work | None, dict[str, Grade]]

_SAVE_SECONDS = 0.25


@dataclass(frozen=True)
class GradeOptions:
    changes: PolicyChanges = field(default_factory=PolicyChanges)
    sandbox: bool = True
    jobs: int | None = None
    cluster: str | None = None
    fresh: bool = False
    """Execute everything again."""
    on_progress: Callable[[int, int], None] = lambda done, total: None


def grade(lesson_path: Path, source: Path, out: Path, options: GradeOptions) -> Summary:
    lesson = load_gradable(lesson_path)
    with ExitStack() as stack:
        uploads = stack.enter_context(open_uploads(source, skipped=[lesson_path, out]))
        stack.enter_context(sole_writer(out))
        book = stack.enter_context(open_gradebook(out, create=True))
        _require_same_lesson(book, lesson)
        policy = updated(book.setting("policy"), options.changes)
        roster = _roster(policy, lesson)
        earlier = list(filter(None, map(book.submission, book.learners())))
        piles, ignored = collect(uploads, roster, source, [one.learner for one in earlier])
        if not piles:
            raise LessonrunError(f"{source}: holds no submissions.")
        stage = Stage.of(
            lesson, sandbox=options.sandbox, timeout=policy.timeout, hidden=[source, out]
        )
        workers = _workers(stage, options)
        stack.callback(workers.stop)
        editions, warnings = _solved(book, Snapshot.of(lesson), stage, workers, options.fresh)
        if ignored:
            warnings.append(f"Not a submission, and left aside: {', '.join(ignored[:10])}.")

        origin = str(source.resolve())
        with book.transaction():
            _begin(book, editions.snapshot, policy, stage)
            enrol(book, earlier, piles, roster, origin)
        outputs = Outputs(book, stage.digest, workers)
        assessor = Assessor(editions, outputs, Examples(book.overrides()))
        tasks = (partial(_grade_one, book, assessor, pile, origin) for pile in piles.values())
        _run_all(book, tasks, workers, lambda done: options.on_progress(done, len(piles)))
        warnings += orphans(book)
        summary = summarise(Marks(book, finished=False), warnings, outputs.executions)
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


def _workers(stage: Stage, options: GradeOptions) -> Workers:
    if options.cluster is None:
        return LocalWorkers(stage, options.jobs)
    from lessonrun.runner.cluster import ClusterWorkers

    return ClusterWorkers(stage, options.cluster, options.jobs)


def _solved(
    book: Gradebook, snapshot: Snapshot, stage: Stage, workers: Workers, fresh: bool
) -> tuple[Editions, list[str]]:
    """Run the solutions first, which also shows that the sandbox works. Returns warnings too."""
    # If what stopped them last time has gone, such as a missing library, it stopped others too.
    if faults := book.setting("faults"):
        fresh |= set(faults) != _troubles(Editions(snapshot, workers.execute))[0]
    if fresh:
        book.forget_outputs()
    editions = Editions(snapshot, Outputs(book, stage.digest, workers))
    faults, warnings = _troubles(editions)
    book.set(faults=sorted(faults))
    return editions, warnings


def _troubles(editions: Editions) -> tuple[set[str], list[str]]:
    """The questions whose solution does not run, and all that there is to warn of."""
    faults, warnings = set(), []
    for name, question in editions.common.lesson.questions.items():
        fault = disagreement = None
        if isinstance(question.spec, Code) and not question.fault:
            try:
                fault, disagreement = solution_trouble(editions.common, question)
            except Broken as error:
                raise LessonrunError(f"Nothing was graded. {error}") from error
        if fault:
            faults.add(name)
        if text := question.fault or fault or disagreement:
            warnings.append(f"{name}: {' '.join(text.split())}")
    return faults, warnings


def _begin(book: Gradebook, snapshot: Snapshot, policy: Policy, stage: Stage) -> None:
    """A run that resumes another compares with the marks from before that one."""
    if book.setting("finished"):
        for sheet in Marks(book):
            book.save_previous(sheet.key, sheet.as_points())
    lesson_id = snapshot.lesson().id
    book.set(finished=False, lessonId=lesson_id, lesson=snapshot, policy=policy, stage=stage.digest)


def _grade_one(book: Gradebook, assessor: Assessor, pile: Pile, origin: str) -> _Graded:
    submission, work = newer(book, *choose(pile, assessor.editions.common, origin))
    if work is None:
        return submission, None, {}
    submission, grades = assessor.assess(submission, work, book.grades(pile.learner.key))
    return submission, work, grades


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
