"""The `written` kind."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from lessonrun.prose.reading.gaming import is_paste, screen
from lessonrun.prose.scorers.finding import Marked
from lessonrun.questions.kinds.criteria import Criterion, Prose
from lessonrun.questions.kinds.reader import Reader, criterion_mark
from lessonrun.questions.marks import (
    Evidence,
    Example,
    Mark,
    WrittenText,
    join,
    note,
    require_text,
    status_of,
)
from lessonrun.questions.options import require_among, require_distinct
from lessonrun.records.result import Feedback
from lessonrun.settings import Settings, Share, Text

_SELF_CHECK = "selfCheck"
_OUT_OF_RANGE = 0.75
"""The share of its credit that an answer keeps when it is too short or too long."""


class WordRange(Settings):
    min: int = Field(default=0, ge=0)
    max: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.max is not None and self.min > self.max:
            raise ValueError("min is more than max.")
        return self


class MarkedAnswer(Settings):
    """An answer that an instructor has marked. The scorers learn from it."""

    answer: Text
    passed: bool | None = None
    met: dict[Text, bool] = Field(default_factory=dict)
    """By criterion. Without it, `passed` is used wherever it settles a criterion."""


class Written(Prose):
    """Prose, judged against a rubric."""

    default_field: ClassVar[str] = "answer"
    facts: ClassVar[tuple[str, ...]] = ("wordCount", "selfCheckDisagrees")

    kind: Literal["written"]
    criteria: tuple[Criterion, ...] = Field(min_length=1)
    pass_mark: Share = Field(default=1, gt=0)
    """The share of the criteria's weight that a pass needs."""
    words: WordRange = WordRange()
    self_check: bool = False
    """Let the learner tick the criteria that they believe they have met. Ticks earn nothing."""
    reusable: bool = False
    """In `rows`: the same text may serve in several rows."""
    marked: tuple[MarkedAnswer, ...] = ()

    @model_validator(mode="after")
    def _check_rubric(self) -> Self:
        ids = [criterion.id for criterion in self.criteria]
        require_distinct(ids, "criteria")
        for criterion in self.criteria:
            require_among(criterion.before, ids, "criteria")
        for marked in self.marked:
            require_among(marked.met, ids, "criteria")
        if not self._total_weight:
            raise ValueError("criteria: at least one must have weight, and not be `absent`.")
        return self

    @property
    def _total_weight(self) -> float:
        return sum(criterion.weight for criterion in self.criteria if not criterion.absent)

    def view(self) -> dict[str, Any]:
        ticks = [{"id": c.id, "text": c.description or c.name} for c in self.criteria if c.weight]
        return super().view() | {"words": self.words.model_dump(), "ticks": ticks * self.self_check}

    def claims(self) -> tuple[Criterion, ...]:
        return self.criteria

    def taught(self, examples: Sequence[Example]) -> Self:
        marked = [
            MarkedAnswer(answer=one.value, met=met)
            for one in examples
            if isinstance(one.value, str) and one.value.strip() and (met := self._criteria_met(one))
        ]
        return self.model_copy(update={"marked": (*self.marked, *marked)}) if marked else self

    def _criteria_met(self, example: Example) -> dict[str, bool]:
        """Work out which criteria a marked example meets.

        Full marks or no marks decide every criterion that earns credit. Partial marks decide only
        those that the instructor named.
        """
        earning = [c.id for c in self.criteria if c.weight and not c.absent]
        implied = dict.fromkeys(earning, example.credit == 1) if example.credit in (0, 1) else {}
        return implied | {c.id: example.met[c.id] for c in self.criteria if c.id in example.met}

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        text = require_text(value)
        facts: dict[str, Any] = {"wordCount": len(text.split())}
        written = WrittenText(self, self.title or self.prompt or "another field", text)
        base = Mark("wrong", value=text, facts=facts, prose=(written,))
        if lacking := self._unanswered_source(evidence):
            first = note("warning", "Not unlocked yet", f"First answer {lacking}.")
            return replace(base, status="incomplete", feedback=(first,))
        if original := self._pasted_from(text, evidence):
            again = (
                f"This is a paste of what you wrote for “{original}”. Each needs its own answer."
            )
            return replace(base, feedback=(note("warning", "Pasted", again),))
        screened = screen(text, self.prompt, self.examples())
        marked = {criterion.id: self._marked_for(criterion) for criterion in self.criteria}
        found = Reader(self, screened, evidence, self.prompt, marked).find_in_order(self.criteria)
        parts = {
            c.id: criterion_mark(
                c, found[c.id], text, met=evidence.decided.get(c.id, found[c.id].found != c.absent)
            )
            for c in self.criteria
        }
        passed, credit = self._outcome({name for name, part in parts.items() if part.passed})
        at_best, _ = self._outcome({name for name, part in parts.items() if not part.surely_fails})
        at_worst, _ = self._outcome({n for n, p in parts.items() if p.passed and not p.doubtful})
        # A terse but honest sentence can be taken for a list, so that never fails it unseen.
        may_be_honest = bool(screened.reason and (screened.suspect or screened.text.strip()))
        misfit = self._length_remark(facts["wordCount"])
        is_guess = not misfit and (
            at_best != at_worst or (screened.suspect and not passed and may_be_honest)
        )
        remarks = [
            remark
            for c in self.criteria
            if (remark := _remark(c, parts[c.id], evidence, could_not_tell=is_guess))
        ]
        if screened.reason and not passed:
            remarks = remarks if screened.text.strip() else []
            remarks.insert(0, note("warning", "Not counted", screened.reason))
        if misfit:
            passed, credit = False, credit * _OUT_OF_RANGE
            remarks.append(misfit)
        if self.self_check:
            facts["selfCheckDisagrees"] = disputed = self._disputed(parts, evidence)
            remarks += _self_check_remarks([parts[name] for name in disputed])
        if passed and self.explanation and not (is_guess and evidence.key_is_secret):
            remarks.append(note("success", self.title or "Correct", self.explanation))
        return replace(
            base,
            status=status_of(passed, credit),
            credit=credit,
            feedback=tuple(remarks),
            parts=parts,
            doubtful=(may_be_honest and not passed)
            or any(part.doubtful for part in parts.values()),
            scored_by=self.scorer.scored_by,
            could_not_tell=is_guess,
        )

    def _outcome(self, met: Container[str]) -> tuple[bool, float]:
        """Return whether an answer that meets these criteria passes, and its credit."""
        earned = sum(c.weight * ((c.id in met) - c.absent) for c in self.criteria)
        credit = max(0, earned / self._total_weight)
        has_required = all(c.id in met for c in self.criteria if c.required)
        return credit >= self.pass_mark - 1e-9 and has_required, credit

    def _unanswered_source(self, evidence: Evidence) -> str | None:
        """Name a question that must be answered first, as a criterion has no other examples."""
        for criterion in self.criteria:
            sources = [source.question for source in criterion.draws_on]
            has_own = criterion.examples or criterion.mentions or criterion.figures
            if sources and not (
                has_own or None in sources or evidence.results.keys() & set(sources)
            ):
                return sources[0]
        return None

    def _pasted_from(self, text: str, evidence: Evidence) -> str | None:
        for earlier in evidence.prose:
            if not (earlier.part is self and self.reusable) and is_paste(text, earlier.text):
                return earlier.title
        return None

    def _marked_for(self, criterion: Criterion) -> Marked:
        """Pair each marked answer with whether it has this criterion's idea, if known."""
        is_needed = criterion.required or (self.pass_mark == 1 and criterion.weight > 0)
        found = []
        for marked in self.marked:
            settles = (marked.passed and is_needed) or len(self.criteria) == 1
            met = marked.met.get(criterion.id, marked.passed if settles else None)
            if met is not None:
                found.append((marked.answer, met != criterion.absent))
        return tuple(found)

    def _length_remark(self, count: int) -> Feedback | None:
        if count < self.words.min:
            return note(
                "warning", "Too short", f"Write at least {self.words.min} words; this has {count}."
            )
        if self.words.max and count > self.words.max:
            return note(
                "warning", "Too long", f"Write at most {self.words.max} words; this has {count}."
            )
        return None

    def _disputed(self, parts: Mapping[str, Mark], evidence: Evidence) -> list[str]:
        ticks = evidence.fields.get(_SELF_CHECK)
        if not isinstance(ticks, Mapping):
            return []
        return [name for name, part in parts.items() if (ticks.get(name) is True) != part.passed]


def _remark(
    criterion: Criterion, mark: Mark, evidence: Evidence, *, could_not_tell: bool
) -> Feedback | None:
    """Write the feedback on one criterion. `could_not_tell` is said of the whole answer.

    There is none for a criterion that is only there for a rule, or for a pitfall that was avoided.
    The point is not given away to an answer that fails in any case.
    """
    if not (criterion.weight or criterion.required):
        return None
    if mark.doubtful and could_not_tell and not evidence.key_is_secret:
        lead = "Check that you do not say" if criterion.absent else "Compare your answer with"
        point = criterion.point and f"{lead} this: “{criterion.point}”"
        return note("warning", criterion.name, point or "Check that you make this clear.")
    if mark.passed:
        met = "You seem to make this point." if mark.doubtful else criterion.met
        praise = note("success", criterion.name, met or "You make this point.")
        return None if criterion.absent else praise
    if mark.doubtful:
        verb = "avoid this" if criterion.absent else "make this point"
        return note("warning", criterion.name, f"I could not tell if you {verb}.", criterion.unmet)
    fallback = (
        "Think again about this." if criterion.absent else "This point is missing, or unclear."
    )
    return note("warning", criterion.name, criterion.unmet or fallback)


def _self_check_remarks(disputed: list[Mark]) -> Iterator[Feedback]:
    found, missing = (
        [f"“{m.criterion}”" for m in disputed if m.passed == met and not m.doubtful]
        for met in (True, False)
    )
    if missing:
        yield note("warning", "Self-check", f"You ticked {join(missing)}, which was not found.")
    if found:
        yield note("success", "Self-check", f"You did not tick {join(found)}, which is there.")
