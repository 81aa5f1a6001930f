"""Grade one learner's submission on their own variant, and let no fault of ours become a zero."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from lessonrun.course.roster import Learner
from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.rows import Receipt
from lessonrun.questions.marks import Broken
from lessonrun.records.grade import Grade
from lessonrun.runner.plan import Execute
from lessonrun.scoring.answer_key import AnswerKey, AnswerKeys
from lessonrun.scoring.examples import Examples
from lessonrun.scoring.options import ScoringOptions
from lessonrun.scoring.score import score_submission
from lessonrun.submission.model import Submission

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Assessor:
    keys: AnswerKeys
    execute: Execute
    examples: Examples
    keep_executed: bool = False
    """Leave the grades of code questions as they are."""

    def assess(
        self, receipt: Receipt, submission: Submission, earlier: Mapping[str, Grade]
    ) -> tuple[Receipt, dict[str, Grade]]:
        """The receipt with notes on the grading, and the grades. There are none if it is broken."""
        whose, doubt = self._whose_variant(receipt.learner, submission)
        options = ScoringOptions(
            discreet=True, examples=self.examples, earlier=earlier, keep_executed=self.keep_executed
        )
        try:
            key = self.keys.of(whose)
            scored = score_submission(key, submission, self.execute, options)
        except LessonrunError:  # The call is unusable, whatever the submission.
            raise
        except Exception as error:  # A bug of ours must not stop the rest of the class.
            _log.debug("%s could not be graded", receipt.learner.key, exc_info=True)
            is_known = isinstance(error, Broken)
            cause = str(error) if is_known else f"lessonrun failed on it: {error!r}."
            return receipt.model_copy(update={"problem": "broken", "remarks": (cause,)}), {}
        grades = dict(scored.grades)
        if doubt:
            grades |= self._flagged_where_varied(key, grades)
        remarks = (*filter(None, [doubt]), *scored.notes)
        graded = {"problem": None, "remarks": remarks, "undrawn": tuple(sorted(key.lesson.undrawn))}
        return receipt.model_copy(update=graded), grades

    def _flagged_where_varied(
        self, key: AnswerKey, grades: Mapping[str, Grade]
    ) -> dict[str, Grade]:
        """Send to review what may be right for another variant, or was not in their copy."""
        return {
            name: grade.model_copy(
                update={
                    "result": grade.result.model_copy(update={"needs_review": True}),
                    "fingerprint": "",
                }
            )
            for name, grade in grades.items()
            if (
                key.digests[name] != self.keys.common.digests[name]
                and grade.result.status in ("partial", "wrong")
            )
            or (key.lesson.questions[name].spec.pool and grade.result.status == "unanswered")
        }

    def _whose_variant(
        self, learner: Learner, submission: Submission
    ) -> tuple[str | None, str | None]:
        """Whose variant to grade on, and any doubt. It is theirs, unless it is the common copy."""
        if self.keys.stamp(None) in (None, submission.stamp):
            return None, None
        for name in learner.aliases():
            if self.keys.stamp(name) == submission.stamp:
                return name, None
        released_to = submission.released_to
        claim = f"the copy of {released_to!r}" if released_to else "not their copy"
        if released_to in learner.aliases():
            claim = "their copy, but with values that the lesson does not draw for them"
        doubt = f"It is {claim}, and was graded with the values of {learner.key!r}."
        if released_to and not learner.on_roster:
            doubt += (
                " If they are one person, give the --roster of the release, or rename the file."
            )
        return learner.key, doubt
