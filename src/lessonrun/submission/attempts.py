"""A learner's attempts at each question, and which of them counts.

The forms, `score` and `grade` all decide that here. The forms go by the verdicts in the journal,
and the others by verdicts that they reach afresh.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, Protocol

from lessonrun.questions.spec import Spec
from lessonrun.records.journal import Entry
from lessonrun.records.result import JUDGED
from lessonrun.submission.model import Action

SUBMITTED = "submitted"
"""The status, in a journal, of an answer whose verdict is deferred."""
UNSURE = "unsure"
"""What a learner was told, if the prose scorer could not tell and its guess was not a pass."""
MOVED = "moved"
"""The status of a draft that says: what came before under this id was for another question."""
REWORDED = "reworded"
"""The status of a draft that says: the attempts so far were at an earlier wording."""

WAITING = "waiting"
"""The status of an answer that has yet to reach the class server."""
QUEUED = "queued"
"""The status of one that the class server has, and has yet to judge."""
LATE = "late"
"""The status of one that reached the class server after closing."""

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
    told_a_guess: bool = False
    """They were told that the prose scorer could not tell."""
    is_untouched: bool = False
    """It is the cell as it came, which is judged for the sake of work that is elsewhere."""

    @property
    def was_spent(self) -> bool:
        """Whether, by what the learner was told, it used up one of their attempts."""
        return self.told in (None, SUBMITTED, *JUDGED)

    @property
    def may_count(self) -> bool:
        return self.was_spent or self.told == UNSURE


@dataclass
class QuestionHistory:
    attempts: list[Attempt] = field(default_factory=list)
    """Every press of Submit, oldest first."""
    voided: list[Attempt] = field(default_factory=list)
    """Those that a correction took out of the count."""
    latest: Action | None = None
    """What was last typed, submitted or not."""
    hints: int = 0
    may_go_on: bool = False
    """They were once told that it was correct, or might be, which no later key takes back."""
    was_reworded: bool = False
    """Since their last attempt."""

    @property
    def answer(self) -> dict[str, Any]:
        return self.latest.answer if self.latest else {}

    @property
    def spent(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.was_spent]

    @property
    def judged(self) -> list[Attempt]:
        """Those that were spent, and those that were free because the scorer could not tell."""
        return [attempt for attempt in self.attempts if attempt.may_count]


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
            own.may_go_on |= action.told in ("correct", UNSURE)
            own.was_reworded = action.told == REWORDED or (
                own.was_reworded and action.type != "attempt"
            )
            attempt = Attempt(
                action.answer,
                position,
                action.told,
                action.told_credit,
                action.entry,
                told_a_guess=action.told_a_guess,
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
    @property
    def is_free(self) -> bool: ...


def takes_best(spec: Spec, counts: str) -> bool:
    """Whether the best attempt counts. With no verdicts to learn from, more would be guesses."""
    return counts == "best" and not spec.withholds_verdict


def contenders(attempts: Sequence[Attempt], spec: Spec, counts: str) -> list[Attempt]:
    """Of attempts that each used one up, those that may count, the newest first."""
    return _newest_first(attempts[: spec.attempts], spec, counts)


def _newest_first(within_limit: Sequence[Attempt], spec: Spec, counts: str) -> list[Attempt]:
    newest_first = list(within_limit)[::-1]
    if not takes_best(spec, counts):
        return newest_first[:1]
    if spec.case_suite and len(newest_first) > _MOST_EXECUTED:
        by_promise = sorted(newest_first[1:], key=lambda one: -(one.told_credit or 0))
        chosen = {newest_first[0], *by_promise[: _MOST_EXECUTED - 1]}
        return [attempt for attempt in newest_first if attempt in chosen]
    return newest_first


def was_free(attempt: Attempt, spec: Spec, verdict: Callable[[Attempt], Verdict]) -> bool:
    """Whether the scorer could not tell: as the learner was told, or else as it turns out."""
    if attempt.told is None and not (spec.answer_cell or spec.withholds_verdict):
        return verdict(attempt).is_free
    return attempt.told == UNSURE


def within_limit(
    attempts: Iterable[Attempt], spec: Spec, verdict: Callable[[Attempt], Verdict]
) -> Iterator[Attempt]:
    """Yield the attempts that have a verdict, until the question's limit is used up."""
    used = 0
    for attempt in attempts:
        # Only its verdict shows whether a typed answer used up an attempt. Code always does.
        if spec.answer_cell or _has_verdict(verdict(attempt)):
            yield attempt
            used += not was_free(attempt, spec, verdict)
            if used == spec.attempts:
                return


def _has_verdict(verdict: Verdict) -> bool:
    return verdict.status in JUDGED or verdict.points is None


def counting_attempt(
    attempts: Sequence[Attempt], spec: Spec, counts: str, verdict: Callable[[Attempt], Verdict]
) -> Attempt | None:
    """The last or the best attempt within the question's limit. None if none has a verdict."""

    def merit(attempt: Attempt) -> tuple[bool, float]:
        points = verdict(attempt).points
        return points is None, points or 0  # One that has no points yet might be the best.

    if spec.attempts or takes_best(spec, counts):
        allowed = list(within_limit(attempts, spec, verdict))
    else:  # The earlier ones need not be judged.
        allowed = list(islice(within_limit(reversed(attempts), spec, verdict), 1))
    return max(_newest_first(allowed, spec, counts), key=merit, default=None)
