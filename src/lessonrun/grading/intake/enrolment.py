"""Reconcile a roster and new uploads with the people and the work that a gradebook already has.

Nobody is deleted for being absent from a folder. Marks belong to a piece of work: when it turns out
to be someone else's, they go with it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lessonrun.course.people.identity import changes, continued, departed, recognise
from lessonrun.course.people.learner import Learner
from lessonrun.course.people.matcher import Matcher
from lessonrun.grading.gradebook.rows import Receipt
from lessonrun.grading.gradebook.store import Gradebook
from lessonrun.grading.intake import lms_names
from lessonrun.grading.intake.earlier_work import (
    Contents,
    contents_of,
    for_those_who_left,
    in_force,
    renamed,
)
from lessonrun.grading.intake.file_names import is_not_work, unwrapped
from lessonrun.grading.intake.learner_files import LearnerFiles
from lessonrun.grading.intake.lms_names import CANVAS, LmsName
from lessonrun.grading.intake.owners import Owner, Owners
from lessonrun.grading.intake.transfers import top_of, transfer
from lessonrun.grading.intake.uploads import Upload
from lessonrun.questions.marks import join

_MOST_NAMED = 10


@dataclass(frozen=True)
class Batch:
    """A folder or zip of submissions, and the class that they should be from."""

    source: Path
    uploads: Sequence[Upload]
    roster: Sequence[Learner]
    about: Sequence[str]
    """The names of the work, which a file's name may have beside a learner's."""
    has_groups: bool
    served: Mapping[str, Upload]
    """By learner, their work on the class server."""

    @property
    def origin(self) -> str:
        return str(self.source.resolve())


def enrol(book: Gradebook, batch: Batch) -> tuple[dict[str, LearnerFiles], list[str]]:
    """Bring the gradebook's people up to date. Return each one's files by key, and warnings."""
    roster, warnings = _follow_the_roster(book, batch.roster)
    matcher = Matcher(roster, batch.about, groups=batch.has_groups)
    found = unwrapped(batch.uploads, matcher, batch.source)
    uploads = [one for one in found if not is_not_work(one, matcher)]
    earlier: Contents = book.setting("contents") or {}
    present = contents_of(uploads, earlier)
    confirmations = in_force(book.confirmations(), present)
    stored, kept = _stored(book, book.confirmations().keys() - confirmations.keys())
    stored |= renamed(stored, uploads, batch.origin) if roster else {}

    named = _lms_names(uploads, stored.values(), matcher)
    has_groups = batch.has_groups or any(matcher.group_named(one.name) for one in named.values())
    matcher = Matcher(roster, batch.about, groups=has_groups) if has_groups else matcher
    paths = [*(one.parts for one in uploads), *(one.file.split("/") for one in stored.values())]
    others = [one for one in book.people().values() if not one.on_roster]
    owners = Owners(matcher, confirmations, others).of(paths, named)
    # With no roster at all, files that are here go by their own names again.
    absent = (one for one in stored.values() if roster or top_of(one) not in present)
    owners |= for_those_who_left(absent, owners, matcher, confirmations)

    by_learner = _files(matcher, owners, uploads, named, has_groups=has_groups)
    staying = {*kept, *(key for owner in owners.values() for key in owner.keys)}
    by_learner = {one.key: LearnerFiles(one) for one in others if one.key in staying} | by_learner
    for files in by_learner.values():
        book.save_person(files.learner)
    warnings += transfer(book, stored, {top: owner.keys for top, owner in owners.items()})
    for key in set(book.learners()) - by_learner.keys():
        book.remove(key)
    labels = {top: owners[top].label for top in sorted(owners)}
    for key, work in batch.served.items():
        tops = {one.parts[0] for one in by_learner[key].uploads}
        # A file that a person has confirmed as theirs is graded instead.
        if confirmations.keys().isdisjoint({*tops, *map(labels.get, tops)}):
            by_learner[key].uploads.append(work)
    book.set(labels=labels, contents=present, about=batch.about)
    if aside := {one.parts[0] for one in found if not owners.get(one.parts[0], Owner("")).keys}:
        warnings.append(f"Not a submission, and left aside: {_some(sorted(aside))}.")
    return by_learner, warnings


def orphans(book: Gradebook) -> Iterator[str]:
    """Yield a warning if the instructor has marked learners who are no longer in the class."""
    lost = sorted({override.learner for override in book.overrides()} - set(book.learners()))
    if lost:
        yield f"Your marks are kept for learners who are no longer in the class: {_some(lost)}."


def _follow_the_roster(
    book: Gradebook, roster: Sequence[Learner]
) -> tuple[list[Learner], list[str]]:
    """Give each known person their row on the roster. Return the roster, with their former ids."""
    known = book.people()
    held = {key for key in book.learners() if (one := book.receipt(key)) and one.is_held}
    ids = recognise({n: one for n, one in known.items() if one.key not in held}, roster)
    current = [continued(known[ids[new.key]], new) if new.key in ids else new for new in roster]
    people = {ids[new.key]: new for new in current if new.key in ids}
    warnings = [said for person, new in people.items() for said in changes(known[person], new)]
    on_roster = {one.key for one in roster}
    taken = on_roster | {one.key for one in known.values()}
    for person in known.keys() - people.keys():
        other = departed(known[person]) if known[person].on_roster else known[person]
        key = other.key
        while other.key in on_roster and key in taken:
            key += " (left)" if other.has_left else " (file)"
        people[person] = other.model_copy(update={"key": key})
    book.update_people({n: one for n, one in people.items() if one != known[n]})
    more = [f"And {len(warnings) - _MOST_NAMED} more like those."] * (len(warnings) > _MOST_NAMED)
    return current, warnings[:_MOST_NAMED] + more


def _lms_names(
    uploads: Iterable[Upload], stored: Iterable[Receipt], matcher: Matcher
) -> dict[str, LmsName]:
    by_source = defaultdict(set)
    for receipt in stored:
        by_source[receipt.source].add(top_of(receipt))
    fresh = {one.parts[0] for one in uploads}
    batches = [*(tops - fresh for tops in by_source.values()), fresh]
    return {top: one for tops in batches for top, one in lms_names.read(tops, matcher).items()}


def _stored(book: Gradebook, lapsed: Collection[str]) -> tuple[dict[str, Receipt], list[str]]:
    """Return the stored work whose name says whose it is, and the keys of those with other work.

    Where a confirmation has `lapsed`, the work that it was for stays where it is.
    """
    stored, kept = {}, []
    for key in book.learners():
        if not ((receipt := book.receipt(key)) and receipt.file):
            continue
        if top_of(receipt) in lapsed and receipt.learner.on_roster and not receipt.is_unnamed:
            receipt = receipt.model_copy(update={"is_unnamed": True})
            book.save(receipt, book.submission(key), book.grades(key))
        if receipt.is_unnamed:
            kept.append(key)
        else:
            stored[key] = receipt
    return stored, kept


def _files(
    matcher: Matcher,
    owners: Mapping[str, Owner],
    uploads: Iterable[Upload],
    named: Mapping[str, LmsName],
    *,
    has_groups: bool,
) -> dict[str, LearnerFiles]:
    by_learner = {}
    for key, learner in matcher.learners.items():
        by_learner[key] = LearnerFiles(
            learner if has_groups else learner.model_copy(update={"group": ""}),
            teammates=[matcher.learners[one] for one in matcher.with_group(key) if one != key],
        )
    for top, owner in owners.items():
        if owner.stranger:
            by_learner.setdefault(owner.stranger.key, LearnerFiles(owner.stranger))
        for files in (by_learner[key] for key in owner.keys if key in by_learner):
            files.queries += filter(None, [owner.query])
            files.is_held |= bool(owner.candidates)
            if sender := named.get(top):
                files.named = {**files.named, top: sender}
                files.learner = _with_number(files, sender)
        if owner.candidates:
            whose = join([str(matcher.learners[key]) for key in owner.candidates], "or")
            by_learner[owner.keys[0]].queries.append(f"It may be the work of {whose}.")
        for key in {one for candidate in owner.candidates for one in matcher.with_group(candidate)}:
            by_learner[key].may_own_held = True
            by_learner[key].queries.append(f"{owner.keys[0]!r} is held, and may be theirs.")
    for upload in uploads:
        for key in by_learner.keys() & owners[upload.parts[0]].keys:
            by_learner[key].uploads.append(upload)
    return {key: replace(one, queries=sorted(set(one.queries))) for key, one in by_learner.items()}


def _with_number(files: LearnerFiles, sender: LmsName) -> Learner:
    """Return a learner with the number that an LMS gave their file, unless that is a group's."""
    learner = files.learner
    if learner.group or (sender.column == CANVAS and learner.canvas_id):
        return learner
    return learner.model_copy(update={sender.column: sender.number})


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
