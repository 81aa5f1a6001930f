"""The settings with which a lesson chooses its prose scorer."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from lessonrun.errors import suggest
from lessonrun.prose.scorers.finding import Scorer, ScorerUnavailable
from lessonrun.settings import Settings, shorthand

if TYPE_CHECKING:
    from lessonrun.prose.scorers.endpoint import Endpoint

ScorerName = Literal["default", "semantic", "endpoint"]


class EndpointSettings(Settings):
    model: str | None = None
    """The model to ask the endpoint for."""
    timeout: float = Field(default=60, gt=0)
    retries: int = Field(default=3, ge=0, le=10)

    def endpoint(self) -> "Endpoint":
        from lessonrun.prose.scorers.endpoint import Endpoint

        return Endpoint(self.model or "", self.timeout, self.retries)


class _ScorerSettings(EndpointSettings):
    name: ScorerName = "default"
    embedding: str = "sentence-transformers/all-MiniLM-L6-v2"
    """For `semantic`: a name on the model hub, or a folder."""
    entailment: str = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"

    @field_validator("name", mode="before")
    @classmethod
    def _check_form(cls, name: object) -> object:
        if isinstance(name, str) and ":" in name:
            scorer, _, model = name.partition(":")
            setting = "model" if scorer == "endpoint" else "entailment"
            raise ValueError(f"in a lesson, write {{name: {scorer}, {setting}: {model}}}.")
        return name

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        own = {
            "semantic": {"embedding", "entailment"},
            "endpoint": set(EndpointSettings.model_fields),
        }
        for key in sorted(self.model_fields_set - {"name"} - own.get(self.name, set())):
            known = ", ".join(sorted(own.get(self.name, ()))) or "none"
            raise ValueError(f"the {self.name} scorer has no setting {key!r}. It has: {known}.")
        if self.name == "endpoint" and not self.model:
            raise ValueError("name the model too: {name: endpoint, model: ...}.")
        return self

    def __str__(self) -> str:
        """Name it as `read_scorer` reads it."""
        model = self.entailment if "entailment" in self.model_fields_set else self.model
        return f"{self.name}:{model}" if model else self.name

    @property
    def scored_by(self) -> Literal["rules", "model"]:
        return "rules" if self.name == "default" else "model"


ScorerSettings = Annotated[_ScorerSettings, shorthand("name", ScorerName | _ScorerSettings)]
DEFAULT_SCORER = _ScorerSettings()


def read_scorer(text: str) -> ScorerSettings:
    """Read a scorer as a command names it: `semantic`, `semantic:MODEL` or `endpoint:MODEL`."""
    name, _, model = text.strip().partition(":")
    if name not in get_args(ScorerName):
        raise ValueError(f"there is no scorer {name!r}. {suggest(name, get_args(ScorerName))}")
    if name == "endpoint" and not model:
        raise ValueError("name the model too: endpoint:MODEL.")
    if name == "default" and model:
        raise ValueError("the default scorer has no model.")
    if model and Path(model).is_dir():  # A gradebook remembers it, and is used from anywhere.
        model = str(Path(model).resolve())
    setting = {"model" if name == "endpoint" else "entailment": model} if model else {}
    return _ScorerSettings.model_validate({"name": name, **setting})


def get_ready(settings: ScorerSettings) -> None:
    """Load the scorer's models ahead of the first answer, unless that would mean a download."""
    if settings.name == "semantic":
        from lessonrun.prose.scorers.semantic import warm_up

        with suppress(ScorerUnavailable):  # Judging will say why.
            warm_up(settings.embedding, settings.entailment)


@cache
def scorer_for(settings: ScorerSettings) -> Scorer:
    """Return the scorer that the settings name, or raise `ScorerUnavailable`.

    It never falls back to another scorer, since an answer must get the same verdict on every
    machine.
    """
    if settings.name == "semantic":
        from lessonrun.prose.scorers.semantic import semantic_scorer

        return semantic_scorer(settings.embedding, settings.entailment)
    if settings.name == "endpoint":
        from lessonrun.prose.scorers.remote import EndpointScorer

        return EndpointScorer(settings.endpoint())
    from lessonrun.prose.scorers.lexical import LexicalScorer

    return LexicalScorer()
