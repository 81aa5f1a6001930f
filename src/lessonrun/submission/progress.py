"""Where a learner stands, worked out from their journal."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lessonrun.questions.marks import Evidence, is_blank
from lessonrun.records.journal import Entry
from lessonrun.records.result import JUDGED, Result

SUBMITTED = "submitted"
"""The status, in a journal, of an answer whose verdict is deferred."""


@dataclass
class Standing:
    """The state of one question."""

    answer: dict[str, Any] = field(default_factory=dict)
    """The latest, submitted or not."""
    latest: Entry | None = None
    """The last attempt, even if it could not be judged."""
    counted: list[Entry] = field(default_factory=list)
    hints: int = 0
    counts: str = "last"

    @property
    def verdict(self) -> dict[str, Any]:
        """The result that counts: that of the last, or the best, attempt that used one up."""
        results = [entry.result or {} for entry in reversed(self.counted)] or [{}]
        return max(results, key=lambda one: (self.counts == "best" and one.get("points")) or 0)

    @property
    def has_unsubmitted_work(self) -> bool:
        kept = [one.answer for one in self.counted[-1:]]
        if self.latest and (self.latest.result or {}).get("status") == "broken":
            kept.append(self.latest.answer)
        return not is_blank(self.answer) and self.answer not in kept


class Progress:
    def __init__(self, entries: Iterable[Entry], counts: str = "last") -> None:
        self.questions: dict[str, Standing] = defaultdict(lambda: Standing(counts=counts))
        self.code: dict[str, str] = {}
        """What each checkpoint held when it last ran."""
        self.ran: set[str] = set()
        self.hand_in: Entry | None = None
        for entry in entries:
            self._apply(entry, entry.checkpoint_id or "")

    def evidence(self) -> Evidence:
        judged = {
            name: [
                entry.result
                for entry in standing.counted
                if entry.result and "passed" in entry.result
            ]
            for name, standing in self.questions.items()
        }
        return Evidence(
            ran=frozenset(self.ran),
            passed=frozenset(name for name, own in judged.items() if any(r["passed"] for r in own)),
            results={name: Result.from_json(own[-1]) for name, own in judged.items() if own},
        )

    def summary(self, points: Mapping[str, float]) -> str:
        """One line, given what each question is worth."""
        verdicts = [self.questions[name].verdict for name in points]
        earned = round(sum(verdict.get("points") or 0 for verdict in verdicts), 2)
        waiting = sum(verdict.get("status") == SUBMITTED for verdict in verdicts)
        return (
            f"{sum(map(bool, verdicts))} of {len(points)} answered, "
            f"{earned:g} of {sum(points.values()):g} points"
            + (f", {waiting} awaiting marking" if waiting else "")
        )

    def _apply(self, entry: Entry, name: str) -> None:
        if entry.type == "hand-in":
            self.hand_in = entry
        elif entry.type == "ran":
            self.code[name] = (entry.answer or {}).get("code", "")
            if (entry.result or {}).get("ran"):
                self.ran.add(name)
        elif entry.type == "hint":
            self.questions[name].hints += 1
        else:
            standing = self.questions[name]
            standing.answer = entry.answer or {}
            if entry.type == "attempt":
                standing.latest = entry
                if (entry.result or {}).get("status") in (*JUDGED, SUBMITTED):
                    standing.counted.append(entry)
