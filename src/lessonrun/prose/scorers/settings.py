"""The settings with which a lesson chooses its prose scorer."""

from functools import cache
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from lessonrun.prose.scorers.finding import Scorer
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
    entailment: str = "cross-encoder/nli-MiniLM2-L6-H768"

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        own = {
            "semantic": {"embedding", "entailment"},
            "endpoint": set(EndpointSettings.model_fields),
        }
        for key in sorted(self.model_fields_set - {"name"} - own.get(self.name, set())):
            raise ValueError(f"the {self.name} scorer has no setting {key!r}.")
        if self.name == "endpoint" and not self.model:
            raise ValueError("name the model too: {name: endpoint, model: ...}.")
        return self

    @property
    def scored_by(self) -> Literal["rules", "model"]:
        return "rules" if self.name == "default" else "model"


ScorerSettings = Annotated[_ScorerSettings, shorthand("name", ScorerName | _ScorerSettings)]
DEFAULT_SCORER = _ScorerSettings()


@cache
def scorer_for(settings: ScorerSettings) -> Scorer:
    """Return the scorer that the settings name, or raise `ScorerUnavailable`.

    It never falls back to another scorer, since an answer must get the same verdict on every
    machine.
    """
    if settings.name == "semantic":
        from lessonrun.prose.scorers.semantic import SemanticScorer

        return SemanticScorer(settings.embedding, settings.entailment)
    if settings.name == "endpoint":
        from lessonrun.prose.scorers.remote import EndpointScorer

        return EndpointScorer(settings.endpoint())
    from lessonrun.prose.scorers.lexical import LexicalScorer

    return LexicalScorer()
