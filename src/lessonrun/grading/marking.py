"""Score one learner's work afresh, against the instructor's lesson."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from lessonrun.grading.align import Alignment, align
from lessonrun.grading.code_marking import CodeMarker
from lessonrun.grading.edition import Edition, Run
from lessonrun.grading.examples import Examples
from lessonrun.grading.outline import code_gist
from lessonrun.grading.rows import Grade
from lessonrun.grading.work import Action, Work
from lessonrun.lesson.progress import SUBMITTED
from lessonrun.questions.cell_answer import CellAnswer, cell_of
from lessonrun.questions.code import Code
from lessonrun.questions.marks import Evidence
from lessonrun.questions.scoring import Question, score
from lessonrun.records.result import JUDGED, Result
from lessonrun.runner.program import digest

Answer = dict[str, Any]

_COUNTED = (None, SUBMITTED, *JUDGED)
_MOST_COMPARED = 20
"""Where the best attempt counts and there is no limit, how many of the latest are looked at."""


@dataclass(frozen=True)
class Marker:
    edition: Edition
    work: Work
    run: Run
    examples: Examples
    earlier: Mapping[str, Grade]
    """From the last run. One whose fingerprint still holds is not scored again."""

    def grades(self) -> dict[str, Grade]:
        grades: dict[str, Grade] = {}
        for name, question in self.edition.lesson.questions.items():
            grades[name] = self._grade(question, grades)
        return grades

    def remarks(self) -> list[str]:
        """What an instructor should know about how the grades came about."""
        found = [*self.work.notes, *self._aligned.notes, *self._code.remarks]
        questions = self.edition.lesson.questions
        in_forms = [name for name, one in questions.items() if not isinstance(one.spec, CellAnswer)]
        if self.work.actions is None and in_forms:
            found.append(
                f"It is a working notebook, which holds no answer to {', '.join(in_forms)}. "
                "Ask for the hand-in file."
            )
        if drafts := [name for name in in_forms if self._tries[name] and not self._attempts[name]]:
            found += [f"Typed but not submitted, and graded as it stood: {', '.join(drafts)}."] * (
                not self.work.notes
            )
        return list(dict.fromkeys(found))

    @cached_property
    def _actions(self) -> dict[str, list[Action]]:
        by_question = defaultdict(list)
        for action in self.work.actions or ():
            by_question[action.question].append(action)
        return by_question

    @cached_property
    def _attempts(self) -> dict[str, list[Answer]]:
        """Those that the learner was told used up an attempt, and their last one in any case."""
        found = {}
        for name in self.edition.lesson.questions:
            made = [one for one in self._actions[name] if one.type == "attempt"]
            found[name] = [one.answer for one in made if one.told in _COUNTED or one is made[-1]]
        return found

    @cached_property
    def _aligned(self) -> Alignment:
        return align(self.edition.slots, self.work.cells or (), self.edition.lesson)

    @cached_property
    def _tries(self) -> dict[str, list[Answer]]:
        """By question, the answers that may count, oldest first."""
        tries = {}
        for name, question in self.edition.lesson.questions.items():
            spec, attempts = question.spec, self._attempts[name]
            drafts = [one.answer for one in self._actions[name] if one.type in ("draft", "shown")]
            written = self._aligned.answers.get(cell_of(spec) or name)
            in_notebook = (
                [spec.answer_from(written)] if written and not spec.is_blank(written) else []
            )
            if cell_of(
                spec
            ):  # What is in the cell is one more attempt, unless it is the last again.
                is_new = not attempts or not _same_code(attempts[-1:], in_notebook)
                tries[name] = attempts + in_notebook if is_new else attempts[:-1] + in_notebook
            else:
                tries[name] = attempts or drafts[-1:] or in_notebook
        return tries

    @cached_property
    def _code(self) -> CodeMarker:
        latest = {
            name: code
            for name, question in self.edition.lesson.questions.items()
            for answer in self._tries[name]
            if cell_of(spec := question.spec)
            and isinstance(code := answer.get(str(spec.answer_field)), str)
            and not spec.is_blank(code)
        }
        return CodeMarker(self.edition, self._aligned, latest, self.run)

    def _grade(self, question: Question, above: Mapping[str, Grade]) -> Grade:
        name, tries = question.id, self._tries[question.id]
        evidence = self._evidence(question, above)
        learned_from = self.examples.latest(name, question.spec)
        fingerprint = digest(
            self.edition.prints[name],
            tries,
            sorted(evidence.ran),
            sorted(evidence.passed),
            [above[other].fingerprint for other in evidence.results],
            learned_from,
        )
        hints = sum(one.type == "hint" for one in self._actions[name])
        counts = {"hints": min(hints, len(question.spec.hints)), "learned_from": learned_from}
        known, is_code = self.earlier.get(name), isinstance(question.spec, Code)
        holds = known and known.fingerprint == fingerprint and known.result["status"] != "broken"
        if known and holds and not is_code:
            return known.model_copy(update=counts)
        taught = replace(question, spec=self.examples.teach(name, question.spec))
        answer, result = self._counting(taught, tries, evidence)
        details: Sequence[str] = ()
        if is_code:
            result, details = self._code.checked(question, answer, result)
        used = min(len(tries), question.spec.attempts or len(tries))
        attempts = used if result.status != "unanswered" else 0
        return Grade(
            answer=answer,
            result=result.model_copy(update={"attempt": attempts}).to_json(),
            attempts=attempts,
            details=tuple(details),
            fingerprint=fingerprint,
            **counts,
        )

    def _counting(
        self, question: Question, tries: Sequence[Answer], evidence: Evidence
    ) -> tuple[Answer, Result]:
        """The last or the best attempt within the limit. With no verdict on any, the last."""
        limit, is_best = question.spec.attempts, self.edition.lesson.settings.counts == "best"
        if limit and isinstance(question.spec, Code):  # Spare executing those that cannot count.
            tries, limit = (
                [t for t in tries if not question.spec.is_blank(t.get("code"))][:limit],
                None,
            )

        def judged(answers: Sequence[Answer]) -> Iterator[tuple[Answer, Result]]:
            for answer in answers:
                result = score(question, answer, evidence)
                if result.status in JUDGED or result.points is None:
                    yield answer, result

        if limit:
            found = list(islice(judged(tries), limit))[::-1]
        else:
            found = list(islice(judged(tries[::-1]), _MOST_COMPARED if is_best else 1))
        if not found:
            last = tries[-1] if tries else {}
            return last, score(question, last, evidence)
        # One that could not be scored might have been the best, so it is not passed over.
        return max(found, key=lambda one: is_best and (one[1].points is None, one[1].points or 0))

    def _evidence(self, question: Question, above: Mapping[str, Grade]) -> Evidence:
        """A gate that opened for the learner stays open, whatever hidden cases or new keys say."""
        mentioned = list(dict.fromkeys(question.spec.mentions()))
        is_executed = self.work.cells is not None and isinstance(question.spec, CellAnswer)
        ran = [
            name
            for name in mentioned
            if name not in above
            and (is_executed or any(a.type == "ran" for a in self._actions[name]))
        ]
        passed = [
            name
            for name in mentioned
            if name in above
            and (
                above[name].result["passed"]
                or above[name].result["points"] is None
                or any(action.told == "correct" for action in self._actions[name])
            )
        ]
        results = {
            name: above[name].verdict
            for name in mentioned
            if name in above and above[name].result["status"] in JUDGED
        }
        return Evidence(frozenset(ran), frozenset(passed), results, run_code=self._code.observed)


def _same_code(one: Sequence[Answer], other: Sequence[Answer]) -> bool:
    first, second = (
        [code_gist(str(v)) for a in answers for v in a.values()] for answers in (one, other)
    )
    return first == second
