"""Reconcile new uploads with the learners and the work that a gradebook already has."""

from collections.abc import Iterator, Sequence

from lessonrun.course.roster import Learner, Roster
from lessonrun.grading.gradebook.rows import Receipt
from lessonrun.grading.gradebook.store import Gradebook
from lessonrun.grading.intake.collect import LearnerFiles
from lessonrun.grading.intake.lms_names import COLUMNS
from lessonrun.submission.model import Submission


def enrol(
    book: Gradebook,
    earlier: Sequence[Receipt],
    by_learner: dict[str, LearnerFiles],
    roster: Roster,
    origin: str,
) -> None:
    """Add to `by_learner` those on the roster, and those graded from another folder or zip.

    A learner whose key has changed, as it does when a roster is added, keeps what was theirs.
    """
    owners = {
        one.path.as_posix(): key for key, uploaded in by_learner.items() for one in uploaded.uploads
    }
    uploaders = Roster(uploaded.learner for uploaded in by_learner.values())
    for known in earlier:
        old = known.learner
        now = _find_current_learner(old, uploaders, roster)
        key = owners.get(known.file) or now.key
        if key != old.key:
            book.rename(old.key, key)
        if key not in by_learner:
            if known.source == origin or not known.file:
                book.remove(key)
            else:
                numbers = {
                    column: getattr(old, column) for column in COLUMNS if getattr(old, column)
                }
                by_learner[key] = LearnerFiles(now.model_copy(update=numbers))
    for key, learner in roster.learners.items():
        by_learner.setdefault(key, LearnerFiles(learner))


def _find_current_learner(old: Learner, uploaders: Roster, roster: Roster) -> Learner:
    for people in (uploaders, roster):
        for column in COLUMNS:
            if found := people.numbered(column, getattr(old, column)):
                return found
    # Not by name: a learner who has left the roster may have a namesake on it.
    for found in filter(None, map(roster.named, filter(None, [old.key, old.login, old.email]))):
        if not (found.canvas_id and old.canvas_id):  # Else their numbers would have matched.
            return found
    return Learner(key=old.key, name=old.name)


def newer(
    book: Gradebook, new: Receipt, submission: Submission | None
) -> tuple[Receipt, Submission | None]:
    """Choose between a new upload and the submission that the gradebook already has.

    The upload wins, unless the stored one came from another folder or zip and the upload is
    unusable or older.
    """
    known = book.receipt(new.learner.key)
    if known is None or not known.file:
        return new, submission
    if known.source == new.source:
        return new.model_copy(update={"replaced": known.replaced}), submission
    kept = book.submission(new.learner.key)
    if submission and not (kept and _is_superseded(submission, kept, known)):
        replaced = {*known.replaced, *([kept.digest()] if kept else [])} - {submission.digest()}
        return new.model_copy(update={"replaced": tuple(sorted(replaced))}), submission
    if not kept and new.file:
        return new, submission
    passed_over = f"{known.file}, from {known.source}, was graded, and not {new.file}."
    notes = dict.fromkeys([*known.notes, *((passed_over, *new.notes) if new.file else ())])
    return known.model_copy(update={"learner": new.learner, "notes": tuple(notes)}), kept


def orphans(book: Gradebook) -> Iterator[str]:
    """Yield a warning if the instructor has marked learners who are no longer in the class."""
    lost = sorted({override.learner for override in book.overrides()} - set(book.learners()))
    if lost:
        yield f"Your marks are kept for learners who are no longer in the class: {', '.join(lost)}."


def _is_superseded(submission: Submission, kept: Submission, known: Receipt) -> bool:
    return submission.digest() in known.replaced or "" < submission.handed_in < kept.handed_in
