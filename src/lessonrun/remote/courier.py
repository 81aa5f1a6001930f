"""Take a journal's entries to the class server, and bring back its version of each.

An entry is sent until it comes back numbered. The server knows it by its id, so it counts once.
"""

import json
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.files import write_atomic
from lessonrun.records.formats import Document
from lessonrun.records.journal import Entry, Journal
from lessonrun.remote.connection import Refused, Unreachable, as_json, ask
from lessonrun.remote.mirror import Mirror
from lessonrun.remote.own_files import OwnFiles
from lessonrun.remote.protocol import (
    MOST_ENTRIES,
    Exchange,
    Exchanged,
    Marks,
    Seat,
    Status,
    is_queued,
)
from lessonrun.remote.sign_in import Link, link_for
from lessonrun.submission.attempts import WAITING

_BATCH_BYTES = 5_000_000
_PAUSE_SECONDS = 1
_RETRY_SECONDS = 3
_FRESH_SECONDS = 8
_SIGN_IN = (
    "This computer is not signed in to the class server. Run `lessonrun start` with your link."
)

_log = logging.getLogger(__name__)


class Heard(Document):
    """What the server last said. It is kept, so that it shows without a network too."""

    seat: Seat
    status: Status | None = None
    marks: Marks | None = None


@dataclass(frozen=True)
class Work:
    """A learner's notebook as it is now."""

    path: Path
    cells: Sequence[dict[str, Any]]
    in_cells: Collection[str] | None
    """The questions that are answered in those, if that is known."""
    files: OwnFiles


class Courier:
    def __init__(
        self,
        seat: Seat,
        journal: Journal,
        lock: "threading.RLock",
        work: Callable[[], Work | None],
        *,
        may_merge: bool = False,
    ) -> None:
        """`lock` guards the journal. `may_merge` if the editor can follow a change to its file."""
        self.seat, self.mirror = seat, Mirror(journal.path.parent, seat)
        self.trouble: str | None = None
        """Why the last delivery failed."""
        self.clock_ahead = 0.0
        """The seconds by which the server's clock is ahead of this computer's."""
        self._journal, self._lock, self._work, self._may_merge = journal, lock, work, may_merge
        self._file = journal.path.with_name("heard.json")
        self.heard = Heard(seat=seat)
        with suppress(OSError, ValueError):
            self.heard = Heard.model_validate(json.loads(self._file.read_bytes()))
        self._tried_at = -float("inf")
        self._is_running = self._is_refused = False

    @property
    def link(self) -> Link:
        self.require_own_folder()
        if link := link_for(self.seat.class_id, self.seat.person):
            return link
        raise LessonrunError(_SIGN_IN)

    def require_own_folder(self) -> None:
        if self.heard.seat.place != self.seat.place:
            raise LessonrunError(
                f"{self._journal.path.parents[2]} holds this lesson for another learner or class. "
                "Run `lessonrun start` with your link, and with another --work folder."
            )

    def unsettled(self) -> list[Entry]:
        """List the entries that the server lacks, or has yet to judge."""
        with self._lock:
            return [one for one in self._journal.read() if not one.number or is_queued(one)]

    def note_files(self) -> None:
        """Put in the journal what has changed in the learner's own files."""
        with self._lock:
            if (work := self._work()) and (edits := [*work.files.edits(self._journal.read())]):
                self.require_own_folder()
                self._journal.append(*edits)

    def deliver(self, *unlogged: Entry, wait: bool = False) -> None:
        """Send all that is unsettled, or raise `LessonrunError`. `wait` for any verdicts."""
        self._tried_at = time.monotonic()
        try:
            self._deliver(unlogged, wait)
        except (LessonrunError, OSError) as error:
            self.trouble, self._is_refused = str(error), not isinstance(error, Unreachable)
            raise error if isinstance(error, LessonrunError) else LessonrunError(error) from None
        self.trouble, self._is_refused = None, False

    def deliver_journal(
        self, *unlogged: Entry, wait: bool = False, hand_ins: Collection[str] = ()
    ) -> Status:
        """Send the unsettled entries. Of any hand-ins, only those go whose notebook has gone."""
        link, work = self.link, self._work()
        self.note_files()
        entries = [one for one in self.unsettled() if one.type != "hand-in" or one.id in hand_ins]
        try:
            for batch in _batches([*entries, *unlogged]):
                status = self._exchange(link, batch, work, wait)
        except Refused as error:
            if error.status != HTTPStatus.CONFLICT or not self._start_over():
                raise
            return self.deliver_journal(*unlogged, wait=wait)
        self._hear(link, status)
        return status

    def deliver_soon(self) -> None:
        """Deliver in the background if there is anything to send, or it is time to ask for news."""
        with self._lock:
            since, work = time.monotonic() - self._tried_at, self._work()
            has_news = self.unsettled() or (work and self.mirror.has_news(work.path))
            is_time = since > _FRESH_SECONDS or (has_news and not self._is_refused)
            if is_time and not self._is_running:
                self._is_running = True
                threading.Thread(target=self._keep_delivering, daemon=True).start()

    def hear_marks(self, marks: Marks | None) -> None:
        self._keep(self.heard.model_copy(update={"marks": marks}))

    def _keep_delivering(self) -> None:
        """Go on while anything is unsettled, even if its notebook has been closed."""
        try:
            while True:
                pause = _RETRY_SECONDS if self.trouble else _PAUSE_SECONDS
                time.sleep(max(0, self._tried_at + pause - time.monotonic()))
                with suppress(Unreachable):
                    self.deliver(wait=True)
                if not self.unsettled():
                    return
        except Exception:  # `trouble` says why, and the next look at the notebook tries again.
            _log.debug("Nothing more is being sent.", exc_info=True)
        finally:
            self._is_running = False

    def _deliver(self, unlogged: Sequence[Entry], wait: bool) -> None:
        link, work = self.link, self._work()
        assert work
        hand_ins = [one.id for one in self.unsettled() if one.type == "hand-in"]
        held: LessonrunError | None = None
        try:
            self.mirror.send(link, work.path, whole=bool(hand_ins))
        except Unreachable:
            raise
        except LessonrunError as error:  # The answers can go without it. A hand-in cannot.
            held, hand_ins = error, []
        status = self.deliver_journal(*unlogged, wait=wait, hand_ins=hand_ins)
        if self._may_merge and self.mirror.is_behind(status):
            self.mirror.bring_in(link, work.path)
            self._deliver((), wait=False)
        elif held:
            raise held

    def _exchange(self, link: Link, batch: list[Entry], work: Work | None, wait: bool) -> Status:
        with self._lock:
            last = next((one for one in reversed(self._journal.read()) if one.number), None)
        unsent = {
            str(one.checkpoint_id) for one in batch if one.type == "attempt" and not one.number
        }
        request = Exchange(
            after=last.number or 0 if last else 0,
            after_id=last.id if last else "",
            began=self.heard.status.began if self.heard.status else None,
            entries=tuple(batch),
            cells=tuple(work.cells)
            if work and unsent & {*(unsent if work.in_cells is None else work.in_cells)}
            else (),
            wait=wait,
        )
        reply = ask(link, f"lessons/{self.seat.lesson}/journal", Exchanged, request)
        self.clock_ahead = (reply.now - datetime.now(UTC)).total_seconds()
        with self._lock, self._journal.locked():
            known = {one.id: one for one in self._journal.read()}
            new = [one for one in reply.entries if _is_news(one, known.get(one.id))]
            if new:
                self._journal.append(*new)
            arrived = [one for one in new if one.type == "file" and one.id not in known]
            if work and arrived:
                work.files.write(arrived, batch, self._journal.read())
        return reply.status

    def _start_over(self) -> bool:
        """Make everything unsent, as the server is back from a backup. False if it all was."""
        self.mirror.forget()
        with self._lock:
            entries = self._journal.read()
            self._journal.append(*map(_as_unsent, entries))
        return any(one.number for one in entries)

    def _hear(self, link: Link, status: Status) -> None:
        before, marks = self.heard.status, self.heard.marks if status.marks else None
        if status.marks and not (before and before.marks == status.marks):
            marks = ask(link, f"lessons/{self.seat.lesson}/marks", Marks)
        self._keep(Heard(seat=self.seat, status=status, marks=marks))

    def _keep(self, heard: Heard) -> None:
        if heard != self.heard:
            write_atomic(self._file, as_json(heard))
        self.heard = heard


def _is_news(entry: Entry, known: Entry | None) -> bool:
    """Whether to take the server's version. Replies can overtake each other."""
    return known is None or not known.number or (is_queued(known) and not is_queued(entry))


def _as_unsent(entry: Entry) -> Entry:
    result = {"status": WAITING} if entry.type == "attempt" and entry.number else entry.result
    return entry.model_copy(update={"number": None, "result": result})


def _batches(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    """Yield the entries in runs that a request can hold. There is at least one."""
    batch: list[Entry] = []
    size = 0
    for entry in entries:
        own = len(as_json(entry))
        if batch and (len(batch) == MOST_ENTRIES or size + own > _BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(entry)
        size += own
    yield batch
