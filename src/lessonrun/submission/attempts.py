"""A learner's attempts at each question, and which of them counts.

The forms, `score` and `grade` all decide that here. The forms go by the verdicts in the journal,
and the others by verdicts that they reach afresh.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, Protocol

from lessonrun.questions.spec import Spec
from lessonrun.records.journal import Entry
from lessonrun.records.result import JUDGED
from lessonrun.submission.model import Action

SUBMITTED = "submitted"
"""The status, in a journal, of an answer whose verdict is deferred."""
MOVED = "moved"
"""The status of a draft that says: what came before under this id was for another question."""
REWORDED = "reworded"
"""The status of a draft that says: the attempts so far were at an earlier wording."""

_MOST_EXECUTED = 20
"""Where the best attempt counts, how many versions of the code are executed."""


@dataclass(frozen=True, eq=False)
class Attempt:
    answer: dict[str, Any]
    position: int | None = None
    """Its place among the submission's actions. None if Submit was never pressed for it."""
    told: str | None = None
    told_credit: float | None = None
    entry: Entry | None = None
    in_notebook: bool = False
    """It is what the notebook's cells hold."""

    @property
    def was_spent(self) -> bool:
        """Whether, by what the learner was told, it used up one of their attempts."""
        return self.told in (None, SUBMITTED, *JUDGED)


@dataclass
class QuestionHistory:
    attempts: list[Attempt] = field(default_factory=list)
    """Every press of Submit, oldest first."""
    voided: list[Attempt] = field(default_factory=list)
    """Those that a correction took out of the count."""
    latest: Action | None = None
    """What was last typed, submitted or not."""
    hints: int = 0
    has_passed: bool = False
    """They were once told that it was correct, which no later key takes back."""
    was_reworded: bool = False
    """Since their last attempt."""

    @property
    def answer(self) -> dict[str, Any]:
        return self.latest.answer if self.latest else {}

    @property
    def spent(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.was_spent]


class History:
    """What a learner has done, question by question."""

    def __init__(self, actions: Iterable[Action] = ()) -> None:
        self.questions: dict[str, QuestionHistory] = defaultdict(QuestionHistory)
        self.ran: set[str] = set()
        """The checkpoints that have run without an error."""
        self._positions = count()
        self.extend(actions)

    def extend(self, actions: Iterable[Action]) -> None:
        for action in actions:
            self._add(action, next(self._positions))

    def _add(self, action: Action, position: int) -> None:
        if action.type == "ran":
            self.ran.add(action.question)
        elif action.type == "hint":
            self.questions[action.question].hints += 1
        elif action.told == MOVED:
            self.questions[action.question] = QuestionHistory()
        elif action.type in ("draft", "shown", "attempt"):
            own = self.questions[action.question]
            own.latest = action
            own.has_passed |= action.told == "correct"
            own.was_reworded = action.told == REWORDED or (
                own.was_reworded and action.type != "attempt"
            )
            attempt = Attempt(
                action.answer, position, action.told, action.told_credit, action.entry
            )
            if action.type == "attempt":
                own.attempts.append(attempt)
            elif action.entry and action.entry.type == "attempt":
                own.voided.append(attempt)


class Verdict(Protocol):
    @property
    def status(self) -> str: ...
    @property
    def points(self) -> float | None: ...


def takes_best(spec: Spec, counts: str) -> bool:
    """Whether the best attempt counts. With no verdicts to learn from, more would be guesses."""
    return counts == "best" and not spec.withholds_verdict


def contenders(attempts: Sequence[Attempt], spec: Spec, counts: str) -> list[Attempt]:
    """Of attempts that each used one up, those that may count, the newest first."""
    newest_first = list(attempts[: spec.attempts])[::-1]
    if not takes_best(spec, counts):
        return newest_first[:1]
    if spec.case_suite and len(newest_first) > _MOST_EXECUTED:
        by_promise = sorted(newest_first[1:], key=lambda one: -(one.told_credit or 0))
        chosen = {newest_first[0], *by_promise[: _MOST_EXECUTED - 1]}
        return [attempt for attempt in newest_first if attempt in chosen]
    return newest_first


def counting_attempt(
    attempts: Sequence[Attempt], spec: Spec, counts: str, verdict: Callable[[Attempt], Verdict]
) -> Attempt | None:
    """The last or the best attempt within the question's limit. None if none has a verdict."""

    def has_verdict(attempt: Attempt) -> bool:
        return verdict(attempt).status in JUDGED or verdict(attempt).points is None

    def merit(attempt: Attempt) -> tuple[bool, float]:
        points = verdict(attempt).points
        return points is None, points or 0  # One that has no points yet might be the best.

    # Only its verdict shows whether a typed answer used up an attempt. Code always does.
    if spec.answer_cell:
        spent = attempts
    elif spec.attempts or takes_best(spec, counts):
        spent = list(islice(filter(has_verdict, attempts), spec.attempts))
    else:
        spent = list(islice(filter(has_verdict, reversed(attempts)), 1))
    return max(contenders(spent, spec, counts), key=merit, default=None)
