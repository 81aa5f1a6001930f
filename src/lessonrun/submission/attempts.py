"""A learner's tries at a question, and the one that counts."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, Self

from lessonrun.questions.cell_answer import cell_of
from lessonrun.questions.judging import Question, score
from lessonrun.questions.marks import Evidence, is_blank
from lessonrun.questions.spec import Spec
from lessonrun.records.result import JUDGED, Result
from lessonrun.submission.cells.align import Alignment
from lessonrun.submission.cells.outline import code_gist
from lessonrun.submission.progress import SUBMITTED
from lessonrun.submission.read import Action

Answer = dict[str, Any]

_COUNTED = (None, SUBMITTED, *JUDGED)
_MOST_COMPARED = 20
"""Where the best attempt counts and there is no limit, how many of the latest are looked at."""


@dataclass(frozen=True)
class Tries:
    answers: list[Answer]
    """Those that may count, oldest first."""
    draft: Literal["counts", "left"] | None = None
    """What became of something that was typed after the last press of Submit."""

    @classmethod
    def of(cls, question: Question, actions: Sequence[Action], aligned: Alignment) -> Self:
        spec, cell = question.spec, cell_of(question.spec)
        made = [one for one in actions if one.type == "attempt"]
        # Those that the learner was told used up an attempt, and their last one in any case.
        attempts = [one.answer for one in made if one.told in _COUNTED or one is made[-1]]
        written = aligned.answers.get(cell or question.id)
        in_notebook = [spec.answer_from(written)] if written and not spec.is_blank(written) else []
        if cell:
            attempts = [one for one in attempts if not spec.is_blank(_value(spec, one))]
            last = code_gist(str(_value(spec, attempts[-1]))) if attempts else None
            is_last_again = in_notebook and last == code_gist(aligned.bare_answers[cell])
            return cls((attempts[:-1] if is_last_again else attempts) + in_notebook)
        typed = [one for one in actions if one.type in ("draft", "shown", "attempt")][-1:]
        if not typed or typed[0].answer in attempts[-1:] or is_blank(typed[0].answer):
            return cls(attempts or in_notebook)
        # Where Submit gives no verdict, pressing it again adds nothing to what the form has saved.
        has_room = spec.feedback == "deferred" and len(attempts) < (spec.attempts or math.inf)
        if attempts and not has_room:
            return cls(attempts, "left")
        return cls([*attempts, typed[0].answer], "counts" if typed[0].type == "draft" else None)

    def latest_code(self, spec: Spec) -> str | None:
        values = [_value(spec, answer) for answer in self.answers] if cell_of(spec) else []
        return next((value for value in reversed(values) if isinstance(value, str)), None)

    def counting(
        self, question: Question, evidence: Evidence, counts: str
    ) -> tuple[Answer, Result]:
        """The last or the best attempt within the limit. With no verdict on any, the last."""

        def judged(answers: Sequence[Answer]) -> Iterator[tuple[Answer, Result]]:
            results = ((answer, score(question, answer, evidence)) for answer in answers)
            return (one for one in results if one[1].status in JUDGED or one[1].points is None)

        limit = question.spec.attempts
        # Only scoring shows whether a typed answer used up an attempt. Code always does.
        if limit and not cell_of(question.spec):
            newest_first = list(islice(judged(self.answers), limit))[::-1]
        else:
            wanted = _MOST_COMPARED if counts == "best" else 1
            newest_first = list(islice(judged(self.answers[:limit][::-1]), wanted))
        if not newest_first:
            last = self.answers[-1] if self.answers else {}
            return last, score(question, last, evidence)
        if counts != "best":
            return newest_first[0]
        # One that could not be scored might have been the best, so it is not passed over.
        return max(newest_first, key=lambda one: (one[1].points is None, one[1].points or 0))


def _value(spec: Spec, answer: Answer) -> Any:
    return answer.get(str(spec.answer_field))
