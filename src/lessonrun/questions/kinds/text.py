"""The `text` kind."""

import unicodedata
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

import regex
from pydantic import AfterValidator, Field, model_validator
from rapidfuzz.distance import OSA

from lessonrun.plain import plain
from lessonrun.questions.computed import KeyTexts
from lessonrun.questions.marks import (
    Broken,
    Evidence,
    Mark,
    Unreadable,
    note,
    require_text,
    status_of,
)
from lessonrun.questions.spec import Spec
from lessonrun.settings import Settings, Text, Texts

_LONGEST = 500
_PATTERN_SECONDS = 1
_CASE_MAY_MATTER = regex.compile(r"(?=.*[a-z])(?:([A-Z])(?i:\1))+|[A-Z][a-z]")
"""A genotype, or an element's symbol."""
_FAR = 10**6
_LETTERS_FOR_A_SLIP = 5
"""In a shorter word one letter is the meaning, as in `iron` and `icon`."""


def _check_pattern(pattern: str) -> str:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}.") from None
    return pattern


Pattern = Annotated[Text, AfterValidator(_check_pattern)]


class TextMistake(Settings):
    """A wrong answer that learners often give, and what to tell them."""

    value: Texts = Field(min_length=1)
    feedback: Text
    credit: float = Field(0, ge=0, lt=1)


class ShortText(Spec):
    """A word or a phrase, right if it is an accepted spelling or fits a pattern."""

    kind: Literal["text"]
    answer: KeyTexts = ()
    """The spellings that are accepted."""
    pattern: Pattern | None = None
    """A regular expression that the whole of an answer may fit instead."""
    match_case: bool = False
    typos: int = Field(0, ge=0, le=3)
    """How many letters may be wrong, missing, added or swapped in an accepted spelling."""
    mistakes: tuple[TextMistake, ...] = ()
    otherwise: Text = "That is not the answer."
    """Feedback on any other wrong answer."""

    @model_validator(mode="after")
    def _check_key(self) -> Self:
        if not (self.answer or self.pattern):
            raise ValueError("give `answer`, with the accepted spellings, or a `pattern`.")
        return self

    def key_answer(self) -> Any:
        return next(iter(self.answer), None)

    @classmethod
    def require_readable(cls, view: Mapping[str, Any], value: Any) -> None:
        _read(value)

    def idle_settings(self) -> Iterator[str]:
        if self.typos and not self.answer:
            yield "typos applies to `answer`, and not to a pattern."
        if "match_case" not in self.model_fields_set:
            for one in (one for one in self.answer if _CASE_MAY_MATTER.fullmatch(one)):
                yield f"{one.swapcase()} passes for {one}. Set match_case to true or false."
        is_numbers = len(self.answer) > 2 and all(one.lstrip("-").isdigit() for one in self.answer)
        if is_numbers or len({*self.answer}) < len(self.answer):
            yield "each item of `answer` is right by itself. If the list is the answer, quote it."
        accepted = set(map(self._key, self.answer))
        for value in (value for mistake in self.mistakes for value in mistake.value):
            if self._key(value) in accepted:
                yield f"the mistake {value!r} counts as right. Do you want match_case: true?"

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        text = _read(value)
        slips, spelling = min(
            ((self._slips(text, one), one) for one in self.answer), default=(_FAR, "")
        )
        wrong = [(self._slips(text, v), one) for one in self.mistakes for v in one.value]
        distance, mistake = min(wrong, key=lambda pair: pair[0], default=(_FAR, None))
        praise = note("success", "Correct", self.explanation or "That is right.")
        if slips == 0 or (distance and self._fits_pattern(text)):
            return Mark("correct", 1, (praise,), spelling if slips == 0 else text)
        if slips <= self.typos and slips < distance:
            spelt = note("warning", "Spelling", f"It is spelt “{spelling}”.")
            is_a_word = slips > 1 or _letter_changed(self._key(text), self._key(spelling))
            return Mark("correct", 1, (praise, spelt), spelling, doubtful=is_a_word)
        if mistake and distance <= self.typos:
            remark = note("warning" if mistake.credit else "error", "Not yet", mistake.feedback)
            status = status_of(False, mistake.credit)
            return Mark(status, mistake.credit, (remark,), text, doubtful=distance == slips)
        remark = note("error", "Not yet", self.otherwise)
        return Mark("wrong", 0, (remark,), text, doubtful=self._may_be_right(text))

    def _key(self, text: str) -> str:
        """The text without what no teacher would mark down: stray spaces, and a final stop."""
        tidy = " ".join(plain(text).split())
        tidy = regex.sub(r"(?<=\w)\.$", "", tidy)
        return tidy if self.match_case else tidy.casefold()

    def _slips(self, text: str, spelling: str) -> int:
        """Count the typing slips. A changed digit or sign, or a change to a short word, is none."""
        given, wanted = self._key(text), self._key(spelling)
        if given == wanted:
            return 0
        signs = [regex.findall(r"[^\p{L}\s'-]|-(?=\d)", one) for one in (given, wanted)]
        if signs[0] != signs[1] or given.casefold() == wanted.casefold():
            return _FAR
        if len(given.split()) != len(wanted.split()):
            is_spacing = regex.sub(r"[ -]", "", given) == regex.sub(r"[ -]", "", wanted)
            return 1 if is_spacing else _FAR
        words = [
            (OSA.distance(a, b), b) for a, b in zip(given.split(), wanted.split(), strict=True)
        ]
        is_a_slip = all(count <= len(word) // _LETTERS_FOR_A_SLIP for count, word in words)
        return sum(count for count, _ in words) if is_a_slip else _FAR

    def _fits_pattern(self, text: str) -> bool:
        if self.pattern is None:
            return False
        flags = 0 if self.match_case else regex.IGNORECASE
        tidy = " ".join(plain(text).split())
        try:
            return any(
                regex.fullmatch(self.pattern, one, flags, timeout=_PATTERN_SECONDS)
                for one in (text, tidy, tidy.removesuffix("."))
            )
        except TimeoutError:
            raise Broken("The question's pattern took too long on this answer.") from None

    def _may_be_right(self, text: str) -> bool:
        """Whether only a word or two more, an accent, spacing or brackets keep it from passing."""
        given = self._key(text)
        words = given.split()
        within = (words[start : len(words) - cut] for start in range(3) for cut in range(3 - start))
        tries = {_bare(" ".join(one)) for one in within} | {_bare("".join(words))}
        # `answer: a, b` is one spelling to YAML, and may have been meant as two.
        keys = (part for one in self.answer for part in (one, *regex.split(r", | or |;", one)))
        return any(_bare(self._key(one)) in tries - {""} for one in keys)


def _read(value: Any) -> str:
    text = require_text(str(value) if isinstance(value, bool) else value).strip()
    if len(text) > _LONGEST:
        raise Unreadable(f"Give a short answer, of at most {_LONGEST} characters.")
    return text


def _letter_changed(given: str, wanted: str) -> bool:
    """Such a slip often makes another word, as `sulfite` is beside `sulfate`."""
    return len(given) == len(wanted) and sorted(given) != sorted(wanted)


def _bare(text: str) -> str:
    text = regex.sub(r"(?i)^(?:it is |it's )?(?:(?:the|an?) )?(?=\S)", "", text)
    return regex.sub(
        r"[\p{M}\s'\"!()\[\]]|(?<=\p{L})\.|(?<=\p{L})-(?=\p{L})",
        "",
        unicodedata.normalize("NFD", text),
    )
