"""Decide between stored work and new, and move stored work to whoever it turns out to be for."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lessonrun.grading.gradebook.rows import Receipt
from lessonrun.grading.gradebook.store import Gradebook
from lessonrun.records.cell import timestamp
from lessonrun.scoring.examples import standing_overrides
from lessonrun.submission.model import Submission

_MOST_NAMED = 10


def top_of(receipt: Receipt) -> str:
    """Return the name of the loose file, or of the folder, that a learner's work came in."""
    return receipt.file.partition("/")[0]


def transfer(
    book: Gradebook, stored: Mapping[str, Receipt], owners: Mapping[str, Sequence[str]]
) -> list[str]:
    """Give each stored submission, with its marks, to its owners. Return warnings."""
    heirs, offers, warnings = {}, [], []
    leavers = [key for key, one in stored.items() if key not in owners[top_of(one)]]
    for key, receipt in stored.items():
        top = top_of(receipt)
        new = [one for one in owners[top] if one not in stored or top_of(stored[one]) != top]
        if new:
            marks = standing_overrides(book.overrides(key)).values()
            offers += [(one, receipt, book.submission(key), marks) for one in new]
        if key in leavers and new:
            heirs[key] = new[0]
        elif key in leavers:
            withdraw_marks(book, key, f"{receipt.file} is no longer their work.")
        if key in leavers and receipt.learner.on_roster:
            whose = ", ".join(owners[top]) or "nobody"
            warnings.append(f"{top} was {key}'s. It is now under {whose}, with any marks on it.")
    book.hand_over(heirs)
    for key in leavers:
        book.remove(key)
    people = {one.key: one for one in book.people().values()} if offers else {}
    for key, receipt, submission, marks in offers:
        offered = receipt.model_copy(update={"learner": people[key], "inputs": ""})
        book.save(*newer(book, offered, submission, is_upload=False), {})
        for mark in () if book.overrides(key) else marks:  # One who joins a group gets its marks.
            book.add_override(mark.model_copy(update={"learner": key}))
    return warnings[:_MOST_NAMED]


def withdraw_marks(book: Gradebook, learner: str, why: str) -> None:
    withdrawn = {"points": None, "items": (), "comment": "", "who": "lessonrun", "why": why}
    for mark in standing_overrides(book.overrides(learner)).values():
        book.add_override(mark.model_copy(update=withdrawn | {"at": timestamp()}))


def newer(
    book: Gradebook, new: Receipt, submission: Submission | None, *, is_upload: bool = True
) -> tuple[Receipt, Submission | None]:
    """Choose between new work and the submission that the gradebook already has.

    The new wins, unless it is unusable, or it comes from elsewhere and is older.
    """
    known = book.receipt(new.learner.key)
    if known is None or not known.file:
        return new, submission
    kept = book.submission(new.learner.key)
    is_same_place = is_upload and known.source == new.source
    if submission and (is_same_place or not (kept and _is_superseded(submission, kept, known))):
        earlier = [kept.digest()] if kept and not is_same_place else []
        replaced = tuple(sorted({*known.replaced, *earlier} - {new.work}))
        timing = _earlier_time(known, new) if kept and kept.digest() == new.work else {}
        return new.model_copy(update={"replaced": replaced, **timing}), submission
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


def _earlier_time(known: Receipt, new: Receipt) -> dict[str, object]:
    """Keep what was known of when the same work came, where there is now only a file's time."""
    is_later = not (known.submitted and new.submitted) or known.submitted < new.submitted
    is_kept = new.timed_by == "file" and known.timed_by and (is_later or known.timed_by != "file")
    return {"submitted": known.submitted, "timed_by": known.timed_by} if is_kept else {}


def _is_superseded(submission: Submission, kept: Submission, known: Receipt) -> bool:
    return submission.digest() in known.replaced or "" < submission.handed_in < kept.handed_in
