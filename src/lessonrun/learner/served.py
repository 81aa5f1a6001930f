"""A learner's work on a copy from the class server, which has the keys and counts attempts."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.learner.notebook import OpenNotebook
from lessonrun.learner.workbook import Cells, Workbook
from lessonrun.lesson.original import released_files
from lessonrun.questions.kinds.roleplay.turns import UNSENT
from lessonrun.records.journal import Entry
from lessonrun.remote.connection import ask
from lessonrun.remote.courier import Courier, Work
from lessonrun.remote.own_files import OwnFiles
from lessonrun.remote.protocol import MOST_ANSWER_BYTES, Marks, Regrade, Seat
from lessonrun.submission.attempts import QUEUED, WAITING
from lessonrun.submission.progress import shown_result
from lessonrun.submission.submitting import NO_ATTEMPTS, unmarked

_WAITS = unmarked(
    WAITING,
    "Saved on this computer",
    "It has not reached the class server yet, and will be sent as soon as it can be.",
)


def open_workbook(
    opened: OpenNotebook, cells: Callable[[Callable[[], OpenNotebook]], Cells]
) -> Workbook[Cells]:
    return (ServedWorkbook if Seat.of(opened.notebook) else Workbook)(opened, cells)


class ServedWorkbook(Workbook[Cells]):
    """Each action waits in the journal until the server has sent back its own version of it."""

    @cached_property
    def courier(self) -> Courier:
        may_merge = not self.cells.has_kernel
        return Courier(self.seat, self.journal, self.lock, self._work, may_merge=may_merge)

    @property
    def seat(self) -> Seat:
        if seat := Seat.of(self.opened.notebook):
            return seat
        raise LessonrunError("This notebook has lost its link to the class server. Start it again.")

    def is_conversation(self, name: str) -> bool:
        return bool(self.question(name).spec.view()["kind"] == "roleplay")

    def keep_up(self) -> None:
        self.courier.note_files()
        self.courier.deliver_soon()

    def log(self, entry: Entry) -> None:
        self._log(entry)
        if entry.type == "hand-in":
            self.deliver()
        else:
            self.courier.deliver_soon()

    def hint(self, name: str) -> None:
        # The id is the same until a hint comes, so asking again after a lost reply costs no other.
        asked = digest(name, sum(one.type == "hint" for one in self.entries()))
        try:
            self.courier.deliver(Entry(id=asked, type="hint", checkpoint_id=self.question(name).id))
        except LessonrunError as error:
            raise LessonrunError(f"Hints come from the class server. {error}") from error

    def submit(self, name: str, answer: Mapping[str, Any]) -> dict[str, Any]:
        answer = dict(self._answer_to(self.question(name), answer))
        self.courier.note_files()  # The server runs the code with their files.
        with self.lock, self.journal.locked():
            last = self.progress().last_attempt(name)
            if last and last.entry and last.answer == answer and last.told in (WAITING, QUEUED):
                sent = last.entry
            else:
                self._require_an_attempt(name, answer)
                sent = Entry(type="attempt", checkpoint_id=name, answer=answer, result=_WAITS)
                self._log(sent)
        self.deliver()
        last = self.progress().last_attempt(name)
        is_taken = last and last.entry and last.entry.id == sent.id
        if not is_taken and self.attempts_left(name) == 0 and last and last.answer != answer:
            raise LessonrunError(NO_ATTEMPTS)
        return shown_result(last)

    def say(self, name: str, text: str) -> None:
        with self.lock:
            answer = self._conversation(name) | {UNSENT: text}
            if not self.is_waiting(name):
                self._log(Entry(type="draft", checkpoint_id=name, answer=answer, result=_WAITS))
        self.deliver()
        latest = self.progress().history.questions[name].latest
        if latest and latest.entry and latest.answer.get(UNSENT) and latest.entry.result:
            raise LessonrunError(latest.entry.result["aiFeedback"][0]["text"])

    def is_waiting(self, name: str) -> bool:
        """Whether something that was submitted or said has yet to reach the server."""
        unsent = (one for one in self.entries() if one.checkpoint_id == name and not one.number)
        return any((one.result or {}).get("status") == WAITING for one in unsent)

    def attempts_to_spare(self, name: str) -> int | None:
        """How many will be left if each that waits for its verdict uses one."""
        attempts, left = self.progress().history.questions[name].attempts, self.attempts_left(name)
        return left and max(0, left - sum(one.told in (WAITING, QUEUED) for one in attempts))

    def ask_for_regrade(self, name: str, text: str) -> None:
        request, route = Regrade(question=name, text=text), f"lessons/{self.seat.lesson}/regrade"
        self.courier.hear_marks(ask(self.courier.link, route, Marks, request))

    def _require_an_attempt(self, name: str, answer: dict[str, Any]) -> None:
        own, left = self.progress().history.questions[name], self.attempts_left(name)
        if own.attempts and own.attempts[-1].answer == answer:  # It may cost none.
            return
        refusal = None
        if self.courier.heard.marks:
            refusal = (
                "Your marks are out, so this takes no more answers. You can ask for a regrade."
            )
        elif self.attempts_to_spare(name) == 0:
            waits = (
                "Your last attempt is waiting for its verdict. What you wrote is kept as a draft."
            )
            refusal = waits if left else NO_ATTEMPTS
        if refusal:
            self.draft(name, answer)
            raise LessonrunError(refusal)

    def _log(self, entry: Entry) -> None:
        self.courier.require_own_folder()
        if entry.type in ("draft", "attempt") and len(json.dumps(entry.answer)) > MOST_ANSWER_BYTES:
            raise LessonrunError(
                f"Not saved: an answer may have {MOST_ANSWER_BYTES:,} bytes at most."
            )
        super().log(entry)

    def deliver(self) -> None:
        """Send what waits and hear the news, or else go on trying in the background."""
        with suppress(LessonrunError):  # It waits, and the form says why.
            self.courier.deliver(wait=True)
        if self.courier.unsettled():
            self.courier.deliver_soon()

    def _work(self) -> Work:
        opened, cells = self.reread(), []
        for cell, name in zip(opened.notebook["cells"], opened.names, strict=True):
            # A kernel knows of an edit that has run and is not saved.
            current = self.cells.current(name) if name and len(opened.cells(name)) == 1 else ()
            kept = {key: cell[key] for key in ("cell_type", "source", "metadata")}
            cells.append(kept | ({"source": current[-1]} if current else {}))
        in_cells = [name for name, one in self.questions.items() if one.spec.answer_cell]
        files = OwnFiles(
            opened.path.parent, opened.settings.submit, released_files(opened.notebook)
        )
        return Work(opened.path, cells, in_cells, files)
