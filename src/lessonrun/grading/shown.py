"""Put with each grade what its answer shows: outputs, tables and pictures."""

from collections.abc import Iterator, Sequence

from lessonrun.lesson.ids import without_marker
from lessonrun.questions.judging import Question
from lessonrun.records.grade import Grade
from lessonrun.records.shown import Shown
from lessonrun.runner.plan import Observations
from lessonrun.submission.model import Submission, SubmittedCell
from lessonrun.submission.pictures import without_inline_pictures, without_pictures


def with_outputs(
    grade: Grade, question: Question, submission: Submission, executed: Observations | None
) -> Grade:
    """Add what the answer's cells showed when they were graded, and what they were saved with."""
    spec = question.spec
    if not (spec.answer_cell or spec.marked_by_hand):
        return grade
    text = str(grade.answer.get(str(spec.answer_field)) or "")
    ran = [
        (step.source.strip(), outcome.outputs)
        for step, outcome in (executed.cells() if executed else ())
        if step.is_learners and step.name and step.name == spec.answer_cell
    ]
    # The attempt that counts at a code question may be an earlier one than the notebook has.
    is_what_ran = spec.marked_by_hand or any(source in text for source, _ in ran)
    cells = (
        list(answer_cells(submission.cells or (), question, text)) if spec.marked_by_hand else []
    )
    found = {
        "outputs": [one for _, outputs in ran if is_what_ran for one in outputs],
        "saved_outputs": [one for cell in cells if cell.kind == "code" for one in cell.shown],
        "cells": _as_cells(cells, text),
        "pasted": [one for cell in cells if cell.kind == "text" for one in cell.shown],
    }
    return grade.model_copy(update={name: tuple(shown) for name, shown in found.items()})


def _as_cells(cells: Sequence[SubmittedCell], text: str) -> list[Shown]:
    """Return an answer as code and Markdown, if it has Markdown and its cells hold all of it."""
    found = []
    for cell in cells:
        source = without_inline_pictures(cell.source).strip()
        if source in text:
            text = text.replace(source, "", 1)
            shown = without_marker(source) if cell.kind == "code" else without_pictures(source)
            found.append(
                Shown(kind="code" if cell.kind == "code" else "markdown", data=shown.strip())
            )
    is_whole = not text.strip() and any(one.kind == "markdown" for one in found)
    return ([one for one in found if one.data] or found[:1]) if is_whole else []


def to_show(grade: Grade) -> tuple[Sequence[Shown], Sequence[Shown]]:
    """Return the outputs from grading, and the saved ones if grading gave less than they show."""
    has_failed = not grade.outputs or any(one.kind == "error" for one in grade.outputs)
    drawn, saved = (
        sum(one.kind == "picture" for one in outputs)
        for outputs in (grade.outputs, grade.saved_outputs)
    )
    return grade.outputs, grade.saved_outputs if has_failed or saved > drawn else ()


def answer_cells(
    cells: Sequence[SubmittedCell], question: Question, text: str
) -> Iterator[SubmittedCell]:
    """Yield the cells that an answer's text was put together from, in the notebook's order.

    Where several cells read alike, as those with one pasted picture do, the nearest are taken.
    """
    markers = (question.spec.answer_cell, question.id)
    home = next((at for at, one in enumerate(cells) if one.marker and one.marker in markers), 0)
    others = [
        at for at, one in enumerate(cells) if one.kind == "question" and one.marker != question.id
    ]

    def distance(at: int) -> tuple[int, bool, int]:
        between = sum(min(at, home) < other < max(at, home) for other in others)
        return between, at < home, abs(at - home)

    rest, found = f"\n{text}\n", []
    for at in sorted(range(len(cells)), key=distance):
        source = f"\n{without_inline_pictures(cells[at].source).strip()}\n"
        is_own = cells[at].kind == "code" and cells[at].marker == markers[0] is not None
        if cells[at].kind != "question" and source.strip() and (is_own or source in rest):
            rest = rest.replace(source, "\n\n", 1)
            found.append(at)
    return (cells[at] for at in sorted(found))
