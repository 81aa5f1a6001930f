"""Work out what a new release does to a copy's questions, and to the answers that they have."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from lessonrun.lesson.ids import split_question
from lessonrun.lesson.merge.note import Change
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook
from lessonrun.lesson.original import released_starters
from lessonrun.lesson.question_yaml.read import load, read_question
from lessonrun.questions.asking import is_other_starter, is_reworded, wording_of
from lessonrun.questions.cell_answer import CellAnswer
from lessonrun.questions.computed import Resolver
from lessonrun.questions.judging import Question
from lessonrun.questions.marks import is_blank, join
from lessonrun.questions.respelling import Respelling, labels_of
from lessonrun.records.journal import Entry
from lessonrun.submission.corrections import GIVEN_BACK, corrections, giving_back, moving, rewording
from lessonrun.submission.progress import Progress


@dataclass(frozen=True)
class Asked:
    """The questions of one version of a lesson."""

    questions: Mapping[str, Question]
    sources: Mapping[str, str]
    """Each one's YAML."""
    starters: Mapping[str, str]
    """By checkpoint, the starter code of each answer cell."""

    @classmethod
    def in_copy(cls, copy: Notebook, questions: Mapping[str, Question] | None = None) -> Self:
        """Read a learner's copy, passing over any question that is damaged."""
        sealed = _sealed(copy)
        return cls(questions or _readable(sealed), sealed, released_starters(copy))

    @classmethod
    def in_lesson(cls, lesson: Lesson, questions: Mapping[str, Question]) -> Self:
        """Read the instructor's lesson, whose `questions` are as the learner is judged by them."""
        specs = [one.spec for one in lesson.questions.values()]
        starters = {
            str(s.cell): s.starter for s in specs if isinstance(s, CellAnswer) and s.starter
        }
        return cls(questions, _sealed(lesson.varied(lesson.original)), starters)


class MergedQuestions:
    """What to tell the learner, warn the instructor of, and add to the journal."""

    def __init__(
        self,
        lesson: Lesson,
        old: Asked,
        new: Asked,
        journal: Sequence[Entry],
        has_new_data: bool,
    ) -> None:
        self.changes: list[Change] = []
        self.warnings: list[str] = []
        self.entries: list[Entry] = []
        """What the journal gains."""
        self._journal = journal
        self._before, self._now = old.sources, new.sources
        self._starters = old.starters, new.starters
        self._on_new_data = [n for n, q in lesson.questions.items() if q.sources and has_new_data]
        was, now = old.questions, new.questions
        self._progress = Progress(journal, now, lesson.settings.counts)
        renames = _renames(was, now)
        self._move_answers(was, renames)
        self._compare(was, now, renames)
        self.warnings += [*_rename_warning(renames), *self._data_warning()]

    def _move_answers(self, was: Mapping[str, Question], renames: Mapping[str, str]) -> None:
        # A question that gets its old id back finds its answer there, unless it has a newer one.
        answer = self._progress.answer
        moved = {old_id: to for old_id, to in renames.items() if to in was or answer(old_id)}
        self._append(moving(moved, self._progress))

    def _compare(
        self, was: Mapping[str, Question], now: Mapping[str, Question], renames: Mapping[str, str]
    ) -> None:
        """Correct each question that stays, and name those that were added or removed."""
        earlier = {name: one for name, one in was.items() if name in now and name not in renames}
        earlier |= {new: was[old] for old, new in renames.items()}
        for name, question in now.items():
            if name in earlier:
                self._correct(earlier[name], question)
            else:
                self.changes.append(Change(f"The question “{question.title}” was added."))
        for name in sorted(was.keys() - {one.id for one in earlier.values()}):
            self.changes.append(Change(f"The question “{was[name].title}” was removed."))
            if now.keys() - earlier.keys() and not is_blank(self._progress.answer(name)):
                self.warnings.append(
                    f"The answer to {name!r} no longer counts. If a new question is that one, "
                    "changed, give it the old id and release again."
                )

    def _data_warning(self) -> Iterator[str]:
        """A warning for new data: keys that come from reference records do not follow it."""
        computed = self._on_new_data
        if computed and all(self._before.get(name) == self._now[name] for name in computed):
            yield (
                f"A file has changed, and {join(computed)} may take a key from it. If you "
                "have not run `lessonrun check --update` since, do so and release again."
            )

    def _correct(self, was: Question, question: Question) -> None:
        name, progress = question.id, self._progress
        own, labels = progress.history.questions[name], labels_of(was.spec)
        is_over_limit = len(own.spent) > (question.spec.attempts or len(own.spent))
        told, entries = progress.verdict(name).get("points"), []
        if not is_blank(own.answer) and self._asks_otherwise(was, question):
            respelling = Respelling(labels, labels_of(question.spec))
            answer = own.answer if respelling.guesses(own.answer) else respelling.apply(own.answer)
            entries = [giving_back(question, progress, answer)]
        elif was.version != question.version or is_over_limit:
            entries = corrections(question, progress, labels)
        self._append(entries)
        is_spent = progress.attempts_left(name) == 0 and not progress.verdict(name).get("passed")
        if is_spent and not _reads_alike(was, question):
            self._append([rewording(question, progress)])
        if entries or _settings(self._before[was.id]) != _settings(self._now[name]):
            text = f"The question “{question.title}” was changed."
            if entries and (entries[-1].result or {}).get("status") == GIVEN_BACK:
                text += " Look at your answer to it again."
            elif progress.verdict(name).get("points") != told:
                text += " Your answer has a new verdict."
            self.changes.append(Change(text))

    def _asks_otherwise(self, was: Question, question: Question) -> bool:
        """Whether an answer may no longer fit, though no new verdict could show that."""
        (before, now), spec = self._starters, question.spec
        if is_other_starter(before.get(str(was.spec.answer_cell)), now.get(str(spec.answer_cell))):
            return True
        return spec.withholds_verdict and (
            question.id in self._on_new_data or not _reads_alike(was, question)
        )

    def _append(self, entries: Iterable[Entry]) -> None:
        self.entries += entries
        self._progress.catch_up([*self._journal, *self.entries])


def _renames(was: Mapping[str, Question], now: Mapping[str, Question]) -> dict[str, str]:
    """The new id of each question that has one, even if that was another question's before."""
    stayed = {name for name in was.keys() & now.keys() if _reads_alike(was[name], now[name])}
    renames: dict[str, str] = {}
    for new in (name for name in now if name not in stayed):
        left = (old for old in was if old not in stayed and old not in renames)
        if old := next((old for old in left if _is_twin(was[old], now[new])), None):
            renames[old] = new
    return renames


def _rename_warning(renames: Mapping[str, str]) -> Iterator[str]:
    if renames:
        pairs = join([f"{old!r} to {new!r}" for old, new in renames.items()])
        yield (
            f"Answers were moved from {pairs}. In a copy that is not updated they cannot "
            "follow, and go to review."
        )


def _is_twin(was: Question, question: Question) -> bool:
    return was.version == question.version and _reads_alike(was, question)


def _reads_alike(was: Question, question: Question) -> bool:
    return not is_reworded(wording_of(was.spec), wording_of(question.spec))


def _settings(sealed: str) -> dict[str, Any]:
    """A question's settings. A change to its answer cell is told as one to that cell."""
    return {key: value for key, value in load(sealed).items() if key not in ("cell", "starter")}


def _sealed(notebook: Notebook) -> dict[str, str]:
    return dict(filter(None, (split_question(cell["source"]) for cell in notebook["cells"])))


def _readable(sealed: dict[str, str]) -> dict[str, Question]:
    questions = {}
    for name, text in sealed.items():
        with suppress(ValueError):
            questions[name] = read_question(name, text, Resolver(lambda checkpoint: None))
    return questions
