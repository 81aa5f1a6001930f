"""A learner's work on one lesson. Each action goes to the journal before anything is shown."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Generic, TypeVar

from lessonrun.errors import LessonrunError, suggest
from lessonrun.learner.answer_cells import AnswerCells, NeedsKernel
from lessonrun.learner.contents import Contents, MissingKind, read_contents
from lessonrun.learner.notebook import OpenNotebook, relocate
from lessonrun.learner.own_files import keep_files
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.notebook import as_mapping
from lessonrun.questions.judging import Question, judge_answer
from lessonrun.questions.keyless import require_readable
from lessonrun.questions.marks import Unreadable, is_blank, join, note
from lessonrun.questions.respelling import texts_in
from lessonrun.records.journal import Entry, journal_for
from lessonrun.submission.attempts import SUBMITTED, Attempt
from lessonrun.submission.corrections import corrections
from lessonrun.submission.progress import Progress, shown_result

Cells = TypeVar("Cells", bound=AnswerCells, covariant=True)

_INTERRUPTED = "KeyboardInterrupt: it was interrupted. Run it to its end, then submit."


class Workbook(Generic[Cells]):
    """The server and each kernel have their own, and they share the journal."""

    def __init__(
        self, opened: OpenNotebook, cells: Callable[[Callable[[], OpenNotebook]], Cells]
    ) -> None:
        self.opened, self.cells = opened, cells(self.reread)
        self.journal = journal_for(opened.path, opened.lesson_id, opened.settings.journal)
        self.contents = Contents()
        self.lock = threading.RLock()
        """Requests arrive on several threads. It is not held while an answer is judged."""
        self._read_from: object = None
        self.take(opened)

    @property
    def questions(self) -> dict[str, Question]:
        return self.contents.questions

    def is_for(self, opened: OpenNotebook) -> bool:
        """Whether a notebook still has this journal. It may have been moved, or replaced."""
        carried = {as_mapping(entry).get("id") for entry in opened.settings.journal} - {None}
        return (
            opened.path.parent == self.opened.path.parent
            and opened.lesson_id == self.opened.lesson_id
            and carried <= {entry.id for entry in self.entries()}
        )

    def take(self, opened: OpenNotebook) -> None:
        """Go on with the notebook as it is now, whose questions may have changed."""
        with self.lock:
            self.opened = opened
            cells = [one for one in opened.code if opened.is_authors or split_question(one[0])]
            if (read_from := (cells, opened.names)) != self._read_from:
                self._read_from = read_from
                self.contents = read_contents(opened, self.sources())
                self._progress = Progress((), self.questions, opened.settings.counts)
                for question in self.questions.values():
                    self._correct(question)

    def define(self, question: Question) -> None:
        """Take a question from the cell that is running, which may differ from the saved one."""
        with self.lock:
            self.questions[question.id] = question
            self._correct(question)

    def reread(self) -> OpenNotebook:
        """The notebook as it is now. A kernel has to look, since it is not told of each edit."""
        with suppress(LessonrunError):
            saved = relocate(self.opened) if self.cells.has_kernel else self.opened
            if saved.modified > self.opened.modified or saved.path != self.opened.path:
                self.opened = saved
        return self.opened

    def sources(self) -> dict[str, str]:
        """Each checkpoint's code as it last ran, or else as the notebook has it."""
        cells = {name: code for code, name in self.opened.code if name and not split_question(code)}
        return cells | self.cells.as_run()

    def entries(self) -> list[Entry]:
        with self.lock:
            return self.journal.read()

    def progress(self) -> Progress:
        with self.lock:
            self._progress.catch_up(self.journal.read())
            return self._progress

    def question(self, name: str) -> Question:
        if name not in self.questions:
            raise LessonrunError(f"There is no question {name!r}. {suggest(name, self.questions)}")
        return self.questions[name]

    def attempts_left(self, name: str) -> int | None:
        return None if self.opened.is_authors else self.progress().attempts_left(name)

    def keep_files(self) -> None:
        with self.lock:
            keep_files(self.opened, self.journal)

    def log(self, entry: Entry) -> None:
        with self.lock:
            self.journal.append(entry)

    def draft(self, name: str, answer: Mapping[str, Any]) -> None:
        with self.lock:
            if self.progress().answer(name) != answer:
                self.log(Entry(type="draft", checkpoint_id=name, answer=dict(answer)))

    def hint(self, name: str) -> None:
        with self.lock:
            if self.progress().history.questions[name].hints < len(self.question(name).spec.hints):
                self.log(Entry(type="hint", checkpoint_id=name))

    def submit(self, name: str, answer: Mapping[str, Any]) -> dict[str, Any]:
        """Judge an answer, and spend an attempt on it unless it repeats the last one."""
        question = self.question(name)
        if question.spec.answer_cell:
            answer = {question.spec.answer_field or "code": self.cells.code_to_submit(question)}
        # Judging can be slow, or fail: the answer is safe before it starts.
        self.draft(name, answer)
        result = self._judge(question, answer)
        with self.lock, self.journal.locked():
            own = self.progress().history.questions[name]
            if own.attempts and _repeats(own.attempts[-1], answer, result):
                return shown_result(own.attempts[-1])
            if self.attempts_left(name) == 0:
                raise LessonrunError("No attempts are left. What you wrote is kept as a draft.")
            earlier = own.attempts if self.opened.is_authors else ()
            attempt = Entry(
                type="attempt",
                checkpoint_id=name,
                answer=dict(answer),
                result=result,
                version=question.version,
                voids=tuple(one.entry.id for one in earlier if one.entry) or None,
            )
            self.log(attempt)
        return result

    def changed_questions(self) -> list[str]:
        """The questions whose cell no longer holds the code that last got a verdict."""
        progress = self.progress()
        return [
            name
            for name, question in self.questions.items()
            if question.spec.answer_cell
            and (checked := progress.last_checked(name))
            and not self.cells.holds(
                question, str(checked.answer.get(str(question.spec.answer_field)))
            )
        ]

    def _correct(self, question: Question) -> None:
        """Judge the attempts again if they were for an earlier version of the question.

        An update sees to that. This is for an author's edit, or a copy that was downloaded afresh.
        """
        last = self.progress().last_checked(question.id)
        if not (last and last.entry and last.entry.version and not question.fault):
            return
        known = {one.version for one in self.journal.read() if one.checkpoint_id == question.id}
        # An old copy, opened again, must not undo the correction.
        is_newer = question.version not in known and not self.opened.settings.journal
        if last.entry.version != question.version and (is_newer or self.opened.is_authors):
            labels = set(texts_in(last.answer))
            with suppress(LessonrunError):  # The next answer will say why nothing can be saved.
                if entries := corrections(question, self.progress(), labels):
                    self.journal.append(*entries)

    def _judge(self, question: Question, answer: Mapping[str, Any]) -> dict[str, Any]:
        with self.lock:
            evidence = self.progress().evidence()
            used = len(self.progress().history.questions[question.id].spent)
        if missing := [name for name in question.spec.requires if name not in evidence.reached]:
            steps = [f"{'pass' if n in self.questions else 'run the cell'} {n}" for n in missing]
            return _unmarked("incomplete", "Locked", f"To unlock this, {join(steps)}.")
        if isinstance(question.spec, MissingKind):
            raise NeedsKernel(str(question.fault))
        if question.spec.feedback == "deferred":
            return _deferred(question, answer)
        if question.spec.case_suite:
            if (observed := self.cells.observed(question)) is None:
                return _unmarked("incomplete", "Your cell did not finish", _INTERRUPTED)
            evidence = replace(evidence, observed=observed)
        result = judge_answer(question, answer, evidence, used)
        if result.status == "broken" and not (self.cells.has_kernel or question.fault):
            raise NeedsKernel(result.ai_feedback[0].text)
        if evidence.observed and not result.passed and (lacking := self.opened.missing_files()):
            return _unmarked("incomplete", "Not checked", lacking)
        return result.to_json()


def _repeats(last: Attempt, answer: Mapping[str, Any], result: Mapping[str, Any]) -> bool:
    """Whether it tells the learner nothing new, as after a double click or a second Run All."""
    told = shown_result(last)
    same = ("status", "points") if last.was_spent else result.keys()
    return last.answer == answer and all(told.get(key) == result.get(key) for key in same)


def _deferred(question: Question, answer: Mapping[str, Any]) -> dict[str, Any]:
    field = question.spec.answer_field
    value = answer.get(field) if field else answer
    if is_blank(value):
        return _unmarked("unanswered", "No answer", "Nothing was given.")
    try:
        require_readable(question.spec.view(), answer)
    except Unreadable as error:
        return _unmarked("unreadable", "Could not read this answer", str(error))
    return _unmarked(SUBMITTED, "Saved", "It will be marked after you hand in.")


def _unmarked(status: str, title: str, text: str) -> dict[str, Any]:
    remark = note("success" if status == SUBMITTED else "warning", title, text)
    return {"status": status, "aiFeedback": [remark.model_dump()]}
