"""What the review page shows: for each question, groups of like answers, the doubtful first."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lessonrun.digests import digest
from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades, QuestionGrade
from lessonrun.grading.reports.answer_text import answer_text, highlighted, likeness
from lessonrun.questions.judging import Question
from lessonrun.questions.kinds.manual import Manual
from lessonrun.questions.kinds.written import Written
from lessonrun.render.markdown import markdown
from lessonrun.submission.model import Submission

_MOST_COMMENTS = 30


def overview(grades: ClassGrades) -> dict[str, Any]:
    waiting = Counter(
        name for sheet in grades for name, line in sheet.lines.items() if line.needs_review
    )
    questions = [
        {"id": name, "title": question.title, "waiting": waiting[name]}
        for name, question in grades.lesson.questions.items()
    ]
    return {"title": grades.lesson.title, "questions": questions}


def queue(grades: ClassGrades, question: Question) -> dict[str, Any]:
    spec = question.spec
    groups: dict[str, dict[str, Any]] = {}
    for sheet, line in _lines(grades, question.id):
        key = group_key(sheet, line)
        if key not in groups:
            groups[key] = {"key": key, "learners": [], **_card(sheet, line)}
        learner = sheet.receipt.learner
        groups[key]["learners"].append({"key": learner.key, "name": learner.name or learner.key})
    used = Counter(one.comment for one in grades.book.overrides() if one.question == question.id)
    criteria = spec.criteria if isinstance(spec, Written) else ()
    return {
        "promptHtml": markdown().render(spec.prompt),
        "guide": spec.guide if isinstance(spec, Manual) else None,
        "maxPoints": spec.points,
        "isCode": bool(spec.answer_cell),
        "weights": {one.id: -one.weight if one.absent else one.weight for one in criteria},
        "comments": [text for text in used if text][:_MOST_COMMENTS],
        "groups": sorted(groups.values(), key=_urgency),
    }


def notebook(submission: Submission | None) -> list[dict[str, Any]]:
    """A submission's cells. Those of questions are left empty, since their text is sealed."""
    cells = (submission and submission.cells) or ()
    return [one.model_dump() | ({"source": ""} if one.kind == "question" else {}) for one in cells]


def group_key(sheet: LearnerGrades, line: QuestionGrade) -> str:
    """Answers are marked together only if they read alike and stand alike."""
    override, spec = line.override, line.question.spec
    doubts = line.grade and line.grade.doubts
    marked = override and [override.points, override.comment, line.outdated]
    return digest(
        answer_key(sheet, line), marked or [line.points, line.needs_review, doubts], spec.points
    )


def answer_key(sheet: LearnerGrades, line: QuestionGrade) -> str:
    """Of what the marker saw, which must still be there when their mark arrives."""
    spec = line.question.spec
    if line.grade is None or (isinstance(spec, Manual) and spec.task):
        return digest(sheet.key, line.grade and line.grade.answer)
    return digest(likeness(spec, answer_text(spec, line.grade.answer)), line.grade.result.prompt)


def _lines(grades: ClassGrades, name: str) -> Iterator[tuple[LearnerGrades, QuestionGrade]]:
    return ((sheet, line) for sheet in grades if not (line := sheet.lines[name]).excused)


def _card(sheet: LearnerGrades, line: QuestionGrade) -> dict[str, Any]:
    spec, grade, override = line.question.spec, line.grade, line.override
    card = {
        "answerKey": answer_key(sheet, line),
        "points": line.points,
        "waiting": line.needs_review,
        "outdated": line.outdated,
        "override": override and override.model_dump(exclude={"answer", "learner"}),
    }
    if grade is None:
        return card | {"status": sheet.receipt.problem, "text": [], "criteria": []}
    result = grade.result
    quotes = [one.evidence for one in result.criteria if one.evidence]
    return card | {
        "status": "unmarked"
        if result.points is None and result.status != "broken"
        else result.status,
        "automatic": result.points,
        "ownPromptHtml": result.prompt != spec.prompt and markdown().render(result.prompt or ""),
        "text": highlighted(answer_text(spec, grade.answer), quotes),
        "criteria": [one.model_dump() for one in result.criteria],
        "remarks": [
            *grade.doubts,
            *(grade.details or [f"{r.title}: {r.text}" for r in result.ai_feedback]),
        ],
    }


def _urgency(card: dict[str, Any]) -> tuple[Any, ...]:
    """Within each tier, answers that meet the same criteria come together."""
    has_answer = "automatic" in card
    tier = 0 if card["waiting"] else 3 if not has_answer else 2 if card["override"] else 1
    pattern = [one["met"] for one in card["criteria"]]
    return tier, -len(card["learners"]), pattern, card["points"] or 0, card["text"]
