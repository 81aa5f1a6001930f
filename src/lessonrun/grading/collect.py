"""Work out whose each uploaded file is."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lessonrun.grading.roster import Learner, Roster
from lessonrun.grading.uploads import Upload

_CANVAS = re.compile(
    r"(?P<name>[^\W_A-Z]+)_(?P<late>LATE_|late_)?(?P<id>\d+)_(?P<attachment>\d+)_.+"
)
_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_.*")
_COPY = re.compile(r"(?:[ _]?\((\d+)\)|-Copy(\d+)| (?:- )?[Cc]opy|-hand-in)+$")
_EXTENSIONS = re.compile(r"(?:\.(?:ipynb|jsonl?|txt|py|md|pdf|html?|docx?|zip))+$", re.IGNORECASE)
_WRAPPERS = {"submissions", "submitted", "uploads"}
_NOT_WORK = re.compile(
    r"(?:readme|roster|notes?|licen[cs]e|requirements)(?:\.(?:txt|md|pdf))?"
    r"|.*\.(?:csv|tsv|xlsx?|png|jpe?g|gif|svg|ya?ml|toml|sqlite|lock|log)",
    re.IGNORECASE,
)


@dataclass
class Pile:
    """All that one learner uploaded."""

    learner: Learner
    uploads: list[Upload] = field(default_factory=list)


def collect(
    uploads: Sequence[Upload], roster: Roster, source: Path
) -> tuple[dict[str, Pile], list[str]]:
    """A pile for each learner, by key; and the names of the files that are nobody's."""
    uploads = _unwrapped(uploads, roster, source)
    schemes = [_by_scheme(upload, roster) for upload in uploads]
    namesakes = Counter(one.key for one in {one for one in schemes if one and not one.on_roster})
    stems = {_stem(upload) for upload in uploads}
    piles: dict[str, Pile] = {}
    ignored = []
    for upload, learner in zip(uploads, schemes, strict=True):
        if learner is None:
            is_loose = len(upload.parts) == 1
            if (
                is_loose
                and _NOT_WORK.fullmatch(upload.parts[0])
                and not roster.named(upload.path.stem)
            ):
                ignored.append(upload.parts[0])
                continue
            if upload.read is None and any(schemes):  # The folder that an LMS's files lie in.
                continue
            learner = _by_name(_stem(upload), roster, stems)
        elif not learner.on_roster and (
            namesakes[learner.key] > 1 or learner.key in roster.learners
        ):
            number = learner.canvas_id or learner.moodle_id
            learner = learner.model_copy(update={"key": f"{learner.key}_{number}"})
        piles.setdefault(learner.key, Pile(learner)).uploads.append(upload)
    return piles, ignored


def recency(upload: Upload) -> tuple[int, int]:
    """What its name says about how new it is: Canvas's attachment number, and a copy's."""
    canvas = _match(_CANVAS, upload)
    copy = _COPY.search(_EXTENSIONS.sub("", upload.parts[-1]))
    return int(canvas["attachment"]) if canvas else 0, int(copy[1] or copy[2] or 0) if copy else 0


def canvas_says_late(upload: Upload) -> bool | None:
    canvas = _match(_CANVAS, upload)
    return canvas and bool(canvas["late"])


def _match(scheme: re.Pattern[str], upload: Upload) -> re.Match[str] | None:
    """An LMS names the top level. Further down, a name is the learner's own choice."""
    return scheme.fullmatch(upload.parts[0])


def _by_scheme(upload: Upload, roster: Roster) -> Learner | None:
    for system, scheme in (("moodle", _MOODLE), ("canvas", _CANVAS)):
        if found := _match(scheme, upload):
            number, column = found["id"], f"{system}_id"
            learner = roster.numbered(system, number) or roster.named(found["name"])
            if learner is None and system == "canvas":
                learner = roster.named(number)
            # Moodle's numbers change from one assignment to the next. Canvas's are the person's.
            if learner is None or (system == "canvas" and learner.canvas_id not in ("", number)):
                learner = Learner(key=found["name"], name=found["name"])
            return learner.model_copy(update={column: number})
    return None


def _by_name(stem: str, roster: Roster, stems: set[str]) -> Learner:
    original = _COPY.sub("", stem)
    known = roster.named(stem) or roster.named(original) or roster.named_in(original)
    return known or Learner(key=original if original in stems else stem)


def _stem(upload: Upload) -> str:
    name = upload.parts[0]
    return (name if len(upload.parts) > 1 else _EXTENSIONS.sub("", name)).strip() or name


def _unwrapped(uploads: Sequence[Upload], roster: Roster, source: Path) -> Sequence[Upload]:
    """Without the one folder that zipping or unzipping puts around everything."""
    tops = {upload.parts[0] for upload in uploads}
    if len(tops) != 1 or any(len(upload.parts) == 1 for upload in uploads):
        return uploads
    inside = [replace(one, parts=one.parts[1:]) for one in uploads if one.parts[1]]
    (top,) = tops
    is_learners = roster.named(top) or _by_scheme(uploads[0], roster)
    holds_learners = (
        top.lower() in (*_WRAPPERS, source.stem.lower())
        or any(_by_scheme(upload, roster) for upload in inside)
        or (source.is_file() and len({_COPY.sub("", _stem(upload)) for upload in inside}) > 1)
    )
    return _unwrapped(inside, roster, source) if holds_learners and not is_learners else uploads
