"""What goes into judging an answer, and what comes out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lessonrun import limits
from lessonrun.questions.suite import Observed
from lessonrun.records.result import Feedback, Result, ScoredBy, Status, Tone


class Unreadable(Exception):
    """The answer is malformed. The message tells the learner why, and it costs no attempt."""


class Broken(Exception):
    """The answer cannot be judged, through our fault or the lesson's."""


class WrittenText(NamedTuple):
    """Prose that the learner wrote for one part of a question."""

    part: object
    title: str
    text: str


@dataclass(frozen=True)
class Example:
    """A value that an instructor has marked."""

    value: Any
    credit: float
    met: Mapping[str, bool]
    """Whether each criterion is met, keyed by its id in a result."""


@dataclass(frozen=True)
class Evidence:
    """Everything besides the answer that a verdict may depend on."""

    ran: frozenset[str] = frozenset()
    """Cell checkpoints that the learner has run."""
    passed: frozenset[str] = frozenset()
    """Questions that the learner has passed."""
    results: Mapping[str, Result] = field(default_factory=dict)
    """The learner's results that count for other questions."""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """The object that holds the value being judged, so that other fields can be read."""
    prose: tuple[WrittenText, ...] = ()
    """What the learner wrote in earlier parts of the same answer."""
    observed: Observed | None = None
    """What the question's cases gave, if it has any."""
    decided: Mapping[str, bool] = field(default_factory=dict)
    """Whether a marker holds each of these criteria to be met, by its id in a result."""
    key_is_secret: bool = False
    """Whether feedback on a guess must hold back model answers, which could be sent back as one."""

    @property
    def reached(self) -> frozenset[str]:
        """The checkpoints that another question's `requires` is satisfied with."""
        return self.ran | self.passed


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
    prose: tuple[WrittenText, ...] = ()
    """The texts that were judged, so that a later part can detect a paste of one."""
    criterion: str | None = None
    """Its title, if this is the mark of a criterion."""
    quote: str | None = None
    """The learner's words that a criterion's verdict rests on."""
    could_not_tell: bool = False
    """Whether it passes turns on prose that the scorer is unsure of."""

    @property
    def passed(self) -> bool:
        return self.status == "correct"

    @property
    def surely_fails(self) -> bool:
        return not (self.passed or self.could_not_tell)


def criteria_within(met: Mapping[str, bool], part: str) -> dict[str, bool]:
    """Narrow verdicts on criteria to those of one part or row, whose name then leaves their ids."""
    inside = f"{part}."
    return {name.removeprefix(inside): one for name, one in met.items() if name.startswith(inside)}


def status_of(passed: bool, credit: float) -> Status:
    if passed:
        return "correct"
    return "partial" if credit > 0 else "wrong"


def note(tone: Tone, title: str, *sentences: str | None) -> Feedback:
    """Make one item of feedback from the sentences that are not empty."""
    return Feedback(title=title, text=" ".join(filter(None, sentences)), type=tone)


def join(words: Iterable[str], last: str = "and") -> str:
    """Join words as in a sentence: `a, b and c`."""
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


def require_text(value: Any) -> str:
    """The answer as text. Raises `Unreadable` if it is none, or is too long."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise Unreadable("The answer must be text.")
    text, most = str(value), int(limits.answer_characters())
    if len(text) > most:
        raise Unreadable(f"The answer has {len(text):,} characters, and the limit is {most:,}.")
    return text
