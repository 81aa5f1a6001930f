"""Show what the scorer would do with a marker's new marks, and let them accept or undo that."""

from collections.abc import Iterable
from typing import Any

from lessonrun.grading.gradebook.store import Gradebook
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.marking.relearn import Shift, pending, shifts_by
from lessonrun.grading.reports.answer_text import answer_text
from lessonrun.records.formats import Document
from lessonrun.records.grade import Override
from lessonrun.scoring.examples import standing_overrides


class Consent(Document):
    """Whether the scorer is to learn from these marks, as the page sends it."""

    marks: tuple[int, ...]
    teaches: bool


def preview(grades: ClassGrades) -> dict[str, Any]:
    """Return the marks that wait for consent, and the grades that learning from them would move."""
    history = grades.book.overrides()
    marks = pending(history)
    as_if = [
        _decided(mark, teaches=True).model_copy(update={"id": history[-1].id + 1 + at})
        for at, mark in enumerate(marks)
    ]
    shifts = shifts_by([*history, *as_if], grades) if marks else ()
    return {"marks": [mark.id for mark in marks], "moves": moves(shifts, grades)}


def record_consent(book: Gradebook, consent: Consent) -> list[int]:
    """Save each mark again, as one that teaches or does not. Return the ids that they now have.

    A mark that has since been changed or withdrawn is left alone.
    """
    with book.transaction():
        history = book.overrides()
        marks = [one for one in standing_overrides(history).values() if one.id in consent.marks]
        for mark in marks:
            book.add_override(_decided(mark, teaches=consent.teaches))
        return [one.id for one in book.overrides()[len(history) :]]


def moves(shifts: Iterable[Shift], grades: ClassGrades) -> list[dict[str, Any]]:
    """Describe the shifts that a marker should know of, the largest first."""
    marked = standing_overrides(grades.book.overrides())
    felt = [one for one in shifts if one.is_felt and (one.learner, one.question) not in marked]
    felt.sort(
        key=lambda one: -abs((one.after.result.points or 0) - (one.before.result.points or 0))
    )
    return [_move(shift, grades) for shift in felt]


def _move(shift: Shift, grades: ClassGrades) -> dict[str, Any]:
    receipt, question = grades.book.receipt(shift.learner), grades.lesson.questions[shift.question]
    results = shift.before.result, shift.after.result
    return {
        "learner": (receipt and receipt.learner.name) or shift.learner,
        "question": question.title,
        "text": answer_text(question.spec, shift.after.answer),
        "points": [result.points for result in results],
        "waiting": [result.needs_review for result in results],
    }


def _decided(mark: Override, *, teaches: bool) -> Override:
    return mark.model_copy(update={"teaches": teaches, "pending": False})
