"""A rubric's criterion: what an instructor writes."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from lessonrun.numbers.parse import read_number
from lessonrun.numbers.units import is_physical, read_unit
from lessonrun.prose.reading.descriptions import statement_in
from lessonrun.prose.reading.figures import Figure
from lessonrun.prose.reading.passage import read
from lessonrun.prose.scorers.settings import DEFAULT_SCORER, ScorerSettings, get_ready
from lessonrun.questions.computed import Computed, Resolver, compute, is_computed
from lessonrun.questions.source import Source
from lessonrun.questions.spec import Spec
from lessonrun.settings import Settings, Text, Texts, listed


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
    """The point to be made, in a sentence, such as `Explains that salt melts ice`."""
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
    rivals: Texts = ()
    """The other options. With these, one of the `mentions` must be chosen, not only named."""
    figures: Figures = ()
    """Numbers, some of which must be cited."""
    figures_needed: int = Field(1, ge=1)
    need: Literal["all", "any"] = "all"
    """Whether examples, mentions and figures, where given, must all be satisfied, or any one."""
    met: Text | None = None
    unmet: Text | None = None

    @model_validator(mode="after")
    def _check_content(self) -> Self:
        if self.rivals and not self.mentions:
            raise ValueError("rivals needs mentions, which name the right option.")
        if self.has_idea and not (self.examples or self.draws_on or read(self.description).words):
            raise ValueError("give it a description, examples, mentions, figures or draws_on.")
        for text in (*self.examples, *self.counter_examples, *self.mentions, *self.rivals):
            if not read(text).words:
                raise ValueError(f"{text!r} has no word that carries meaning.")
        return self

    @property
    def name(self) -> str:
        return self.title or self.id.replace("_", " ").capitalize()

    @property
    def has_idea(self) -> bool:
        """Whether a scorer looks for it. With only mentions or figures, none does."""
        return bool(self.examples or self.draws_on or not (self.mentions or self.figures))

    @property
    def earns(self) -> bool:
        """Whether it is to the learner's good to say it."""
        return True

    @property
    def point(self) -> str:
        """What a learner is shown, to compare their answer with."""
        return statement_in(self.description) or self.description or next(iter(self.examples), "")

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

    @property
    def earns(self) -> bool:
        return not self.absent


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

    @field_validator("scorer")
    @classmethod
    def _yield_to_the_command(cls, own: ScorerSettings, info: ValidationInfo) -> ScorerSettings:
        imposed = info.context.imposed_scorer if isinstance(info.context, Resolver) else None
        # `--scorer semantic` leaves a question that already names it with its own models.
        return imposed if imposed and str(imposed) != own.name else own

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
        get_ready(self.scorer)

    def examples(self) -> list[str]:
        return [example for claim in self.claims() for example in claim.examples]


def prose_parts(spec: Spec, path: tuple[str, ...] = ()) -> dict[tuple[str, ...], Prose]:
    """Return the parts of a question that judge prose, each by the names that lead to it."""
    if isinstance(spec, Prose):
        return {path: spec}
    parts = [(name, part) for name, part in spec.children().items() if isinstance(part, Spec)]
    return {at: one for name, part in parts for at, one in prose_parts(part, (*path, name)).items()}
