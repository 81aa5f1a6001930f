"""Decide between stored work and new, and move stored work to whoever it turns out to be for."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from lessonrun.grading.gradebook.rows import Displaced, Receipt
from lessonrun.grading.gradebook.store import Gradebook
from lessonrun.records.cell import timestamp
from lessonrun.scoring.examples import standing_overrides
from lessonrun.submission.model import Submission

_MOST_NAMED = 10

_RESTORED = (
    "The class server has only older work of theirs, from a backup. What was graded before still "
    "counts. Have them open the lesson, which sends it again."
)


def top_of(receipt: Receipt) -> str:
    """Return the name of the loose file, or of the folder, that a learner's work came in."""
    return receipt.file.partition("/")[0]


def transfer(
    book: Gradebook, stored: Mapping[str, Receipt], owners: Mapping[str, Sequence[str]]
) -> list[str]:
    """Give each stored submission, with its marks, to its owners. Return warnings.

    One who loses theirs gets back the work and the marks that it had displaced.
    """
    heirs, offers, warnings = {}, [], []
    people = {one.key: one for one in book.people().values()}
    leavers = [key for key, one in stored.items() if key not in owners[top_of(one)]]
    before = {key: one for key in leavers if (one := _still_theirs(book, key, owners))}
    staying = [number for one in before.values() for number in one.marks]
    for key, receipt in stored.items():
        top = top_of(receipt)
        new = [one for one in owners[top] if one not in stored or top_of(stored[one]) != top]
        if new:
            marks = [one for one in book.overrides(key) if one.id not in staying]
            offers += [(one, receipt, book.submission(key), marks) for one in new]
        if key in leavers and new:
            heirs[key] = new[0]
        elif key in leavers:
            withdraw_marks(book, key, _no_longer_theirs(top), staying)
        if key in leavers and receipt.learner.on_roster:
            whose = ", ".join(str(people[one]) for one in owners[top])
            now = f"under {whose}, with" if whose else "left aside, with"
            warnings.append(f"{top} was under {people[key]}. It is now {now} any marks on it.")
    book.hand_over(heirs, staying)
    for key in leavers:
        book.remove(key)
        book.save_displaced(key, None)
        if (had := before.get(key)) and had.receipt and had.receipt.file:
            own = had.receipt.model_copy(update={"learner": people[key], "inputs": ""})
            book.save(own, had.submission, {})
    served = {(new, top_of(stored[old])) for old, new in heirs.items()}
    for key, receipt, submission, marks in offers:
        offered = receipt.model_copy(update={"learner": people[key], "inputs": ""})
        chosen = newer(book, offered, submission, is_upload=False)
        keep_what_is_displaced(book, chosen[0], [one.id for one in marks])
        book.save(*chosen, {})
        if chosen[0].file == receipt.file and (key, top_of(receipt)) not in served:
            served.add((key, top_of(receipt)))  # One who joins a group gets its marks.
            for mark in standing_overrides(marks).values():
                book.add_override(mark.model_copy(update={"learner": key}))
    _restore_marks(book, owners)
    return warnings[:_MOST_NAMED]


def keep_what_is_displaced(book: Gradebook, new: Receipt, its_marks: Collection[int] = ()) -> None:
    """Before work under another name is saved as a learner's, keep what they have."""
    key = new.learner.key
    known = book.receipt(key)
    is_same = known and (
        top_of(known) == top_of(new)
        or (new.exact_time and (known.exact_time, known.content) == (new.exact_time, new.content))
    )
    if new.file and new.learner.on_roster and not is_same:
        marks = tuple(one.id for one in book.overrides(key) if one.id not in its_marks)
        submission = book.submission(key)
        had = Displaced(receipt=known if submission else None, submission=submission, marks=marks)
        book.save_displaced(key, had if marks or submission else None)


def withdraw_marks(book: Gradebook, learner: str, why: str, staying: Collection[int] = ()) -> None:
    """Withdraw a learner's marks, which puts back any earlier ones that are `staying`."""
    history = book.overrides(learner)
    earlier = standing_overrides(one for one in history if one.id in staying)
    withdrawn = {"points": None, "items": (), "comment": "", "who": "lessonrun"}
    for place, mark in standing_overrides(history).items():
        if mark.id not in staying:
            now = earlier.get(place) or mark.model_copy(update=withdrawn)
            book.add_override(now.model_copy(update={"why": why, "at": timestamp()}))


def _still_theirs(
    book: Gradebook, key: str, owners: Mapping[str, Sequence[str]]
) -> Displaced | None:
    had = book.displaced(key)
    is_anothers = had and had.receipt and key not in owners.get(top_of(had.receipt), [key])
    return None if is_anothers else had


def _restore_marks(book: Gradebook, owners: Mapping[str, Sequence[str]]) -> None:
    """Put back the marks of work that was left aside, and is theirs again."""
    theirs = {(key, _no_longer_theirs(top)) for top, keys in owners.items() for key in keys}
    histories = defaultdict(list)
    for mark in book.overrides():
        histories[mark.learner, mark.question].append(mark)
    for *earlier, last in histories.values():
        if earlier and (last.learner, last.why) in theirs:
            again = {"at": timestamp(), "why": "The work is theirs again."}
            book.add_override(earlier[-1].model_copy(update=again))


def _no_longer_theirs(top: str) -> str:
    return f"{top} is no longer their work."


def newer(
    book: Gradebook, new: Receipt, submission: Submission | None, *, is_upload: bool = True
) -> tuple[Receipt, Submission | None]:
    """Choose between new work and the submission that the gradebook already has.

    The new wins, unless it is unusable, or it comes from elsewhere and is older.
    """
    known = book.receipt(new.learner.key)
    if known is None or not known.file:
        return new, submission
    if new.timed_by == "server" and not _has_lost_work(new, known):
        return new, submission
    kept = book.submission(new.learner.key)
    if new.timed_by == "server":
        notes = [*dict.fromkeys([*known.notes, _RESTORED])]
        return known.model_copy(update={"learner": new.learner, "notes": tuple(notes)}), kept
    is_same_place = is_upload and known.source == new.source
    if submission and (is_same_place or not (kept and _is_superseded(submission, kept, known))):
        earlier = [kept.digest()] if kept and not is_same_place else []
        replaced = tuple(sorted({*known.replaced, *earlier} - {new.work}))
        timing = _earlier_time(known, new) if kept and kept.digest() == new.work else {}
        outdated = known.outdated_time if known.content == new.content else known.listed_time
        update = {"replaced": replaced, "outdated_time": outdated, **timing}
        return new.model_copy(update=update), submission
    if not kept and new.file:
        return new, submission
    notes = [one for one in known.notes if not one.startswith(f"{known.file}, from ")]
    origin = f"{known.file}, from {'an earlier run' if is_same_place else Path(known.source).name}"
    if new.file:
        notes += [
            f"{origin}, was graded, and not {'the new ' * is_same_place}{new.file}.",
            *new.notes,
        ]
    elif is_same_place:
        notes.append(f"{origin}, is no longer in the folder, and still counts.")
    update = {"learner": new.learner, "notes": tuple(dict.fromkeys(notes))}
    return known.model_copy(update=update | {"work": kept.digest() if kept else ""}), kept


def _has_lost_work(new: Receipt, known: Receipt) -> bool:
    """Whether the class server has gone back to before work that was graded."""
    before, now = known.last_worked or {}, new.last_worked or {}
    return any(now[person] < before[person] for person in before.keys() & now.keys())


def _earlier_time(known: Receipt, new: Receipt) -> dict[str, object]:
    """Keep what was known of when the same work came, where there is now only a file's time."""
    is_later = not (known.submitted and new.submitted) or known.submitted < new.submitted
    is_kept = new.timed_by == "file" and known.timed_by and (is_later or known.timed_by != "file")
    return {"submitted": known.submitted, "timed_by": known.timed_by} if is_kept else {}


def _is_superseded(submission: Submission, kept: Submission, known: Receipt) -> bool:
    return submission.digest() in known.replaced or "" < submission.handed_in < kept.handed_in
