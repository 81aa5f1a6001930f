"""Sum up how a learner is doing on a question, for the live page to count."""

from typing import Any, NamedTuple

from lessonrun.files import storable
from lessonrun.grading.reports.answer_text import answer_text, likeness
from lessonrun.questions.judging import Question
from lessonrun.submission.attempts import Attempt
from lessonrun.submission.progress import Progress, shown_result

_MISSES = ("wrong", "partial", "unreadable")
_STUCK_AFTER = 2
_LONGEST = 200


class StandingRow(NamedTuple):
    question: str
    status: str
    misses: int
    hints: int
    is_stuck: bool
    likeness: str
    answer: str


def standing_row(progress: Progress, question: Question) -> StandingRow:
    own, spec = progress.history.questions[question.id], question.spec
    attempt = progress.counted(question.id) or progress.last_attempt(question.id)
    status = (attempt and attempt.told) or "unanswered"
    misses = sum(one.told in _MISSES for one in own.attempts)
    has_no_way_on = progress.attempts_left(question.id) == 0 or 0 < len(spec.hints) <= own.hints
    is_stuck = status in _MISSES and (misses >= _STUCK_AFTER or has_no_way_on)
    text = storable(_gist(question, attempt) if attempt else "")[:_LONGEST]
    alike = text if spec.answer_cell else likeness(spec, text)
    return StandingRow(question.id, status, misses, own.hints, is_stuck, alike, text)


def _gist(question: Question, attempt: Attempt) -> str:
    """Return the answer; or, for code and conversations, how it ended."""
    if not (question.spec.answer_cell or "endedReason" in attempt.answer):
        return answer_text(question.spec, attempt.answer)
    remarks: list[dict[str, Any]] = shown_result(attempt).get("aiFeedback") or [{"title": ""}]
    title = str(next((one for one in remarks if one.get("type") == "error"), remarks[0])["title"])
    is_a_case = (
        question.spec.case_suite and attempt.told in _MISSES and not title.endswith("failed")
    )
    return f"Fails {title}" if is_a_case else title
