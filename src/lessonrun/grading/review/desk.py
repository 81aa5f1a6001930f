"""What the marking desk's routes do. Nothing here knows the web framework."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.store import open_gradebook
from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades
from lessonrun.grading.marking import decisions
from lessonrun.grading.marking.criteria import points_if
from lessonrun.grading.marking.relearn import Shift, relearn
from lessonrun.grading.marking.rubric import ItemChange, change_item
from lessonrun.grading.review import cards, queue, teaching
from lessonrun.lesson.model import Lesson
from lessonrun.questions.judging import Question
from lessonrun.records.formats import Document

Reply = dict[str, Any]

_PRESENT_SECONDS = 15
"""A tab that has not been heard from for so long has been closed."""


@dataclass(frozen=True)
class Request:
    grades: ClassGrades
    query: Mapping[str, str]
    body: bytes
    who: str

    @property
    def question(self) -> Question:
        return decisions.question_of(self.grades, self.query.get("question", ""))

    def sheet(self, learner: str) -> LearnerGrades:
        if (sheet := self.grades.of(learner)) is None:
            raise LessonrunError(f"There is no learner {learner!r}. Reload the page.")
        return sheet

    def entries(self, question: str, learners: Iterable[str]) -> list[Reply]:
        return [one.entry() for one in queue.answers(self.grades, question, learners)]


class _Place(Document):
    """Where a marker is."""

    marker: str = Field(max_length=200)
    question: str
    answer: str = Field(max_length=200)


class _CheckIn(_Place):
    tab: str = Field(max_length=100)
    seen: int = Field(ge=0, lt=2**62)
    """The id of the last mark that the page knows of."""


class _Flips(Document):
    question: str
    learner: str
    met: dict[str, bool]


class _Undoing(Document):
    question: str
    learners: tuple[str, ...]
    seen: int
    marker: str = Field("", max_length=200)


class Desk:
    """The desk of one gradebook. Its methods may be called on several threads at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._learning = threading.Lock()
        self._lessons: dict[str, Lesson] = {}
        self.routes: dict[str, Callable[[Request], Reply]] = {
            "GET overview": lambda request: queue.overview(request.grades) | {"who": request.who},
            "GET queue": lambda request: cards.whole_queue(request.grades, request.question),
            "GET entries": _entries,
            "GET answer": _answer,
            "GET learner": _learner,
            "GET notebook": _notebook,
            "GET teaching": lambda request: teaching.preview(request.grades),
            "POST mark": _mark,
            "POST undo": _undo,
            "POST rubric": _rubric,
            "POST criteria": _criteria,
            "POST changes": _changes,
            "POST relearn": lambda request: {
                "moves": teaching.moves(self.relearn(), request.grades)
            },
            "POST teaching": self._consent,
        }

    def answer(self, route: str, query: Mapping[str, str], body: bytes, who: str) -> Reply:
        with self.grades() as grades:
            return self.routes[route](Request(grades, query, body, who))

    def relearn(self, *, warn: bool = False) -> list[Shift]:
        """Score the answers again with what the marks teach, and rewrite grades.csv."""
        with self._learning:
            return relearn(self.folder, warn=warn)

    @contextmanager
    def grades(self) -> Iterator[ClassGrades]:
        """Open the gradebook, even during a regrade: a mark on a changed answer is refused."""
        with open_gradebook(self.folder) as book:
            grades = ClassGrades(book, self._lessons, finished=False)
            self._lessons = {grades.edition: grades.lesson}
            yield grades

    def _consent(self, request: Request) -> Reply:
        consent = teaching.Consent.model_validate_json(request.body)
        marks = teaching.record_consent(request.grades.book, consent)
        return {"marks": marks, "moves": teaching.moves(self.relearn(), request.grades)}


def _state(grades: ClassGrades) -> Reply:
    book = grades.book
    return {
        "seen": book.last_override(),
        "revision": book.setting("revision") or 0,
        "isGrading": not book.setting("finished"),
    }


def _entries(request: Request) -> Reply:
    state, question = _state(request.grades), request.question
    entries = [
        answer.entry() | {"teachesMost": group.teaching_rank is not None}
        for group in queue.groups(request.grades, question)
        for answer in group.answers
    ]
    return state | {"question": cards.about_question(request.grades, question), "entries": entries}


def _answer(request: Request) -> Reply:
    learner = request.query.get("learner", "")
    for answer in queue.answers(request.grades, request.question.id, [learner]):
        return cards.card_with_history(request.grades, answer)
    raise LessonrunError(f"{learner} has no answer to mark here. Reload the page.")


def _learner(request: Request) -> Reply:
    return cards.about_learner(request.grades, request.sheet(request.query.get("learner", "")))


def _notebook(request: Request) -> Reply:
    learner, question = request.query.get("learner", ""), request.query.get("question")
    return {"cells": list(cards.notebook(request.grades, learner, question))}


def _mark(request: Request) -> Reply:
    decision = decisions.Decision.model_validate_json(request.body)
    marked = decisions.record(request.grades, decision, request.who)
    return {"entries": request.entries(decision.question, marked)}


def _undo(request: Request) -> Reply:
    asked = _Undoing.model_validate_json(request.body)
    who = asked.marker or request.who
    decisions.undo(request.grades, asked.question, asked.learners, asked.seen, who)
    return {"entries": request.entries(asked.question, asked.learners)}


def _rubric(request: Request) -> Reply:
    change = ItemChange.model_validate_json(request.body)
    number, marks = change_item(request.grades, change, request.who)
    return {"id": number, "marks": marks, "rubric": cards.rubric(request.grades, change.question)}


def _criteria(request: Request) -> Reply:
    flips = _Flips.model_validate_json(request.body)
    sheet = request.sheet(flips.learner)
    is_theirs = flips.question in sheet.lines
    return {"points": points_if(sheet, flips.question, flips.met) if is_theirs else None}


def _changes(request: Request) -> Reply:
    """Note where a marker is, and tell them of the other markers and of any new marks."""
    asked, grades = _CheckIn.model_validate_json(request.body), request.grades
    place = _Place(**asked.model_dump(include={"marker", "question", "answer"}))
    others = grades.book.check_in(asked.tab, place, _PRESENT_SECONDS)
    state, marks = _state(grades), grades.book.overrides(after=asked.seen)
    changed = dict.fromkeys(one.learner for one in marks if one.question == asked.question)
    return state | {
        "markers": others,
        "entries": request.entries(asked.question, changed),
        "elsewhere": any(one.question != asked.question for one in marks),
        "rubric": cards.rubric(grades, asked.question),
    }
