"""What the class server adds to the forms and the progress panel."""

from typing import Any

from lessonrun.learner.answer_cells import AnswerCells
from lessonrun.learner.served import ServedWorkbook
from lessonrun.lesson.notebook import as_mapping
from lessonrun.questions.kinds.deferred import Served
from lessonrun.submission.progress import shown_result

Book = ServedWorkbook[AnswerCells]


def about_class(book: Book) -> dict[str, Any]:
    courier = book.courier
    status, marks = courier.heard.status, courier.heard.marks
    times = status.model_dump(mode="json", include={"due", "closes"}) if status else {}
    return times | {
        "trouble": courier.trouble,
        "clockAhead": round(courier.clock_ahead),
        "isOutdated": bool(status and status.edition != book.seat.edition),
        "marks": marks and marks.summary,
    }


def with_marks(book: Book, rows: list[dict[str, Any]]) -> dict[str, Any]:
    """Return the progress panel's rows and summary as they were marked, once that is released."""
    if not ((marks := book.courier.heard.marks) and marks.questions):
        return {}
    for row in rows:
        if mark := marks.questions.get(row["name"]):
            note = "You have asked for a regrade." if mark.request else ""
            shown = {"points": mark.points, "provisional": mark.is_provisional, "note": note}
            row |= shown | {"status": "marked" if mark.points is not None else "submitted"}
    return {"rows": rows, "summary": "Marked"}


def about_question(book: Book, name: str) -> dict[str, Any]:
    spec, marks = book.questions[name].spec, book.courier.heard.marks
    taken = book.progress().history.questions[name].hints
    given = (one for one in book.entries() if one.type == "hint" and one.checkpoint_id == name)
    hints = [(one.result or {}).get("html") for one in given][-taken:] if taken else []
    mark = marks and marks.questions.get(name)
    return {
        "attemptsLeft": book.attempts_to_spare(name),
        "hints": [str(one) for one in hints if one],
        "hintsLeft": max(0, spec.hints_kept - taken) if isinstance(spec, Served) else 0,
        "html": as_mapping(shown_result(book.progress().last_attempt(name)).get("html")),
        "trouble": book.courier.trouble if book.is_waiting(name) else None,
        "isOffline": bool(book.courier.trouble),
        "mark": mark and mark.model_dump(mode="json", by_alias=True),
    }
