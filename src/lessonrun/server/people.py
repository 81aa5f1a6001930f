"""Who the class server knows, and each one's private link."""

import hmac
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lessonrun.course.people.identity import continued, departed, recognise
from lessonrun.course.people.learner import Learner
from lessonrun.course.people.matcher import Matcher
from lessonrun.errors import LessonrunError
from lessonrun.files import PRIVATE
from lessonrun.server.store import FILE, Store, existing_store
from lessonrun.tables import Cell, write_csv

LINKS, STAFF_LINKS = "links.csv", "staff-links.csv"


@dataclass(frozen=True, slots=True)
class Person:
    id: int
    learner: Learner
    is_staff: bool = False
    seed: str = ""
    """Their id when they were first enrolled, from which their variants are always drawn."""


def enrol(store: Store, roster: Sequence[Learner], *, is_staff: bool = False) -> dict[int, Person]:
    """Give each row of a roster its person, who keeps their work and link if their ids change."""
    with store.transaction():
        known = {one.id: one for one in _everyone(store) if one.is_staff == is_staff}
        ids = _recognised(store, known, roster)
        people = {}
        for row in roster:
            if old := known.get(ids.get(row.key, 0)):
                people[old.id] = Person(old.id, continued(old.learner, row), is_staff, old.seed)
            else:
                query = "INSERT INTO people (id, is_staff, seed, learner) VALUES (?, ?, ?, ?)"
                own = store.id_for("people", is_staff, row.key) if known else None
                number = store.insert(query, own, is_staff, row.key, _as_json(row))
                people[number] = Person(number, row, is_staff, row.key)
        for number, old in known.items():
            now = people[number].learner if number in people else departed(old.learner)
            if now != old.learner:
                store.sql("UPDATE people SET learner = ? WHERE id = ?", _as_json(now), number)
    return people


def _recognised(
    store: Store, known: Mapping[int, Person], roster: Sequence[Learner]
) -> dict[str, int]:
    """Pair rows with people. One who came and went and did nothing, as by a typo, comes last."""
    at_work = _at_work(store)
    first = {n: one.learner for n, one in known.items() if one.learner.on_roster or n in at_work}
    ids = recognise(first, roster)
    rest = {n: one.learner for n, one in known.items() if n not in first}
    return ids | recognise(rest, [row for row in roster if row.key not in ids])


def _at_work(store: Store) -> set[int]:
    return {n for (n,) in store.sql("SELECT person FROM sittings WHERE changed IS NOT NULL")}


def leavers(store: Store) -> Iterator[str]:
    """Yield a warning for each learner who has work here, and is no longer on the roster."""
    at_work = _at_work(store)
    everyone = [one for one in _everyone(store) if not one.is_staff]
    joined = {one.learner.key: one.learner.former_id for one in everyone if one.learner.on_roster}
    for one in (one for one in everyone if one.id in at_work and not one.learner.on_roster):
        if former := joined.get(one.learner.key):
            yield (
                f"{one.learner} has work on the class server under two ids. That as {former} is "
                "graded, and their link is that one's. They must redo the rest, in a new folder."
            )
        else:
            yield (
                f"{one.learner} has work on the class server, and is not on the roster. If they "
                f"are there under another id, give their row {one.learner.key} as its `former id`."
            )


def holder_of(store: Store, token: str) -> int | None:
    """Return the id of the person whose link has this secret, unless it has been revoked."""
    number = token.partition("-")[0]
    if not (number.isascii() and number.isdecimal() and len(number) < 12):
        return None
    rows = store.sql("SELECT revoked FROM people WHERE id = ?", int(number))
    wanted = rows and _token(store, int(number), rows[0][0]).encode()
    is_right = wanted and hmac.compare_digest(token.encode(errors="replace"), bytes(wanted))
    return int(number) if is_right else None


def links(store: Store) -> dict[int, str]:
    """Return everyone's link. The secret follows a `#`, which no browser sends or proxy logs."""
    address = store.setting("address")
    rows = store.sql("SELECT id, revoked FROM people")
    on_a_hub = store.setting("hub")
    return {n: address if on_a_hub else f"{address}#{_token(store, n, old)}" for n, old in rows}


def write_links(store: Store) -> None:
    by_id, people = links(store), [one for one in _everyone(store) if one.learner.on_roster]
    rows: list[list[Cell]] = [
        [one.learner.key, by_id[one.id], one.learner.name, one.learner.email]
        for one in people
        if not one.is_staff
    ]
    write_csv(store.folder / LINKS, [["learner", "link", "name", "email"], *rows], mode=PRIVATE)
    rows = [[one.learner.key, by_id[one.id]] for one in people if one.is_staff]
    write_csv(store.folder / STAFF_LINKS, [["staff", "link"], *rows], mode=PRIVATE)


def revoke(folder: Path, name: str, *, is_staff: bool) -> tuple[Learner, Path]:
    """End a person's link, and give them another. Return who they are, and the file that has it."""
    if (store := existing_store(folder)) is None:
        raise LessonrunError(f"{folder}: has no {FILE}. Give the folder that `serve --out` wrote.")
    if store.setting("hub"):
        raise LessonrunError("JupyterHub signs this class in, so take their access away there.")
    listed = (one for one in _everyone(store) if one.learner.on_roster and one.is_staff == is_staff)
    people = {one.learner.key: one for one in listed}
    if (
        not is_staff
        and name not in people
        and name in (s.seed for s in _everyone(store) if s.is_staff)
    ):
        raise LessonrunError(f"{name} is one of the staff. Add --staff.")
    learner = Matcher(one.learner for one in people.values()).one(name)
    with store.transaction():
        store.sql("UPDATE people SET revoked = revoked + 1 WHERE id = ?", people[learner.key].id)
    write_links(store)
    return learner, folder / (STAFF_LINKS if is_staff else LINKS)


def _everyone(store: Store) -> Iterator[Person]:
    for number, text, is_staff, seed in store.sql("SELECT id, learner, is_staff, seed FROM people"):
        yield Person(number, Learner.model_validate_json(text), bool(is_staff), seed)


def _as_json(learner: Learner) -> str:
    return learner.model_dump_json(by_alias=True, exclude_defaults=True)


def _token(store: Store, person: int, revoked: int) -> str:
    return f"{person}-" + store.signature(f"{person} {revoked}")
