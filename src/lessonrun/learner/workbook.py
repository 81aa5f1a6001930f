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
from lessonrun.questions.kinds.roleplay.kind import Roleplay
from lessonrun.questions.kinds.roleplay.turns import UNSENT, after_turn, is_over
from lessonrun.questions.marks import Broken, Unreadable
from lessonrun.questions.respelling import texts_in
from lessonrun.records.journal import Entry, journal_for
from lessonrun.remote.protocol import Seat
from lessonrun.submission.corrections import corrections
from lessonrun.submission.progress import Progress, shown_result
from lessonrun.submission.submitting import NO_ATTEMPTS, deferred, locked, repeats, unmarked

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
            and _place(opened) == _place(self.opened)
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

    def is_conversation(self, name: str) -> bool:
        return isinstance(self.question(name).spec, Roleplay)

    def attempts_left(self, name: str) -> int | None:
        return None if self.opened.is_authors else self.progress().attempts_left(name)

    def keep_up(self) -> None:
        """Put in the journal what has changed in the learner's own files."""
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
        answer = self._answer_to(question := self.question(name), answer)
        # Judging can be slow, or fail: the answer is safe before it starts.
        self.draft(name, answer)
        result = self._judge(question, answer)
        with self.lock, self.journal.locked():
            own = self.progress().history.questions[name]
            if own.attempts and repeats(own.attempts[-1], answer, result):
                return shown_result(own.attempts[-1])
            if self.attempts_left(name) == 0:
                raise LessonrunError(NO_ATTEMPTS)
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

    def say(self, name: str, text: str) -> None:
        """Take one turn in a role-play, whose transcript is the question's draft."""
        spec, answer = self.question(name).spec, self._conversation(name)
        assert isinstance(spec, Roleplay)
        # Until the reply is in the journal too, the turn stays in the box, ready to be sent again.
        self.draft(name, answer | {UNSENT: text})
        try:
            answer = after_turn(spec, answer, text, self.progress().evidence())
        except Unreadable as error:
            raise LessonrunError(str(error)) from error
        except Broken as error:
            raise NeedsKernel(f"{error} Nothing is lost: send it again later.") from error
        (self.submit if is_over(answer) else self.draft)(name, answer)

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

    def _answer_to(self, question: Question, given: Mapping[str, Any]) -> Mapping[str, Any]:
        if not question.spec.answer_cell:
            return given
        return {question.spec.answer_field or "code": self.cells.code_to_submit(question)}

    def _conversation(self, name: str) -> dict[str, Any]:
        """Return a role-play's answer so far, or raise `LessonrunError` if it cannot go on."""
        if not self.is_conversation(name):
            raise LessonrunError("This question is not a conversation.")
        if self.attempts_left(name) == 0:
            raise LessonrunError("No attempts are left.")
        if is_over(answer := self.progress().answer(name)):
            raise LessonrunError("This conversation is over.")
        return answer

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
        if refusal := locked(question, evidence, self.questions):
            return refusal
        if isinstance(question.spec, MissingKind):
            raise NeedsKernel(str(question.fault))
        if question.spec.feedback == "deferred":
            return deferred(question, answer)
        if question.spec.case_suite:
            if (observed := self.cells.observed(question)) is None:
                return unmarked("incomplete", "Your cell did not finish", _INTERRUPTED)
            evidence = replace(evidence, observed=observed)
        result = judge_answer(question, answer, evidence, used)
        if result.status == "broken" and not (self.cells.has_kernel or question.fault):
            raise NeedsKernel(result.ai_feedback[0].text)
        if evidence.observed and not result.passed and (lacking := self.opened.missing_files()):
            return unmarked("incomplete", "Not checked", lacking)
        return result.to_json()


def _place(opened: OpenNotebook) -> object:
    seat = Seat.of(opened.notebook)
    return seat and seat.place
