"""What goes into judging an answer, and what comes out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lessonrun.records.result import Feedback, Result, ScoredBy, Status, Tone

if TYPE_CHECKING:
    from lessonrun.questions.kinds.code.kind import Code
    from lessonrun.questions.spec import Spec


class Unreadable(Exception):
    """The answer is malformed. The message tells the learner why, and it costs no attempt."""


class Broken(Exception):
    """The answer cannot be judged, through our fault or the lesson's."""


Observation = dict[str, Any]
"""What a case of a code question gave: its `value` or what it `raised`, and how it is `shown`."""


@dataclass(frozen=True)
class Observed:
    cases: Sequence[Observation]
    cell_error: str | None = None
    secrets: str = ""
    """Hidden cases that the code has seen, and could repeat to its author through the feedback."""


RunCode = Callable[["Code", str | None], Observed]
"""Runs a code question's cases on the given code, or with None on the lesson's solution."""


@dataclass(frozen=True)
class Example:
    """A value that an instructor has marked."""

    value: Any
    credit: float
    met: Mapping[str, bool]
    """By criterion, as a result names them."""


@dataclass(frozen=True)
class Evidence:
    """Everything besides the answer that a verdict may depend on."""

    ran: frozenset[str] = frozenset()
    """Cell checkpoints that the learner has run."""
    passed: frozenset[str] = frozenset()
    """Questions that the learner has passed."""
    results: Mapping[str, Result] = field(default_factory=dict)
    """The learner's latest judged result for other questions."""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """The object that holds the value being judged, for a look at its neighbours."""
    prose: tuple[tuple["Spec", str], ...] = ()
    """What the learner wrote in earlier parts of the same answer."""
    run_code: RunCode | None = None


@dataclass(frozen=True)
class Mark:
    """The verdict on a value: a whole answer, or one part, row or criterion of it."""

    status: Status
    credit: float = 0
    """From 0 to 1."""
    feedback: tuple[Feedback, ...] = ()
    value: Any = None
    """What the answer was read as, for expressions: 336.0 for `€336m`."""
    annotated: Any = None
    """The answer with verdicts written into it, if the kind does that."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Derived fields."""
    parts: Mapping[str, "Mark"] = field(default_factory=dict)
    rows: tuple["Mark", ...] = ()
    doubtful: bool = False
    unmarked: bool = False
    """Only a person can judge it, so it has no points yet, not even 0."""
    scored_by: ScoredBy = "rules"
    prose: tuple[tuple["Spec", str], ...] = ()
    """The texts that were judged, so that a later part can tell a paste."""
    criterion: str | None = None
    """Its title, if this is the mark of a criterion."""
    quote: str | None = None
    """The learner's words that a criterion's verdict rests on."""

    @property
    def passed(self) -> bool:
        return self.status == "correct"


def status_of(passed: bool, credit: float) -> Status:
    if passed:
        return "correct"
    return "partial" if credit > 0 else "wrong"


def note(tone: Tone, title: str, *sentences: str | None) -> Feedback:
    return Feedback(title=title, text=" ".join(filter(None, sentences)), type=tone)


def join(words: Iterable[str], last: str = "and") -> str:
    *most, final = words
    return f"{', '.join(most)} {last} {final}" if most else final


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip(" \t\r\n\u00a0\u200b\ufeff")
    if isinstance(value, Mapping):
        return all(map(is_blank, value.values()))
    if isinstance(value, list | tuple):
        return all(map(is_blank, value))
    return value is None
