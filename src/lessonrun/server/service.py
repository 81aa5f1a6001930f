"""All that a running class server holds: the course, the store, the queue and the gradebooks."""

import json
import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from lessonrun.course.course_file import Course, read_course
from lessonrun.errors import LessonrunError
from lessonrun.files import stamps_of
from lessonrun.runner.pool import default_jobs
from lessonrun.server.answers.journal import Journals
from lessonrun.server.answers.queue import FairQueue
from lessonrun.server.answers.sitting import Sitting, sittings
from lessonrun.server.answers.taking import judge_queued
from lessonrun.server.classroom import Classroom, Offered
from lessonrun.server.edition import Execution, OwnLesson
from lessonrun.server.gradebooks import Gradebooks
from lessonrun.server.people import write_links
from lessonrun.server.served_files import remove_others
from lessonrun.server.store import Store

_CLUSTER_JOBS = 16
_RETRY_SECONDS = 15

_log = logging.getLogger(__name__)


class Service:
    def __init__(self, path: Path, encoding: str | None, store: Store, where: Execution) -> None:
        self.store, self._where = store, where
        self._read: Callable[[], Course] = lambda: _with_encoding(read_course(path), encoding)
        self.classroom = Classroom(self._read(), store, where)
        self._tidy()
        self.trouble: str | None = None
        """Why the course's files, as they are now, are not being served."""
        self.journals = Journals(store)
        self.queue = FairQueue(where.jobs or (_CLUSTER_JOBS if where.cluster else default_jobs()))
        self.gradebooks = Gradebooks(self.classroom.course.path, encoding, store.folder, where)
        self._loaded = self._seen = stamps_of(self.classroom.inputs)
        self._read_at = time.monotonic()
        self.keep_up()

    def own(self, offered: Offered, sitting: Sitting) -> OwnLesson:
        """Return the lesson by which a sitting is judged."""
        seed = self.classroom.people[sitting.person].seed
        return self.classroom.edition(offered, sitting.edition).own(seed)

    def enqueue(self, lesson: int, person: int, entry_id: str) -> None:
        self.queue.add(person, partial(self._judge, lesson, person, entry_id))

    def keep_up(self) -> None:
        """Take in changes to the course's files, once they have stopped changing."""
        before, self._seen = self._seen, stamps_of(self.classroom.inputs)
        # What mends a fault may be a change to a file that the course does not have yet.
        is_time_to_retry = self.trouble and time.monotonic() > self._read_at + _RETRY_SECONDS
        if before == self._seen != self._loaded or is_time_to_retry:
            self._loaded, self._read_at = self._seen, time.monotonic()
            self._reload()
        for offered in self.classroom.lessons.values():
            offered.executor.stop(only_if_idle=True)
            self.gradebooks.look_at(offered.gradebook)
        self._queue_what_is_left()

    def stop(self) -> None:
        self.queue.close()
        self.gradebooks.stop()
        for offered in self.classroom.lessons.values():
            offered.executor.stop()
        self.store.settle()

    def _tidy(self) -> None:
        """Remove the files and the editions of lessons that nobody has any more."""
        lessons = self.classroom.lessons.values()
        remove_others(self.store.folder, (one.files for one in lessons))
        in_use = "SELECT edition FROM sittings UNION SELECT value FROM json_each(?)"
        with self.store.transaction():
            names = json.dumps([one.edition.name for one in lessons])
            self.store.sql(f"DELETE FROM editions WHERE digest NOT IN ({in_use})", names)

    def _reload(self) -> None:
        old = self.classroom
        try:
            self.classroom = Classroom(self._read(), self.store, self._where, old)
        except LessonrunError as error:
            said = f"The course is served as it was before your last change. {error}"
            if said != self.trouble:
                _log.warning("%s", said)
            self.trouble = said
            return
        self.trouble = None
        write_links(self.store)
        _log.info("the course has been read again")
        for warning in (one for one in self.classroom.warnings if one not in old.warnings):
            _log.warning("%s", warning)

    def _queue_what_is_left(self) -> None:
        """Queue the attempts that a restart or a fault has left without a verdict."""
        query = """SELECT lesson, person, entry FROM queued
            JOIN sittings ON sittings.id = sitting ORDER BY queued.rowid"""
        rows, room = self.store.sql(query), self.classroom
        idle = {person for _, person, _ in rows if not self.queue.emptied(person)}
        for lesson, person, entry_id in rows:
            if person in idle and person in room.people and lesson in room.lessons:
                self.enqueue(lesson, person, entry_id)

    def _judge(self, lesson: int, person: int, entry_id: str) -> None:
        offered, (sitting,) = self.classroom.lessons[lesson], sittings(self.store, lesson, person)
        journal, own = self.journals.of(sitting.id), self.own(offered, sitting)
        if settle := judge_queued(journal, entry_id, own):
            with journal.editing(sitting, own, time.time()):
                settle()


def _with_encoding(course: Course, encoding: str | None) -> Course:
    return replace(course, encoding=encoding or course.encoding)
