"""The routes of the live page and the marking desk."""

from http import HTTPStatus
from typing import Any

from lessonrun.grading.gradebook.store import FILE
from lessonrun.server.errors import Refusal
from lessonrun.server.staff import late_work, live, marks
from lessonrun.server.web.call import Call, Route
from lessonrun.server.web.learner_routes import LESSON

Reply = dict[str, Any]


def _room(call: Call) -> Reply:
    return live.lesson_page(call.service, call.offered, call.now, names="names" in call.query)


def _grade(call: Call) -> Reply:
    call.service.gradebooks.grade()
    return live.course_page(call.service)


def _release(call: Call) -> Reply:
    return marks.release(call.service, call.offered, call.read(marks.Releasing), call.now)


def _withdraw(call: Call) -> Reply:
    marks.withdraw(call.service, call.offered, call.read(marks.Withdrawing))
    return {}


def _decide(call: Call) -> Reply:
    asked, who = call.read(late_work.Deciding), call.person.learner.shown_name
    late_work.decide(call.service, call.offered, asked, who, call.now)
    return {}


def _desk(call: Call) -> Reply:
    folder, route = call.offered.gradebook, f"{call.method} {call.parts[1]}"
    desk = call.service.gradebooks.desk(folder)
    if route not in desk.routes:
        raise Refusal("There is no such page.", HTTPStatus.NOT_FOUND)
    if not (folder / FILE).exists():
        raise Refusal("This lesson has not been graded yet. Press Grade on the class's page.")
    return desk.answer(route, call.query, call.body, call.person.learner.shown_name)


ROUTES = [
    Route("GET", "course", "staff", lambda call: live.course_page(call.service)),
    Route("POST", "grade", "staff", _grade),
    Route("GET", f"{LESSON}/room", "staff", _room),
    Route("POST", f"{LESSON}/release", "staff", _release),
    Route("POST", f"{LESSON}/withdraw", "staff", _withdraw),
    Route("POST", f"{LESSON}/late", "staff", _decide),
    Route("GET", r"desk/(\d{1,9})/api/([a-z]+)", "staff", _desk),
    Route("POST", r"desk/(\d{1,9})/api/([a-z]+)", "staff", _desk),
]
