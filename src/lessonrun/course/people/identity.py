"""Recognise the people of an earlier roster on a later one, though their ids may have changed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from lessonrun.course.people.learner import Learner
from lessonrun.course.people.words import words_of

_NAME, _EMAIL, _ID = 15, 12, 10
"""What it counts for that each is the same. A name outweighs one id, and not two."""
_DECLARED = 100


def recognise(known: Mapping[int, Learner], roster: Sequence[Learner]) -> dict[str, int]:
    """Return, by key, the permanent id of each learner on the roster who is among the `known`.

    The rows that agree most are paired first. A name alone is enough only where the old id has
    gone to someone else, as when two are swapped. Otherwise it may be a namesake's. One id is not
    enough where the name says that it has gone to someone else.
    """
    holders: dict[str, list[Learner]] = defaultdict(list)
    bearers: dict[frozenset[str], list[Learner]] = defaultdict(list)
    for learner in roster:
        for value in _ids(learner):
            holders[value].append(learner)
        bearers[frozenset(words_of(learner.name))].append(learner)
    declared = dict(_declared(known, roster))
    pairs, rows = [], {one.key: one for one in roster}
    for person, old in known.items():
        scores: dict[str, int] = defaultdict(int)
        for value in _ids(old):
            for learner in holders[value]:
                scores[learner.key] += _EMAIL if "@" in value else _ID
        if person in declared:
            scores[declared[person]] += _DECLARED
        namesakes = bearers[frozenset(words_of(old.name))] if old.name and scores else []
        for learner in namesakes:
            if learner.key in scores or len(namesakes) == 1:
                scores[learner.key] += _NAME
        scores = {
            key: n for key, n in scores.items() if n > _EMAIL or not _is_another(old, rows[key])
        }
        pairs += [
            (-score, key != old.key, not old.on_roster, person, key)
            for key, score in scores.items()
        ]
    found: dict[str, int] = {}
    taken = set()
    for *_, person, key in sorted(pairs):
        if key not in found and person not in taken:
            found[key] = person
            taken.add(person)
    return found


def continued(old: Learner, new: Learner) -> Learner:
    """Return a learner's new row, with the ids and the name that they had before."""
    earlier = [*old.formerly, *((*old.ids, old.name) if old.on_roster or old.has_left else ())]
    formerly = (one for one in dict.fromkeys(earlier) if one not in ("", new.name, *new.ids))
    return new.model_copy(update={"formerly": tuple(formerly)})


def departed(old: Learner) -> Learner:
    """Return what is kept of a learner who is no longer on the roster."""
    kept = old.model_dump(include={"key", "name", "login", "number", "email", "formerly"})
    return Learner(**kept, has_left=True)


def changes(old: Learner, new: Learner) -> Iterator[str]:
    """Yield a warning if a change of the roster could be mistaken for another person's arrival."""
    if old.on_roster and old.key != new.key:
        yield f"{old} is now {new.key} on the roster."
    elif (
        old.on_roster
        and old.name
        and new.name
        and not {*words_of(old.name)} & {*words_of(new.name)}
    ):
        yield f"{old} is now called {new.name}, and is taken to be the same person."


def _declared(known: Mapping[int, Learner], roster: Sequence[Learner]) -> Iterator[tuple[int, str]]:
    """Yield each person whom a row's `former id` names, with that row's key."""
    for row in (one for one in roster if one.former_id):
        former, words = row.former_id.casefold(), {*words_of(row.name)}
        if any(former in map(str.casefold, one.ids) for one in roster if one is not row):
            continue  # It is someone else's now, and a slip must not give away their work.
        named = [
            # Whom it has been taken to mean stands. Else it is the first who had it, and the name.
            (old.former_id != row.former_id, words.isdisjoint(words_of(old.name)), person)
            for person, old in known.items()
            if former in map(str.casefold, (*old.ids, old.former_id))
        ]
        if named:
            yield min(named)[-1], row.key


def _is_another(old: Learner, new: Learner) -> bool:
    """Whether a row that has only one id in common with an old one is another person's."""
    before, now = (set(words_of(one.name)) for one in (old, new))
    if not (before and now and (old.on_roster or old.has_left)) or before <= now or now <= before:
        return False
    if old.email and old.email.casefold() == new.email.casefold() and before & now:
        return False  # A new surname, and a new login to go with it.
    differs = (
        getattr(old, f).casefold() != getattr(new, f).casefold()
        for f in ("login", "number", "email")
        if getattr(old, f) and getattr(new, f)
    )
    return before.isdisjoint(now) or any(differs)


def _ids(learner: Learner) -> set[str]:
    numbers = {"canvas": learner.canvas_id, "moodle": learner.moodle_id}
    own = {one.casefold().lstrip("0") or one for one in learner.ids}
    return own | {f"{system} {number}" for system, number in numbers.items() if number}
