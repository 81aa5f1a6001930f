"""Work out the class for each of a course's lessons: its groups, extensions and excuses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import tzinfo
from pathlib import Path

from lessonrun.course.course_file import Assignment, Course
from lessonrun.course.excuses import Excuses
from lessonrun.course.people.identity import recognise
from lessonrun.course.people.learner import Learner
from lessonrun.course.people.matcher import Matcher
from lessonrun.course.roster.columns import may_bear_on_grades
from lessonrun.course.roster.read import Roster
from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.store import FILE, open_gradebook
from lessonrun.lesson.model import Lesson


class Classes:
    def __init__(self, course: Course, lessons: Mapping[str, Sequence[Lesson]]) -> None:
        self._roster = roster = Roster(course.roster, course.encoding, lessons.keys())
        self._excuses = Excuses(lessons, course.roster)
        self._about = [*lessons, *(one.id for own in lessons.values() for one in own)]
        self._other_names: dict[str, set[str]] = defaultdict(set)
        groups = [one.groups for one in course.assignments if one.groups]
        self.learners = roster.learners(course.zone)
        self.warnings = roster.warnings(groups)
        example = f"as in `{course.assignments[0].name} extension`"
        for heading in filter(may_bear_on_grades, roster.unused(groups)):
            raise LessonrunError(
                f"{roster.path}: the column {heading!r} may bear on grades, and is not understood. "
                f"Head it with an assignment's name, {example}, or rename it."
            )
        for one in self.learners if len(lessons) > 1 else ():
            if one.due or one.submitted:
                raise LessonrunError(
                    f"{roster.path}: {one.key} has a date that could be for any assignment. "
                    f"Head its column with an assignment's name, {example}."
                )

    def learn_names(self, gradebooks: Iterable[Path]) -> None:
        """Let a name that a person has confirmed in one assignment stand in all, if it is clear."""
        matcher = Matcher(self.learners, self._about)
        for folder in (one for one in gradebooks if (one / FILE).exists()):
            with open_gradebook(folder) as book:
                confirmed = [
                    one for one in book.confirmations().values() if one.learner and not one.content
                ]
                people = book.people() if confirmed else {}
            now = {people[n].key: key for key, n in recognise(people, self.learners).items()}
            for one in confirmed:
                if (key := now.get(str(one.learner))) and (
                    name := matcher.as_other_name(one.name, key)
                ):
                    self._other_names[key].add(name)

    def of(self, assignment: Assignment, lesson: Lesson, zone: tzinfo | None) -> list[Learner]:
        learners = self._roster.learners(zone, assignment.groups, assignment.name)
        if assignment.worksheet:
            learners = list(self._with_worksheet(learners, assignment.worksheet, zone))
        return [self._excuses.applied(one, assignment.name, lesson) for one in learners]

    def with_other_names(self, learners: Iterable[Learner]) -> list[Learner]:
        return [
            one.model_copy(
                update={"other_names": (*one.other_names, *sorted(self._other_names[one.key]))}
            )
            for one in learners
        ]

    def _with_worksheet(
        self, learners: Sequence[Learner], path: Path, zone: tzinfo | None
    ) -> Iterator[Learner]:
        """Add what Moodle knows of each learner where the roster does not say, and its nameless."""
        sheet, matcher, rows = Roster(path), Matcher(learners), {}
        if not sheet.worksheet:
            raise LessonrunError(f"{path}: is not a grading worksheet of Moodle's.")
        for row in sheet.learners(zone):
            key = matcher.same_person(row)
            if key is None or key in rows:
                said = f"{path.name}: {row} is not clearly anyone on the roster, and is not used."
                self.warnings += [said] * bool(row.name and said not in self.warnings)
                if not row.name and row.key not in matcher.learners:  # The marking is blind.
                    yield row
            else:
                rows[key] = row
        for one in learners:
            row = rows.get(one.key, one)
            fields = ("moodle_id", "submitted", "group", *(() if one.extension else ("due",)))
            yield one.model_copy(
                update={name: getattr(one, name) or getattr(row, name) for name in fields}
            )
