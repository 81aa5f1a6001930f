"""Describe the room for the live page. Unless names are asked for, it has none to give away."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lessonrun.server.answers.sitting import Sitting, moment, sittings
from lessonrun.server.classroom import Offered
from lessonrun.server.errors import Refusal
from lessonrun.server.service import Service
from lessonrun.server.staff.late_work import late_work
from lessonrun.server.staff.marks import collected_at, grades_of

_ACTIVE_SECONDS = 300
_MOST_ANSWERS = 8
_MOST_NAMED = 100


def course_page(service: Service) -> dict[str, Any]:
    room, gradebooks = service.classroom, service.gradebooks
    return {
        "lessons": [
            {"id": one.id, "title": one.lesson.title, "assignment": one.assignment.name}
            | {key: getattr(one.assignment, key) for key in ("opens", "due", "closes")}
            for one in room.lessons.values()
        ],
        "trouble": service.trouble,
        "warnings": room.warnings,
        "queued": len(service.queue),
        "isGrading": gradebooks.is_grading,
        "gradingSaid": gradebooks.said,
        "gradingFailed": gradebooks.has_failed,
    }


def lesson_page(service: Service, offered: Offered, now: float, *, names: bool) -> dict[str, Any]:
    every = sittings(service.store, offered.id)
    found = [one for one in every if one.person in offered.roster]
    gone = [one.person for one in every if one.person not in offered.roster]
    collected = collected_at(service, offered)
    late = sorted(late_work(service, offered, found), key=lambda one: bool(one["decision"]))
    regrades = list(_regrades(service, offered))
    page = {
        "enrolled": len(offered.roster),
        "started": len(_started(offered, found)),
        "active": sum((one.changed or 0) > now - _ACTIVE_SECONDS for one in found),
        "handedIn": sum(bool(one.handed_in) for one in found),
        "ungraded": sum(bool(one.changed) and (one.touched or 0) > collected for one in found),
        "released": sum(one.is_shown for one in found),
        "withdrawn": sum(bool(one.released) and not one.is_shown for one in found),
        "isGraded": service.gradebooks.version(offered.gradebook) != "none",
        "hasVariants": bool(offered.lesson.variant and offered.lesson.variant.values),
        "undecided": sum(not one["decision"] for one in late),
        "regrades": len(regrades),
        "questions": list(_questions(service, offered, json.dumps(gone))),
    }
    if not names:
        return page
    people = {"late": late[:_MOST_NAMED], "regrades": regrades[:_MOST_NAMED]}
    return page | {
        "people": people | _who(offered, found, now) | {"stuck": _stuck(service, offered)}
    }


def _questions(service: Service, offered: Offered, gone: str) -> Iterator[dict[str, Any]]:
    sql, enrolled = service.store.sql, "person NOT IN (SELECT value FROM json_each(?))"
    statuses: dict[str, Counter[str]] = defaultdict(Counter)
    stuck, hinted = Counter[str](), Counter[str]()
    query = f"""SELECT question, status, count(*), sum(is_stuck), sum(hints > 0) FROM standings
        WHERE lesson = ? AND {enrolled} GROUP BY question, status"""
    for name, status, count, are_stuck, took_hints in sql(query, offered.id, gone):
        statuses[name][status] = count
        stuck[name] += are_stuck
        hinted[name] += took_hints
    query = f"""SELECT min(answer), min(status), max(status), count(*) AS learners FROM standings
        WHERE lesson = ? AND question = ? AND answer != '' AND {enrolled} GROUP BY likeness
        ORDER BY learners DESC, likeness LIMIT ?"""
    for name, question in offered.lesson.questions.items():
        yield {
            "id": name,
            "title": question.title,
            "statuses": statuses[name],
            "stuck": stuck[name],
            "hinted": hinted[name],
            "answers": [
                {"text": text, "status": least if least == most else "mixed", "count": count}
                for text, least, most, count in sql(query, offered.id, name, gone, _MOST_ANSWERS)
            ],
        }


def _started(offered: Offered, found: list[Sitting]) -> set[int]:
    """Return those who have done something, or have started the clock. Fetching is not enough."""
    return {one.person for one in found if one.changed or offered.assignment.time_limit}


def _who(offered: Offered, found: list[Sitting], now: float) -> dict[str, Any]:
    started = _started(offered, found)
    handed_in = {one.person for one in found if one.handed_in}
    windows = {
        one.person: one.window(offered.assignment, offered.roster[one.person]) for one in found
    }
    closed = {person for person, window in windows.items() if window.is_closed(moment(now))}
    groups = {
        "notStarted": offered.roster.keys() - started - handed_in,
        "working": started - handed_in - closed,
        "outOfTime": (started & closed) - handed_in,
        "handedIn": handed_in,
    }
    return {name: sorted(offered.roster[n].shown_name for n in own) for name, own in groups.items()}


def _stuck(service: Service, offered: Offered) -> list[dict[str, Any]]:
    query = """SELECT person, question, misses, hints, answer FROM standings
        WHERE lesson = ? AND is_stuck ORDER BY at DESC LIMIT ?"""
    roster, questions = offered.roster, offered.lesson.questions
    return [
        {"name": roster[person].shown_name, "question": questions[name].title}
        | {"misses": misses, "hints": hints, "answer": answer}
        for person, name, misses, hints, answer in service.store.sql(query, offered.id, _MOST_NAMED)
        if person in roster and name in questions
    ]


def _regrades(service: Service, offered: Offered) -> Iterator[dict[str, Any]]:
    with suppress(Refusal), grades_of(service, offered) as grades:
        for sheet in filter(None, map(grades.of, grades.book.who_asked_for_regrades())):
            for name, line in sheet.lines.items():
                if line.request:
                    who, asked = sheet.receipt.learner.shown_name, line.request.text
                    yield {"name": who, "id": name, "question": line.question.title, "text": asked}
