"""Work out what a new release does to a copy's questions, and to the answers that they have."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from lessonrun.lesson.ids import split_question
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.merge.note import Change
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook
from lessonrun.lesson.original import released_starters
from lessonrun.lesson.question_yaml import load, read_question
from lessonrun.questions.asking import is_other_starter, is_reworded, wording_of
from lessonrun.questions.computed import Resolver
from lessonrun.questions.judging import Question
from lessonrun.questions.marks import is_blank, join
from lessonrun.questions.respelling import Respelling, labels_of
from lessonrun.records.journal import Entry
from lessonrun.submission.corrections import GIVEN_BACK, corrections, giving_back
from lessonrun.submission.progress import Progress


class MergedQuestions:
    def __init__(
        self,
        lesson: Lesson,
        old: Notebook,
        new: Notebook,
        journal: Sequence[Entry],
        has_new_data: bool,
    ) -> None:
        self.changes: list[Change] = []
        self.warnings: list[str] = []
        self.entries: list[Entry] = []
        """What the journal gains."""
        self._journal = journal
        self._before, self._now = _sealed(old), _sealed(new)
        self._starters = released_starters(old), released_starters(new)
        self._on_new_data = [n for n, q in lesson.questions.items() if q.sources and has_new_data]
        was, now = _readable(self._before), lesson_from(new, lesson.path).questions
        self._progress = Progress(journal, now, lesson.settings.counts)
        gone = {name: one for name, one in was.items() if name not in now}
        for name, question in now.items():
            if name in was:
                self._correct(was[name], question)
            elif twin := next((one for one in gone.values() if _is_twin(one, question)), None):
                self._rename(gone.pop(twin.id), question)
            else:
                self.changes.append(Change(f"The question “{question.title}” was added."))
        self.changes += [Change(f"The question “{q.title}” was removed.") for q in gone.values()]
        computed = self._on_new_data
        if computed and all(self._before.get(name) == self._now[name] for name in computed):
            self.warnings.append(
                f"A file has changed, and {join(computed)} may take a key from it. If you "
                "have not run `lessonrun check --update` since, do so and release again."
            )

    def _correct(self, was: Question, question: Question) -> None:
        name, progress = question.id, self._progress
        own, labels = progress.history.questions[name], labels_of(was.spec)
        is_over_limit = len(own.spent) > (question.spec.attempts or len(own.spent))
        told, entries = progress.verdict(name).get("points"), []
        if own.latest and not is_blank(own.answer) and self._asks_otherwise(was, question):
            answer = Respelling(labels, labels_of(question.spec)).apply(own.answer)
            entries = [giving_back(question, progress, answer)]
        elif was.version != question.version or is_over_limit:
            entries = corrections(question, progress, labels)
        if entries or _settings(self._before[name]) != _settings(self._now[name]):
            self._record(question, entries, told)

    def _asks_otherwise(self, was: Question, question: Question) -> bool:
        """Whether an answer may no longer fit, though no new verdict could show that."""
        (before, now), spec = self._starters, question.spec
        if is_other_starter(before.get(str(was.spec.answer_cell)), now.get(str(spec.answer_cell))):
            return True
        return spec.withholds_verdict and (
            question.id in self._on_new_data or is_reworded(wording_of(was.spec), wording_of(spec))
        )

    def _rename(self, was: Question, question: Question) -> None:
        self.warnings.append(
            f"The question {was.id!r} seems to be {question.id!r} now. Answers are stored by id, "
            "so in a copy that is not updated its answer will go to review."
        )
        answer = self._progress.answer(was.id)
        entries = [] if is_blank(answer) else [giving_back(question, self._progress, answer)]
        self._record(question, entries, None)

    def _record(self, question: Question, entries: list[Entry], told: float | None) -> None:
        self.entries += entries
        self._progress.catch_up([*self._journal, *self.entries])
        text = f"The question “{question.title}” was changed."
        if entries and (entries[-1].result or {}).get("status") == GIVEN_BACK:
            text += " Look at your answer to it again."
        elif entries and self._progress.verdict(question.id).get("points") != told:
            text += " Your answer has a new verdict."
        self.changes.append(Change(text))


def _is_twin(was: Question, question: Question) -> bool:
    """Whether a question that has gone is this new one, under another id."""
    return was.version == question.version and wording_of(was.spec) == wording_of(question.spec)


def _settings(sealed: str) -> dict[str, Any]:
    """A question's settings. A change to its starter code is told as one to that cell."""
    return {key: value for key, value in load(sealed).items() if key != "starter"}


def _sealed(notebook: Notebook) -> dict[str, str]:
    return dict(filter(None, (split_question(cell["source"]) for cell in notebook["cells"])))


def _readable(sealed: dict[str, str]) -> dict[str, Question]:
    questions = {}
    for name, text in sealed.items():
        with suppress(ValueError):
            questions[name] = read_question(name, text, Resolver(lambda checkpoint: None))
    return questions
