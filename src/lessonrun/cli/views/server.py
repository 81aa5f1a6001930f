"""What `serve` says as it starts, and what `start` says of a class's lessons."""

from datetime import UTC, datetime
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

from lessonrun.authoring.join import copies_under, fetch_copy, sign_in
from lessonrun.cli.terminal import complain, count, out, say, warn
from lessonrun.cli.views.update import show_changes
from lessonrun.errors import LessonrunError
from lessonrun.remote.connection import Unreachable
from lessonrun.remote.protocol import ListedAssignment, ListedLesson, Welcome
from lessonrun.remote.sign_in import Link

if TYPE_CHECKING:
    from lessonrun.server.web.listening import ClassServer


def show_server(server: "ClassServer", folder: Path) -> None:
    """No link is printed, since this may be going to a log."""
    from lessonrun.server.people import LINKS, STAFF_LINKS

    room, now = server.service.classroom, datetime.now(UTC)
    for warning in server.warnings:
        warn(warning)
    for one in room.course.assignments:
        state = f"opens {_when(one.opens)}" if one.opens and one.opens > now else "open"
        say((one.name, "bold"), ": ", "closed" if one.closes and one.closes < now else state)
    say(f"Serving {count(len(room.learners), 'learner')} at {server.address}")
    if not server.hub:
        say(f"Send each their own link, from {folder / LINKS}. Yours is in {folder / STAFF_LINKS}")
    say("Ctrl+C stops.")
    out.file.flush()


def fetch_lessons(
    link: Link, work: Path, begin: str | None, only: str | None, *, may_do_without: bool
) -> tuple[list[Path], bool]:
    """Fetch a learner's lessons, or `only` one. Return the copies, best first, and if all came.

    If it `may_do_without` the server, the copies that are here will do.
    """
    try:
        welcome = sign_in(link, work, begin)
    except Unreachable as error:
        if begin or not (may_do_without and (copies := copies_under(work, only))):
            raise
        warn(f"{error} You can work on the copies that you have. Your answers will wait for it.")
        return copies, True
    say((welcome.title, "bold"), f": you are {welcome.name}.")
    ranked, is_whole = [], True
    for assignment in welcome.assignments:
        names = (None, assignment.name)
        wanted = [one for one in assignment.lessons if only in (*names, one.lesson_id)]
        if wanted or only in names:
            say((assignment.name, "bold"), f": {_state(assignment, work)}")
        is_begun_now = assignment.name.casefold() == (begin or "").casefold()
        for listed in wanted:
            path = _fetch(link, welcome, listed, work)
            rank = not is_begun_now, assignment.state == "closed", bool(listed.handed_in)
            ranked += [(rank, path)] if path else []
            is_whole &= bool(path)
    return [path for _, path in sorted(ranked, key=lambda one: one[0])], is_whole


def _fetch(link: Link, welcome: Welcome, listed: ListedLesson, work: Path) -> Path | None:
    try:
        update = fetch_copy(link, welcome, listed, work)
    except LessonrunError as error:
        complain(error)
        return None
    show_changes(update)
    state = "with your marks" if listed.has_marks else "handed in" if listed.handed_in else ""
    say(f"  Your copy is {update.path}", state and f" ({state})")
    return update.path


def _state(one: ListedAssignment, work: Path) -> str:
    if one.state == "not-open":
        return f"opens {_when(one.opens)}"
    if one.state == "closed":
        return f"closed {_when(one.closes)}"
    times = [
        f"{word} {_when(when)}" for word, when in (("due", one.due), ("closes", one.closes)) if when
    ]
    if one.state == "not-begun":
        elsewhere = "" if work == Path("work") else f" --work {quote(str(work))}"
        how = f"The clock starts when you run: lessonrun start --begin {quote(one.name)}{elsewhere}"
        return f"{', '.join([f'has a time limit of {one.time_limit}', *times])}. {how}"
    return ", ".join(times) or "open"


def _when(moment: datetime | None) -> str:
    local = moment and moment.astimezone()
    return f"{local.day} {local:%b %Y, %H:%M %Z}" if local else ""
