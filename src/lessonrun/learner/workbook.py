"""A learner's work on one lesson: each action goes to the journal before anything is shown."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from lessonrun.errors import LessonrunError, suggest
from lessonrun.learner.notebook import Saved
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.model import reference_folder
from lessonrun.lesson.question_yaml import read_question
from lessonrun.lesson.variants import Variant
from lessonrun.probe import cases as probe
from lessonrun.questions.cell_answer import cell_of
from lessonrun.questions.judging import Question, score
from lessonrun.questions.kinds.code.kind import Code
from lessonrun.questions.kinds.deferred import require_readable
from lessonrun.questions.marks import Evidence, Observed, Unreadable, is_blank, join, note
from lessonrun.records.capture import Captured
from lessonrun.records.journal import Entry, Journal, parse_entries, work_folder
from lessonrun.records.store import RecordFolder
from lessonrun.submission.progress import SUBMITTED, Progress


class Workbook:
    def __init__(self, saved: Saved, namespace: dict[str, Any]) -> None:
        folder = work_folder(saved.path.parent, saved.lesson_id)
        self.saved = saved
        self.journal = Journal(folder)
        self.journal.adopt(parse_entries(saved.settings.journal, saved.path))
        self.questions: dict[str, Question] = {}
        self.variant: Variant | None = None
        self.listeners: list[Callable[[Any], None]] = []
        self.lock = threading.RLock()
        """JupyterLab sends a form's messages on a thread of their own."""
        self.ran: dict[str, Captured] = {}
        """The checkpoints that have run in this kernel."""
        self._records = RecordFolder(folder / "records")
        self._namespace = namespace
        self._observed: dict[str, Observed] = {}
        with suppress(ValueError):  # Here and below: the cell will say why, when it is run.
            self.variant = saved.variant()
        for source, name in saved.code:
            if name and (split := split_question(source)):
                with suppress(ValueError):
                    self.questions[name] = self._read(name, split[1])

    def sources(self) -> dict[str, str]:
        """Each checkpoint's code as it last ran, or else as it was saved."""
        saved = {name: code for code, name in self.saved.code if name and not split_question(code)}
        return saved | {name: captured.record.code for name, captured in self.ran.items()}

    def progress(self) -> Progress:
        return Progress(self.journal.read(), self.saved.settings.counts)

    def question(self, name: str) -> Question:
        if name not in self.questions:
            raise LessonrunError(f"There is no question {name!r}. {suggest(name, self.questions)}")
        return self.questions[name]

    def define(self, name: str, text: str) -> Question:
        """Take a question from the cell that is running, which may differ from the saved one."""
        self.questions[name] = question = self._read(name, text)
        self._observe(question)
        return question

    def record(self, captured: Captured) -> None:
        record = captured.record
        name = record.checkpoint_id
        self.ran[name] = captured
        for question in self.questions.values():
            if question.id in self._observed and cell_of(question.spec) == name:
                self._observe(question)
        progress = self.progress()
        if progress.code.get(name) != record.code or (record.ran and name not in progress.ran):
            self._log("ran", name, {"code": record.code}, {"ran": record.ran})
        self._records.write(captured)

    def draft(self, name: str, answer: Mapping[str, Any]) -> None:
        if self.progress().questions[name].answer != answer:
            self._log("draft", name, answer)

    def hint(self, name: str) -> None:
        if self.progress().questions[name].hints < len(self.question(name).spec.hints):
            self._log("hint", name)

    def submit(self, name: str, answer: Mapping[str, Any]) -> dict[str, Any]:
        question = self.question(name)
        if cell := cell_of(question.spec):
            if cell not in self.ran:
                raise LessonrunError(f"Run the cell with your code ({cell}) first.")
            answer = {question.spec.answer_field or "code": self.ran[cell].record.code}
        # Scoring can be slow, or fail: the answer is safe before it starts.
        self.draft(name, answer)
        result = self._judge(question, answer)
        with self.journal.locked():
            if self.attempts_left(question, self.progress()) == 0:
                raise LessonrunError("No attempts are left. What you wrote is kept as a draft.")
            self._log("attempt", name, answer, result)
        return result

    def attempts_left(self, question: Question, progress: Progress) -> int | None:
        limit = question.spec.attempts
        return limit and max(0, limit - len(progress.questions[question.id].counted))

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
        if isinstance(question.spec, Code):
            if question.id not in self._observed or not self._observed[question.id].cases:
                self._observe(question)
            # An author's own cell is the solution. A learner's copy has its values sealed in.
            evidence = replace(evidence, run_code=lambda spec, code: self._observed[question.id])
        used = len(progress.questions[question.id].counted)
        return score(question, answer, evidence, used).to_json()

    def _observe(self, question: Question) -> None:
        """Run the cases now, at their place in the notebook, before later cells change anything."""
        spec = question.spec
        if isinstance(spec, Code):
            run = self.ran.get(spec.cell)
            cases = probe.observe(spec.requests(), self._namespace) if run else ()
            self._observed[question.id] = Observed(cases, run.record.error if run else None)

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
