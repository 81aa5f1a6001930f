"""Work out what a roster's `excused` column lets a learner off."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from lessonrun.course.people.learner import Learner
from lessonrun.errors import LessonrunError, suggest
from lessonrun.lesson.model import Lesson

_Part = tuple[str, str, str | None]
"""An assignment, one of its lessons, and a question of that or else all of it."""


class Excuses:
    """Reads the name of an assignment, of a lesson, or of a question, as in `q2` or `hw1.q2`."""

    def __init__(self, assignments: Mapping[str, Sequence[Lesson]], roster: Path) -> None:
        self._roster = roster
        self._meanings: dict[str, set[_Part]] = defaultdict(set)
        for name, lessons in assignments.items():
            for lesson in lessons:
                for question in lesson.questions:
                    for spelling in (question, f"{name}.{question}", f"{lesson.id}.{question}"):
                        self._meanings[spelling.casefold()].add((name, lesson.id, question))
        for name, lessons in assignments.items():
            for lesson in lessons:
                for spelling in (name, lesson.id, f"{name}.{lesson.id}"):
                    parts = self._meanings[spelling.casefold()]
                    if all(question is None for *_, question in parts):  # A question's id wins.
                        parts.add((name, lesson.id, None))

    def applied(self, learner: Learner, assignment: str, lesson: Lesson) -> Learner:
        """Return a learner with only the excuses that are for this lesson, as questions' ids."""
        parts = (part for name in learner.excused_from for part in self._parts(name, learner))
        own = {question for *place, question in parts if place == [assignment, lesson.id]}
        questions = tuple(sorted(filter(None, own)))
        return learner.model_copy(
            update={"excused": learner.excused or None in own, "excused_from": questions}
        )

    def _parts(self, name: str, learner: Learner) -> set[_Part]:
        parts = self._meanings.get(name.casefold(), set())
        said = f"{self._roster}: {learner.key} is excused from {name!r}"
        if not parts:
            choices = suggest(
                name, (one for one in self._meanings if "." in name or "." not in one)
            )
            raise LessonrunError(f"{said}. Write yes, or the ids of questions. {choices}")
        questions = sorted(f"{lesson}.{question}" for _, lesson, question in parts if question)
        if len(questions) > 1:
            raise LessonrunError(f"{said}, which could be {' or '.join(questions)}. Write which.")
        return parts
