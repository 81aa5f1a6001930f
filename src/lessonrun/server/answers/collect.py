"""Turn what the class server has stored into the notebooks that learners would have handed in."""

import json
import time
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from lessonrun.course.course_file import Assignment, Course
from lessonrun.course.lateness import days_late
from lessonrun.course.people.learner import Learner
from lessonrun.course.people.matcher import Matcher
from lessonrun.grading.intake.uploads import MembersCopy, Upload
from lessonrun.grading.term.classes import Classes
from lessonrun.grading.term.run import lessons_of
from lessonrun.lesson.files import starter_of
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import as_mapping, new_notebook
from lessonrun.records.formats import LESSON_VERSION
from lessonrun.records.journal import Entry
from lessonrun.server.answers.cutoff import cutoff, events_of
from lessonrun.server.answers.notebooks import saved_notebook
from lessonrun.server.answers.sitting import Sitting, moment, sittings
from lessonrun.server.answers.verdicts import with_code_of
from lessonrun.server.lesson_ids import lesson_ids
from lessonrun.server.people import Person, enrol, leavers
from lessonrun.server.store import Store
from lessonrun.submission.attempts import LATE, QUEUED, SUBMITTED
from lessonrun.submission.own_files import file_entry

_UNDECIDED = (
    "More work came after the time was up, or after a hand-in, or was sent again after a restore. "
    "It is not graded. Decide on it on the class server's page."
)


class ServedWork:
    """Gives `course` each learner's work on the class server."""

    def __init__(self, course: Course, store: Store) -> None:
        self._course, self._store = course, store
        lessons = {one.name: lessons_of(one) for one in course.assignments}
        people = enrol(store, Classes(course, lessons).learners)
        self._people = {one.id: one for one in people.values()}
        places = [(name, lesson.id) for name, own in lessons.items() for lesson in own]
        self._ids, lost = lesson_ids(store, places)
        self.warnings = [*lost, *leavers(store)]

    def __call__(
        self, assignment: Assignment, lesson: Lesson, roster: Sequence[Learner]
    ) -> dict[str, Upload]:
        store, number, now = self._store, self._ids[assignment.name, lesson.id], time.time()
        rows = {one.key: one for one in roster}
        found, last_worked = {}, {one.learner.key: {n: 0.0} for n, one in self._people.items()}
        for sitting in (one for one in sittings(store, number) if one.changed):
            if person := self._people.get(sitting.person):
                learner = rows[person.learner.key]
                last_worked[learner.key][person.id] = sitting.last_worked
                if work := self._collect(sitting, person, learner, assignment, lesson, now):
                    found[learner.key] = work
        with store.transaction():
            store.sql("UPDATE lessons SET collected = ? WHERE id = ?", now, number)
        uploads: dict[str, Upload] = {}
        team_of = Matcher(roster, groups=bool(assignment.groups)).with_group
        for members in dict.fromkeys(map(team_of, found)):
            dues = [rows[key].deadline(assignment.due) for key in members]
            theirs = [self._with_lateness(found[key], dues) for key in members if key in found]
            times = dict(ChainMap(*(last_worked[key] for key in members)))
            uploads |= dict.fromkeys(members, replace(_together(theirs), last_worked=times))
        return uploads

    def _collect(
        self,
        sitting: Sitting,
        person: Person,
        learner: Learner,
        assignment: Assignment,
        lesson: Lesson,
        now: float,
    ) -> MembersCopy | None:
        events = [one for one in events_of(self._store, sitting.id) if one.received <= now]
        window = sitting.window(assignment, learner)
        cut = cutoff(events, window, self._course.late.grace, sitting.decisions, sitting.resent)
        if not (cut.finished or cut.undecided):
            return None
        counted = [one for one in events if one.received <= cut.until]
        handed_in = max((one.received for one in counted if one.type == "hand-in"), default=0)
        who = learner.key if assignment.groups else "They"
        notes = [] if sitting.handed_in else [f"{who} did not press Hand in."]
        notes += [
            _in_words(one.who, one.counts) for one in sitting.decisions if one.until > cut.own_until
        ]
        until = min(cut.until, now)
        upload = Upload(
            ("class server", learner.key.replace("/", "_"), lesson.path.with_suffix(".ipynb").name),
            moment(cut.finished) if cut.finished else None,
            partial(self._hand_in, sitting, person, lesson, until),
            stamp=(
                sitting.touched,
                sitting.revision,
                cut.until,
                sitting.stamp,
                notes,
                bool(cut.undecided),
            ),
            author=learner.key,
            notes=tuple(dict.fromkeys(notes)),
            doubt=_UNDECIDED if cut.undecided else None,
        )
        return MembersCopy(upload, handed_in)

    def _with_lateness(self, copy: MembersCopy, dues: Sequence[datetime | None]) -> MembersCopy:
        late, finished = self._course.late, copy.upload.modified
        if not (finished and (late.penalty or late.slip_days)):
            return replace(copy, days_late=(0,) * len(dues))
        days = (days_late(finished, due, late.grace) if due else 0 for due in dues)
        return replace(copy, days_late=tuple(days))

    def _hand_in(self, sitting: Sitting, person: Person, lesson: Lesson, until: float) -> bytes:
        """Write the learner's cells, with the server's journal and its word on whose they are."""
        query = "SELECT entry FROM entries WHERE sitting = ? AND received <= ? ORDER BY number"
        rows = self._store.sql(query, sitting.id, until)
        entries = _as_graded([Entry.model_validate(json.loads(text)) for (text,) in rows])
        saved = saved_notebook(self._store, sitting.id, until)
        notebook = saved.notebook if saved else new_notebook([])
        cells = [
            one | {"outputs": []} if split_question(one["source"]) else one
            for one in notebook["cells"]
        ]
        saved_at = saved.saved_at.isoformat(timespec="milliseconds") if saved else ""
        latest = {one.checkpoint_id: one for one in entries if one.type == "attempt"}
        for name, attempt in latest.items():
            question = lesson.questions.get(str(name))
            if question and question.spec.answer_cell and attempt.at[:23] > saved_at[:23]:
                cells = with_code_of(attempt, question, cells)  # They have not saved since.
        starters = [file_entry(name, starter_of(file)) for name, file in lesson.submitted().items()]
        own = as_mapping(notebook["metadata"].get("lessonrun")) | {
            "formatVersion": LESSON_VERSION,
            "id": lesson.id,
            "learner": person.seed,
            "variant": sitting.stamp or "none",
            "journal": [one.to_json() for one in (*starters, *entries)],
        }
        whole = {"cells": cells, "metadata": notebook["metadata"] | {"lessonrun": own}}
        return json.dumps(whole | {"nbformat": 4, "nbformat_minor": 5}).encode()


def _as_graded(entries: Sequence[Entry]) -> list[Entry]:
    """Drop the drafts that later ones replaced, and let attempts with no verdict yet count."""
    kept, is_answered, is_judged = [], set(), set()
    for entry in reversed(entries):
        name, status = entry.checkpoint_id, (entry.result or {}).get("status")
        if entry.type == "attempt" and status in (LATE, QUEUED) and name not in is_judged:
            entry = entry.model_copy(update={"result": {"status": SUBMITTED}})
        elif entry.type == "attempt" and entry.version:
            is_judged.add(name)
        if entry.type != "draft" or entry.result or name not in is_answered:
            kept.append(entry)
        is_answered |= {name} if entry.type in ("draft", "attempt") else set()
    return kept[::-1]


def _together(copies: Sequence[MembersCopy]) -> Upload:
    if len(copies) == 1:
        return copies[0].upload
    return replace(
        copies[0].upload,
        copies=tuple(copies),
        doubt=next(filter(None, (one.upload.doubt for one in copies)), None),
        stamp=[(one.key, one.days_late, one.upload.stamp) for one in copies],
    )


def _in_words(who: str, counts: str) -> str:
    how = {"no": "left it out", "on-time": "counted it as on time"}.get(counts, "counted it")
    return f"Some work came after their time was up, and {who} {how}."
