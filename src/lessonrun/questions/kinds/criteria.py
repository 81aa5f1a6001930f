"""A rubric's criterion: what an instructor writes, and whether a text meets it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from lessonrun.numbers.parse import read_number
from lessonrun.numbers.units import is_physical, read_unit
from lessonrun.prose.judge import all_of, any_of, find_figures, find_idea, find_mention
from lessonrun.prose.reading.figures import Figure
from lessonrun.prose.reading.gaming import Screened
from lessonrun.prose.reading.lexicon import Synonyms
from lessonrun.prose.reading.passage import read, split_sentences
from lessonrun.prose.scorers.finding import Finding, Idea, ScorerUnavailable
from lessonrun.prose.scorers.settings import DEFAULT_SCORER, ScorerSettings, scorer_for
from lessonrun.questions.computed import Computed, Resolver, compute, is_computed
from lessonrun.questions.marks import Broken, Evidence, Mark
from lessonrun.questions.source import Source
from lessonrun.questions.spec import Spec
from lessonrun.settings import Settings, Text, Texts, listed

_OPENING_WORDS = 8
"""A text's opening is its first sentence, and more until it has this many words that count."""


def _read_figures(value: Any, info: ValidationInfo) -> list[Figure]:
    figures: list[Figure] = []
    for item in listed(value):
        if is_computed(item):
            figures += map(Figure, compute(item, info, Computed.numbers, [Decimal(1)]))
            continue
        if isinstance(item, list):
            figures += _read_figures(item, info)
            continue
        typed = read_number(str(item), ".")
        if typed.unit and is_physical(typed.unit):
            figures.append(Figure(typed.value, typed.unit))
        else:
            figures.append(Figure(typed.value * (read_unit(typed.unit).scale or 1)))
    return figures


_WrittenFigure = float | str | Computed
Figures = Annotated[
    tuple[Figure, ...],
    BeforeValidator(_read_figures, json_schema_input_type=_WrittenFigure | list[_WrittenFigure]),
]


class Claim(Settings):
    """Something to look for in a text."""

    id: Text
    title: Text | None = None
    description: Text = ""
    """What is looked for, in a sentence. The endpoint scorer and self-check lists use it."""
    examples: Texts = ()
    """Ways to say it; any one is enough."""
    counter_examples: Texts = ()
    """Things that sound like it and are not."""
    draws_on: Annotated[
        tuple[Source, ...], BeforeValidator(listed, json_schema_input_type=Source | list[Source])
    ] = ()
    """The learner's other answers, as further examples."""
    mentions: Texts = ()
    """Names or terms, one of which must be there."""
    figures: Figures = ()
    """Numbers, some of which must be cited."""
    figures_needed: int = Field(1, ge=1)
    need: Literal["all", "any"] = "all"
    """Whether examples, mentions and figures, where given, must all be satisfied, or any one."""
    met: Text | None = None
    unmet: Text | None = None

    @model_validator(mode="after")
    def _check_content(self) -> Self:
        if not (self.examples or self.draws_on or self.mentions or self.figures):
            raise ValueError("give it examples, mentions, figures or draws_on.")
        for text in (*self.examples, *self.counter_examples, *self.mentions):
            if not read(text).words:
                raise ValueError(f"{text!r} has no word that carries meaning.")
        return self

    @property
    def name(self) -> str:
        return self.title or self.id.replace("_", " ").capitalize()

    def children(self) -> dict[str, Any]:
        return {}


class Criterion(Claim):
    weight: float = Field(1, ge=0)
    required: bool = False
    """Whether an answer fails without it, whatever else it earns."""
    absent: bool = False
    """Met when the answer does not say this. It earns nothing, and costs its weight if unmet."""
    leads: bool = False
    """It must be in the opening of the answer."""
    before: Texts = ()
    """Criteria that it must come before."""


class Prose(Spec):
    """A kind that judges prose. The lesson's metadata gives the defaults of these settings."""

    scorer: ScorerSettings = DEFAULT_SCORER
    synonyms: tuple[Texts, ...] = ()
    """Sets of words and phrases that mean the same in this subject."""

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, data: Any, info: ValidationInfo) -> Any:
        if not (isinstance(data, Mapping) and isinstance(info.context, Resolver)):
            return data
        own = data.get("synonyms", [])
        synonyms = [*own, *info.context.synonyms] if isinstance(own, list) else own
        return {"scorer": info.context.scorer, **data, "synonyms": synonyms}

    def claims(self) -> tuple[Claim, ...]:
        """Return the criteria or moves that this question looks for."""
        raise NotImplementedError

    def children(self) -> dict[str, Claim]:
        return {claim.id: claim for claim in self.claims()}

    def mentions(self) -> Iterator[str]:
        yield from super().mentions()
        for claim in self.claims():
            yield from filter(None, (source.question for source in claim.draws_on))

    def prepare(self) -> None:
        for text in (self.prompt, *self.examples()):
            read(text, self.synonyms)
            read(text)

    def examples(self) -> list[str]:
        return [example for claim in self.claims() for example in claim.examples]


@dataclass(frozen=True)
class Reader:
    """Looks for claims in one screened text."""

    spec: Prose
    screened: Screened
    evidence: Evidence
    prompt: str

    def find(
        self, claim: Claim, marked: tuple[tuple[str, bool], ...] = (), *, leads: bool = False
    ) -> Finding:
        """Look for a claim's examples, mentions and figures, and combine the findings.

        With `leads`, only the opening of the text is searched.
        """
        text = _opening(self.screened.text) if leads else self.screened.text
        synonyms: Synonyms = self.spec.synonyms
        findings = []
        if claim.examples or claim.draws_on:
            drawn = (
                sentence.text
                for source in claim.draws_on
                for found in source.texts(self.evidence)
                for sentence in split_sentences(found)
            )
            examples = (*claim.examples, *(text for text in drawn if read(text).words))
            idea = Idea(
                examples, self.prompt, claim.counter_examples, claim.description, synonyms, marked
            )
            try:
                findings.append(find_idea(idea, text, scorer_for(self.spec.scorer)))
            except ScorerUnavailable as error:
                raise Broken(str(error)) from error
        if claim.mentions:
            findings.append(find_mention(claim.mentions, text, synonyms))
        if claim.figures:
            findings.append(find_figures(claim.figures, claim.figures_needed, text))
        finding = all_of(findings) if claim.need == "all" else any_of(findings)
        return (
            replace(finding, doubtful=True) if finding.found and self.screened.suspect else finding
        )


def criterion_mark(claim: Claim, finding: Finding, text: str, *, met: bool) -> Mark:
    """Make the `Mark` for one criterion, quoting the words that the finding rests on."""
    shown = finding.span and (finding.found or finding.doubtful)
    quote = text[slice(*finding.span)].strip() if finding.span and shown else None
    return Mark(
        "correct" if met else "wrong", doubtful=finding.doubtful, criterion=claim.name, quote=quote
    )


def _opening(text: str) -> str:
    passage = read(text)
    if len(passage.words) <= _OPENING_WORDS:
        return text
    return text[: passage.sentences[passage.words[_OPENING_WORDS - 1].sentence].span[1]]
