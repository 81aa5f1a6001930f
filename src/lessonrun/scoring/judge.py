"""Score one learner's work afresh, against the instructor's lesson."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from lessonrun.grading.gradebook.rows import Grade
from lessonrun.questions.cell_answer import CellAnswer, cell_of
from lessonrun.questions.judging import Question, score
from lessonrun.questions.kinds.code.kind import Code
from lessonrun.questions.marks import Evidence, note
from lessonrun.records.result import JUDGED, Result
from lessonrun.runner.plan import digest
from lessonrun.scoring.answer_key import Edition, Run
from lessonrun.scoring.code_marking import CodeMarker
from lessonrun.scoring.examples import Examples
from lessonrun.submission.attempts import Answer, Tries
from lessonrun.submission.cells.align import Alignment
from lessonrun.submission.read import Action, Work

_DRAFTS = {
    "counts": "Typed but not submitted, and graded as it stood",
    "left": "Changed after the attempt that was graded",
}
_LEFT_BEHIND = note(
    "warning",
    "Not in this file",
    "You sent your working notebook, which holds no answers. Send the hand-in file.",
)


class Marker:
    def __init__(self, edition: Edition, work: Work, run: Run, examples: Examples) -> None:
        self._edition, self._work, self._examples = edition, work, examples
        self._questions = questions = edition.lesson.questions
        self._actions: dict[str, list[Action]] = defaultdict(list)
        for action in work.actions or ():
            self._actions[action.question].append(action)
        self._aligned = Alignment(edition.slots, work.cells or (), edition.lesson)
        self._tries = {
            name: Tries.of(question, self._actions[name], self._aligned)
            for name, question in questions.items()
        }
        latest = {
            name: code
            for name, tries in self._tries.items()
            if (code := tries.latest_code(questions[name].spec))
        }
        self._code = CodeMarker(edition, self._aligned, latest, run)
        # Another tool's notebook has its manual answers in cells, and has no lesson id.
        in_forms = [
            name
            for name, one in questions.items()
            if not (cell_of(one.spec) or self._tries[name].answers)
            and (work.lesson_id or not isinstance(one.spec, CellAnswer))
        ]
        self._left_behind = in_forms if work.actions is None else []
        """The questions whose answers are in a journal that was not handed in."""

    def grades(self, earlier: Mapping[str, Grade]) -> dict[str, Grade]:
        """An earlier grade whose fingerprint still holds is not scored again."""
        grades: dict[str, Grade] = {}
        for name, question in self._questions.items():
            grades[name] = self._grade(question, grades, earlier.get(name))
        return grades

    def remarks(self) -> Iterator[str]:
        """What an instructor should know about how the grades came about."""
        yield from dict.fromkeys([*self._work.notes, *self._aligned.notes, *self._code.remarks])
        if self._left_behind:
            yield (
                "It is a working notebook, which holds no answer to "
                f"{', '.join(self._left_behind)}. Ask for the hand-in file."
            )
        for fate, remark in _DRAFTS.items():
            if names := [name for name, tries in self._tries.items() if tries.draft == fate]:
                yield f"{remark}: {', '.join(names)}."

    def _grade(self, question: Question, above: Mapping[str, Grade], known: Grade | None) -> Grade:
        name, spec, tries = question.id, question.spec, self._tries[question.id]
        evidence = self._evidence(question, above)
        learned_from = self._examples.latest(name, spec)
        fingerprint = digest(
            self._edition.prints[name],
            tries.answers,
            sorted(evidence.ran | evidence.passed),
            [above[other].fingerprint for other in evidence.results],
            learned_from,
            name in self._left_behind,
        )
        hints = min(sum(one.type == "hint" for one in self._actions[name]), len(spec.hints))
        holds = known and known.fingerprint == fingerprint and known.result["status"] != "broken"
        # The verdict on code also depends on the other cells. Their outputs are what is stored.
        if known and holds and not isinstance(spec, Code):
            return known.model_copy(update={"hints": hints})

        taught = replace(question, spec=self._examples.teach(name, spec))
        answer, result = tries.counting(taught, evidence, self._edition.lesson.settings.counts)
        details: Sequence[str] = ()
        if isinstance(spec, Code):
            result, details = self._code.checked(question, answer, result)
        attempts = 0 if result.status == "unanswered" else len(tries.answers[: spec.attempts])
        if name in self._left_behind:
            result = result.model_copy(
                update={"ai_feedback": (_LEFT_BEHIND,), "needs_review": True}
            )
        needs_review = result.needs_review or _ends_unreadable(
            taught, tries, answer, result, evidence
        )
        return Grade(
            answer=answer,
            result=result.to_json() | {"attempt": attempts, "needsReview": needs_review},
            attempts=attempts,
            hints=hints,
            details=tuple(details),
            learned_from=learned_from,
            fingerprint=fingerprint,
        )

    def _evidence(self, question: Question, above: Mapping[str, Grade]) -> Evidence:
        """A gate that opened for the learner stays open, whatever hidden cases or new keys say."""
        is_executed = self._work.cells is not None and isinstance(question.spec, CellAnswer)
        ran, passed, results = set(), set(), {}
        for name in question.spec.mentions():
            actions = self._actions[name]
            if name not in above:
                if is_executed or any(action.type == "ran" for action in actions):
                    ran.add(name)
                continue
            result = above[name].verdict
            if result.passed or result.points is None or any(a.told == "correct" for a in actions):
                passed.add(name)
            if result.status in JUDGED:
                results[name] = result
        return Evidence(frozenset(ran), frozenset(passed), results, run_code=self._code.observed)


def _ends_unreadable(
    question: Question, tries: Tries, answer: Answer, result: Result, evidence: Evidence
) -> bool:
    """A person can often read what we cannot, and a deferred question never told the learner."""
    if question.spec.feedback == "deferred" and not cell_of(question.spec):
        last = tries.answers[: question.spec.attempts][-1:]
        if last and last[0] is not answer:
            return score(question, last[0], evidence).status == "unreadable"
    return result.status == "unreadable"
