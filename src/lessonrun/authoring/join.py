"""Fetch a learner's copies from the class server, and bring their work to this computer."""

import hashlib
import tempfile
import threading
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from lessonrun.authoring.update import Update
from lessonrun.digests import file_digest
from lessonrun.errors import LessonrunError, suggest
from lessonrun.files import files_under, write_atomic
from lessonrun.lesson.load import lesson_settings, load_lesson
from lessonrun.lesson.merge.note import Change
from lessonrun.lesson.notebook import Notebook, read_notebook, tidied, write_notebook
from lessonrun.lesson.original import released_files
from lessonrun.records.journal import journal_for
from lessonrun.remote.connection import ask, fetch
from lessonrun.remote.courier import Courier, Work
from lessonrun.remote.own_files import OwnFiles
from lessonrun.remote.protocol import Begin, Copy, ListedLesson, SavedNotebook, Seat, Welcome
from lessonrun.remote.sign_in import Link, remember
from lessonrun.submission.carried import HAND_IN_SUFFIX
from lessonrun.submission.copies import copy_at, read_copy


def sign_in(link: Link, work: Path, begin: str | None = None) -> Welcome:
    """Ask what the class has for a learner, and keep their link. `begin` starts a time limit."""
    welcome = ask(link, "me", Welcome)
    if welcome.is_staff:
        raise LessonrunError(
            "That is a link for staff: open it in a browser. To try the lessons as a learner, put "
            "yourself on the roster."
        )
    remember(link, welcome.class_id, welcome.person, work)
    if any(one.time_limit and not one.lessons for one in welcome.assignments):
        welcome = _after_reminding(link, welcome, work)
    if begin is None:
        return welcome
    names = {one.name.casefold(): one.name for one in welcome.assignments}
    if begin.casefold() not in names:
        raise LessonrunError(f"There is no assignment {begin!r}. {suggest(begin, names.values())}")
    return ask(link, "begin", Welcome, Begin(assignment=names[begin.casefold()]))


def path_of(listed: ListedLesson, work: Path) -> Path:
    """Return where a lesson's copy is, under the name that it has now, or else where it belongs."""
    return copy_at(work / _inside(listed.place), listed.lesson_id)


def copies_under(work: Path, lesson_id: str | None) -> list[Path]:
    """List the class server's copies in a work folder, the newest first."""
    found = []
    for path in (one for one in files_under(work) if one.suffix == ".ipynb"):
        with suppress(LessonrunError):
            is_wanted = lesson_id is None or read_copy(path, lesson_id)
            if (
                is_wanted
                and Seat.of(read_notebook(path))
                and not path.stem.endswith(HAND_IN_SUFFIX)
            ):
                found.append(path)
    return sorted(found, key=lambda path: -path.stat().st_mtime)


def fetch_copy(link: Link, welcome: Welcome, listed: ListedLesson, work: Path) -> Update:
    """Make or update the copy of one lesson, with all that the server has of their work on it."""
    seat = Seat(class_id=welcome.class_id, person=welcome.person, lesson=listed.id)
    path = path_of(listed, work)
    old = read_copy(path, listed.lesson_id)
    if (theirs := old and Seat.of(old)) and theirs.place != seat.place:
        raise LessonrunError(
            f"{path}: is another learner's or class's. Choose another --work folder. But if it is "
            "your own work for this class, tell your instructor first: your id may have changed."
        )
    edited = path.stat().st_mtime if old else None
    # What waits here was for the lesson as it stands, so it goes before any update.
    status, elsewhere = _courier(seat, path, listed.lesson_id, old).deliver_journal(), None
    if status.revision and not old:
        elsewhere = ask(link, f"lessons/{listed.id}/notebook", SavedNotebook).notebook
    copy = ask(link, f"lessons/{listed.id}/copy", Copy)
    out, release = work / _inside(copy.folder), tidied(copy.notebook)
    with tempfile.TemporaryDirectory(prefix="lessonrun-") as scratch:
        for place, wanted in copy.files.items():
            write_atomic(Path(scratch, _inside(place)), _file(link, listed, out, place, wanted))
        write_notebook(source := Path(scratch, _inside(copy.place)), release)
        update = Update(load_lesson(source), release, out, elsewhere)
        update.write()
    courier = _courier(seat, update.path, listed.lesson_id, read_notebook(update.path))
    if not update.existed:
        courier.mirror.forget()
    if courier.mirror.is_behind(courier.deliver_journal()):
        update.changes += courier.mirror.bring_in(link, update.path, release, edited)
    courier.deliver()
    submit = lesson_settings(release["metadata"], update.path).submit
    update.changes += map(Change, OwnFiles(update.path.parent, submit, {}).clashes())
    return update


def _after_reminding(link: Link, welcome: Welcome, work: Path) -> Welcome:
    """Tell a server that is back from a backup of the timed lessons that were begun since."""
    listed = {one.id for assignment in welcome.assignments for one in assignment.lessons}
    for path in copies_under(work, None):
        seat = Seat.of(copy := read_notebook(path))
        if seat and seat.class_id == welcome.class_id and seat.lesson not in listed:
            with suppress(LessonrunError):
                name = lesson_settings(copy["metadata"], path).id or path.stem
                _courier(seat, path, name, copy).deliver_journal()
                welcome = ask(link, "me", Welcome)
    return welcome


def _courier(seat: Seat, path: Path, lesson_id: str, copy: Notebook | None) -> Courier:
    if copy is None:
        return Courier(seat, journal_for(path, lesson_id, ()), threading.RLock(), lambda: None)
    settings = lesson_settings(copy["metadata"], path)
    cells = [
        {key: one[key] for key in ("cell_type", "source", "metadata")} for one in copy["cells"]
    ]
    work = Work(path, cells, None, OwnFiles(path.parent, settings.submit, released_files(copy)))
    return Courier(
        seat, journal_for(path, lesson_id, settings.journal), threading.RLock(), lambda: work
    )


def _file(link: Link, listed: ListedLesson, out: Path, place: str, wanted: str) -> bytes:
    """Return a file of the lesson's, from this computer if it is here already."""
    if (own := out / _inside(place)).is_file() and file_digest(own) == wanted:
        return own.read_bytes()
    data = fetch(link, f"lessons/{listed.id}/files/{quote(place)}")
    if hashlib.sha256(data).hexdigest() != wanted:
        raise LessonrunError(f"{place} changed while it was being fetched. Try again.")
    return data


def _inside(place: str) -> PurePosixPath:
    path = PurePosixPath(place)
    if path.is_absolute() or ".." in path.parts or {"\\", ":", "\0"} & {*place}:
        raise LessonrunError(f"The class server named a path outside the work folder, {place!r}.")
    return path
