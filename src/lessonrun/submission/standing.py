"""What would be graded if the learner handed in now, in the words that they are told it."""

import json
import math
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from lessonrun.questions.judging import Question
from lessonrun.questions.respelling import texts_in
from lessonrun.records.formats import Document
from lessonrun.submission.attempts import LATE, QUEUED, SUBMITTED, UNSURE, WAITING
from lessonrun.submission.candidates import find_candidates
from lessonrun.submission.progress import Progress, shown_result
from lessonrun.submission.read import told_status

_UNCHECKED = "unchecked"
_NOT_SAID = ("speaker", "endedReason", "unsent")
_MOST_SHOWN = 70


class Standing(Document):
    """Where one question stands."""

    name: str
    title: str
    max_points: float
    is_extra: bool = False
    status: str = "unanswered"
    """A verdict's, or `unsure`, `submitted`, `unchecked`, `changed`, `locked` or the like."""
    points: float | None = None
    provisional: bool = False
    answer: str = ""
    """The start of the one that will be graded, unless it is in a cell."""
    note: str = ""


def standings(
    progress: Progress, written: Container[str] = (), changed: Container[str] = ()
) -> list[Standing]:
    """`written` are the questions whose cell has work, and `changed` those edited since Submit."""
    evidence, found = progress.evidence(), []
    for name, question in progress.questions.items():
        last = progress.last_attempt(name)
        if last and last.told in (WAITING, QUEUED, LATE):
            own: dict[str, Any] = {"status": last.told}
            own |= {} if question.spec.answer_cell else {"answer": _in_words(question, last.answer)}
        elif question.spec.answer_cell:
            own = _of_a_cell(question, progress, name in written, name in changed)
        else:
            own = _of_a_form(question, progress)
            if not (progress.counted(name) or {*question.spec.requires} <= evidence.reached):
                own = {
                    "status": "locked",
                    "note": "It may not count while locked." if own else "",
                }
            own["answer"] = _in_words(question, own.get("answer"))
        known = {key: value for key, value in own.items() if value != ""}
        title, most = question.title, question.spec.points
        is_extra = question.spec.is_extra_credit
        found.append(Standing(name=name, title=title, max_points=most, is_extra=is_extra, **known))
    return found


def summary(rows: Sequence[Standing]) -> str:
    answered = sum(row.status not in ("unanswered", "locked", "incomplete") for row in rows)
    earned = round(sum(row.points or 0 for row in rows), 2)
    possible = round(sum(row.max_points for row in rows if not row.is_extra), 2)
    provisional = " (provisional)" if any(row.provisional for row in rows) else ""
    others = {
        SUBMITTED: "awaiting marking",
        UNSURE: "for your instructor to read",
        _UNCHECKED: "not checked",
        "changed": "changed since checked",
        WAITING: "waiting to be sent",
        QUEUED: "being checked",
        LATE: "after closing",
    }
    counts = {words: sum(row.status == status for row in rows) for status, words in others.items()}
    return ", ".join(
        [
            f"{answered} of {len(rows)} answered",
            f"{earned:g} of {possible:g} points{provisional}",
            *(f"{count} {words}" for words, count in counts.items() if count),
        ]
    )


def _in_words(question: Question, answer: dict[str, Any] | None) -> str:
    view = question.spec.view()
    shown = {one["name"]: one["text"] for one in _entries(view, "options", "name", "text")}
    shown |= {one["id"]: one["name"] for one in _entries(view, "items", "id", "name")}
    own = json.loads(
        json.dumps(answer), parse_int=str, parse_float=str, object_hook=_unless_a_reply
    )
    said = ", ".join(shown.get(text, text) for text in texts_in(own, _NOT_SAID) if text.strip())
    return said if len(said) <= _MOST_SHOWN else f"{said[:_MOST_SHOWN].rstrip()}…"


def _unless_a_reply(part: dict[str, Any]) -> dict[str, Any]:
    """Leave out what a role-play's persona said."""
    return {} if part.keys() >= {"speaker", "sentiment"} else part


def _entries(view: Mapping[str, Any], key: str, *fields: str) -> Iterator[dict[str, Any]]:
    """The options or items of a view and of its parts, which an answer names by their ids."""
    yield from (
        one for one in view.get(key, ()) if isinstance(one, dict) and one.keys() >= {*fields}
    )
    for part in view.get("parts", ()):
        yield from _entries(part, key, *fields)


def _verdict(result: dict[str, Any]) -> dict[str, Any]:
    points = result.get("points")
    points = points if isinstance(points, int | float) and math.isfinite(points) else None
    provisional = points is not None and bool(result.get("needsReview"))
    status = told_status(result) or ""
    shown = None if status == UNSURE else points
    status = UNSURE if result.get("couldNotTell") else status  # As its form says, pass or not.
    return {"status": status, "points": shown, "provisional": provisional}


def _of_a_cell(
    question: Question, progress: Progress, has_work: bool, has_changed: bool
) -> dict[str, Any]:
    verdict = progress.verdict(question.id)
    if has_changed and (progress.attempts_left(question.id) == 0 or not has_work):
        return _verdict(verdict) | {"note": "The code that you submitted counts, not your edit."}
    if has_changed or (has_work and not verdict):
        status = "changed" if has_changed else _UNCHECKED
        return {"status": status, "note": "Your cell will be graded as it stands."}
    return _verdict(verdict)


def _of_a_form(question: Question, progress: Progress) -> dict[str, Any]:
    spec, counted = question.spec, progress.counted(question.id)
    found = find_candidates(spec, progress.history.questions[question.id], None)
    last = found.attempts[-1].answer if found.attempts else {}
    is_blank = spec.is_blank(last.get(spec.answer_field) if spec.answer_field else last)
    if found.draft == "counts" and not is_blank:
        note = "Not submitted. It will be graded as it stands."
        return {"status": _UNCHECKED, "answer": last, "note": note}
    if counted is None:
        status = None if is_blank else found.attempts[-1].told
        return {"status": status, "answer": last} if status else {}
    is_left = found.draft == "left" or (last != counted.answer and not found.attempts[-1].may_count)
    remedy = "" if progress.attempts_left(question.id) == 0 else " Submit it to get one."
    note = f"Your later change does not count, since it has no verdict.{remedy}" if is_left else ""
    return _verdict(shown_result(counted)) | {"answer": counted.answer, "note": note}
