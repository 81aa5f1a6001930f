"""A course as the class server offers it: its people and lessons, read from `course.yml`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property, lru_cache
from pathlib import Path

from pydantic_core import to_jsonable_python

from lessonrun.authoring.release import unlisted_files
from lessonrun.course.course_file import Assignment, Course
from lessonrun.course.people.learner import Learner
from lessonrun.course.times import in_words, read_zone
from lessonrun.course.window import time_limit
from lessonrun.digests import digest, file_digest
from lessonrun.errors import LessonrunError
from lessonrun.files import file_names, require_no_input
from lessonrun.grading.gradebook.rows import StoredLesson
from lessonrun.grading.term.classes import Classes
from lessonrun.grading.term.run import gradebook_folders, lessons_of
from lessonrun.lesson.load import variant_of, with_scorer
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook, read_notebook
from lessonrun.runner.execute import prove_sandbox
from lessonrun.scoring.scorers import require_scorers
from lessonrun.server.edition import Edition, Execution, Executor, form_of, require_current_keys
from lessonrun.server.lesson_ids import lesson_ids
from lessonrun.server.people import LINKS, STAFF_LINKS, Person, enrol, leavers
from lessonrun.server.served_files import ServedFiles
from lessonrun.server.store import Store

_STAFF = ("staff",)
_MOST_OLD_EDITIONS = 8


@dataclass(frozen=True, eq=False)
class Offered:
    """One lesson of one assignment."""

    id: int
    assignment: Assignment
    roster: Mapping[int, Learner]
    """By person, with their group and extension for this assignment."""
    edition: Edition
    notebook: Notebook
    executor: Executor
    files: ServedFiles
    folder: str
    """Where its copy goes in a learner's work folder, if it would otherwise meet another's."""
    gradebook: Path

    @property
    def lesson(self) -> Lesson:
        return self.edition.lesson

    @cached_property
    def place(self) -> str:
        """The path of a copy, from its folder."""
        return next(iter(self.lesson.layout().values())).with_suffix(".ipynb").as_posix()


class Classroom:
    def __init__(
        self, course: Course, store: Store, where: Execution, before: "Classroom | None" = None
    ) -> None:
        """Read and check everything. What has not changed since `before` is used again."""
        self.course, self._store, self._where = course, store, where
        for name in (LINKS, STAFF_LINKS):
            require_no_input(store.folder / name, [course.roster])
        lessons = {one.name: lessons_of(one) for one in course.assignments}
        classes, folders = Classes(course, lessons), gradebook_folders(lessons, store.folder)
        rosters = {
            one.name: classes.of(one, lessons[one.name][0], course.zone or _zone_of(one))
            for one in course.assignments
        }
        every = [(a, one) for a in course.assignments for one in lessons[a.name]]
        prepared = [self._prepare(one, before) for _, one in every]
        # Nothing is stored until all of it has proved sound.
        staff = [
            Learner(key=name, on_roster=True) for name in dict.fromkeys(course.staff or _STAFF)
        ]
        self.learners = enrol(store, classes.learners)
        self.people = self.learners | enrol(store, staff, is_staff=True)
        ids, lost = lesson_ids(store, [(assignment.name, one.id) for assignment, one in every])
        self.warnings = [*course.warnings, *classes.warnings, *lost, *leavers(store)]
        by_person = {name: self._by_person(rows) for name, rows in rosters.items()}
        self.lessons: dict[int, Offered] = {}
        self.edition_of = lru_cache(_MOST_OLD_EDITIONS)(self._read_edition)
        for (assignment, lesson), parts in zip(every, prepared, strict=True):
            name, number = assignment.name, ids[assignment.name, lesson.id]
            folder = self._folder(number, assignment, lesson)
            gradebook = folders[name][[one.id for one in lessons[name]].index(lesson.id)]
            self.lessons[number] = Offered(
                number, assignment, by_person[name], *parts, folder, gradebook
            )
            self.warnings += _on_files(lesson)
            self.warnings += self._on_variants(self.lessons[number])
        for assignment in course.assignments:
            self.warnings += _on_extensions(assignment, rosters[assignment.name])
        self.inputs = _with_folders(course, [one for _, one in every])

    @cached_property
    def by_login(self) -> dict[str, list[Person]]:
        """The learners, by each id of theirs that could be their name on a hub."""
        found = defaultdict(list)
        for person in self.learners.values():
            for name in {one.casefold() for one in person.learner.ids}:
                found[name].append(person)
        return dict(found)

    def of_assignment(self, name: str) -> list[Offered]:
        return [one for one in self.lessons.values() if one.assignment.name == name]

    def edition(self, offered: Offered, name: str) -> Edition:
        """Return the edition of a lesson that a learner has, which may be an earlier one."""
        return offered.edition if name == offered.edition.name else self.edition_of(offered, name)

    def _read_edition(self, offered: Offered, name: str) -> Edition:
        query = "SELECT form, files, lesson FROM editions WHERE digest = ?"
        ((form, files, text),) = self._store.sql(query, name)
        ((_, files_now, _),) = self._store.sql(query, offered.edition.name)
        stored = StoredLesson.model_validate(json.loads(text) | {"path": offered.lesson.path})
        try:
            lesson, has_old_files = stored.lesson(), files != files_now
            return Edition(lesson, name, form, offered.executor, has_old_files=has_old_files)
        except LessonrunError:  # This lessonrun refuses what an earlier one served.
            return offered.edition

    def _prepare(
        self, lesson: Lesson, before: "Classroom | None"
    ) -> tuple[Edition, Notebook, Executor, ServedFiles]:
        lesson, notebook = with_scorer(lesson, self.course.scorer), read_notebook(lesson.path)
        stored = StoredLesson.of(lesson).model_dump(by_alias=True, exclude={"path"})
        files = {place: file_digest(file) for place, file in lesson.materials().items()}
        attached = [one.get("attachments") for one in notebook["cells"]]
        name = digest(
            lesson.id,
            stored,
            attached,
            files,
            lesson.file_digests(),
            self.course.timeout,
        )
        for old in before.lessons.values() if before else ():
            if old.edition.name == name and old.lesson.path == lesson.path:
                return old.edition, old.notebook, old.executor, old.files
        form = form_of(lesson, notebook)
        served = ServedFiles(lesson, self._store.folder)
        require_scorers(lesson)
        executor = Executor(lesson, self._where, self.course.timeout, self._store.folder)
        has_cases = any(one.spec.case_suite for one in lesson.questions.values())
        if has_cases or (lesson.variant and lesson.sources):
            executor.workers() if self._where.cluster else prove_sandbox(executor.workspace)
        is_new = not self._store.sql("SELECT 1 FROM editions WHERE digest = ?", name)
        if is_new and lesson.sources and not (lesson.variant and lesson.variant.values):
            require_current_keys(lesson, executor)
        for question in lesson.questions.values():
            question.spec.prepare()
        with self._store.transaction():
            text = json.dumps(stored, default=to_jsonable_python)
            self._store.sql(
                "REPLACE INTO editions VALUES (?, ?, ?, ?)", name, form, digest(files), text
            )
        return Edition(lesson, name, form, executor), notebook, executor, served

    def _on_variants(self, offered: Offered) -> Iterator[str]:
        """Warn if an edit has given other values or questions to those who are at work."""
        query = """SELECT seed, stamp FROM sittings JOIN people ON people.id = person
            WHERE lesson = ? AND changed IS NOT NULL AND stamp != '' AND edition != ? LIMIT 20"""
        for seed, stamp in self._store.sql(query, offered.id, offered.edition.name):
            variant = variant_of(offered.lesson, seed).variant
            if not variant or variant.stamp != stamp:
                yield (
                    f"{offered.lesson.path.name} now gives other values or questions to learners "
                    "who have begun. Unless you undo that, their answers may no longer fit."
                )
                return

    def _by_person(self, roster: Iterable[Learner]) -> dict[int, Learner]:
        """Most rows are the same for every assignment, and are kept only once."""
        people = {one.learner.key: one for one in self.learners.values()}
        found = ((people[row.key], row) for row in roster if row.key in people)
        return {one.id: one.learner if one.learner == row else row for one, row in found}

    def _folder(self, number: int, assignment: Assignment, lesson: Lesson) -> str:
        """Settle for good where a lesson's copy goes."""
        query = "SELECT id, folder FROM lessons WHERE folder IS NOT NULL"
        if (folder := dict(self._store.sql(query)).get(number)) is None:
            others = (one.lesson for one in self.lessons.values() if not one.folder)
            (own,) = file_names([assignment.name]).values()
            folder = own if any(_would_meet(lesson, other) for other in others) else ""
            with self._store.transaction():
                self._store.sql("UPDATE lessons SET folder = ? WHERE id = ?", folder, number)
        return str(folder)


def _with_folders(course: Course, lessons: Iterable[Lesson]) -> list[Path]:
    """List the files that a course is read from, and the folders in which more could appear."""
    files = {file for lesson in lessons for file in lesson.inputs()}
    sheets = (one.worksheet for one in course.assignments if one.worksheet)
    return sorted({course.path, course.roster, *sheets, *files, *(one.parent for one in files)})


def _zone_of(assignment: Assignment) -> tzinfo | None:
    return read_zone(assignment.due_zone) if assignment.due_zone else None


def _would_meet(lesson: Lesson, other: Lesson) -> bool:
    """Whether two lessons' copies, journals or files would be in each other's way."""
    ours, theirs = (
        {place: file for file, place in one.layout().items()} for one in (lesson, other)
    )
    is_beside = lesson.folder_in_copy == other.folder_in_copy
    return (is_beside and lesson.id.casefold() == other.id.casefold()) or any(
        theirs.get(place, file) != file for place, file in ours.items()
    )


def _on_files(lesson: Lesson) -> Iterator[str]:
    if names := unlisted_files(lesson):
        yield (
            f"{lesson.path.name} seems to read {', '.join(names)}, which learners will not get. "
            "List it in metadata.lessonrun.files."
        )


def _on_extensions(assignment: Assignment, roster: Iterable[Learner]) -> Iterator[str]:
    limit = assignment.time_limit
    names = [one.key for one in roster if one.extension and time_limit(assignment, one) == limit]
    if limit and names:
        yield (
            f"{assignment.name}: the extension of {', '.join(names[:10])} moves their dates, and "
            f"leaves them {in_words(limit)}. For more, add a column `{assignment.name} time limit`."
        )
