"""The reasons for which a verdict is put before a person. None of them earns a point."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from rapidfuzz import fuzz

from lessonrun.questions.judging import Question
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.questions.kinds.roleplay.kind import Roleplay
from lessonrun.questions.marks import note
from lessonrun.questions.respelling import texts_in
from lessonrun.questions.spec import Spec
from lessonrun.questions.suite import Observed
from lessonrun.records.result import JUDGED, Result
from lessonrun.runner.plan import Observations
from lessonrun.scoring.answers import Answers
from lessonrun.submission.attempts import Attempt
from lessonrun.submission.candidates import code_of, is_same_code

NOTICE = note(
    "warning",
    "Not as in your session",
    "The notebook that you handed in, run from the top, gives another result than you saw when "
    "you checked this. Your instructor will look at it.",
)
GUESSED = (
    "Only hidden cases make this earlier attempt the best, so it may be one of several guesses."
)
MISLED = (
    "This earlier attempt is right, but their journal says that they were told otherwise and tried "
    "again. It was given. Was the key corrected after the release, or the scorer changed?"
)
OUTDATED = "Their last answer fitted their copy, and does not fit the question as it is now:"

_FOR_WANT_OF_SOMETHING = {"NameError", "ImportError", "OSError"}
_COPIED = 85
_ROUNDING = 1e-3
"""The points in a journal are rounded."""


@dataclass(frozen=True)
class Doubts:
    """The attempt that counts, held against what the learner was told."""

    question: Question
    answers: Answers
    attempt: Attempt

    def disagreement(self, result: Result, observed: Observed) -> str | None:
        """Both outcomes, if the learner was told otherwise for any reason but the lesson's own.

        Hidden cases, and cases that have changed since the copy was released, explain themselves.
        """
        checks, last = self._checks(), self._within_limit()[-1:]
        suite = self.question.spec.case_suite
        if not (last and suite) or (result.passed and last[0].told_credit == 1):
            return None
        least, most = 0.0, 0.0
        if result.status in JUDGED:
            copy = self.answers.suite_in_copy(self.question.id)
            least, most = suite.credit_in_copy(observed, copy)
        told = max([*checks, *last], key=lambda one: one.told_credit or 0)
        if (told.told_credit or 0) <= most + _ROUNDING:
            # They may have mended a file since, which is no surprise unless attempts are limited.
            may_be_mended = "files" in self.attempt.answer and not self.question.spec.attempts
            if may_be_mended or not (checks and (checks[-1].told_credit or 0) < least == 1):
                return None
            told = checks[-1]
        credit = told.told_credit
        then = "passed" if credit == 1 else f"earned {credit:.0%}" if credit else "failed"
        when = "in their session" if told in checks else "when last checked, and has changed since"
        return f"It {then} {when}. Run from the top, it {_outcome(result)}."

    def other_tries(self, usual: Result, better: Result) -> list[str]:
        """A doubt about taking the best of several tries, unless the journal bears that out."""
        if any(one.told_credit for one in self._within_limit()[-1:] if one in self._checks()):
            return []
        return [
            f"The notebook has another try at it, or scratch work that changes the lesson's data. "
            f"At best it {_outcome(better)}, which was given. As it stands, it {_outcome(usual)}."
        ]

    def imported(self, usual: Result, own: Result) -> list[str]:
        """A doubt about leaving out an import that takes the answer's place."""
        if self._checks():  # Then `disagreement` can tell.
            return []
        return [
            f"An import in another cell takes the place of their answer. Their own code "
            f"{_outcome(own)}, which was given. With the import it {_outcome(usual)}."
        ]

    def obstacles(self, observed: Observed, observations: Observations) -> list[str]:
        """A doubt if the code may have failed only because this machine is not the learner's."""
        if self._checks():  # Then `disagreement` can tell.
            return []
        if self.question.id in self.answers.submission.only_in_session:
            return ["When they handed in, it used a name from a cell that they had deleted."]
        cells = [one for one in observations.cells(before=self.question.id) if one[0].is_learners]
        causes = [error for _, outcome in cells for error in outcome.obstacles[:1]]
        causes += [
            f"a cell that asks for input did not finish ({outcome.error})"
            for step, outcome in cells
            if "input(" in step.source and not outcome.finished
        ]
        causes += [case.shown for case in observed.cases if "ImportError" in case.raised]
        is_wanting = any(_FOR_WANT_OF_SOMETHING & set(case.raised) for case in observed.cases)
        if not (causes and is_wanting):
            return []
        return [f"It may have failed only for want of something that is not here: {causes[-1]}"]

    def _within_limit(self) -> list[Attempt]:
        attempts = self.answers.history.questions[self.question.id].attempts
        return [one for one in attempts if one.told in JUDGED][: self.question.spec.attempts]

    def _checks(self) -> list[Attempt]:
        """The presses of Submit that were for this very code."""
        spec = self.question.spec
        versions = [code_of(spec, self.attempt)]
        if self.attempt.in_notebook and (
            written := self.answers.alignment.written.get(self.question.id)
        ):
            versions += [written.alone, *written.cells]
        return [
            one
            for one in self._within_limit()
            if any(is_same_code(spec, code_of(spec, one), version) for version in versions)
        ]


def promised_more(told_credit: float | None, result: Result) -> list[str]:
    """A doubt if an answer in a form earns less than the learner was shown, as after a new key."""
    shown = (told_credit or 0) * result.max_points
    if result.points is None or shown <= result.points + _ROUNDING * result.max_points:
        return []
    return [
        f"Their journal says that they were told it earned {round(shown, 2):g}. It now "
        f"{_outcome(result)}. Was the question corrected after the release, or the scorer changed?"
    ]


def unfinished(spec: Spec, result: Result) -> list[str]:
    """A doubt if a conversation stops before its end, and so earns nothing."""
    if not (isinstance(spec, Roleplay) and "finalSentiment" in result.fields):
        return []
    return [] if result.status in JUDGED else ["They stopped before the conversation was over."]


def past_the_limit(told_credit: float | None, result: Result) -> list[str]:
    """A doubt if their copy took more attempts than the lesson allows, and one may earn more."""
    if not promised_more(told_credit, result):
        return []
    return [
        "Their journal has more attempts than the question allows, and the last may earn more. "
        "Was the limit lowered after the release?"
    ]


def after_could_not_tell(
    spec: Spec, counted: Attempt, unsure: Sequence[Attempt], verdict: Callable[[Attempt], Result]
) -> tuple[Attempt, list[str]]:
    """Return the attempt that counts, and any doubt, given others that the scorer could not judge.

    The learner was promised that a person would read those, and may have been shown the points.
    """
    right = next((one for one in unsure if verdict(one).passed), None)
    if not verdict(counted).passed:
        if right:
            return right, ["They changed this answer when the scorer could not tell. It was given."]
        open_ones = [one for one in unsure if verdict(one).could_not_tell]
        return counted, list(map(_not_judged, open_ones))
    if right is None and (spec.attempts or _copies_a_point(spec, counted)):
        return counted, [_shown_the_points(unsure[0])]
    return counted, []


def after_a_guessed_pass(
    spec: Spec, counted: Attempt, attempts: Sequence[Attempt], *, passed: bool
) -> list[str]:
    """Doubt the answer that replaced one, if it fails or repeats a point that they were shown."""
    earlier = takewhile(lambda one: one is not counted, attempts)
    guesses = [one for one in earlier if one.told_a_guess and one.answer != counted.answer]
    if not passed:
        return list(map(_not_judged, guesses))
    return [_shown_the_points(guesses[0])] if guesses and _copies_a_point(spec, counted) else []


def _not_judged(other: Attempt) -> str:
    return f"The scorer could not judge another try: {_said(other)}"


def _shown_the_points(earlier: Attempt) -> str:
    return f"They may have been shown the points. Before that: {_said(earlier)}"


def _said(attempt: Attempt) -> str:
    return f"“{' / '.join(texts_in(attempt.answer))}”"


def _copies_a_point(spec: Spec, attempt: Attempt) -> bool:
    said = _said(attempt).lower()
    points = (claim.point for part in prose_parts(spec).values() for claim in part.claims())
    return any(fuzz.partial_ratio(point.lower(), said) >= _COPIED for point in points if point)


def needs_edit(restored: Result, edited: Result) -> str:
    return (
        f"With their edit to a read-only cell it {_outcome(edited)}. "
        f"With the lesson's cell it {_outcome(restored)}."
    )


def _outcome(result: Result) -> str:
    if result.points is None or result.status not in JUDGED:
        return f"is {result.status}"
    return f"earns {round(result.points, 2):g} of {result.max_points:g}"
