"""A learner's work on one lesson. Each action goes to the journal before anything is shown."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from lessonrun.errors import LessonrunError, suggest
from lessonrun.learner.code_cells import CodeCells
from lessonrun.learner.notebook import SavedNotebook, relocate
from lessonrun.learner.session import Session
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.model import reference_folder
from lessonrun.lesson.question_yaml import read_question
from lessonrun.lesson.variants import Variant
from lessonrun.questions.judging import Question, judge_answer
from lessonrun.questions.kinds.deferred import require_readable
from lessonrun.questions.marks import Evidence, Unreadable, is_blank, join, note
from lessonrun.records.capture import Captured
from lessonrun.records.journal import Entry, Journal, parse_entries, work_folder
from lessonrun.records.store import RecordFolder
from lessonrun.submission.attempts import SUBMITTED, Attempt
from lessonrun.submission.progress import Progress

_INTERRUPTED = "KeyboardInterrupt: it was interrupted. Run it to its end, then submit."


class Workbook:
    def __init__(self, saved: SavedNotebook, session: Session) -> None:
        folder = work_folder(saved.path.parent, saved.lesson_id)
        self.saved, self.session = saved, session
        self.journal = Journal(folder)
        self.journal.adopt(parse_entries(saved.settings.journal, saved.path))
        self.questions: dict[str, Question] = {}
        self.cells = CodeCells(session, self.reread)
        self.variant: Variant | None = None
        self.listeners: list[Callable[[Any], None]] = []
        self.lock = threading.RLock()
        """JupyterLab sends a form's messages on a thread of their own."""
        self._progress = Progress((), self.questions, saved.settings.counts)
        self._records = RecordFolder(folder / "records")
        with suppress(ValueError):  # Here and below: the cell will say why, when it is run.
            self.variant = saved.variant()
        for source, name in saved.code:
            if name and (split := split_question(source)):
                with suppress(ValueError):
                    self.questions[name] = self._read(name, split[1])

    def reread(self) -> SavedNotebook:
        """The notebook as it is now saved, or as it last was if it cannot be found."""
        with suppress(LessonrunError):
            self.saved = relocate(self.saved)
        return self.saved

    def sources(self) -> dict[str, str]:
        """Each checkpoint's code as it last ran, or else as it was saved."""
        saved = {name: code for code, name in self.saved.code if name and not split_question(code)}
        return saved | {name: run.source for name, run in self.session.last_run.items()}

    def progress(self) -> Progress:
        with self.lock:
            self._progress.catch_up(self.journal.read())
        return self._progress

    def question(self, name: str) -> Question:
        if name not in self.questions:
            raise LessonrunError(f"There is no question {name!r}. {suggest(name, self.questions)}")
        return self.questions[name]

    def define(self, name: str, text: str) -> Question:
        """Take a question from the cell that is running, which may differ from the saved one."""
        self.questions[name] = question = self._read(name, text)
        if question.spec.case_suite:
            self.cells.reached(question)
        return question

    def record(self, captured: Captured) -> None:
        """Keep the record of a checkpoint that has just run, and check the answer in it."""
        record = captured.record
        name = record.checkpoint_id
        ran = [
            one for one in self.journal.read() if one.type == "ran" and one.checkpoint_id == name
        ]
        is_new_code = not ran or ran[-1].answer != {"code": record.code}
        try:
            if is_new_code or (record.ran and all(one.result != {"ran": True} for one in ran)):
                self._log("ran", name, {"code": record.code}, {"ran": record.ran})
            self._records.write(captured)
        finally:
            for question in self.questions.values():
                if question.spec.answer_cell == name:
                    self.cells.cell_ran(question)

    def draft(self, name: str, answer: Mapping[str, Any]) -> None:
        if self.progress().answer(name) != answer:
            self._log("draft", name, answer)

    def hint(self, name: str) -> None:
        if self.progress().history.questions[name].hints < len(self.question(name).spec.hints):
            self._log("hint", name)

    def submit(self, name: str, answer: Mapping[str, Any]) -> dict[str, Any]:
        question = self.question(name)
        if question.spec.answer_cell:
            code = self.cells.run_to_submit(question).source
            answer = {question.spec.answer_field or "code": code}
        # Judging can be slow, or fail: the answer is safe before it starts.
        self.draft(name, answer)
        result = self._judge(question, answer)
        with self.journal.locked():
            if self.progress().attempts_left(name) == 0:
                raise LessonrunError("No attempts are left. What you wrote is kept as a draft.")
            self._log("attempt", name, answer, result)
        return result

    def has_changed_since(self, question: Question, attempt: Attempt | None) -> bool:
        """Whether an answer cell no longer holds the code of an attempt."""
        spec = question.spec
        if not (spec.answer_cell and attempt):
            return False
        return not self.cells.holds(question, str(attempt.answer.get(str(spec.answer_field))))

    def changed_questions(self, progress: Progress) -> list[str]:
        """The questions whose cell no longer holds the code that last got a verdict."""
        return [
            name
            for name, question in self.questions.items()
            if self.has_changed_since(question, progress.last_checked(name))
        ]

    def lock_notice(self, question: Question, evidence: Evidence) -> str | None:
        steps = [
            f"pass “{self.questions[name].title}”"
            if name in self.questions
            else f"run the cell {name}"
            for name in question.spec.requires
            if name not in evidence.ran | evidence.passed
        ]
        return f"To unlock this, {join(steps)}." if steps else None

    def _read(self, name: str, text: str) -> Question:
        reference = cache(reference_folder(self.saved.path, self.saved.lesson_id).read)
        resolver = self.saved.settings.resolver(reference, self.sources())
        return read_question(name, self.variant.fill(text) if self.variant else text, resolver)

    def _judge(self, question: Question, answer: Mapping[str, Any]) -> dict[str, Any]:
        progress = self.progress()
        evidence = progress.evidence()
        if notice := self.lock_notice(question, evidence):
            return _unmarked("incomplete", "Locked", notice)
        if question.spec.feedback == "deferred":
            return _deferred(question, answer)
        if question.spec.case_suite:
            if (observed := self.cells.observed(question)) is None:
                return _unmarked("incomplete", "Your cell did not finish", _INTERRUPTED)
            evidence = replace(evidence, observed=observed)
        used = len(progress.history.questions[question.id].spent)
        return judge_answer(question, answer, evidence, used).to_json()

    def _log(self, kind: Any, name: str, answer: Any = None, result: Any = None) -> None:
        self.journal.append(Entry(type=kind, checkpoint_id=name, answer=answer, result=result))


def _deferred(question: Question, answer: Mapping[str, Any]) -> dict[str, Any]:
    field = question.spec.answer_field
    value = answer.get(field) if field else answer
    if is_blank(value):
        return _unmarked("unanswered", "No answer", "Nothing was given.")
    try:
        require_readable(question.spec.view(), value)
    except Unreadable as error:
        return _unmarked("unreadable", "Could not read this answer", str(error))
    return _unmarked(SUBMITTED, "Saved", "It will be marked after you hand in.")


def _unmarked(status: str, title: str, text: str) -> dict[str, Any]:
    remark = note("success" if status == SUBMITTED else "warning", title, text)
    return {"status": status, "aiFeedback": [remark.model_dump()]}
