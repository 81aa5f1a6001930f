"""A learner's visit to one of their lessons. Making one checks that they may."""

from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus

from lessonrun import limits
from lessonrun.course.window import Window
from lessonrun.remote.protocol import Exchange, Exchanged, SavedNotebook, Status
from lessonrun.server.answers.journal import ServerJournal
from lessonrun.server.answers.notebooks import save_notebook
from lessonrun.server.answers.sitting import Sitting, moment, sittings, update_sitting
from lessonrun.server.answers.taking import Taking, correct
from lessonrun.server.answers.verdicts import for_the_learner
from lessonrun.server.beginning import begin, begun_at, proof_of_beginning
from lessonrun.server.classroom import Offered
from lessonrun.server.edition import OwnLesson
from lessonrun.server.errors import Refusal
from lessonrun.server.people import Person
from lessonrun.server.service import Service

_NOT_OPEN = "There is no such lesson, or it is not open to you yet."


@dataclass
class Visit:
    service: Service
    person: Person
    offered: Offered
    sitting: Sitting
    now: float

    @classmethod
    def of(cls, service: Service, person: Person, lesson: int, now: float) -> "Visit":
        offered = service.classroom.lessons.get(lesson)
        if not (offered and person.id in offered.roster):
            raise Refusal(_NOT_OPEN, HTTPStatus.NOT_FOUND)
        if not Window.of(offered.assignment, offered.roster[person.id]).has_opened(moment(now)):
            raise Refusal(_NOT_OPEN, HTTPStatus.NOT_FOUND)
        if not (found := sittings(service.store, lesson, person.id)):
            begun = begun_at(service, person, offered.assignment.name)
            if offered.assignment.time_limit and begun is None:
                raise Refusal(_NOT_OPEN, HTTPStatus.NOT_FOUND)
            begin(service, person, [offered], begun or now)
            found = sittings(service.store, lesson, person.id)
        visit = cls(service, person, offered, found[0], now)
        if service.classroom.edition(offered, visit.sitting.edition).form == offered.edition.form:
            visit.move_to_the_newest_edition()  # Only a key has changed, if anything.
        return visit

    @property
    def window(self) -> Window:
        return self.sitting.window(self.offered.assignment, self.offered.roster[self.person.id])

    @property
    def own(self) -> OwnLesson:
        return self.service.own(self.offered, self.sitting)

    @cached_property
    def journal(self) -> ServerJournal:
        return self.service.journals.of(self.sitting.id)

    def move_to_the_newest_edition(self) -> None:
        edition = self.offered.edition
        if self.sitting.edition == edition.name and self.sitting.stamp is not None:
            return
        old, new = self.own, edition.own(self.person.seed)
        stamp = new.whole.variant.stamp if new.whole.variant else ""
        with self.journal.editing(self.sitting, new, self.now, edition=edition.name, stamp=stamp):
            if old is not new and not self.window.is_closed(moment(self.now)):
                correct(self.journal, old, new)
        self._read_again()

    def exchange(self, request: Exchange) -> Exchanged:
        """Take in the entries that are new, and return those that the learner lacks."""
        journal, ids = self.journal, [one.id for one in request.entries]
        if journal.number_of(request.after_id) != request.after:
            with self.service.store.transaction():
                update_sitting(self.service.store, self.sitting.id, resent=self.now)
            raise Refusal("The server's journal is not the one that you had.", HTTPStatus.CONFLICT)
        if new := {one.id: one for one in request.entries if not journal.number_of(one.id)}:
            self._require_room()
            # They get any version of a file that theirs is about to replace unseen.
            rivals = (journal.latest_like(one) for one in new.values() if one.type == "file")
            ids += [one.id for one in rivals if one and (one.number or 0) > request.after]
            self._take(request.model_copy(update={"entries": tuple(new.values())}))
        entries = journal.stored(request.after, ids)
        shown = tuple(for_the_learner(one, self.own) for one in entries)
        return Exchanged(entries=shown, status=self.status(), now=moment(self.now))

    def save(self, notebook: SavedNotebook) -> Status:
        self._require_room()
        with self.journal.lock:
            save_notebook(
                self.service.store, self.sitting, self.own, self.window, notebook, self.now
            )
        self._read_again()
        return self.status()

    def status(self) -> Status:
        window, gradebook = self.window, self.offered.gradebook
        store, begun = self.service.store, repr(self.sitting.begun)
        return Status(
            due=window.due,
            closes=min(filter(None, (window.closes, window.released)), default=None),
            began=proof_of_beginning(store, self.person, self.offered.id, begun)
            if window.time_limit
            else None,
            edition=self.offered.edition.form,
            revision=self.sitting.revision,
            marks=self.service.gradebooks.version(gradebook) if self.sitting.is_shown else None,
        )

    def _take(self, request: Exchange) -> None:
        service, person, own = self.service, self.person.id, self.own
        taking = Taking(
            self.journal,
            own,
            self.sitting,
            self.window,
            self.now,
            lambda more: service.queue.has_room(person, more),
            request.cells,
            request.after,
            {one.id for one in request.entries},
        )
        with self.journal.editing(self.sitting, own, self.now):
            for entry in request.entries:
                taking.take(entry)
        for entry_id in taking.queued:
            service.enqueue(self.offered.id, person, entry_id)

    def _require_room(self) -> None:
        if self.sitting.size > limits.stored_mb() * limits.MB:
            raise Refusal(
                f"The class server holds {limits.stored_mb():g} MB for you in this lesson, which "
                f"is its limit. Ask your instructor to raise {limits.stored_mb.variable}.",
                HTTPStatus.FORBIDDEN,
            )

    def _read_again(self) -> None:
        (self.sitting,) = sittings(self.service.store, self.offered.id, self.person.id)
