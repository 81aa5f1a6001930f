"""What the review page shows: for each question, groups of like answers, the doubtful first."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lessonrun.digests import digest
from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades, QuestionGrade
from lessonrun.grading.reports.answer_text import answer_text, highlighted, likeness
from lessonrun.grading.reports.rich_grade import RichGrade
from lessonrun.lesson.model import Lesson
from lessonrun.prose.scorers.marked import most_telling
from lessonrun.questions.judging import Question
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.questions.kinds.manual import Manual
from lessonrun.questions.kinds.written import Written
from lessonrun.render.markdown import RichText
from lessonrun.submission.model import Submission

_MOST_COMMENTS = 30
_MOST_RANKED = 5
_MOST_COMPARED = 300


def overview(grades: ClassGrades) -> dict[str, Any]:
    """List the lesson's questions, each with the number of answers that await review."""
    waiting = Counter(
        name
        for learner_grades in grades
        for name, question_grade in learner_grades.lines.items()
        if question_grade.needs_review
    )
    questions = [
        {"id": name, "title": question.title, "waiting": waiting[name]}
        for name, question in grades.lesson.questions.items()
    ]
    return {"title": grades.lesson.title, "questions": questions}


def queue(grades: ClassGrades, question: Question) -> dict[str, Any]:
    """Return a question's details and its groups of like answers, the most urgent first."""
    spec = question.spec
    groups: dict[str, dict[str, Any]] = {}
    for learner_grades, question_grade in _question_grades(grades, question.id):
        key = group_key(learner_grades, question_grade)
        if key not in groups:
            card = _card(grades.lesson, learner_grades, question_grade)
            groups[key] = {"key": key, "learners": [], **card}
        learner = learner_grades.receipt.learner
        groups[key]["learners"].append({"key": learner.key, "name": learner.name or learner.key})
    if prose_parts(spec):
        _rank_by_teaching(list(groups.values()))
    used = Counter(one.comment for one in grades.book.overrides() if one.question == question.id)
    criteria = spec.criteria if isinstance(spec, Written) else ()
    rich, guide = RichText(grades.lesson.pictures), spec.guide if isinstance(spec, Manual) else None
    return {
        "promptHtml": rich.block(spec.prompt),
        "guide": guide,
        "guideHtml": guide and rich.label(guide),
        "maxPoints": spec.points,
        "isCode": bool(spec.answer_cell),
        "weights": {one.id: -one.weight if one.absent else one.weight for one in criteria},
        "points": {one.id: one.description or one.point for one in criteria},
        "comments": [text for text in used if text][:_MOST_COMMENTS],
        "groups": sorted(groups.values(), key=_urgency),
    }


def notebook(submission: Submission | None) -> list[dict[str, Any]]:
    """Return a submission's cells. Question cells are left empty, since their text is sealed."""
    cells = (submission and submission.cells) or ()
    shown = [one.model_dump() | ({"source": ""} if one.kind == "question" else {}) for one in cells]
    files = submission.work.items() if submission else ()
    return shown + [{"kind": "code", "source": f"── {n} ──\n{one.text or ''}"} for n, one in files]


def group_key(learner_grades: LearnerGrades, question_grade: QuestionGrade) -> str:
    """Return a key shared by answers that read alike and have the same mark so far.

    Such answers are marked together.
    """
    override, spec = question_grade.override, question_grade.question.spec
    doubts = question_grade.grade and question_grade.grade.doubts
    marked = override and [override.points, override.comment, question_grade.outdated]
    return digest(
        answer_key(learner_grades, question_grade),
        marked or [question_grade.points, question_grade.needs_review, doubts],
        spec.points,
    )


def answer_key(learner_grades: LearnerGrades, question_grade: QuestionGrade) -> str:
    """Hash the answer as the marker sees it, to detect a change before their mark arrives."""
    spec = question_grade.question.spec
    if question_grade.grade is None or (isinstance(spec, Manual) and spec.task):
        return digest(learner_grades.key, question_grade.grade and question_grade.grade.answer)
    return digest(
        likeness(spec, answer_text(spec, question_grade.grade.answer)),
        question_grade.grade.result.prompt,
    )


def _question_grades(
    grades: ClassGrades, name: str
) -> Iterator[tuple[LearnerGrades, QuestionGrade]]:
    return (
        (learner_grades, question_grade)
        for learner_grades in grades
        if (question_grade := learner_grades.lines.get(name)) and not question_grade.excused
    )


def _card(
    lesson: Lesson, learner_grades: LearnerGrades, question_grade: QuestionGrade
) -> dict[str, Any]:
    """Describe one answer and its current mark, as the review page shows them."""
    spec = question_grade.question.spec
    grade, override = question_grade.grade, question_grade.override
    card = {
        "answerKey": answer_key(learner_grades, question_grade),
        "points": question_grade.points,
        "waiting": question_grade.needs_review,
        "outdated": question_grade.outdated,
        "override": override and override.model_dump(exclude={"answer", "learner"}),
    }
    if grade is None:
        return card | {"status": learner_grades.receipt.problem, "text": [], "criteria": []}
    result = grade.result
    # Where the scorer could not tell, the first remark only says so to the learner.
    told = result.ai_feedback[result.could_not_tell :]
    quotes = [one.evidence for one in result.criteria if one.evidence]
    rich, text = RichGrade(lesson, spec, grade), answer_text(spec, grade.answer)
    remarks = [*grade.doubts, *(grade.details or [f"{r.title}: {r.text}" for r in told])]
    return card | {
        "status": "unmarked"
        if result.points is None and result.status != "broken"
        else result.status,
        "automatic": result.points,
        "ownPromptHtml": result.prompt != spec.prompt and rich.prompt,
        "text": (stretches := highlighted(text, quotes)),
        "textHtml": [rich.answer(stretch) for stretch, _ in stretches],
        "mathsHtml": rich.maths,
        "criteria": [one.model_dump() for one in result.criteria],
        "remarks": remarks,
        "remarksHtml": list(map(rich.text, remarks)),
    }


def _rank_by_teaching(cards: list[dict[str, Any]]) -> None:
    """Number the few waiting answers whose marks would tell the scorer most about the others."""
    marked = [card for card in cards if card["override"]][:_MOST_COMPARED]
    waiting = [card for card in cards if card["waiting"] and not card["override"]][:_MOST_COMPARED]
    texts = ["".join(text for text, _ in card["text"]) for card in (*marked, *waiting)]
    sizes = [0] * len(marked) + [len(card["learners"]) for card in waiting]
    for rank, at in enumerate(most_telling(texts, sizes, _MOST_RANKED)):
        waiting[at - len(marked)]["teachingRank"] = rank


def _urgency(card: dict[str, Any]) -> tuple[Any, ...]:
    """Return a sort key that puts groups awaiting review first, and larger groups before smaller.

    Those that teach most lead. Among the rest, answers that meet the same criteria come together.
    """
    has_answer = "automatic" in card
    tier = 0 if card["waiting"] else 3 if not has_answer else 2 if card["override"] else 1
    pattern = [one["met"] for one in card["criteria"]]
    return (
        tier,
        card.get("teachingRank", _MOST_RANKED),
        -len(card["learners"]),
        pattern,
        card["points"] or 0,
        card["text"],
    )
