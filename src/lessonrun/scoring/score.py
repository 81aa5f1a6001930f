"""Take a submission down the one path: plan, execute, judge."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lessonrun.errors import brief, suggest
from lessonrun.lesson.model import Lesson
from lessonrun.questions.judging import refuse
from lessonrun.questions.marks import Broken
from lessonrun.records.grade import Grade
from lessonrun.records.result import JUDGED, Result
from lessonrun.runner.plan import Execute, Observations, Plan
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.scoring.answers import Answers
from lessonrun.scoring.judge import Executed, Judge
from lessonrun.scoring.options import ScoringOptions
from lessonrun.scoring.plan import plan_submission
from lessonrun.scoring.readings import FROM_THE_TOP, Reading
from lessonrun.submission.model import Action, Submission

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scored:
    grades: Mapping[str, Grade]
    """By question, the result that counts."""
    notes: tuple[str, ...]
    """What an instructor should know about how the grades came about."""
    results: tuple[Result, ...]
    """With `every_attempt`, one for each attempt and each unusable entry, in order."""
    from_the_top: Observations | None
    lesson: Lesson


def score_submission(
    key: AnswerKey, submission: Submission, execute: Execute, options: ScoringOptions
) -> Scored:
    answers = Answers(submission, key)
    plans = {} if options.keep_executed else plan_submission(key, answers, options)
    executed = _execute(plans, key, execute)
    judge = Judge(key, answers, executed, options)
    top = executed.readings.get(FROM_THE_TOP)
    notes = dict.fromkeys([*answers.notes(), *(_on_cells(top) if top else ())])
    results = _every_result(judge, answers) if options.every_attempt else ()
    return Scored(judge.grades, tuple(notes), tuple(results), top, key.lesson)


def _execute(plans: Mapping[Reading, Plan], key: AnswerKey, execute: Execute) -> Executed:
    for reading, plan in plans.items():
        _log.debug("planned %d steps, %s", len(plan.steps), reading.cell or reading.way)
    try:
        solutions = key.solutions() if plans else {}
        return Executed(
            {one: execute(plan) for one, plan in plans.items() if plan.steps}, solutions
        )
    except Broken as error:
        return Executed({}, {}, str(error))


def _on_cells(observations: Observations) -> Iterator[str]:
    for step, outcome in observations.cells():
        which = f"The cell {step.name}" if step.name else "A cell"
        if not outcome.finished:
            yield f"{which} did not finish. {outcome.error}."
        elif outcome.obstacles:
            yield f"{which} was run without what cannot work here ({outcome.obstacles[0]})."


def _every_result(judge: Judge, answers: Answers) -> Iterator[Result]:
    """For a notebook, each question's last result is the one that counts."""
    lesson, is_notebook = answers.lesson, answers.submission.cells is not None
    listed: dict[int, Result] = {}
    closing: list[Result] = []
    for name, question in lesson.questions.items():
        made, used = answers.history.questions[name].attempts, 0
        as_judged = {one.position: one for one in answers.candidates[name].attempts}
        for attempt in made:
            result = judge.result(question, as_judged.get(attempt.position, attempt))
            used += result.status in JUDGED and not result.is_free
            listed[attempt.position or 0] = result.model_copy(update={"attempt": used})
        result = judge.grades[name].result
        if is_notebook and made and judge.counted[name].position == made[-1].position:
            listed[made[-1].position or 0] = result.model_copy(update={"attempt": used})
        elif is_notebook and (made or result.status != "unanswered" or result.needs_review):
            closing.append(result)
    for position, action in enumerate(answers.submission.actions or ()):
        if position in listed:
            yield listed[position]
        elif action.type in ("attempt", "damaged"):
            yield _refusal(action, lesson)
    yield from closing


def _refusal(action: Action, lesson: Lesson) -> Result:
    name = action.question
    if action.problem:
        return refuse(action.problem, action.answer)
    if any(cell.name == name for cell in lesson.checkpoints):
        reason = f"{name!r} is a cell, but this is not a whole cell record."
    else:
        reason = f"{lesson.id} has no question {brief(name)}. {suggest(name, lesson.questions)}"
    return refuse(reason, {"checkpointId": name, **action.answer})
