"""The routes that a learner's computer uses."""

import json
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import Literal

from lessonrun.course.course_file import Assignment
from lessonrun.course.times import in_words
from lessonrun.course.window import Window
from lessonrun.lesson.notebook import tidied
from lessonrun.records.formats import Document
from lessonrun.remote import protocol
from lessonrun.remote.protocol import Copy, Exchange, ListedAssignment, ListedLesson, Seat, Welcome
from lessonrun.server.answers.notebooks import saved_notebook
from lessonrun.server.answers.sitting import moment, sittings
from lessonrun.server.beginning import begin, begun_at, restore_beginning
from lessonrun.server.classroom import Offered
from lessonrun.server.edition import served_copy
from lessonrun.server.errors import Refusal
from lessonrun.server.staff.marks import ask_for_regrade, marks_for
from lessonrun.server.web.call import Call, Later, Route

LESSON = r"lessons/(\d{1,9})"
_LONGEST_NAME = 200


def _welcome(call: Call) -> Welcome:
    course, person = call.service.classroom.course, call.person
    return Welcome(
        class_id=call.service.store.class_id,
        title=course.title,
        person=person.id,
        name=person.learner.shown_name,
        is_staff=person.is_staff,
        is_on_a_hub=bool(call.service.store.setting("hub")),
        assignments=tuple(_listed(call, one) for one in course.assignments if not person.is_staff),
    )


def _listed(call: Call, assignment: Assignment) -> ListedAssignment:
    lessons, now = call.service.classroom.of_assignment(assignment.name), moment(call.now)
    begun = begun_at(call.service, call.person, assignment.name)
    window = Window.of(
        assignment, lessons[0].roster[call.person.id], moment(begun) if begun else None
    )
    state: Literal["not-open", "not-begun", "open", "closed"] = "open"
    if not window.has_opened(now):
        state = "not-open"
    elif window.is_closed(now):
        state = "closed"
    elif window.time_limit and not begun:
        state = "not-begun"
    may_have = state != "not-open" and (begun or not window.time_limit)
    return ListedAssignment(
        name=assignment.name,
        state=state,
        opens=window.opens,
        due=window.due,
        closes=window.closes,
        time_limit=in_words(window.time_limit) if window.time_limit else None,
        lessons=tuple(_listed_lesson(call, one) for one in lessons if may_have),
    )


def _listed_lesson(call: Call, offered: Offered) -> ListedLesson:
    sitting = next(iter(sittings(call.service.store, offered.id, call.person.id)), None)
    return ListedLesson(
        id=offered.id,
        lesson_id=offered.lesson.id,
        title=offered.lesson.title,
        place=PurePosixPath(offered.folder, offered.place).as_posix(),
        handed_in=moment(sitting.handed_in) if sitting and sitting.handed_in else None,
        has_marks=bool(sitting and sitting.is_shown),
    )


def _begin(call: Call) -> Welcome:
    """Start the clock of an assignment that has a time limit."""
    name = call.read(protocol.Begin).assignment
    lessons = call.service.classroom.of_assignment(name)
    state = _listed(call, lessons[0].assignment).state if lessons else None
    if state == "not-begun":
        begin(call.service, call.person, lessons, call.now)
    elif state != "open":
        raise Refusal(f"There is no assignment {name!r} that is open to you.", HTTPStatus.NOT_FOUND)
    return _welcome(call)


def _copy(call: Call) -> Copy:
    visit, offered = call.visit, call.visit.offered
    lesson = offered.edition.keyless(call.person.seed)
    files = offered.files.of(lesson)
    notebook = served_copy(
        lesson, offered.notebook, {one.name: one.digest for one in files.values()}
    )
    seat = Seat(
        class_id=call.service.store.class_id,
        person=call.person.id,
        lesson=offered.id,
        edition=offered.edition.form,
    )
    notebook["metadata"][protocol.SEAT] = seat.model_dump(by_alias=True)
    visit.move_to_the_newest_edition()
    digests = {place: one.digest for place, one in files.items()}
    return Copy(notebook=notebook, folder=offered.folder, place=offered.place, files=digests)


def _file(call: Call) -> Path:
    offered, place = call.visit.offered, call.parts[1]
    file = offered.files.listed.get(place) or offered.files.of(
        offered.edition.keyless(call.person.seed)
    ).get(place)
    if file is None:
        raise Refusal("The lesson has no such file.", HTTPStatus.NOT_FOUND)
    return file.path


def _journal(call: Call) -> Document | Later:
    request = call.read(Exchange)
    _require_sound(request)
    if request.began:
        restore_beginning(call.service, call.person, int(call.parts[0]), request.began)
    visit = call.visit
    call.charge(sum(one.type == "attempt" and not one.number for one in request.entries))
    reply = visit.exchange(request)
    ready = call.service.queue.emptied(call.person.id)
    if request.wait and ready and any(map(protocol.is_queued, reply.entries)):
        return Later(ready, lambda: visit.exchange(request))
    return reply


def _require_sound(request: Exchange) -> None:
    try:
        tidied({"cells": list(request.cells)})
    except ValueError as error:
        raise Refusal(f"The cells cannot be read: {error}.") from error
    for entry in request.entries:
        names = entry.id, entry.at, entry.checkpoint_id or ""
        is_named = entry.checkpoint_id or entry.type in ("file", "hand-in")
        if not (entry.id and is_named) or any(
            len(one) > _LONGEST_NAME or not one.isprintable() for one in names
        ):
            raise Refusal("An entry has no usable id, time or question.")
        if entry.type != "file" and len(json.dumps(entry.answer)) > protocol.MOST_ANSWER_BYTES:
            said = f"An answer may have {protocol.MOST_ANSWER_BYTES:,} bytes at most."
            raise Refusal(said, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


def _notebook(call: Call) -> Document:
    if saved := saved_notebook(call.service.store, call.visit.sitting.id, call.now):
        return saved
    raise Refusal("You have saved no notebook.", HTTPStatus.NOT_FOUND)


ROUTES = [
    Route("GET", "me", "anyone signed in", _welcome),
    Route("POST", "begin", "learners", _begin),
    Route("GET", f"{LESSON}/copy", "learners", _copy, is_slow=True),
    Route("GET", f"{LESSON}/files/(.+)", "learners", _file, is_slow=True),
    Route("POST", f"{LESSON}/journal", "learners", _journal),
    Route("GET", f"{LESSON}/notebook", "learners", _notebook),
    Route(
        "POST",
        f"{LESSON}/notebook",
        "learners",
        lambda call: call.visit.save(call.read(protocol.SavedNotebook)),
    ),
    Route("GET", f"{LESSON}/marks", "learners", lambda call: marks_for(call.visit), is_slow=True),
    Route(
        "POST",
        f"{LESSON}/regrade",
        "learners",
        lambda call: ask_for_regrade(call.visit, call.read(protocol.Regrade)),
        is_slow=True,
    ),
]
