"""List the work that came after a learner's time was up, and record what staff decide about it."""

import json
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import Field

from lessonrun.grading.reports.answer_text import answer_text
from lessonrun.records.cell import timestamp
from lessonrun.records.formats import Document
from lessonrun.records.journal import Entry
from lessonrun.server.answers.cutoff import cutoff, events_of
from lessonrun.server.answers.sitting import Decision, Sitting, moment, sittings, update_sitting
from lessonrun.server.classroom import Offered
from lessonrun.server.errors import Refusal
from lessonrun.server.service import Service

_LONGEST = 400


class Deciding(Document):
    person: int = Field(ge=0, lt=2**62)
    until: float = Field(allow_inf_nan=False)
    """The time of the last work that the page showed."""
    counts: Literal["on-time", "as-it-came", "no"]


def late_work(service: Service, offered: Offered, found: list[Sitting]) -> Iterator[dict[str, Any]]:
    """Yield each learner's work that is left out, or counts only because staff said so."""
    grace = service.classroom.course.late.grace
    for sitting in found:
        learner = offered.roster[sitting.person]
        window = sitting.window(offered.assignment, learner)
        if not (window.first_deadline and moment(sitting.changed or 0) > window.first_deadline):
            continue
        events, decisions = events_of(service.store, sitting.id), sitting.decisions
        cut = cutoff(events, window, grace, decisions, sitting.resent)
        if cut.undecided or any(one.until > cut.own_until for one in decisions):
            until = cut.undecided[-1].received if cut.undecided else decisions[-1].until
            earlier = [one for one in decisions if one.until < until and one.counts != "no"]
            since = max([cut.own_until, *(one.until for one in earlier)])
            later = [one for one in events if since < one.received <= until]
            yield {
                "person": sitting.person,
                "name": learner.shown_name,
                "until": until,
                "came": moment(until),
                "written": max((one.written for one in later), default=None),
                "end": moment(since),
                "hasDueDate": bool(window.due),
                "decision": None if cut.undecided else decisions[-1].model_dump(),
                "work": [
                    *_answers(service, offered, sitting, since),
                    *["Changes to the notebook's cells"] * any(e.type == "notebook" for e in later),
                ],
            }


def decide(service: Service, offered: Offered, asked: Deciding, who: str, now: float) -> None:
    if asked.until > now:
        raise Refusal("That time is yet to come.")
    decision = Decision(until=asked.until, counts=asked.counts, who=who, at=timestamp())
    with service.store.transaction():
        if not (found := sittings(service.store, offered.id, asked.person)):
            raise Refusal("That learner has no work on this lesson.")
        # Those about earlier work stand.
        kept = [*(one for one in found[0].decisions if one.until < asked.until), decision]
        text = json.dumps([one.model_dump() for one in kept])
        update_sitting(service.store, found[0].id, decisions=text, touched=now)


def _answers(service: Service, offered: Offered, sitting: Sitting, after: float) -> Iterator[str]:
    query = (
        "SELECT entry FROM entries WHERE sitting = ? AND received > ? AND is_work ORDER BY number"
    )
    entries = (
        Entry.model_validate(json.loads(t)) for (t,) in service.store.sql(query, sitting.id, after)
    )
    for name, entry in {one.checkpoint_id: one for one in entries}.items():
        if question := offered.lesson.questions.get(str(name)):
            yield f"{question.title}: {answer_text(question.spec, entry.answer or {})[:_LONGEST]}"
        elif entry.type == "file":
            yield "Changes to their files"
