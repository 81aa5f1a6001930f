"""What a press of Submit is told when it gets no verdict, in a notebook or on the class server."""

from collections.abc import Container, Mapping
from typing import Any

from lessonrun.questions.judging import Question
from lessonrun.questions.keyless import require_readable
from lessonrun.questions.marks import Evidence, Unreadable, is_blank, join, note
from lessonrun.submission.attempts import SUBMITTED, Attempt
from lessonrun.submission.progress import shown_result

NO_ATTEMPTS = "No attempts are left. What you wrote is kept as a draft."


def unmarked(status: str, title: str, text: str) -> dict[str, Any]:
    """Make a result that is only a status and a remark."""
    remark = note("success" if status == SUBMITTED else "warning", title, text)
    return {"status": status, "aiFeedback": [remark.model_dump()]}


def locked(
    question: Question, evidence: Evidence, questions: Container[str]
) -> dict[str, Any] | None:
    """Return the result for a question that waits for something else, or None if it does not."""
    missing = [name for name in question.spec.requires if name not in evidence.reached]
    steps = [f"{'pass' if name in questions else 'run the cell'} {name}" for name in missing]
    return unmarked("incomplete", "Locked", f"To unlock this, {join(steps)}.") if steps else None


def deferred(question: Question, answer: Mapping[str, Any]) -> dict[str, Any]:
    """Return the result for an answer that is marked later, which says nothing of the key."""
    field = question.spec.answer_field
    value = answer.get(field) if field else answer
    if is_blank(value):
        return unmarked("unanswered", "No answer", "Nothing was given.")
    try:
        require_readable(question.spec.view(), answer)
    except Unreadable as error:
        return unmarked("unreadable", "Could not read this answer", str(error))
    return unmarked(SUBMITTED, "Saved", "It will be marked after you hand in.")


def repeats(last: Attempt, answer: Mapping[str, Any], result: Mapping[str, Any]) -> bool:
    """Whether it tells the learner nothing new, as after a double click or a second Run All."""
    told = shown_result(last)
    same = ("status", "points") if last.was_spent else result.keys()
    return last.answer == answer and all(told.get(key) == result.get(key) for key in same)
