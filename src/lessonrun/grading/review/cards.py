"""Describe a question, an answer, and all of a learner's work, as the marking desk shows them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from markupsafe import Markup

from lessonrun.grading.gradebook.totals import ClassGrades, LearnerGrades
from lessonrun.grading.marking.criteria import described
from lessonrun.grading.marking.decisions import history
from lessonrun.grading.marking.rubric import items_of
from lessonrun.grading.reports.answer_text import answer_text, highlighted
from lessonrun.grading.reports.rich_grade import RichGrade
from lessonrun.grading.review.queue import Answer, groups
from lessonrun.grading.shown import answer_cells, to_show
from lessonrun.questions.judging import Question
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.questions.kinds.manual import Manual
from lessonrun.questions.kinds.written import Written
from lessonrun.records.grade import Override
from lessonrun.render.markdown import RichText
from lessonrun.render.outputs import as_html, learners_markdown
from lessonrun.submission.model import SubmittedCell
from lessonrun.submission.pictures import without_pictures

_MOST_COMMENTS = 30


def about_question(grades: ClassGrades, question: Question) -> dict[str, Any]:
    spec = question.spec
    criteria = spec.criteria if isinstance(spec, Written) else ()
    rich, guide = RichText(grades.lesson.pictures), spec.guide if isinstance(spec, Manual) else None
    key = None if spec.answer_cell else spec.key_answer()
    marks = (one for one in grades.book.overrides() if one.question == question.id)
    used = Counter(one.comment for one in marks if one.comment)
    return {
        "promptHtml": rich.block(spec.prompt),
        "guide": guide,
        "guideHtml": guide and rich.label(guide),
        "keyHtml": None
        if key is None or grades.lesson.variant
        else RichGrade(grades.lesson, spec).answer(answer_text(spec, spec.answer_from(key))),
        "maxPoints": spec.points,
        "isCode": bool(spec.answer_cell),
        "isTask": isinstance(spec, Manual) and spec.task,
        "canTeach": bool(prose_parts(spec)),
        "weights": {one.id: -one.weight if one.absent else one.weight for one in criteria},
        "points": {one.id: one.description or one.point for one in criteria},
        "comments": list(used)[:_MOST_COMMENTS],
        "rubric": rubric(grades, question.id),
    }


def rubric(grades: ClassGrades, question: str) -> list[dict[str, Any]]:
    shown = {"id", "text", "points", "counts_down"}
    return [one.model_dump(include=shown, by_alias=True) for one in items_of(grades, question)]


def whole_queue(grades: ClassGrades, question: Question) -> dict[str, Any]:
    """Describe a question, and each of its groups of answers in full."""
    cards = [
        {
            "key": group.first.group,
            "learners": [
                {"key": one.sheet.key, "name": one.sheet.receipt.learner.shown_name}
                for one in group.answers
            ],
            **card(grades, group.first),
            **({} if group.teaching_rank is None else {"teachingRank": group.teaching_rank}),
        }
        for group in groups(grades, question)
    ]
    return about_question(grades, question) | {"groups": cards}


def card(grades: ClassGrades, answer: Answer) -> dict[str, Any]:
    """Describe one answer and its current mark."""
    line, spec, grade = answer.line, answer.line.question.spec, answer.line.grade
    marked = {
        "answerKey": str(answer.view),
        "status": answer.status,
        "points": line.points,
        "waiting": line.needs_review,
        "outdated": line.outdated,
        "request": line.request and line.request.text,
        "override": line.override and mark(line.override),
    }
    if grade is None:
        notes = [*answer.sheet.receipt.notes, *answer.sheet.receipt.remarks]
        return marked | {"text": [], "criteria": [], "remarksHtml": list(map(Markup.escape, notes))}
    result, rich = grade.result, RichGrade(grades.lesson, spec, grade)
    # Where the scorer could not tell, the first remark only says so to the learner.
    told = result.ai_feedback[result.could_not_tell :]
    remarks = [*grade.doubts, *(grade.details or [f"{r.title}: {r.text}" for r in told])]
    if line.request:  # They may be asking about other work than was graded, as in a group.
        remarks += answer.sheet.receipt.notes
    text = without_pictures(answer.text).rstrip() if grade.pasted else answer.text
    stretches = highlighted(text, [one.evidence for one in result.criteria if one.evidence])
    outputs, saved = to_show(grade)
    return marked | {
        "automatic": result.points,
        "ownPromptHtml": result.prompt != spec.prompt and rich.prompt,
        "text": stretches,
        "textHtml": [rich.answer(stretch) for stretch, _ in stretches],
        "mathsHtml": rich.maths,
        "cellsHtml": as_html(grade.cells, grades.book.picture),
        "outputsHtml": as_html((*grade.pasted, *outputs), grades.book.picture),
        "savedOutputsHtml": as_html(saved, grades.book.picture),
        "criteria": [one.model_dump() | described(spec, one.id) for one in result.criteria],
        "remarks": remarks,
        "remarksHtml": list(map(rich.text, remarks)),
    }


def card_with_history(grades: ClassGrades, answer: Answer) -> dict[str, Any]:
    marks = history(grades, answer.sheet.key, answer.line.question.id)
    return card(grades, answer) | {
        "history": list(map(mark, marks)),
        "seen": answer.view.last_override,
    }


def mark(override: Override) -> dict[str, Any]:
    return override.model_dump(exclude={"answer", "learner"})


def about_learner(grades: ClassGrades, sheet: LearnerGrades) -> dict[str, Any]:
    """Sum up all of a learner's work."""
    return {
        "key": sheet.key,
        "name": sheet.receipt.learner.shown_name,
        "status": sheet.status,
        "points": sheet.points,
        "maxPoints": sheet.max_points,
        "file": sheet.receipt.file,
        "notes": sheet.notes(),
        "teammates": [one.shown_name for one in grades.teammates(sheet.key)],
        "questions": [
            {
                "id": name,
                "title": line.question.title,
                "points": line.points,
                "maxPoints": line.question.spec.points,
                "excused": line.excused,
                "waiting": line.needs_review,
                "marker": line.override and line.override.who,
                "comment": line.comment,
                "text": answer_text(line.question.spec, line.grade.answer, with_files=False)
                if line.grade
                else "",
            }
            for name, line in sheet.lines.items()
        ],
    }


def notebook(grades: ClassGrades, learner: str, question: str | None) -> Iterator[dict[str, Any]]:
    """Yield a learner's cells with their outputs, and say which are the answer to a question."""
    submission, sheet = grades.book.submission(learner), grades.of(learner)
    if not (submission and sheet):
        return
    cells, line = submission.cells or (), sheet.lines.get(question or "")
    text = line and line.grade and line.grade.answer.get(str(line.question.spec.answer_field))
    own = list(answer_cells(cells, line.question, str(text or ""))) if line else []
    for cell in cells:
        is_answer = any(cell is one for one in own) or (
            cell.kind == "question" and cell.marker == question
        )
        # A question's text is sealed.
        fields = cell.model_dump(exclude={"shown"}) | (
            {"source": ""} if cell.kind == "question" else {}
        )
        yield fields | {"html": _cell_html(grades, sheet, cell, cells), "isAnswer": is_answer}
    for name, file in submission.work.items():
        source = f"── {name} ──\n{file.text or ''}"
        yield {"kind": "code", "source": source, "html": _boxed(source, "code"), "isAnswer": False}


def _cell_html(
    grades: ClassGrades, sheet: LearnerGrades, cell: SubmittedCell, cells: Sequence[SubmittedCell]
) -> Markup:
    shown = cell.shown
    if cell.kind == "text":
        return learners_markdown(without_pictures(cell.source)) + as_html(
            shown, grades.book.picture
        )
    if cell.kind == "code":
        lines = (
            one for one in sheet.lines.values() if one.question.spec.answer_cell == cell.marker
        )
        ran = next((one.grade.outputs for one in lines if one.grade and cell.marker), ())
        return _boxed(cell.source, "code") + as_html(shown or ran, grades.book.picture)
    if (line := sheet.lines.get(cell.marker or "")) is None:
        return Markup()
    spec, rich = line.question.spec, RichGrade(grades.lesson, line.question.spec, line.grade)
    given = "" if spec.answer_cell or not line.grade else answer_text(spec, line.grade.answer)
    is_in_a_cell = spec.marked_by_hand and any(answer_cells(cells, line.question, given))
    return rich.prompt + (_boxed(rich.answer(given), "") if given and not is_in_a_cell else "")


def _boxed(text: str, kind: str) -> Markup:
    return Markup('<div class="answer {}">{}</div>').format(kind, text)
