"""What the review page shows: for each question, groups of like answers, the doubtful first."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lessonrun.grading.gradebook.totals import Line, Marks, Sheet
from lessonrun.grading.reports.answer_text import answer_text, highlighted, likeness
from lessonrun.questions.cell_answer import cell_of
from lessonrun.questions.judging import Question
from lessonrun.questions.kinds.manual import Manual
from lessonrun.questions.kinds.written import Written
from lessonrun.render.markdown import markdown
from lessonrun.runner.plan import digest

_MOST_COMMENTS = 30


def overview(marks: Marks) -> dict[str, Any]:
    waiting = Counter(
        name for sheet in marks for name, line in sheet.lines.items() if line.needs_review
    )
    questions = [
        {"id": name, "title": question.title, "waiting": waiting[name]}
        for name, question in marks.lesson.questions.items()
    ]
    return {"title": marks.lesson.title, "questions": questions}


def queue(marks: Marks, question: Question) -> dict[str, Any]:
    spec = question.spec
    groups: dict[str, dict[str, Any]] = {}
    for sheet, line in _lines(marks, question.id):
        key = group_key(sheet, line)
        if key not in groups:
            groups[key] = {"key": key, "learners": [], **_card(sheet, line)}
        learner = sheet.submission.learner
        groups[key]["learners"].append({"key": learner.key, "name": learner.name or learner.key})
    used = Counter(one.comment for one in marks.book.overrides() if one.question == question.id)
    criteria = spec.criteria if isinstance(spec, Written) else ()
    return {
        "promptHtml": markdown().render(spec.prompt),
        "guide": spec.guide if isinstance(spec, Manual) else None,
        "maxPoints": spec.points,
        "isCode": bool(cell_of(spec)),
        "weights": {one.id: -one.weight if one.absent else one.weight for one in criteria},
        "comments": [text for text in used if text][:_MOST_COMMENTS],
        "groups": sorted(groups.values(), key=_urgency),
    }


def group_key(sheet: Sheet, line: Line) -> str:
    """Answers are marked together only if they read alike and stand alike."""
    override, spec = line.override, line.question.spec
    marked = override and [override.points, override.comment, line.outdated]
    return digest(answer_key(sheet, line), marked or [line.points, line.needs_review], spec.points)


def answer_key(sheet: Sheet, line: Line) -> str:
    """Of what the marker saw, which must still be there when their mark arrives."""
    spec = line.question.spec
    if line.grade is None or (isinstance(spec, Manual) and spec.task):
        return digest(sheet.key, line.grade and line.grade.answer)
    return digest(likeness(spec, answer_text(spec, line.grade.answer)), line.grade.result["prompt"])


def _lines(marks: Marks, name: str) -> Iterator[tuple[Sheet, Line]]:
    return ((sheet, line) for sheet in marks if not (line := sheet.lines[name]).excused)


def _card(sheet: Sheet, line: Line) -> dict[str, Any]:
    spec, grade, override = line.question.spec, line.grade, line.override
    card = {
        "answerKey": answer_key(sheet, line),
        "points": line.points,
        "waiting": line.needs_review,
        "outdated": line.outdated,
        "override": override and override.model_dump(exclude={"answer", "learner"}),
    }
    if grade is None:
        return card | {"status": sheet.submission.problem, "text": [], "criteria": []}
    result = grade.verdict
    quotes = [one.evidence for one in result.criteria if one.evidence]
    return card | {
        "status": "unmarked"
        if result.points is None and result.status != "broken"
        else result.status,
        "automatic": result.points,
        "ownPromptHtml": result.prompt != spec.prompt and markdown().render(result.prompt or ""),
        "text": highlighted(answer_text(spec, grade.answer), quotes),
        "criteria": [one.model_dump() for one in result.criteria],
        "remarks": grade.details or [f"{one.title}: {one.text}" for one in result.ai_feedback],
    }


def _urgency(card: dict[str, Any]) -> tuple[Any, ...]:
    """Within each tier, answers that meet the same criteria come together."""
    has_answer = "automatic" in card
    tier = 0 if card["waiting"] else 3 if not has_answer else 2 if card["override"] else 1
    pattern = [one["met"] for one in card["criteria"]]
    return tier, -len(card["learners"]), pattern, card["points"] or 0, card["text"]
