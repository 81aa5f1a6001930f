"""A submission laid against its lesson: for each question, the attempts that may count."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

from lessonrun.errors import brief
from lessonrun.lesson.question_yaml import read_question
from lessonrun.questions.cell_answer import essentials
from lessonrun.questions.judging import Question
from lessonrun.questions.marks import is_blank
from lessonrun.questions.spec import Spec
from lessonrun.questions.suite import CaseSuite
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.submission.attempts import Attempt, History, QuestionHistory
from lessonrun.submission.cells.align import Alignment, Written
from lessonrun.submission.model import Submission

_MOST_NAMED = 5
_DRAFTS = {
    "counts": "Typed but not submitted, and graded as it stood",
    "left": "Changed after the attempt that was graded",
}


@dataclass(frozen=True)
class Candidates:
    attempts: list[Attempt]
    """Those that may count, oldest first, including what counts without a press of Submit."""
    draft: Literal["counts", "left"] | None = None
    """What became of something that was typed after the last press of Submit."""


class Answers:
    def __init__(self, submission: Submission, key: AnswerKey) -> None:
        self.submission, self.lesson = submission, key.lesson
        self.history = History(submission.actions or ())
        self.alignment = Alignment(key.outline, submission.cells or (), key.lesson)
        self.candidates = {
            name: _candidates(
                one.spec, self.history.questions[name], self.alignment.written.get(name)
            )
            for name, one in key.lesson.questions.items()
        }
        self.newest_code = {
            str(one.spec.answer_cell): attempts[-1]
            for name, one in key.lesson.questions.items()
            if one.spec.case_suite
            and (attempts := [a for a in self.candidates[name].attempts if code_of(one.spec, a)])
        }
        """By answer cell, the attempt that the cell is taken to hold."""
        self._in_copy = {c.marker: c.source for c in submission.cells or () if c.kind == "question"}
        self._damaged = [one for one in submission.actions or () if one.type == "damaged"]
        self._unknown = [
            name
            for name, own in self.history.questions.items()
            if name not in key.lesson.questions and (own.attempts or not is_blank(own.answer))
        ]

    def suite_in_copy(self, name: str) -> CaseSuite | None:
        """The cases of a question as the learner's notebook has them, if it has them whole."""
        with suppress(ValueError):
            resolver = self.lesson.settings.resolver(lambda checkpoint: None, {})
            return read_question(name, self._in_copy.get(name, ""), resolver).spec.case_suite
        return None

    def is_left_behind(self, question: Question) -> bool:
        """Whether its answer would be in a journal that was not handed in."""
        spec = question.spec
        # Another tool's notebook has its manual answers in cells, and has no lesson id.
        is_in_form = not spec.answer_cell and bool(
            self.submission.lesson_id or not spec.marked_by_hand
        )
        has_none = not self.candidates[question.id].attempts
        return self.submission.actions is None and is_in_form and has_none

    def lost_answer(self, question: Question) -> str | None:
        """Why the file may have held an answer to this question that could not be used."""
        name = question.id
        is_in_notebook = any(one.in_notebook for one in self.candidates[name].attempts)
        for action in self._damaged:
            is_anyones = not (action.question in self.lesson.questions or is_in_notebook)
            if action.question == name or is_anyones:
                return f"{action.problem} It may have held the answer."
        if self._unknown and name not in self._in_copy and not self.candidates[name].attempts:
            other = next(iter(get_close_matches(name, self._unknown, 1) or self._unknown))
            return f"It has no answer, but there is one to the unknown id {brief(other)}."
        return None

    def notes(self) -> Iterator[str]:
        """What an instructor should know about how the answers were found."""
        yield from (*self.submission.notes, *self.alignment.notes)
        problems = list(dict.fromkeys(str(action.problem) for action in self._damaged))
        yield from problems[:_MOST_NAMED]
        if len(self._damaged) > min(len(problems), _MOST_NAMED):
            yield f"In all, {len(self._damaged)} entries could not be read."
        if self._unknown:
            names = ", ".join(brief(name) for name in self._unknown[: 10 * _MOST_NAMED])
            yield f"Not graded, as the lesson has no such question: {names}."
        if left := [n for n, one in self.lesson.questions.items() if self.is_left_behind(one)]:
            yield (
                f"It is a working notebook, which holds no answer to {', '.join(left)}. "
                "Ask for the hand-in file."
            )
        for fate, note in _DRAFTS.items():
            if drafted := [name for name, one in self.candidates.items() if one.draft == fate]:
                yield f"{note}: {', '.join(drafted)}."


def code_of(spec: Spec, attempt: Attempt) -> str | None:
    """The code of an attempt at a question that is answered in a cell, unless there is none."""
    value = attempt.answer.get(str(spec.answer_field))
    return None if spec.is_blank(value) or not isinstance(value, str | int | float) else str(value)


def is_same_code(spec: Spec, one: str | None, other: str | None) -> bool:
    return (
        one is not None and other is not None and essentials(spec, one) == essentials(spec, other)
    )


def _candidates(spec: Spec, history: QuestionHistory, written: Written | None) -> Candidates:
    # Their last attempt is judged in any case, since what kept it from a verdict may have gone.
    attempts = [one for one in history.attempts if one.was_spent or one is history.attempts[-1]]
    in_notebook = []
    if written and not spec.is_blank(written.text):
        in_notebook = [Attempt(spec.answer_from(written.text), in_notebook=True)]
    if spec.answer_cell:
        field = str(spec.answer_field)
        attempts = [one for one in attempts if not spec.is_blank(one.answer.get(field))]
        last = code_of(spec, attempts[-1]) if attempts else None
        if written and in_notebook and is_same_code(spec, last, written.alone):
            in_notebook = [replace(attempts.pop(), answer=in_notebook[0].answer, in_notebook=True)]
        return Candidates(attempts + in_notebook)
    typed = history.latest
    if (
        typed is None
        or is_blank(typed.answer)
        or (attempts and typed.answer == attempts[-1].answer)
    ):
        return Candidates(attempts or in_notebook)
    # Where Submit gives no verdict, pressing it again adds nothing to what the form has saved.
    has_room = spec.feedback == "deferred" and len(attempts) < (spec.attempts or math.inf)
    if attempts and not has_room:
        return Candidates(attempts, "left")
    return Candidates(
        [*attempts, Attempt(typed.answer)], "counts" if typed.type == "draft" else None
    )
