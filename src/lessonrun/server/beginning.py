"""When a learner began an assignment, from which any time limit runs."""

import hmac
import math

from lessonrun.server.answers.sitting import add_sitting, sittings
from lessonrun.server.classroom import Offered
from lessonrun.server.people import Person
from lessonrun.server.service import Service
from lessonrun.server.store import Store


def begun_at(service: Service, person: Person, assignment: str) -> float | None:
    """Return when a learner first had any lesson of an assignment."""
    lessons = service.classroom.of_assignment(assignment)
    found = (one for lesson in lessons for one in sittings(service.store, lesson.id, person.id))
    return min((one.begun for one in found), default=None)


def begin(service: Service, person: Person, lessons: list[Offered], when: float) -> None:
    with service.store.transaction():
        for one in lessons:
            add_sitting(service.store, one.id, person.id, one.edition.name, when)


def proof_of_beginning(store: Store, person: Person, lesson: int, when: str) -> str:
    """Return a signed note of when they began. Their computer keeps it, beyond any backup."""
    return f"{when} " + store.signature(f"began {person.id} {lesson} {when}")


def restore_beginning(service: Service, person: Person, lesson: int, proof: str) -> None:
    """Put back a beginning that the store has lost, so that a restore restarts nobody's clock."""
    store, offered = service.store, service.classroom.lessons.get(lesson)
    when = proof.partition(" ")[0]
    wanted = proof_of_beginning(store, person, lesson, when)
    if not (
        offered and hmac.compare_digest(*(t.encode(errors="replace") for t in (proof, wanted)))
    ):
        return
    name = offered.assignment.name
    if float(when) < (begun_at(service, person, name) or math.inf):
        begin(service, person, lessons := service.classroom.of_assignment(name), float(when))
        with store.transaction():
            for one in lessons:
                query = "UPDATE sittings SET begun = ? WHERE lesson = ? AND person = ?"
                store.sql(query, float(when), one.id, person.id)
