"""Compare uploads with the stored work, to see what has been renamed, replaced or left."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from lessonrun.course.people.matcher import Matcher
from lessonrun.course.people.words import words_of
from lessonrun.digests import digest
from lessonrun.grading.gradebook.rows import Confirmation, Receipt
from lessonrun.grading.intake.owners import Owner
from lessonrun.grading.intake.transfers import top_of
from lessonrun.grading.intake.uploads import Upload

Contents = dict[str, tuple[str, str]]
"""By top-level name, a digest of its files' sizes and times, and one of what is in them."""


def contents_of(uploads: Iterable[Upload], known: Contents) -> Contents:
    """Digest what is under each top-level name, reading only files whose size or time is new."""
    by_top = defaultdict(list)
    for upload in uploads:
        by_top[upload.parts[0]].append(upload)
    found = {}
    for top, own in by_top.items():
        stamp, content = digest([(one.parts, one.stamp) for one in own]), known.get(top, ("", ""))
        is_same = content[0] == stamp
        found[top] = stamp, content[1] if is_same else digest([one.fingerprint() for one in own])
    return found


def renamed(
    stored: Mapping[str, Receipt], uploads: Sequence[Upload], origin: str
) -> dict[str, Receipt]:
    """Return the receipts whose files now have other names, with those names.

    Learners' files can be identical, so a learner's is known by its exact time too, which a
    renaming keeps. One that was nobody's on the roster is known by its content alone.
    """
    now = {one.path.as_posix(): one for one in uploads}
    filed = {one.file: one for one in stored.values()}
    gone = [
        (key, one)
        for key, one in stored.items()
        if one.content and one.source == origin
        if one.file not in now or now[one.file].exact_time != one.exact_time
    ]
    fresh = [
        u for path, u in now.items() if path not in filed or filed[path].exact_time != u.exact_time
    ]
    by_time = defaultdict(list)
    for upload in fresh:
        by_time[upload.exact_time].append(upload)
    strays = [one for _, one in gone if _is_stray(one) and one.file not in now]
    by_content = {one.digest(): one for one in fresh if strays and one.path.as_posix() not in filed}
    found = {}
    for key, receipt in gone:
        timed = by_time[receipt.exact_time] if receipt.exact_time else []
        same = [one for one in timed if one.digest() == receipt.content]
        if receipt in strays and receipt.content in by_content:
            same = same or [by_content[receipt.content]]
        if len(same) == 1:
            found[key] = receipt.model_copy(update={"file": same[0].path.as_posix()})
    return found


def in_force(
    confirmations: Mapping[str, Confirmation], contents: Contents
) -> dict[str, Confirmation]:
    """Leave out the confirmations that were for one content, where the name now has another."""
    return {
        name: one
        for name, one in confirmations.items()
        if one.content is None or one.content == contents.get(name, ("", one.content))[1]
    }


def for_those_who_left(
    stored: Iterable[Receipt],
    owners: Mapping[str, Owner],
    matcher: Matcher,
    confirmed: Iterable[str],
) -> dict[str, Owner]:
    """Settle the stored work of learners who are no longer on the roster.

    It stays theirs, and their group's. If its name is now another person's, it is held.
    """
    holders, found, settled = defaultdict(list), {}, set(confirmed)
    for receipt in stored:
        holders[top_of(receipt)].append(receipt.learner)
    for top, learners in holders.items():
        owner, left = owners[top], [one for one in learners if one.has_left]
        if not left or (settled & {top, owner.label} and not owner.stranger):
            continue
        staying = (one.key for one in learners if one.key in matcher.learners)
        group = (mate for key in staying for mate in matcher.with_group(key))
        keys = tuple(dict.fromkeys([*(one.key for one in left), *group]))
        if owner.stranger:
            found[top] = Owner(owner.label, keys, left[0])
        elif len(learners) == 1 and not _has_name(matcher, owner.keys, left[0].name):
            query = f"It was the work of {left[0]}, who is no longer on the roster."
            found[top] = replace(
                owner, keys=keys, stranger=left[0], candidates=owner.keys, query=query
            )
    return found


def _has_name(matcher: Matcher, keys: Iterable[str], name: str) -> bool:
    """Whether these learners could be the one who had a name, under a corrected id."""
    names = [set(words_of(matcher.learners[key].name)) for key in keys]
    return not name or not all(names) or set(words_of(name)) in names


def _is_stray(receipt: Receipt) -> bool:
    return not (receipt.learner.on_roster or receipt.learner.has_left)
