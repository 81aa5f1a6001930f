"""A submission laid against its lesson: for each question, the attempts that may count."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from textwrap import shorten

from lessonrun.errors import brief
from lessonrun.lesson.question_yaml.read import read_question
from lessonrun.questions.asking import has_other_unit, is_other_starter, is_reworded, wording_of
from lessonrun.questions.cell_answer import CellAnswer
from lessonrun.questions.judging import Question
from lessonrun.questions.marks import is_blank, join
from lessonrun.questions.respelling import Respelling, labels_of
from lessonrun.questions.solutions import PLACEHOLDER
from lessonrun.questions.spec import Spec
from lessonrun.questions.suite import CaseSuite
from lessonrun.records.result import JUDGED
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.submission.attempts import SUBMITTED, Attempt, History
from lessonrun.submission.candidates import Candidates, code_of, find_candidates
from lessonrun.submission.cells.align import Alignment
from lessonrun.submission.corrections import GIVEN_BACK
from lessonrun.submission.model import Action, Submission
from lessonrun.submission.own_files import Work

_MOST_NAMED = 5
_MOST_QUOTED = 400
_REWORDED = "Their copy put the question otherwise when they answered"
_DRAFTS = {
    "counts": "Typed but not submitted, and graded as it stood",
    GIVEN_BACK: "Not submitted again after a correction gave the attempt back",
    "left": "Changed after the attempt that was graded",
}


class Answers:
    def __init__(self, submission: Submission, key: AnswerKey) -> None:
        self.submission, self.lesson, self._key = submission, key.lesson, key
        self._respellings = {
            str(cell.marker): Respelling(cell.labels, labels_of(question.spec))
            for cell in submission.cells or ()
            if cell.labels and (question := key.lesson.questions.get(str(cell.marker)))
        }
        self._actions = list(map(self._respelt, submission.actions or ()))
        self.history = History(self._actions)
        self.alignment = Alignment(key.outline, submission.cells or (), key.lesson)
        self.candidates = {
            name: find_candidates(
                one.spec, self.history.questions[name], self.alignment.written.get(name)
            )
            for name, one in key.lesson.questions.items()
        }
        self.work = Work.of(submission, key.lesson, key.starters)
        for name, one in key.lesson.questions.items():
            if isinstance(one.spec, CellAnswer) and one.spec.cell:
                self.candidates[name] = self._with_work_elsewhere(one.spec, self.candidates[name])
        newest = [
            (str(one.spec.answer_cell), attempts[-1])
            for name, one in key.lesson.questions.items()
            if one.spec.case_suite
            and (attempts := [a for a in self.candidates[name].attempts if code_of(one.spec, a)])
        ]
        self.newest_code = dict(sorted(newest, key=lambda pair: not pair[1].is_untouched))
        """By answer cell, the attempt that the cell is taken to hold."""
        self._in_copy = {c.marker: c.source for c in submission.cells or () if c.kind == "question"}
        self._specs_in_copy: dict[str, Spec] = {}
        self._wordings = {c.marker: c.wording for c in submission.cells or () if c.wording}
        self._damaged = [one for one in submission.actions or () if one.type == "damaged"]
        self._unknown = [
            name
            for name, own in self.history.questions.items()
            if name not in key.lesson.questions and (own.attempts or not is_blank(own.answer))
        ]

    def _with_work_elsewhere(self, spec: CellAnswer, found: Candidates) -> Candidates:
        """Put their files with the answer, and let an untouched cell count if the spec says to."""
        files = self.work.written if spec.uses_files else {}
        attempts, in_cells = found.attempts, self.submission.cells is not None
        is_worth_running = (files or self.work.missing) if spec.uses_files else in_cells
        if not attempts and spec.runs_untouched and is_worth_running:
            starter = spec.answer_from(spec.starter or PLACEHOLDER)
            attempts = [Attempt(starter, in_notebook=True, is_untouched=True)]
        if files and attempts:
            last = replace(attempts[-1], answer=attempts[-1].answer | {"files": files})
            attempts = [*attempts[:-1], last]
        return replace(found, attempts=attempts)

    def guessed_spelling(self, question: Question, attempt: Attempt) -> str | None:
        """What an attempt's option was taken for, if that is more than a corrected slip."""
        respelling = self._respellings.get(question.id)
        for action in self.submission.actions or () if respelling and respelling.gone else ():
            if respelling and self._respelt(action).answer == attempt.answer:
                for old, new in respelling.guesses(action.answer).items():
                    return f"Their copy had {brief(old)}, which was taken for {brief(new)}."
        return None

    def told_credit(self, question: Question, attempt: Attempt) -> float | None:
        """The credit that the journal says they last saw for this answer.

        If a correction gave back their last attempt and they have not been back, it is for that.
        """
        latest = self.history.questions[question.id].latest
        answer = latest.answer if latest and latest.told == GIVEN_BACK else attempt.answer
        told = (
            one.told_credit
            for one in reversed(self._actions)
            if one.question == question.id and one.told in JUDGED and one.answer == answer
        )
        return next(told, None)

    def earlier_version(self, question: Question) -> str | None:
        """How the question that they answered differs from the lesson's, if they cannot know."""
        spec, own = question.spec, self.history.questions[question.id]
        if own.latest and own.latest.told == GIVEN_BACK:
            return "It was corrected after they answered, and they have not answered again."
        if isinstance(spec, CellAnswer) and is_other_starter(
            self.submission.starters.get(str(spec.cell)), spec.starter
        ):
            return "Their copy had other starter code."
        was_told = any(one.told in JUDGED for one in own.attempts)
        # A verdict on code says nothing of the hidden cases, which may follow the new wording.
        knew = was_told and not spec.case_suite and len(own.spent) < (spec.attempts or math.inf)
        if own.was_reworded:
            return f"{_REWORDED}."
        if not knew and (wording := self.other_wording(question)):
            return wording
        theirs = self.submission.files if question.sources and not was_told else {}
        changed = [name for name, one in theirs.items() if self._key.files.get(name, one) != one]
        if changed:
            return f"Their copy came with an earlier {join(changed)}, on which the key may depend."
        return None

    def other_wording(self, question: Question) -> str | None:
        """Quote what their copy says in place of the lesson's wording, if that is reworded."""
        before, now = self._wordings.get(question.id, ()), wording_of(question.spec)
        if theirs := self._spec_in_copy(question.id):
            before = wording_of(theirs)
        if not is_reworded(before, now):
            return None
        gone = shorten(" / ".join(one for one in before if one not in now), _MOST_QUOTED)
        return f"{_REWORDED}. It had: “{gone}”" if gone else f"{_REWORDED}."

    def other_unit(self, question: Question) -> str | None:
        """A doubt about even a right answer, since a bare number has the unit that they saw."""
        is_other = has_other_unit(self._wordings.get(question.id, ()), question.spec)
        return "Their copy had another unit." if is_other else None

    def credit_past_limit(self, question: Question) -> float | None:
        """The credit that they last saw, if that attempt is past the lesson's limit."""
        spent, limit = self.history.questions[question.id].spent, question.spec.attempts
        if not limit or len(spent) <= limit:
            return None
        # A deferred answer was promised whatever it turns out to earn.
        return 1 if spent[-1].told == SUBMITTED else spent[-1].told_credit

    def suite_in_copy(self, name: str) -> CaseSuite | None:
        """The cases of a question as the learner's notebook has them, if it has them whole."""
        return spec.case_suite if (spec := self._spec_in_copy(name)) else None

    def _spec_in_copy(self, name: str) -> Spec | None:
        """Read a question that is answered in a cell, as the learner's notebook has it."""
        if name not in self._specs_in_copy and (text := self._in_copy.get(name)):
            with suppress(ValueError):
                resolver = self.lesson.settings.resolver(lambda checkpoint: None, {})
                self._specs_in_copy[name] = read_question(name, text, resolver).spec
        return self._specs_in_copy.get(name)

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
        name, spec = question.id, question.spec
        if isinstance(spec, CellAnswer) and spec.uses_files and self.work.doubt:
            return self.work.doubt
        is_in_notebook = any(one.in_notebook for one in self.candidates[name].attempts)
        for action in self._damaged:
            is_anyones = not (action.question in self.lesson.questions or is_in_notebook)
            if action.question == name or is_anyones:
                return f"{action.problem} It may have held the answer."
        if self._unknown and name not in self._in_copy and not self.candidates[name].attempts:
            others = get_close_matches(name, self._unknown, 1) or self._unknown[:_MOST_NAMED]
            ids = " or ".join(map(brief, others))
            return f"It has no answer, but there is one to the unknown id {ids}."
        return None

    def notes(self) -> Iterator[str]:
        """What an instructor should know about how the answers were found."""
        yield from (*self.submission.notes, *self.alignment.notes, *self.work.notes())
        problems = list(dict.fromkeys(str(action.problem) for action in self._damaged))
        yield from problems[:_MOST_NAMED]
        if len(self._damaged) > min(len(problems), _MOST_NAMED):
            yield f"In all, {len(self._damaged)} entries could not be read."
        if self._unknown:
            names = ", ".join(brief(name) for name in self._unknown[: 10 * _MOST_NAMED])
            yield f"Not graded, as the lesson has no such question: {names}."
        if left := [n for n, one in self.lesson.questions.items() if self.is_left_behind(one)]:
            yield (
                f"It was saved without its answers, so it has none to {', '.join(left)}. "
                "Ask for the hand-in file."
            )
        lacking = [name for name in self.lesson.questions if name not in self._in_copy]
        lacking = [name for name in lacking if not self.candidates[name].attempts]
        if lacking and self.submission.lesson_id and self._in_copy:
            yield f"Unanswered, and not in their copy of the lesson: {', '.join(lacking)}."
        for fate, note in _DRAFTS.items():
            if drafted := [name for name in self.candidates if self._fate_of_draft(name) == fate]:
                yield f"{note}: {', '.join(drafted)}."

    def _fate_of_draft(self, name: str) -> str | None:
        fate, latest = self.candidates[name].draft, self.history.questions[name].latest
        return GIVEN_BACK if fate and latest and latest.told == GIVEN_BACK else fate

    def _respelt(self, action: Action) -> Action:
        """An action in the lesson's spellings, which may have been corrected since its release."""
        respelling = self._respellings.get(action.question)
        if respelling is None or not respelling.gone:
            return action
        return action.model_copy(update={"answer": respelling.apply(action.answer)})
