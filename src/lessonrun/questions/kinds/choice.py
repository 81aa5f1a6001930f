"""The `choice` kind."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, model_validator
from pydantic.json_schema import SkipJsonSchema

from lessonrun.plain import label_key
from lessonrun.questions.computed import PENDING, KeyTexts, Resolver
from lessonrun.questions.marks import Evidence, Mark, Unreadable, note, status_of
from lessonrun.questions.options import as_list, pick, require_distinct
from lessonrun.questions.source import Source
from lessonrun.questions.spec import Spec
from lessonrun.records.result import Feedback, Tone
from lessonrun.settings import Settings, Text, Texts, shorthand


class Option(Settings):
    text: Text
    id: Text | None = None
    """What an answer stores, if not the text."""
    also: Texts = ()
    """Other spellings that an answer may use."""
    feedback: Text | None = None
    """Shown to those who pick it."""

    @property
    def name(self) -> str:
        return self.id or self.text


class Choice(Spec):
    """One option, or several."""

    kind: Literal["choice"]
    options: tuple[Annotated[Option, shorthand("text", Text | Option)], ...] = Field(min_length=2)
    answer: KeyTexts
    """The right option or options; `any` if all are fair; `offered` for those in `offer`."""
    several: bool | None = None
    """Whether several may be picked. By default, whether the answer has several."""
    offer: Source | None = None
    """An earlier answer. The form lists the options that it names first."""
    shuffle: bool = False
    """Give each learner's copy its own order of options."""
    seed: SkipJsonSchema[str] = ""

    @model_validator(mode="before")
    @classmethod
    def _take_seed(cls, data: Any, info: ValidationInfo) -> Any:
        if isinstance(data, Mapping) and data.get("shuffle") and isinstance(info.context, Resolver):
            return {"seed": info.context.seed, **data}
        return data

    @model_validator(mode="after")
    def _check_key(self) -> Self:
        require_distinct((option.name for option in self.options), "options")
        if not self.answer:
            raise ValueError("answer: name at least one option.")
        if self.answer != (PENDING,):
            try:
                self._right_options()
            except Unreadable as error:
                raise ValueError(f"answer: {error}") from None
        return self

    @property
    def takes_several(self) -> bool:
        return len(self.answer) > 1 if self.several is None else self.several

    def mentions(self) -> Iterator[str]:
        yield from super().mentions()
        if self.offer and self.offer.question:
            yield self.offer.question

    def view(self) -> dict[str, Any]:
        options = sorted(self.options, key=self._shuffle_key) if self.shuffle else self.options
        return super().view() | {
            "options": [{"name": option.name, "text": option.text} for option in options],
            "several": self.takes_several,
            "offer": self.offer and self.offer.model_dump(),
        }

    @classmethod
    def require_readable(cls, view: Mapping[str, Any], value: Any) -> None:
        labels = [(one[key], one) for one in view["options"] for key in ("name", "text")]
        for given in as_list(value):
            pick(given, labels, "options")

    def _shuffle_key(self, option: Option) -> tuple[bool, bytes]:
        drawn = hashlib.sha256(repr((self.seed, self.prompt, option.name)).encode()).digest()
        return option.text.lower().rstrip(".").endswith(("of the above", "of these")), drawn

    def key_answer(self) -> Any:
        if self._follows_offer:
            return None
        names = [option.name for option in self._right_options()]
        return names if self.takes_several else names[0]

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        picked, right = self._find(as_list(value)), self._right_options()
        if len(picked) > 1 and not self.takes_several:
            raise Unreadable(f"Pick one option, not {len(picked)}.")
        if self._follows_offer:
            return self._judge_by_offer(picked, evidence)
        hits = sum(option in right for option in picked)
        if self.takes_several and not self._accepts_any:
            # Wrong picks cancel right ones, so that ticking everything earns nothing.
            wrong_options = len(self.options) - len(right)
            credit = max(0, hits / len(right) - (len(picked) - hits) / max(1, wrong_options))
        else:
            credit = float(hits > 0)
        remarks = [
            note("success" if option in right else "error", option.text, option.feedback)
            for option in picked
            if option.feedback
        ]
        if self.takes_several or self.explanation or not remarks:
            remarks += self._summary(credit, has_wrong_pick=hits < len(picked), said=bool(remarks))
        names = [option.name for option in picked]
        read = names if self.takes_several else names[0]
        return Mark(status_of(credit == 1, credit), credit, tuple(remarks), read)

    def _judge_by_offer(self, picked: list[Option], evidence: Evidence) -> Mark:
        """Hold the picks to what the learner's own earlier answer names."""
        assert self.offer
        names = [option.name for option in picked]
        read = names if self.takes_several else names[0]
        if self.offer.question and self.offer.question not in evidence.results:
            unchecked = (
                f"It could not be checked against {self.offer.question}, which has no answer."
            )
            return Mark("correct", 1, (note("warning", "Noted", unchecked),), read, doubtful=True)
        offered = set(map(label_key, self.offer.texts(evidence)))
        strays = [
            note("error", one.text, "Your earlier answer does not put this forward.", one.feedback)
            for one in picked
            if offered.isdisjoint(map(label_key, (one.name, one.text, *one.also)))
        ]
        credit = 1 - len(strays) / len(picked)
        remarks = strays or [note("success", "Correct", self.explanation or "Noted.")]
        return Mark(status_of(not strays, credit), credit, tuple(remarks), read)

    def _summary(self, credit: float, *, has_wrong_pick: bool, said: bool) -> list[Feedback]:
        if credit == 1:
            fallback = "Noted." if self._accepts_any else "That is right."
            return [note("success", "Correct", self.explanation or fallback)]
        tone: Tone = "warning" if credit else "error"
        if not self.takes_several:
            return [] if said else [note(tone, "Not yet", "That is not the one.")]
        if has_wrong_pick:
            return [note(tone, "Not yet", "At least one of your picks does not belong.")]
        return [note(tone, "Not yet", "What you picked belongs, and there is more.")]

    @property
    def _accepts_any(self) -> bool:
        return self._is_keyword("any") or self._follows_offer

    @property
    def _follows_offer(self) -> bool:
        return self.offer is not None and self._is_keyword("offered")

    def _is_keyword(self, word: str) -> bool:
        """Whether `answer` is this word, and no option is called so."""
        return self.answer == (word,) and all(option.name != word for option in self.options)

    def _right_options(self) -> list[Option]:
        return list(self.options) if self._accepts_any else self._find(list(self.answer))

    def _find(self, given: list[Any]) -> list[Option]:
        labelled = [
            (label, option)
            for option in self.options
            for label in (option.name, option.text, *option.also)
        ]
        found = [pick(item, labelled, "options") for item in given]
        return [option for option in self.options if option in found]
