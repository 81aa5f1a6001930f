"""Release a lesson's marks, show a learner theirs, and take their requests for a regrade."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Literal

from lessonrun.course.people.identity import recognise
from lessonrun.course.people.learner import Learner
from lessonrun.course.window import Window
from lessonrun.grading.gradebook.lateness import counted
from lessonrun.grading.gradebook.rows import RegradeRequest
from lessonrun.grading.gradebook.store import FILE
from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades, QuestionGrade
from lessonrun.grading.reports.rich_grade import RichGrade
from lessonrun.questions.marks import note
from lessonrun.records.cell import timestamp
from lessonrun.records.formats import Document
from lessonrun.records.result import Feedback
from lessonrun.remote.protocol import Marks, QuestionMark, Regrade
from lessonrun.render.markdown import may_have_markup
from lessonrun.server.answers.sitting import Sitting, add_sitting, moment, sittings
from lessonrun.server.classroom import Offered
from lessonrun.server.errors import Refusal
from lessonrun.server.service import Service
from lessonrun.server.visit import Visit

_LONGEST_REQUEST = 2000
_NO_GRADE = "There is no grade for you just now. Ask your instructor."


@contextmanager
def grades_of(service: Service, offered: Offered) -> Iterator[ClassGrades]:
    if not (offered.gradebook / FILE).exists():
        raise Refusal("This lesson has not been graded yet.", HTTPStatus.NOT_FOUND)
    with service.gradebooks.desk(offered.gradebook).grades() as grades:
        yield grades


def collected_at(service: Service, offered: Offered) -> float:
    """Return when `course` last read a lesson's work."""
    return float(service.store.sql("SELECT collected FROM lessons WHERE id = ?", offered.id)[0][0])


class Releasing(Document):
    anyway: bool = False
    """Also to those with answers still to review, and those who could still hand in."""


class Withdrawing(Document):
    reopen: bool = False


def release(service: Service, offered: Offered, asked: Releasing, now: float) -> dict[str, int]:
    """Release the marks of those who have finished. Count them, and those held back, by cause."""
    store, outcomes, ready = service.store, Counter[str](), []
    by_person = {one.person: one for one in sittings(store, offered.id)}
    by_key = {offered.roster[n].key: by_person[n] for n in offered.roster.keys() & by_person}
    collected = collected_at(service, offered)
    with grades_of(service, offered) as grades:
        if not grades.book.setting("finished"):
            raise Refusal("Grading has not finished. Wait for it, or grade again.")
        for person, learner in offered.roster.items():
            sitting, sheet = by_person.get(person), _sheet_of(grades, learner)
            if sitting and sitting.is_shown:
                continue
            keys = {learner.key, *(one.key for one in grades.teammates(learner.key))}
            team = [by_key[key] for key in keys & by_key.keys()]
            time = _time_left(offered, learner, sitting, now)
            is_a_file = sheet and sheet.receipt.timed_by != "server"
            has_sent = is_a_file or any(one.handed_in for one in team)
            is_done = is_a_file or (has_sent and all(one.handed_in for one in team if one.changed))
            if sitting and (sitting.touched or 0) > collected and sitting.changed:
                outcomes["ungraded"] += 1
            elif sheet is None or sheet.points is None:
                outcomes["noGrade"] += 1
            elif time == "in time" and not has_sent:
                outcomes["working"] += 1
            elif time != "closed" and not (is_done or asked.anyway):
                outcomes["notHandedIn"] += 1
            elif sheet.status == "needs-review" and not asked.anyway:
                outcomes["toReview"] += 1
            else:
                ready.append(person)
    with store.transaction():
        for person in ready:
            add_sitting(store, offered.id, person, offered.edition.name, now)
            query = """UPDATE sittings SET is_shown = 1, released = coalesce(released, ?)
                WHERE lesson = ? AND person = ?"""
            store.sql(query, now, offered.id, person)
    service.gradebooks.look_at(offered.gradebook)
    return {"released": len(ready), **outcomes}


def withdraw(service: Service, offered: Offered, asked: Withdrawing) -> None:
    """Hide the marks. The lesson stays closed to those who had them, unless it is reopened."""
    query = "UPDATE sittings SET is_shown = 0, released = iif(?, NULL, released) WHERE lesson = ?"
    with service.store.transaction():
        service.store.sql(query, asked.reopen, offered.id)


def marks_for(visit: Visit) -> Marks:
    with _released(visit) as (grades, sheet):
        if sheet is None or sheet.points is None:
            return Marks(summary=_NO_GRADE, questions={})
        asked = grades.book.regrade_requests(sheet.key)
        marks = {name: _mark(grades, line, name in asked) for name, line in sheet.lines.items()}
        return Marks(summary=_summary(grades, sheet), questions=marks)


def ask_for_regrade(visit: Visit, request: Regrade) -> Marks:
    with _released(visit) as (grades, sheet), grades.book.transaction():
        line, text = sheet and sheet.lines.get(request.question), request.text.strip()
        if not (sheet and line) or line.excused:
            raise Refusal("You have no mark for that question.")
        if not 0 < len(text) <= _LONGEST_REQUEST:
            raise Refusal(f"Say why, in {_LONGEST_REQUEST:,} characters at most.")
        if not (line.request and line.request.text == text):  # It may have been sent twice.
            last = grades.book.last_override()
            asked = RegradeRequest(
                question=request.question, text=text, at=timestamp(), last_override=last
            )
            grades.book.add_regrade_request(sheet.key, asked)
            grades.book.note_a_change()
    return marks_for(visit)


@contextmanager
def _released(visit: Visit) -> Iterator[tuple[ClassGrades, LearnerGrades | None]]:
    if not visit.sitting.is_shown:
        raise Refusal("Your marks have not been released.", HTTPStatus.NOT_FOUND)
    with grades_of(visit.service, visit.offered) as grades:
        yield grades, _sheet_of(grades, visit.person.learner)


def _sheet_of(grades: ClassGrades, learner: Learner) -> LearnerGrades | None:
    """Return a learner's marks, unless their id was someone else's when the lesson was graded."""
    sheet = grades.of(learner.key)
    return sheet if sheet and recognise({0: sheet.receipt.learner}, [learner]) else None


def _time_left(
    offered: Offered, learner: Learner, sitting: Sitting | None, now: float
) -> Literal["in time", "open", "closed"]:
    """Say whether a deadline of theirs is yet to come; or else, whether work is still taken."""
    assignment = offered.assignment
    window = sitting.window(assignment, learner) if sitting else Window.of(assignment, learner)
    end = window.closes or window.due
    if window.is_closed(moment(now)):
        return "closed"
    return "in time" if end and moment(now) <= end else "open"


def _summary(grades: ClassGrades, sheet: LearnerGrades) -> str:
    said = [f"{round(sheet.points or 0, 2):g} of {sheet.max_points:g} points."]
    said += [
        f"Your group's marks are for the answers in {one.shown_name}'s copy, and not in yours."
        for one in grades.teammates(sheet.key)
        if one.key == sheet.receipt.author
    ]
    if sheet.penalty:
        late = counted(sheet.days_late)
        said.append(f"That is after {round(sheet.penalty, 2):g} off for being {late} late.")
    if sheet.slip_days:
        said.append(f"Your slip days cover {counted(sheet.slip_days)}.")
    if sheet.status == "needs-review":
        said.append("It is provisional: your instructor has yet to look at some of it.")
    return " ".join(said)


def _mark(grades: ClassGrades, line: QuestionGrade, has_asked: bool) -> QuestionMark:
    rich, remarks = RichGrade(grades.lesson, line.question.spec, line.grade), _remarks(line)
    texts = (text for one in remarks for text in (one.title, one.text) if may_have_markup(text))
    return QuestionMark(
        points=line.points,
        max_points=line.question.spec.points,
        is_provisional=line.needs_review and not line.request,
        is_excused=line.excused,
        remarks=remarks,
        html={text: rich.text(text) for text in texts},
        comment=line.comment,
        request=line.request.text if line.request else None,
        was_regraded=has_asked and not line.request,
    )


def _remarks(line: QuestionGrade) -> tuple[Feedback, ...]:
    if line.is_broken:
        return (note("warning", "Not scored", "That is no fault of your answer."),)
    return line.remarks
