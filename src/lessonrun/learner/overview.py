"""What the forms and the progress panel show, worked out from the journal."""

from typing import Any

from lessonrun.learner.answer_cells import AnswerCells
from lessonrun.learner.handing_in import last_hand_in
from lessonrun.learner.served import ServedWorkbook
from lessonrun.learner.served_overview import about_class, about_question, with_marks
from lessonrun.learner.views import as_html
from lessonrun.learner.workbook import Workbook
from lessonrun.lesson.notebook import section_of
from lessonrun.questions.judging import Question
from lessonrun.questions.keyless import maths_in
from lessonrun.questions.marks import Evidence
from lessonrun.questions.respelling import texts_in
from lessonrun.questions.source import offers_in
from lessonrun.render.maths import typeset
from lessonrun.submission.corrections import GIVEN_BACK
from lessonrun.submission.progress import shown_result
from lessonrun.submission.standing import standings, summary

Book = Workbook[AnswerCells]


def overview(book: Book) -> dict[str, Any]:
    with book.lock:
        progress, changed = book.progress(), book.changed_questions()
        evidence = progress.evidence()
        in_cells = (one for one in book.questions.values() if one.spec.answer_cell)
        written = [question.id for question in in_cells if book.cells.has_work(question)]
        rows = standings(progress, written, changed)
        found: dict[str, Any] = {
            "entries": sum(1 + bool(one.number) for one in book.entries()),
            "questions": {
                name: _state(book, question, evidence, has_changed=name in changed)
                for name, question in book.questions.items()
            },
            "progress": {
                "rows": [
                    row.model_dump(by_alias=True)
                    | {
                        "html": as_html(
                            book.opened.rich, book.questions[row.name].spec, [row.title, row.answer]
                        )
                    }
                    for row in rows
                ],
                "summary": summary(rows),
                "handIn": last_hand_in(book),
                "preview": book.opened.is_authors,
            },
        }
        if isinstance(book, ServedWorkbook):
            panel = found["progress"]
            panel |= with_marks(book, panel["rows"]) | {"server": about_class(book)}
            for name, state in found["questions"].items():
                state |= about_question(book, name)
        return found


def _state(
    book: Book, question: Question, evidence: Evidence, *, has_changed: bool
) -> dict[str, Any]:
    progress, spec = book.progress(), question.spec
    own, last = progress.history.questions[question.id], progress.last_attempt(question.id)
    is_given_back = bool(own.latest and own.latest.told == GIVEN_BACK)
    return {
        "answer": own.answer,
        "result": None if is_given_back else shown_result(last) or None,
        "resultIsForAnswer": bool(last and last.answer == own.answer),
        "codeHasChanged": has_changed and bool(last and last.was_spent),
        "givenBack": is_given_back,
        "attemptsLeft": book.attempts_left(question.id),
        "html": as_html(book.opened.rich, spec, texts_in(shown_result(last).get("aiFeedback"))),
        "typeset": {
            text: {"html": typeset(one)} if isinstance(one, str) else {"trouble": str(one)}
            for text, one in maths_in(spec.view(), own.answer).items()
        },
        "hints": [book.opened.rich.block(hint) for hint in spec.hints[: own.hints]],
        "hintsLeft": len(spec.hints[own.hints :]),
        "waitsFor": [_step(book, name) for name in spec.requires if name not in evidence.reached],
        "offered": {
            f"{source.question}.{source.field}": [*source.texts(evidence)]
            for source in offers_in(spec.view())
        },
    }


def _step(book: Book, name: str) -> dict[str, Any]:
    """Something that a locked question waits for, without the id that a learner never sees."""
    if name in book.questions:
        text = f"pass “{book.questions[name].title}”"
        if book.attempts_left(name) == 0:
            text += ". It has no attempts left, so ask your instructor"
        return {"name": name, "text": text, "isCell": False}
    names = book.opened.names
    section = name in names and section_of(book.opened.notebook["cells"], names.index(name))
    text = f"run the code under “{section}”" if section else "run its code cell"
    return {"name": name, "text": text, "isCell": True}
