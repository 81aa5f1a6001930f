"""How a class did on each question."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from lessonrun.grading.gradebook.totals import LearnerGrades, QuestionGrade
from lessonrun.grading.reports.answer_text import answer_text, likeness
from lessonrun.questions.judging import Question
from lessonrun.records.result import JUDGED

_FEWEST_FOR_CORRELATION = 5
_COMMON = 3


@dataclass
class Item:
    """The class's statistics for one question."""

    question: Question
    shares: list[float] = field(default_factory=list)
    """Each learner's share of the question's points."""
    rests: list[float] = field(default_factory=list)
    """The same learners' share of the other questions' points."""
    attempts: list[int] = field(default_factory=list)
    """The number of attempts of each learner who answered."""
    hinted: int = 0
    unanswered: int = 0
    waiting: int = 0
    _wrong: Counter[str] = field(default_factory=Counter)
    _wrong_texts: dict[str, str] = field(default_factory=dict)

    def add(self, question_grade: QuestionGrade, learner_grades: LearnerGrades) -> None:
        spec, grade = self.question.spec, question_grade.grade
        self.waiting += question_grade.needs_review
        if question_grade.points is None or grade is None:
            return
        self.hinted += grade.hints > 0
        self.unanswered += grade.result.status == "unanswered"
        self.attempts += [grade.attempts] if grade.attempts else []
        if not spec.points:
            return
        others = [
            one
            for one in learner_grades.lines.values()
            if one is not question_grade and one.points is not None
        ]
        worth = sum(one.question.spec.points for one in others)
        self.shares.append(question_grade.points / spec.points)
        self.rests.append(sum(one.points or 0 for one in others) / worth if worth else 0)
        if question_grade.points < spec.points and grade.result.status in JUDGED:
            text = answer_text(spec, grade.answer)
            self._wrong[key := likeness(spec, text)] += 1
            self._wrong_texts.setdefault(key, text)

    @property
    def difficulty(self) -> float | None:
        """The learners' mean share of the question's points: the lower, the harder."""
        return mean(self.shares)

    @property
    def discrimination(self) -> float | None:
        """The correlation between points on this question and on the rest of the lesson."""
        varies = len(set(self.shares)) > 1 and len(set(self.rests)) > 1
        if not varies or len(self.shares) < _FEWEST_FOR_CORRELATION:
            return None
        return statistics.correlation(self.shares, self.rests)

    @property
    def mean_attempts(self) -> float | None:
        return mean(self.attempts)

    @property
    def hinted_share(self) -> float | None:
        return self.hinted / len(self.shares) if self.shares and self.question.spec.hints else None

    @property
    def common_wrong(self) -> list[tuple[str, int]]:
        """The commonest answers that lost points, each with its count."""
        return [(self._wrong_texts[key], count) for key, count in self._wrong.most_common(_COMMON)]


def analyse(questions: Iterable[Question], class_grades: Iterable[LearnerGrades]) -> list[Item]:
    """Gather the class's statistics for each question."""
    items = [Item(question) for question in questions]
    for learner_grades in class_grades:
        for item in (item for item in items if item.question.id in learner_grades.lines):
            item.add(learner_grades.lines[item.question.id], learner_grades)
    return items


def mean(values: Sequence[float]) -> float | None:
    return statistics.fmean(values) if values else None
