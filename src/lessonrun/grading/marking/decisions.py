"""Record a marker's mark, unless it would silently replace a colleague's or undo a regrade."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import Field

from lessonrun.errors import LessonrunError, suggest
from lessonrun.grading.gradebook.totals import ClassGrades, QuestionGrade
from lessonrun.grading.marking.views import Stale, View
from lessonrun.questions.judging import Question
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.records.cell import timestamp
from lessonrun.records.formats import Document
from lessonrun.records.grade import Override, RubricItem


class Decision(Document):
    """A mark for one or more learners' answers to a question."""

    question: str
    learners: tuple[str, ...] = Field(min_length=1)
    answer_key: str
    """The `View` that the marker had."""
    points: float | None = Field(allow_inf_nan=False)
    """None withdraws the mark. With `items`, the points follow from them and from `start`."""
    items: tuple[int, ...] = ()
    start: float = Field(default=0, allow_inf_nan=False)
    met: dict[str, bool] = Field(default_factory=dict)
    teaches: bool = True
    ask_first: bool = False
    """Let it teach only after the marker has accepted what that would move."""
    comment: str = Field("", max_length=10_000)
    why: str = Field("", max_length=10_000)
    marker: str = Field(default="", max_length=200)
    """Who is marking, if the page says. Any mark that the page has not seen is then a conflict."""
    overrules: bool = False
    """The marker has been shown a conflict, and their mark is to stand."""
    alone: bool = False
    """Leave out the learners' teammates."""


class Conflict(LessonrunError):
    """Someone else has marked the answer since this marker saw it."""

    def __init__(self, theirs: Sequence[Override]) -> None:
        self.seen = max(one.id for one in theirs)
        self.theirs = list({(one.who, one.points, one.comment): one for one in theirs}.values())
        first = theirs[0]
        did = "withdrew its mark" if first.points is None else f"gave it {first.points:g}"
        super().__init__(f"{first.who} {did} while you had it open. Your mark is not saved yet.")


def question_of(grades: ClassGrades, name: str) -> Question:
    questions = grades.lesson.questions
    if name not in questions:
        raise LessonrunError(f"There is no question {name!r}. {suggest(name, questions)}")
    return questions[name]


def view_of(grades: ClassGrades, learner: str, question: str) -> View:
    """Return an answer as it stands now, for a caller that shows nothing first."""
    sheet = grades.of(learner, question)
    if sheet is None or question not in sheet.lines:
        raise LessonrunError(f"{learner} was not given the question {question!r}.")
    return View.of(grades, sheet, sheet.lines[question], grades.book.last_override())


def record(grades: ClassGrades, decision: Decision, who: str) -> list[str]:
    """Save a decision as an override for each of its learners, all or none. Return their keys."""
    question, seen = question_of(grades, decision.question), View.read(decision.answer_key)
    who = decision.marker.strip() or who
    with grades.book.transaction():
        if (grades.book.setting("edition") or "") != grades.edition:
            raise Stale("A regrade has just begun. Look again.")
        points = _points(decision, question, grades.book.rubric())
        can_teach = points is not None and bool(prose_parts(question.spec))
        is_pending = decision.teaches and decision.ask_first and can_teach
        lines, conflicts = _lines(grades, decision, seen), []
        for learner, line in lines.items():
            agrees = line.grade and line.grade.result.points == points
            action = "Withdrawn" if points is None else "Confirmed" if agrees else "Marked"
            mark = marking(
                line,
                **decision.model_dump(include={"met", "start"}),
                learner=learner,
                points=points,
                items=() if points is None else tuple(sorted(set(decision.items))),
                teaches=decision.teaches and not is_pending,
                pending=is_pending,
                comment=decision.comment.strip(),
                who=who,
                why=decision.why.strip() or decision.comment.strip() or f"{action} in review.",
            )
            unseen = _unseen(_by_people(history(grades, learner, question.id)), seen)
            if unseen and not (line.outdated or line.request) and _says_the_same(unseen, mark):
                continue  # It was sent again, since the reply was lost.
            if unseen and (decision.marker or unseen.who != who):
                conflicts.append(unseen)
            elif decision.marker and not decision.overrules and line.override:
                _require_same_group(line.override, lines[decision.learners[0]].override)
            grades.book.add_override(mark)
        if conflicts:
            raise Conflict(conflicts)
    return list(lines)


def undo(grades: ClassGrades, question: str, learners: Iterable[str], last: int, who: str) -> None:
    """Put back the mark that each learner had before their latest, of which `last` was the id."""
    with grades.book.transaction():
        for learner in learners:
            sheet, marks = (
                grades.of(learner, question),
                _by_people(history(grades, learner, question)),
            )
            if not (sheet and marks):
                continue
            *earlier, latest = marks
            if latest.id > last:
                raise Conflict([latest])
            blank = latest.model_copy(update={"points": None, "items": (), "comment": ""})
            restored = earlier[-1] if earlier else blank
            if restored.items:
                rubric = grades.book.rubric()
                now = points_with(restored.start, restored.items, rubric, restored.max_points)
                items = tuple(one for one in restored.items if not rubric[one].is_deleted)
                restored = restored.model_copy(update={"points": now, "items": items})
            note = {"who": who, "at": timestamp(), "why": f"Undid {latest.who}'s change."}
            grades.book.add_override(restored.model_copy(update=note))


def history(grades: ClassGrades, learner: str, question: str) -> list[Override]:
    """List the marks on one answer, oldest first, without the copies that record consent."""
    marks: dict[object, Override] = {}
    for one in grades.book.overrides(learner):
        if one.question == question:
            first = marks.setdefault(act := (one.at, one.who, one.points, one.why), one)
            marks[act] = one.model_copy(update={"id": first.id})
    return list(marks.values())


def marking(line: QuestionGrade, **decided: Any) -> Override:
    """Make an override, with a record of the answer and the question as they stand."""
    grade, question = line.grade, line.question
    return Override(
        question=question.id,
        max_points=question.spec.points,
        answer=grade.answer if grade else {},
        pasted=tuple(one.digest for one in grade.pasted) if grade else (),
        automatic=grade.result.points if grade else None,
        version=question.version,
        at=timestamp(),
        **decided,
    )


def points_with(
    start: float, items: Iterable[int], rubric: Mapping[int, RubricItem], worth: float
) -> float:
    """Add up rubric items. The sum stays between 0 and what the question is worth."""
    change = sum(rubric[one].points for one in set(items) if not rubric[one].is_deleted)
    return round(min(worth, max(0, start + change)), 4)


def _points(
    decision: Decision, question: Question, rubric: Mapping[int, RubricItem]
) -> float | None:
    worth = question.spec.points
    if decision.points is not None and decision.items:
        if any(one not in rubric or rubric[one].question != question.id for one in decision.items):
            raise LessonrunError("That rubric item is not one of this question's.")
        if any(rubric[one].is_deleted for one in decision.items):
            raise Stale("A rubric item that you chose has been deleted. Look again.")
        points = points_with(decision.start, decision.items, rubric, worth)
        if round(decision.points, 4) != points and 0 <= decision.points <= worth:
            raise Stale(f"The rubric has changed, and now gives {points:g}. Look again.")
    if decision.points is not None and not 0 <= decision.points <= worth:
        raise LessonrunError(f"Give from 0 to {worth:g} points.")
    return decision.points


def _lines(grades: ClassGrades, decision: Decision, seen: View) -> dict[str, QuestionGrade]:
    """Return the answers to mark: those named, and their teammates' that are marked alike."""
    lines = {}
    for learner in decision.learners:
        sheet = grades.of(learner, decision.question)
        if sheet is None or decision.question not in sheet.lines:
            raise Stale("A regrade has changed this answer. Reload the page.")
        lines[learner] = line = sheet.lines[decision.question]
        seen.require_still_true(View.of(grades, sheet, line, 0))
    for learner in () if decision.alone else decision.learners:
        for mate in (one.key for one in grades.teammates(learner) if one.key not in lines):
            sheet = grades.of(mate, decision.question)
            if sheet and (theirs := sheet.lines.get(decision.question)):
                is_alike = _says_the_same(theirs.override, lines[learner].override)
                lines |= {mate: theirs} if is_alike else {}
    return lines


def _require_same_group(own: Override, shown: Override | None) -> None:
    """Refuse a mark for a group that one of its members has left since the page listed it."""
    if shown is None or (own.points, own.comment) != (shown.points, shown.comment):
        raise Stale(
            f"{own.who} has marked some of these learners. They are now left out: look again."
        )


def _by_people(marks: Iterable[Override]) -> list[Override]:
    return [one for one in marks if not one.follows_rubric]


def _unseen(marks: Sequence[Override], seen: View) -> Override | None:
    return marks[-1] if marks and marks[-1].id > seen.last_override else None


def _says_the_same(one: Override | None, other: Override | None) -> bool:
    first, second = (
        mark and (mark.points, mark.comment, mark.items, mark.teaches or mark.pending)
        for mark in (one, other)
    )
    return first == second
