"""Where a learner stands, going by what their journal says that they were told."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from lessonrun.questions.judging import Question
from lessonrun.questions.marks import Evidence
from lessonrun.records.journal import Entry
from lessonrun.records.result import Result
from lessonrun.submission.attempts import UNSURE, WAITING, Attempt, History, counting_attempt
from lessonrun.submission.read import journal_actions


class _Told(NamedTuple):
    status: str
    points: float | None
    is_free: bool


class Progress:
    def __init__(
        self, entries: Sequence[Entry], questions: Mapping[str, Question], counts: str = "last"
    ) -> None:
        self.history = History()
        self.questions, self.counts = questions, counts
        self._taken: list[Entry] = []
        self.catch_up(entries)

    def catch_up(self, entries: Sequence[Entry]) -> None:
        """Take in the entries that the journal has gained, or start again if it has changed."""
        known, new = entries[: len(self._taken)], entries[len(self._taken) :]
        if list(known) != self._taken or any(entry.voids for entry in new):
            self.history, new = History(), entries
        self.history.extend(journal_actions(new))
        self._taken = list(entries)

    def answer(self, name: str) -> dict[str, Any]:
        """The latest answer to a question, submitted or not."""
        return self.history.questions[name].answer

    def last_attempt(self, name: str) -> Attempt | None:
        return next(reversed(self.history.questions[name].attempts), None)

    def last_checked(self, name: str) -> Attempt | None:
        """The last attempt that used one up."""
        return next(reversed(self.history.questions[name].spent), None)

    def attempts_left(self, name: str) -> int | None:
        limit = self.questions[name].spec.attempts
        return limit and max(0, limit - len(self.history.questions[name].spent))

    def verdict(self, name: str) -> dict[str, Any]:
        """The result of the attempt that counts, as the learner saw it. Empty if there is none."""
        return shown_result(self.counted(name))

    def counted(self, name: str) -> Attempt | None:
        judged, spec = self.history.questions[name].judged, self.questions[name].spec
        return counting_attempt(judged, spec, self.counts, _told)

    def evidence(self) -> Evidence:
        """What the verdict on the next answer may depend on."""
        passed = frozenset(
            name
            for name, own in self.history.questions.items()
            if own.may_go_on or any(map(_is_unmarked, own.attempts))
        )
        verdicts = {name: self.verdict(name) for name in self.questions}
        results = {name: Result.from_json(one) for name, one in verdicts.items() if "passed" in one}
        return Evidence(frozenset(self.history.ran), passed, results)


def shown_result(attempt: Attempt | None) -> dict[str, Any]:
    """The result that the learner was shown for an attempt."""
    return (attempt and attempt.entry and attempt.entry.result) or {}


def _told(attempt: Attempt) -> _Told:
    shown = shown_result(attempt)
    return _Told(str(shown.get("status")), shown.get("points"), attempt.told == UNSURE)


def _is_unmarked(attempt: Attempt) -> bool:
    """Whether it could not be compared or sent, which must not keep the next question locked."""
    if attempt.told == WAITING:
        return True
    return attempt.told == "incomplete" and shown_result(attempt).get("points", 0) is None
