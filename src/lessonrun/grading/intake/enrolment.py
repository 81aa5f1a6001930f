"""Square a new pile of uploads with the learners and the work that a gradebook already has."""

from collections.abc import Iterator, Sequence

from lessonrun.course.roster import Learner, Roster
from lessonrun.grading.gradebook.rows import Submission
from lessonrun.grading.gradebook.store import Gradebook
from lessonrun.grading.intake.collect import Pile
from lessonrun.grading.intake.lms_names import COLUMNS
from lessonrun.runner.plan import digest
from lessonrun.submission.read import Work


def enrol(
    book: Gradebook,
    earlier: Sequence[Submission],
    piles: dict[str, Pile],
    roster: Roster,
    origin: str,
) -> None:
    """Add to `piles` those on the roster, and those who were graded from another folder or zip.

    A learner whose key has changed, as it does when a roster is added, keeps what was theirs.
    """
    owners = {one.path.as_posix(): key for key, pile in piles.items() for one in pile.uploads}
    uploaders = Roster(pile.learner for pile in piles.values())
    for known in earlier:
        old = known.learner
        now = _now(old, uploaders, roster)
        key = owners.get(known.file) or now.key
        if key != old.key:
            book.rename(old.key, key)
        if key not in piles:
            if known.source == origin or not known.file:
                book.remove(key)
            else:
                numbers = {
                    column: getattr(old, column) for column in COLUMNS if getattr(old, column)
                }
                piles[key] = Pile(now.model_copy(update=numbers))
    for key, learner in roster.learners.items():
        piles.setdefault(key, Pile(learner))


def _now(old: Learner, uploaders: Roster, roster: Roster) -> Learner:
    for people in (uploaders, roster):
        for column in COLUMNS:
            if found := people.numbered(column, getattr(old, column)):
                return found
    # Not by name: a learner who has left the roster may have a namesake on it.
    for found in filter(None, map(roster.named, filter(None, [old.key, old.login, old.email]))):
        if not (found.canvas_id and old.canvas_id):  # Else their numbers would have matched.
            return found
    return Learner(key=old.key, name=old.name)


def newer(book: Gradebook, new: Submission, work: Work | None) -> tuple[Submission, Work | None]:
    """The upload, unless what came from another folder or zip is usable, and came later."""
    known = book.submission(new.learner.key)
    if known is None or not known.file:
        return new, work
    if known.source == new.source:
        return new.model_copy(update={"replaced": known.replaced}), work
    kept = book.work(new.learner.key)
    if work and not (kept and _is_superseded(work, kept, known)):
        replaced = {*known.replaced, *([_digest(kept)] if kept and kept != work else [])}
        return new.model_copy(update={"replaced": tuple(sorted(replaced))}), work
    if not kept and new.file:
        return new, work
    passed_over = f"{known.file}, from {known.source}, was graded, and not {new.file}."
    notes = dict.fromkeys([*known.notes, *((passed_over, *new.notes) if new.file else ())])
    return known.model_copy(update={"learner": new.learner, "notes": tuple(notes)}), kept


def orphans(book: Gradebook) -> Iterator[str]:
    lost = sorted({override.learner for override in book.overrides()} - set(book.learners()))
    if lost:
        yield f"Your marks are kept for learners who are no longer in the class: {', '.join(lost)}."


def _is_superseded(work: Work, kept: Work, known: Submission) -> bool:
    return _digest(work) in known.replaced or "" < work.handed_in < kept.handed_in


def _digest(work: Work) -> str:
    return digest(work.model_dump())
