"""Grade one learner's submission on their own variant, and let no fault of ours become a zero."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lessonrun.course.people.learner import Learner
from lessonrun.course.people.matcher import Matcher
from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.outcomes import lacks_a_library
from lessonrun.grading.gradebook.rows import Receipt
from lessonrun.grading.shown import with_outputs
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
        self,
        receipt: Receipt,
        submission: Submission,
        earlier: Mapping[str, Grade],
        teammates: Sequence[Learner] = (),
    ) -> tuple[Receipt, dict[str, Grade]]:
        """Return the receipt with notes on the grading, and the grades: none if it is broken."""
        whose, doubt = self._whose_variant(receipt.learner, teammates, submission)
        options = ScoringOptions(
            discreet=True,
            for_markers=True,
            examples=self.examples,
            earlier=earlier,
            keep_executed=self.keep_executed,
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
            broken = {"problem": "broken", "remarks": (cause,), "inputs": ""}
            return receipt.model_copy(update=broken), {}
        top, grades = scored.from_the_top, dict(scored.grades)
        for name, question in key.lesson.questions.items():
            if not self.keep_executed:
                grades[name] = with_outputs(grades[name], question, submission, top)
            elif question.spec.marked_by_hand:
                grades[name] = earlier[name]
        if doubt:
            grades |= self._flagged_where_varied(key, grades)
        remarks = (*filter(None, [doubt]), *scored.notes)
        graded = {"problem": None, "remarks": remarks, "undrawn": tuple(sorted(key.lesson.undrawn))}
        is_broken = any(one.result.status == "broken" for one in grades.values())
        may_go_better = is_broken or (top and lacks_a_library(top))
        return receipt.model_copy(update=graded | ({"inputs": ""} if may_go_better else {})), grades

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
        self, learner: Learner, teammates: Sequence[Learner], submission: Submission
    ) -> tuple[str | None, str | None]:
        """Return whose variant to grade on, and any doubt: theirs, or a teammate's, or none."""
        if self.keys.stamp(None) in (None, submission.stamp):
            return None, None
        released_to, team = submission.released_to, [learner, *teammates]
        names = [name for one in team for name in one.aliases()]
        if released_to and Matcher(team).match(released_to).sure:
            names.append(released_to)
        for name in names:
            if self.keys.stamp(name) == submission.stamp:
                return name, None
        claim = f"the copy of {released_to!r}" if released_to else "not their copy"
        if released_to in names:
            claim = "their copy, but with values that the lesson does not draw for them"
        doubt = f"It is {claim}, and was graded with the values of {learner.key!r}."
        if released_to and not learner.on_roster:
            doubt += (
                " If they are one person, give the --roster of the release, or rename the file."
            )
        return learner.key, doubt
