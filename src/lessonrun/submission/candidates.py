"""The answers to a question that may count, including those for which Submit was never pressed."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from lessonrun.questions.cell_answer import essentials
from lessonrun.questions.marks import is_blank
from lessonrun.questions.spec import Spec
from lessonrun.submission.attempts import Attempt, QuestionHistory
from lessonrun.submission.cells.align import Written


@dataclass(frozen=True)
class Candidates:
    attempts: list[Attempt]
    """Those that may count, oldest first, including what counts without a press of Submit."""
    draft: Literal["counts", "left"] | None = None
    """What became of something that was typed after the last press of Submit."""


def code_of(spec: Spec, attempt: Attempt) -> str | None:
    """The code of an attempt at a question that is answered in a cell, unless there is none."""
    value = attempt.answer.get(str(spec.answer_field))
    return None if spec.is_blank(value) or not isinstance(value, str | int | float) else str(value)


def is_same_code(spec: Spec, one: str | None, other: str | None) -> bool:
    return (
        one is not None and other is not None and essentials(spec, one) == essentials(spec, other)
    )


def find_candidates(spec: Spec, history: QuestionHistory, written: Written | None) -> Candidates:
    # Their last attempt is judged in any case, since what kept it from a verdict may have gone.
    attempts = [one for one in history.attempts if one.may_count or one is history.attempts[-1]]
    in_notebook = []
    if written and not spec.is_blank(written.text):
        in_notebook = [Attempt(spec.answer_from(written.text), in_notebook=True)]
    if spec.answer_cell:
        field = str(spec.answer_field)
        attempts = [one for one in attempts if not spec.is_blank(one.answer.get(field))]
        last = code_of(spec, attempts[-1]) if attempts else None
        if written and in_notebook and is_same_code(spec, last, written.alone):
            in_notebook = [replace(attempts.pop(), answer=in_notebook[0].answer, in_notebook=True)]
        return Candidates(attempts + in_notebook)
    typed = history.latest
    if (
        typed is None
        or is_blank(typed.answer)
        or (attempts and typed.answer == attempts[-1].answer)
    ):
        return Candidates(attempts or in_notebook)
    # Where Submit gives no verdict, pressing it again adds nothing to what the form has saved.
    has_room = spec.feedback == "deferred" and len(attempts) < (spec.attempts or math.inf)
    if history.judged and not has_room:
        return Candidates(attempts, "left")
    return Candidates(
        [*attempts, Attempt(typed.answer)], "counts" if typed.type == "draft" else None
    )
