"""Grade one submission: settle whose variant it is, mark it, and let no fault become a zero."""

from collections.abc import Mapping
from dataclasses import dataclass

from lessonrun.course.roster import Learner
from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.rows import Grade, Submission
from lessonrun.questions.marks import Broken
from lessonrun.scoring.answer_key import Editions, Run
from lessonrun.scoring.examples import Examples
from lessonrun.scoring.judge import Marker
from lessonrun.submission.read import Work


@dataclass(frozen=True)
class Assessor:
    editions: Editions
    run: Run
    examples: Examples

    def assess(
        self, submission: Submission, work: Work, earlier: Mapping[str, Grade]
    ) -> tuple[Submission, dict[str, Grade]]:
        whose, doubt = self._whose_variant(submission.learner, work)
        try:
            edition = self.editions.of(whose)
            marker = Marker(edition, work, self.run, self.examples)
            grades, remarks = marker.grades({} if doubt else earlier), list(marker.remarks())
        except LessonrunError:  # The call is unusable, whatever the submission.
            raise
        except Exception as error:  # A bug of ours must not stop the rest of the class.
            cause = (
                str(error) if isinstance(error, Broken) else f"lessonrun failed on it: {error!r}."
            )
            return submission.model_copy(update={"problem": "broken", "remarks": (cause,)}), {}
        if doubt:
            common = self.editions.common.prints
            for name, grade in grades.items():
                is_varied = edition.prints[name] != common[name]
                if is_varied and grade.result["status"] in ("partial", "wrong"):
                    flagged = grade.result | {"needsReview": True}
                    grades[name] = grade.model_copy(update={"result": flagged, "fingerprint": ""})
        remarks = [*filter(None, [doubt]), *remarks]
        return submission.model_copy(update={"problem": None, "remarks": tuple(remarks)}), grades

    def _whose_variant(self, learner: Learner, work: Work) -> tuple[str | None, str | None]:
        """The learner's own, whatever the file says, unless it proves to be the common copy."""
        editions = self.editions
        if editions.stamp(None) in (None, work.stamp):
            return None, None
        for name in learner.aliases():
            if editions.stamp(name) == work.stamp:
                return name, None
        claim = f"the copy of {work.released_to!r}" if work.released_to else "not their copy"
        if work.released_to in learner.aliases():
            claim = "their copy, but with values that the lesson does not draw for them"
        doubt = f"It is {claim}, and was graded with the values of {learner.key!r}."
        if work.released_to and not learner.on_roster:
            doubt += (
                " If they are one person, give the --roster of the release, or rename the file."
            )
        return learner.key, doubt
