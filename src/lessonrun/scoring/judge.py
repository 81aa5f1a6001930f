"""Judge a submission's answers, given what its code was seen to do. No kernel or disk is used."""

from bisect import bisect
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from lessonrun.digests import digest
from lessonrun.questions.authored import authored_texts
from lessonrun.questions.judging import Question, judge_answer
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.questions.marks import Evidence, note
from lessonrun.questions.suite import Observed
from lessonrun.records.grade import Grade
from lessonrun.records.result import JUDGED, Result
from lessonrun.render.markdown import may_have_markup
from lessonrun.runner.plan import Observations
from lessonrun.scoring import doubts
from lessonrun.scoring.answer_key import AnswerKey, Solution, judging_code
from lessonrun.scoring.answers import Answers
from lessonrun.scoring.options import ScoringOptions
from lessonrun.scoring.plan import reading_of
from lessonrun.scoring.readings import (
    WITH_EDITS,
    WITH_LATER_TRIES,
    WITHOUT_IMPORTS,
    WITHOUT_OTHER_TRIES,
    Reading,
)
from lessonrun.submission.attempts import (
    Attempt,
    contenders,
    counting_attempt,
    takes_best,
    was_free,
    within_limit,
)

_NO_ANSWER = Attempt({})
_LEFT_BEHIND = note(
    "warning",
    "Not in this file",
    "Your notebook was saved without its answers. Hand in again, and send the file that it names.",
)


@dataclass(frozen=True)
class Executed:
    """What came of a submission's plans."""

    readings: Mapping[Reading, Observations]
    solutions: Mapping[str, Solution]
    fault: str | None = None
    """Why they could not be executed."""


class Judge:
    """Judges the questions in the lesson's order, since each may depend on those above it."""

    def __init__(
        self, key: AnswerKey, answers: Answers, executed: Executed, options: ScoringOptions
    ) -> None:
        self._key, self._answers, self._executed, self._options = key, answers, executed, options
        self._counts = key.lesson.settings.counts
        self._evidence: dict[str, Evidence] = {}
        self._results: dict[tuple[str, Attempt, Reading | None], Result] = {}
        self._judged: dict[str, list[Attempt]] = {}
        self.counted: dict[str, Attempt] = {}
        """By question, the attempt that its grade is for."""
        self.grades: dict[str, Grade] = {}
        for name, question in key.lesson.questions.items():
            if options.only in (None, name):
                self._evidence[name] = options.evidence or self._evidence_for(question)
                self.grades[name] = self._earlier_grade(question) or self._grade(question)

    def result(
        self, question: Question, attempt: Attempt, reading: Reading | None = None
    ) -> Result:
        """The result of one attempt, by default under the reading that was planned for it."""
        reading = reading or reading_of(self._answers, question, attempt)
        if (asked := (question.id, attempt, reading)) not in self._results:
            self._results[asked] = self._judge(question, attempt, reading)
        return self._results[asked]

    def _judge(self, question: Question, attempt: Attempt, reading: Reading | None) -> Result:
        name, evidence = question.id, self._evidence_at(question, attempt)
        question = replace(question, spec=self._options.examples.teach(name, question.spec))
        if reading is None:
            return judge_answer(question, attempt.answer, evidence)
        if fault := self._executed.fault or self._lent_fault(name):
            return judge_answer(replace(question, fault=fault), attempt.answer, evidence)
        observed = self._observed(question, reading)
        if self._options.discreet:
            observed = replace(observed, secrets=self._key.hidden_cases_up_to(name))
        result = judge_answer(question, attempt.answer, replace(evidence, observed=observed))
        effects = {flaw.effect for flaw in self._executed.solutions[name].flaws}
        if result.passed or result.status not in JUDGED:
            return result
        # An answer that is tried by itself is often tried before the solution has been written.
        if "broken" in effects and not self._options.lend_solutions:
            blameless = replace(question, fault="The lesson's own solution does not run.")
            return judge_answer(blameless, attempt.answer, evidence)
        return _for_review(result) if effects - {"warning"} else result

    def _lent_fault(self, name: str) -> str | None:
        error = self._options.lend_solutions and self._executed.solutions[name].error
        return f"The lesson failed before it reached the answer: {error}." if error else None

    def _observed(self, question: Question, reading: Reading) -> Observed:
        name, observations = question.id, self._executed.readings[reading]
        own, others = list[str](), list[str]()
        for step, outcome in observations.cells(before=name):
            if outcome.error and step.is_learners:
                is_own = step.name == question.spec.answer_cell
                (own if is_own else others).append(outcome.error)
        solution = self._executed.solutions[name].cases
        errors = next(iter(own), None), next(reversed(others), None)
        return Observed(observations.cases[name], solution, *errors)

    def _grade(self, question: Question) -> Grade:
        name, spec = question.id, question.spec
        candidates = self._answers.candidates[name].attempts
        verdict = partial(self.result, question)
        attempt = counting_attempt(candidates, spec, self._counts, verdict)
        attempt = attempt or (candidates[-1] if candidates else _NO_ANSWER)
        reasons, details = list[str](), list[str]()
        if not (spec.answer_cell or verdict(attempt).passed):
            attempt, reasons = self._after_a_correction(question, attempt)
        free = (
            [one for one in within_limit(candidates, spec, verdict) if was_free(one, spec, verdict)]
            if prose_parts(spec)
            else []
        )
        if others := [one for one in free if one.answer != attempt.answer]:
            attempt, unsure = doubts.after_could_not_tell(spec, attempt, others, verdict)
            reasons += unsure
        elif prose_parts(spec):
            passed = verdict(attempt).passed
            reasons += doubts.after_a_guessed_pass(spec, attempt, candidates, passed=passed)
        self.counted[name], result = attempt, verdict(attempt)
        guess = self._answers.guessed_spelling(question, attempt)
        if guess and attempt.told != result.status:
            reasons.append(guess)
        if reading := reading_of(self._answers, question, attempt):
            result, reasons, details = self._weigh_code(question, attempt, reading)
        elif not (self._key.lesson.scorer and attempt.told_a_guess):
            reasons += doubts.promised_more(self._answers.told_credit(question, attempt), result)
        reasons += doubts.past_the_limit(self._answers.credit_past_limit(question), result)
        reasons += doubts.unfinished(spec, result)
        if result.status in ("wrong", "partial"):
            reasons += filter(None, [self._answers.earlier_version(question)])
        elif result.passed and attempt.told != "correct":
            reasons += filter(None, [self._answers.other_unit(question)])
        if result.points is None or (result.passed and attempt.told in ("wrong", "partial")):
            reasons += filter(None, [self._answers.other_wording(question)])
        if not result.passed and (lost := self._answers.lost_answer(question)):
            reasons.append(lost)
        if self._answers.is_left_behind(question):
            result = _for_review(result.model_copy(update={"ai_feedback": (_LEFT_BEHIND,)}))
        if unread := self._unreadable_end(question, attempt):
            reasons.append(f"Their last answer could not be read: {unread.ai_feedback[0].text}")
        if reasons:
            result = _for_review(result)
        spent = [one for one in candidates if one not in free][: spec.attempts]
        used = 0 if result.status == "unanswered" else len(spent)
        return Grade(
            answer=attempt.answer,
            result=result.model_copy(update={"attempt": used}),
            attempts=used,
            hints=self._hints(question),
            doubts=tuple(reasons),
            details=tuple(details),
            authored=self._authored(question),
            learned_from=self._options.examples.latest(name, spec),
            fingerprint=self._fingerprint(question),
        )

    def _after_a_correction(
        self, question: Question, counted: Attempt
    ) -> tuple[Attempt, list[str]]:
        """The attempt that counts, and any doubt, if the learner's copy judged it differently."""
        spent = self._answers.history.questions[question.id].spent[: question.spec.attempts]
        for one in spent:
            if one.told in ("wrong", "partial") and self.result(question, one).passed:
                return one, [doubts.MISLED]
        last = next(reversed(spent), counted)
        result = self.result(question, last)
        if last is not counted and last.told in JUDGED and result.status == "unreadable":
            return counted, [f"{doubts.OUTDATED} {result.ai_feedback[0].text}"]
        return counted, []

    def _weigh_code(
        self, question: Question, attempt: Attempt, reading: Reading
    ) -> tuple[Result, list[str], list[str]]:
        """The result of code that counts, the reasons to doubt it, and its failures in full."""
        result, suite = self.result(question, attempt, reading), question.spec.case_suite
        if self._executed.fault or suite is None:
            return result, [], []
        flaws = [
            f.text for f in self._executed.solutions[question.id].flaws if f.effect != "warning"
        ]
        if result.status == "broken":
            return result, [], flaws
        weighed = doubts.Doubts(question, self._answers, attempt)
        usual, reasons = result, list[str]()
        under = partial(self._under, question, attempt, reading)
        if (own := under(WITHOUT_IMPORTS)) and _merit(own) != _merit(result):
            reasons += weighed.imported(result, own)
            result, reading = own, WITHOUT_IMPORTS
        for other in (WITHOUT_OTHER_TRIES, WITH_LATER_TRIES):
            if (found := under(other)) and _merit(found) > max(_merit(result), _merit(usual)):
                reasons = weighed.other_tries(usual, found)
                result, reading = found, other
        observed = self._observed(question, reading)
        reasons += self._guessed(question, attempt, observed)
        if not result.passed:
            edited = under(WITH_EDITS)
            if edited and _merit(edited) > max(_merit(result), _merit(usual)):
                reasons.append(doubts.needs_edit(result, edited))
            reasons += weighed.obstacles(observed, self._executed.readings[reading])
        if disagreement := weighed.disagreement(result, observed):
            reasons.append(disagreement)
            result = result.model_copy(update={"ai_feedback": (doubts.NOTICE, *result.ai_feedback)})
        if result.passed:
            return result, reasons, []
        return result, [*reasons, *flaws], suite.failures(observed)

    def _under(
        self, question: Question, attempt: Attempt, planned: Reading, other: Reading
    ) -> Result | None:
        """The notebook's result under another reading, if there is such a reading of it."""
        has_it = not planned.cell and other in self._executed.readings
        return self.result(question, attempt, other) if has_it else None

    def _guessed(self, question: Question, attempt: Attempt, observed: Observed) -> list[str]:
        """A doubt if only hidden cases make an earlier attempt the best, so it may be a guess."""
        spec, suite = question.spec, question.spec.case_suite
        if not (suite and suite.hidden and takes_best(spec, self._counts)):
            return []
        last = contenders(self._answers.candidates[question.id].attempts, spec, self._counts)[0]
        reading = reading_of(self._answers, question, last)
        if last is attempt or reading is None or self.result(question, last).status not in JUDGED:
            return []
        latest = suite.credit_in_copy(self._observed(question, reading), None)
        return [doubts.GUESSED] if latest >= suite.credit_in_copy(observed, None) else []

    def _unreadable_end(self, question: Question, counted: Attempt) -> Result | None:
        """The last result, if a person should try to read what we could not."""
        spec, last = question.spec, [counted]
        if spec.feedback == "deferred" and not spec.answer_cell:  # The form may not have said so.
            last += self._answers.candidates[question.id].attempts[: spec.attempts][-1:]
        result = self.result(question, last[-1])
        return result if result.status == "unreadable" else None

    def _evidence_for(self, question: Question) -> Evidence:
        history, spec = self._answers.history, question.spec
        is_executed = self._answers.submission.cells is not None and (
            spec.answer_cell is not None or spec.marked_by_hand
        )
        mentioned = set(spec.mentions())
        above = mentioned & self.grades.keys()
        results = {name: self.grades[name].result for name in sorted(above)}
        return Evidence(
            ran=frozenset(name for name in mentioned - above if is_executed or name in history.ran),
            passed=frozenset(name for name in above if self._unlocks(name)),
            results={name: one for name, one in results.items() if one.status in JUDGED},
        )

    def _evidence_at(self, question: Question, attempt: Attempt) -> Evidence:
        """The evidence, with the answers that it draws on as they stood when it was submitted."""
        evidence, spec = self._evidence[question.id], question.spec
        if attempt.position is None or not evidence.results:
            return evidence
        results = dict(evidence.results)
        for name in (Counter(spec.mentions()) - Counter(spec.requires)).keys() & results.keys():
            judged = self._judged_attempts(name)
            if before := bisect(judged, attempt.position, key=lambda one: one.position or 0):
                results[name] = self.result(self._key.lesson.questions[name], judged[before - 1])
        return replace(evidence, results=results)

    def _judged_attempts(self, name: str) -> list[Attempt]:
        if name not in self._judged:
            question = self._key.lesson.questions[name]
            made = [] if question.spec.answer_cell else self._answers.history.questions[name].judged
            self._judged[name] = [
                one for one in made if self.result(question, one).status in JUDGED
            ]
        return self._judged[name]

    def _unlocks(self, name: str) -> bool:
        """Whether a question ever passed, or may have. New cases and keys lock nothing again."""
        result, question = self.grades[name].result, self._key.lesson.questions[name]
        if _lets_them_go_on(result) or result.points is None:
            return True
        if self._answers.history.questions[name].may_go_on:
            return True
        return any(
            one.told is None
            and self._can_judge(question, one)
            and _lets_them_go_on(self.result(question, one))
            for one in self._answers.candidates[name].attempts
        )

    def _can_judge(self, question: Question, attempt: Attempt) -> bool:
        return reading_of(self._answers, question, attempt) in (None, *self._executed.readings)

    def _earlier_grade(self, question: Question) -> Grade | None:
        known = (self._options.earlier or {}).get(question.id)
        # The verdict on code also depends on the other cells. Their outcomes are what is stored.
        if known is None or question.spec.case_suite:
            return known if self._options.keep_executed else None
        if known.fingerprint != self._fingerprint(question) or known.result.status == "broken":
            return None
        return known.model_copy(update={"hints": self._hints(question)})

    def _fingerprint(self, question: Question) -> str:
        if self._options.earlier is None:
            return ""
        name, evidence = question.id, self._evidence[question.id]
        attempts = self._answers.candidates[name].attempts
        return digest(
            judging_code(question.spec),
            self._key.digests[name],
            [
                (one.answer, one.position, one.told, self._answers.guessed_spelling(question, one))
                for one in attempts
            ],
            [self._answers.told_credit(question, one) for one in attempts],
            [self._answers.credit_past_limit(question), self._answers.earlier_version(question)],
            self._answers.other_unit(question),
            sorted(evidence.reached),
            [self.grades[other].fingerprint for other in evidence.results],
            self._options.examples.latest(name, question.spec),
            [self._answers.is_left_behind(question), self._answers.lost_answer(question)],
        )

    def _authored(self, question: Question) -> tuple[str, ...]:
        texts = authored_texts(question.spec) if self._key.lesson.settings.learner else ()
        return tuple(filter(may_have_markup, texts))

    def _hints(self, question: Question) -> int:
        return min(self._answers.history.questions[question.id].hints, len(question.spec.hints))


def _lets_them_go_on(result: Result) -> bool:
    return result.passed or result.could_not_tell


def _merit(result: Result) -> tuple[float, bool]:
    return result.points or 0, result.passed


def _for_review(result: Result) -> Result:
    return result.model_copy(update={"needs_review": True})
