"""Read the names of uploads: the part that says whose each is, and the folders that say nothing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lessonrun.course.people.matcher import Matcher
from lessonrun.grading.intake import lms_names
from lessonrun.grading.intake.uploads import Upload

_COPY = re.compile(r"(?:[ _]?\((\d+)\)|-Copy(\d+)| (?:- )?[Cc]opy|-hand-in)+$")
_EXTENSIONS = re.compile(r"(?:\.(?:ipynb|jsonl?|txt|py|md|pdf|html?|docx?|zip))+$", re.IGNORECASE)
_WRAPPERS = {"submissions", "submitted", "uploads"}
_NOT_WORK = re.compile(
    r"(?:readme|roster|notes?|licen[cs]e|requirements)(?:\.(?:txt|md|pdf))?"
    r"|.*\.(?:csv|tsv|xlsx?|png|jpe?g|gif|svg|ya?ml|toml|sqlite|lock|log)",
    re.IGNORECASE,
)


def stem(parts: Sequence[str]) -> str:
    """Return a path's top folder, or a loose file's name without its extensions."""
    return (parts[0] if len(parts) > 1 else _EXTENSIONS.sub("", parts[0])).strip() or parts[0]


def without_copy_mark(name: str) -> str:
    """Remove what a browser or a file manager adds to a second copy, such as ` (1)`."""
    return _COPY.sub("", name) or name


def copy_number(file: str) -> int:
    found = _COPY.search(_EXTENSIONS.sub("", file))
    return int(found[1] or found[2] or 0) if found else 0


def is_not_work(upload: Upload, matcher: Matcher) -> bool:
    """Whether a loose file is one that lies among submissions, as a README or a roster does."""
    is_like_one = len(upload.parts) == 1 and _NOT_WORK.fullmatch(upload.parts[0])
    if not is_like_one or lms_names.read(upload.parts, matcher):
        return False
    return not matcher.match(upload.path.stem).sure


def unwrapped(uploads: Sequence[Upload], matcher: Matcher, source: Path) -> Sequence[Upload]:
    """Remove from the paths the folders that hold learners, and are nobody's themselves."""
    inside: dict[str, list[Upload]] = {}
    for upload in uploads:
        inside.setdefault(upload.parts[0], [])
        if upload.parts[1:] and upload.parts[1]:
            inside[upload.parts[0]].append(replace(upload, parts=upload.parts[1:]))
    wrappers = {
        top
        for top, held in inside.items()
        if held and _holds_learners(top, held, matcher, source if len(inside) == 1 else None)
    }
    if not wrappers:
        return uploads
    kept = [upload for upload in uploads if upload.parts[0] not in wrappers]
    return unwrapped(
        [*kept, *(one for top in sorted(wrappers) for one in inside[top])], matcher, source
    )


def _holds_learners(
    top: str, held: Sequence[Upload], matcher: Matcher, source: Path | None
) -> bool:
    """`source` is given if this folder is the only thing in it, as zipping often leaves one."""
    if (
        (source is None and not matcher.learners)
        or matcher.match(top).sure
        or lms_names.read([top], matcher)
    ):
        return False
    names = {without_copy_mark(stem(one.parts)) for one in held if not is_not_work(one, matcher)}
    is_nobodys = matcher.is_nobodys(re.sub(r"\b[A-Z]\b", "", top)) and not top.isdecimal()
    if lms_names.read({one.parts[0] for one in held}, matcher):
        return is_nobodys or source is not None
    learners = {match.sure for match in matcher.match_all(names).values() if match.sure}
    if len(learners) > 1 or (learners and is_nobodys):
        return is_nobodys or source is not None or not matcher.match(top).candidates
    if source is None:
        return False
    if learners:
        return not matcher.match(top).candidates
    is_named_so = top.lower() in (*_WRAPPERS, source.stem.lower())
    is_files = all(len(one.parts) == 1 and matcher.is_nobodys(one.path.stem) for one in held)
    are_answers = all(one.path.suffix == ".json" for one in held)
    return is_named_so or (
        len(names) > (1 if source.is_file() else 2) and not (is_files or are_answers)
    )
