"""Work out which learner each uploaded file belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lessonrun.course.roster import Learner, Roster
from lessonrun.grading.intake import lms_names
from lessonrun.grading.intake.lms_names import LmsName
from lessonrun.grading.intake.uploads import Upload

_COPY = re.compile(r"(?:[ _]?\((\d+)\)|-Copy(\d+)| (?:- )?[Cc]opy|-hand-in)+$")
_EXTENSIONS = re.compile(r"(?:\.(?:ipynb|jsonl?|txt|py|md|pdf|html?|docx?|zip))+$", re.IGNORECASE)
_VERSION_WORD = re.compile(
    r"(?:v|version|hw|homework|lab|ps|assignment|attempt)?\d*"
    r"|final|new|fixed|late|redo|revised|updated|(?:re)?submi(?:ssion|t|tted)"
)
_WRAPPERS = {"submissions", "submitted", "uploads"}
_NOT_WORK = re.compile(
    r"(?:readme|roster|notes?|licen[cs]e|requirements)(?:\.(?:txt|md|pdf))?"
    r"|.*\.(?:csv|tsv|xlsx?|png|jpe?g|gif|svg|ya?ml|toml|sqlite|lock|log)",
    re.IGNORECASE,
)


@dataclass
class LearnerFiles:
    """All that one learner uploaded."""

    learner: Learner
    uploads: list[Upload] = field(default_factory=list)
    named: dict[str, LmsName] = field(default_factory=dict)
    """What an LMS has put in each top-level file or folder name."""

    def lms_name(self, upload: Upload) -> LmsName | None:
        return self.named.get(upload.parts[0])

    def recency(self, upload: Upload) -> tuple[int, int]:
        """Return the Canvas attachment number and copy number in a name. Higher is newer."""
        name, copy = self.lms_name(upload), _COPY.search(_EXTENSIONS.sub("", upload.parts[-1]))
        return name.attachment if name else 0, int(copy[1] or copy[2] or 0) if copy else 0


def collect(
    uploads: Sequence[Upload], roster: Roster, source: Path, known: Sequence[Learner] = ()
) -> tuple[dict[str, LearnerFiles], list[str]]:
    """Group uploads by learner key.

    Also return the names of the files that are nobody's. `known` are the learners of an earlier
    run, whose keys must not go to their namesakes.
    """
    uploads = _strip_wrapper_folder(uploads, roster, source)
    named = lms_names.read({upload.parts[0] for upload in uploads}, roster)
    numbered = dict(_match_lms_names(set(named.values()), roster, known))
    stems = {_stem(upload) for upload in uploads if upload.parts[0] not in named}
    exact = {one.key for stem in stems if (one := roster.named(_COPY.sub("", stem)))}
    by_learner: dict[str, LearnerFiles] = {}
    ignored = []
    for upload in uploads:
        top, stem = upload.parts[0], _stem(upload)
        if top in named:
            learner = numbered[named[top]]
        elif (
            len(upload.parts) == 1
            and _NOT_WORK.fullmatch(top)
            and not roster.named(upload.path.stem)
        ):
            ignored.append(top)
            continue
        else:
            original = _COPY.sub("", stem)
            learner = _find_on_roster(stem, roster, exact) or Learner(
                key=original if original in stems else stem
            )
        uploaded = by_learner.setdefault(learner.key, LearnerFiles(learner))
        uploaded.uploads.append(upload)
        uploaded.named |= {top: named[top]} if top in named else {}
    return by_learner, ignored


def _match_lms_names(
    names: set[LmsName], roster: Roster, known: Sequence[Learner]
) -> Iterator[tuple[LmsName, Learner]]:
    """Pair each LMS name with a learner. Two LMS numbers are two people, even with one name."""
    guesses = {name: name.on(roster) for name in names}
    numbers = defaultdict(set)
    for name, guess in guesses.items():
        numbers[guess.key if guess else name.name].add(name.number)
    earlier = {
        (column, number): one.key
        for one in known
        for column in lms_names.COLUMNS
        if (number := getattr(one, column)) and not one.on_roster
    }
    taken = {*roster.learners, *earlier.values()}
    for name, guess in guesses.items():
        if guess is None or (
            len(numbers[guess.key]) > 1 and not roster.numbered(name.column, name.number)
        ):
            is_shared = guess or len(numbers[name.name]) > 1 or name.name in taken
            key = f"{name.name}_{name.number}" if is_shared else name.name
            guess = Learner(key=earlier.get((name.column, name.number), key), name=name.name)
        yield name, guess.model_copy(update={name.column: name.number})


def _find_on_roster(stem: str, roster: Roster, exact: set[str]) -> Learner | None:
    """Find the learner whom a file's name refers to.

    `Mary Ann Lee` is not taken for Ann Lee, if Ann Lee has a file of her own.
    """
    original = _COPY.sub("", stem)
    if found := roster.named(stem) or roster.named(original):
        return found
    found, other_words = roster.named_in(original)
    is_a_version = all(map(_VERSION_WORD.fullmatch, other_words))
    return found if found and (is_a_version or found.key not in exact) else None


def _stem(upload: Upload) -> str:
    name = upload.parts[0]
    return (name if len(upload.parts) > 1 else _EXTENSIONS.sub("", name)).strip() or name


def _strip_wrapper_folder(
    uploads: Sequence[Upload], roster: Roster, source: Path
) -> Sequence[Upload]:
    """Remove from the paths the one folder that zipping or unzipping puts around everything."""
    tops = {upload.parts[0] for upload in uploads}
    if len(tops) != 1 or any(len(upload.parts) == 1 for upload in uploads):
        return uploads
    (top,) = tops
    if roster.named(top) or lms_names.read(tops, roster):
        return uploads
    inside = [replace(one, parts=one.parts[1:]) for one in uploads if one.parts[1]]
    names = {
        _COPY.sub("", _stem(one))
        for one in inside
        if len(one.parts) > 1 or not _NOT_WORK.fullmatch(one.parts[0])
    }
    holds_learners = (
        top.lower() in (*_WRAPPERS, source.stem.lower())
        or lms_names.read({one.parts[0] for one in inside}, roster)
        or any(map(roster.named, names))
        or len(names) > (1 if source.is_file() else 2)
    )
    return _strip_wrapper_folder(inside, roster, source) if holds_learners else uploads
