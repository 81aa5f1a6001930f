"""The files that a learner writes beside the notebook: in their journal, and at grading."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lessonrun import limits
from lessonrun.lesson.files import expand, relative
from lessonrun.lesson.model import Lesson
from lessonrun.questions.marks import join
from lessonrun.records.journal import Entry
from lessonrun.submission.model import OwnFile, Submission


def packed(data: bytes) -> OwnFile:
    with suppress(UnicodeDecodeError):
        return OwnFile(text=data.decode())
    return OwnFile(base64=base64.b64encode(data).decode())


def file_entry(name: str, data: bytes) -> Entry:
    return Entry(type="file", answer={"path": name, **packed(data).model_dump(exclude_none=True)})


def latest_files(entries: Iterable[Entry]) -> dict[str, Entry]:
    """By path, the last entry that holds each file."""
    held = (one for one in entries if one.type == "file" and one.answer)
    return {str((one.answer or {}).get("path")): one for one in held}


def carried_files(entries: Iterable[Entry]) -> dict[str, OwnFile]:
    found = {}
    for name, entry in latest_files(entries).items():
        with suppress(ValueError):  # A damaged one is then named as missing.
            found[name] = packed(OwnFile.model_validate(entry.answer).data)
    return found


def files_in(folder: Path, patterns: Sequence[str]) -> dict[str, Path]:
    """By path from the notebook's folder, the files there that `submit` names."""
    folder = folder.resolve()
    files = (file for pattern in patterns for file in expand(folder, pattern))
    return {relative(file, folder): file for file in files if file.suffix != ".ipynb"}


def read_files(folder: Path, patterns: Sequence[str]) -> dict[str, bytes]:
    """Read the files that `submit` names, apart from any that is too large."""
    found = {}
    for name, file in files_in(folder, patterns).items():
        with suppress(OSError):  # An editor may be halfway through a save.
            if not too_large(name, file.stat().st_size):
                found[name] = file.read_bytes()
    return found


def too_large(name: str, size: int) -> str | None:
    most = limits.submit_mb()
    said = f"{name} is left out: it is over {most:g} MB ({limits.submit_mb.variable})."
    return said if size > most * limits.MB else None


def is_as_released(data: bytes, released_digest: str | None) -> bool:
    return hashlib.sha256(data).hexdigest() == released_digest


def with_files(submission: Submission, beside: Mapping[str, bytes]) -> Submission:
    """Add the files that came beside a notebook. They replace any in it, unless they are blank."""
    work, notes = dict(submission.work), list(submission.notes)
    for name, data in beside.items():
        if problem := too_large(name, len(data)):
            notes.append(problem)
        elif name not in work:
            work[name] = packed(data)
        elif not (_same(work[name].data, data) or is_as_released(data, submission.files.get(name))):
            notes.append(f"{name} was graded as it lay beside the notebook, which holds another.")
            work[name] = packed(data)
    return submission.model_copy(update={"work": work, "notes": tuple(notes)})


@dataclass(frozen=True)
class Work:
    """A submission's files, held against those that the lesson gave."""

    given: Mapping[str, bytes]
    theirs: Mapping[str, bytes]
    refused: Mapping[str, bytes]
    """Those that `submit` does not list. They are not run."""

    @classmethod
    def of(cls, submission: Submission, lesson: Lesson, given: Mapping[str, bytes]) -> "Work":
        theirs = {name: one.data for name, one in submission.work.items() if lesson.takes(name)}
        others = sorted(submission.work.keys() - theirs.keys())
        return cls(given, theirs, {name: submission.work[name].data for name in others})

    @property
    def files(self) -> tuple[tuple[str, bytes], ...]:
        """What is executed. One that they did not send is as it was given."""
        return tuple(sorted({**self.given, **self.theirs}.items()))

    @cached_property
    def written(self) -> dict[str, str]:
        """The text of each file that they changed or added, for a marker to read."""
        unused = {f"{name} (not run)": data for name, data in self.refused.items() if self.doubt}
        return {
            name: packed(data).text or f"({len(data):,} bytes)"
            for name, data in [*sorted(self.theirs.items()), *unused.items()]
            if name not in self.given or not _same(data, self.given[name])
        }

    @property
    def missing(self) -> str | None:
        names = sorted(self.given.keys() - self.theirs.keys())
        return f"{join(names)} did not come with it, so the starter code ran." if names else None

    @cached_property
    def doubt(self) -> str | None:
        """Why the files that were run may not be all of their work."""
        is_untouched = any(_same(self.theirs.get(n, b""), data) for n, data in self.given.items())
        code = b" ".join(self.theirs.values())
        is_used = any(Path(name).stem.encode() in code for name in self.refused)
        may_matter = self.refused and (is_untouched or is_used)
        return self.missing or (left_out([*self.refused]) if may_matter else None)

    def notes(self) -> Iterator[str]:
        yield from filter(None, [self.missing])
        if self.refused:
            yield left_out([*self.refused])


def left_out(names: Sequence[str]) -> str:
    return f"Left out, as the lesson's `submit` does not list it: {', '.join(names[:20])}."


def _same(one: bytes, other: bytes) -> bool:
    return one.splitlines() == other.splitlines()
