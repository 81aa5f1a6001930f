"""Put a question's answers into groups that can be marked together, the doubtful ones first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from lessonrun.digests import digest
from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades, QuestionGrade
from lessonrun.grading.marking.views import View
from lessonrun.grading.reports.answer_text import answer_text
from lessonrun.prose.scorers.marked import most_telling
from lessonrun.questions.judging import Question
from lessonrun.questions.kinds.criteria import prose_parts

_MOST_RANKED = 5
_MOST_COMPARED = 300
_PREVIEW = 200


@dataclass(frozen=True)
class Answer:
    """One learner's answer to one question, as it stands."""

    sheet: LearnerGrades
    line: QuestionGrade
    view: View

    @cached_property
    def text(self) -> str:
        grade = self.line.grade
        return answer_text(self.line.question.spec, grade.answer) if grade else ""

    @property
    def status(self) -> str | None:
        if self.line.grade is None:
            return self.sheet.receipt.problem
        result = self.line.grade.result
        return "unmarked" if result.points is None and result.status != "broken" else result.status

    @property
    def group(self) -> str:
        """A key shared by the answers that read alike and have the same mark so far."""
        line, mark = self.line, self.line.override
        marked = mark and [mark.points, mark.comment, mark.items, line.outdated]
        state: object = marked or [line.needs_review, line.grade and line.grade.doubts]
        state = [self.sheet.key, line.request.at] if line.request else state
        return digest(self.view.answer, self.view.automatic, self.view.worth, state)

    def entry(self) -> dict[str, Any]:
        """Describe it briefly, for the desk's list."""
        learner, line = self.sheet.receipt.learner, self.line
        return {
            "key": learner.key,
            "name": learner.shown_name,
            "team": learner.group,
            "group": self.group,
            "answer": self.view.answer,
            "points": line.points,
            "waiting": line.needs_review,
            "status": self.status,
            "hasRequest": bool(line.request),
            "marker": line.override and line.override.who,
            "preview": self.text[:_PREVIEW],
        }


@dataclass
class Group:
    answers: list[Answer] = field(default_factory=list)
    teaching_rank: int | None = None
    """Its place among the few whose marks would tell the scorer most about the others."""

    @property
    def first(self) -> Answer:
        return self.answers[0]


def overview(grades: ClassGrades) -> dict[str, Any]:
    """List the lesson's questions, each with the number of answers that await review."""
    waiting, held = Counter[str](), []
    for sheet in grades:
        waiting.update(name for name, line in sheet.lines.items() if line.needs_review)
        held += [sheet.key] if sheet.receipt.is_held else []
    questions = [
        {"id": name, "title": question.title, "waiting": waiting[name]}
        for name, question in grades.lesson.questions.items()
    ]
    return {"title": grades.lesson.title, "questions": questions, "held": held}


def answers(grades: ClassGrades, question: str, learners: Iterable[str]) -> Iterator[Answer]:
    """Yield the answers of those of these learners who are to be marked on a question."""
    last = grades.book.last_override()  # Before the marks are read, so that none passes for seen.
    for key in learners:
        sheet = grades.of(key, question)
        line = sheet.lines.get(question) if sheet and not sheet.receipt.is_held else None
        if sheet and line and not line.excused:
            yield Answer(sheet, line, View.of(grades, sheet, line, last))


def groups(grades: ClassGrades, question: Question) -> list[Group]:
    """Return a question's groups of like answers, the most urgent first."""
    by_key: dict[str, Group] = {}
    for answer in answers(grades, question.id, grades.learners()):
        by_key.setdefault(answer.group, Group()).answers.append(answer)
    found = list(by_key.values())
    if prose_parts(question.spec):
        _rank_by_teaching(found)
    return sorted(found, key=_urgency)


def _rank_by_teaching(found: list[Group]) -> None:
    marked = [one for one in found if one.first.line.override][:_MOST_COMPARED]
    unmarked = (one for one in found if not one.first.line.override)
    waiting = [one for one in unmarked if one.first.line.needs_review][:_MOST_COMPARED]
    texts = [one.first.text for one in (*marked, *waiting)]
    sizes = [0] * len(marked) + [len(one.answers) for one in waiting]
    for rank, at in enumerate(most_telling(texts, sizes, _MOST_RANKED)):
        waiting[at - len(marked)].teaching_rank = rank


def _urgency(group: Group) -> tuple[Any, ...]:
    """Return a sort key that puts groups awaiting review first, and larger groups before smaller.

    Those that teach most lead. Among the rest, answers that meet the same criteria come together.
    """
    line = group.first.line
    return (
        not line.request,
        0 if line.needs_review else 3 if not line.grade else 2 if line.override else 1,
        _MOST_RANKED if group.teaching_rank is None else group.teaching_rank,
        -len(group.answers),
        [one.met for one in line.grade.result.criteria] if line.grade else [],
        line.points or 0,
        group.first.text,
    )
