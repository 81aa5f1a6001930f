"""The `semantic` scorer: an entailment model reads the answer, and a fitted model weighs that."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from lessonrun.prose.scorers.finding import Idea, ScorerUnavailable
from lessonrun.prose.scorers.lexical import MANY, LexicalScorer, guess
from lessonrun.prose.scorers.local import LocalScorer, Weighed
from lessonrun.prose.scorers.logistic import Features, fitted

if TYPE_CHECKING:
    from lessonrun.prose.scorers.pairs import Inferred, Inquiry

_FITTED_FOR = "16985222db0235c2"
"""The fingerprint of the entailment model that the weights were fitted for."""
_BARELY = 0.1
_UNFITTED = 0.6
"""With another model, a logit counts for this share of itself, so that more is left in doubt."""


class SemanticScorer(LocalScorer):
    name = "semantic"

    def __init__(self, embedding: str, entailment: str) -> None:
        with unavailable_if_it_fails(embedding):
            from lessonrun.prose.models.embedder import Embedder
            from lessonrun.prose.models.entailer import Entailer
            from lessonrun.prose.models.hub import model_files

            self.embedder: Embedder = Embedder(model_files(embedding))
        with unavailable_if_it_fails(entailment):
            self.entailer: Entailer = Entailer(model_files(entailment))
        self._models = f"{entailment} or {embedding}"

    def weigh(self, idea: Idea, answer: str) -> Weighed:
        with unavailable_if_it_fails(self._models):  # The weights load only when they are needed.
            inquiry = self.inquiry(idea, answer)
            features, best = self.read(inquiry)
            model = fitted(model_name(idea))
            logit = model.logit(features)
            if logit > 0 and self._fits_a_counter_example(inquiry, best):
                logit = 0
            sentence = inquiry.sentence_for(best.claim)
            is_shaky = logit > 0 and is_contradicted(features)
            if logit >= model.sure_above and idea.is_whole_answer and not is_shaky:
                is_shaky = inquiry.has_a_sentence_against(idea.statement or best.claim)
        if self.entailer.fingerprint != _FITTED_FOR:
            logit *= _UNFITTED
        by_words = LexicalScorer().weigh(idea, answer)
        is_disputed = logit <= 0 < by_words.logit and by_words.is_sure
        if is_disputed and len(idea.examples) >= MANY and model.is_doubtful(logit):
            logit = _BARELY  # The model has read only the nearest examples, and the words match.
        is_vague = not (idea.examples or idea.statement)
        is_sure = not (model.is_doubtful(logit) or is_disputed or is_vague)
        # Within a sentence, only the match of words shows which point comes first.
        position = by_words.position if by_words.span == sentence.span else sentence.start
        return Weighed(logit, is_sure, sentence.span, position, is_shaky)

    def inquiry(self, idea: Idea, answer: str) -> "Inquiry":
        from lessonrun.prose.scorers.pairs import Inquiry

        return Inquiry(self.embedder, self.entailer, idea, answer)

    def read(self, inquiry: "Inquiry") -> tuple[Features, "Inferred"]:
        """Return the features that the fitted model weighs, and the claim that is best entailed."""
        from lessonrun.prose.scorers.pairs import features_of

        inferred, reverse = inquiry.infer(inquiry.claims())
        by_words = max(-3, guess(inquiry.idea, inquiry.answer).logit)
        features = features_of(inferred, reverse) | {"words": by_words}
        return features, max(inferred, key=lambda one: one.gain)

    def describe(self, answer: str, idea: Idea) -> dict[str, float]:
        with unavailable_if_it_fails(self._models):
            vector = self.embedder.embed(answer)
        meaning = {f"#{at}": float(value) for at, value in enumerate(vector)}
        both = super().describe(answer, idea) | meaning
        return {term: math.sqrt(0.5) * value for term, value in both.items()}

    def _fits_a_counter_example(self, inquiry: "Inquiry", best: "Inferred") -> bool:
        if not (counters := inquiry.idea.counter_examples):
            return False
        idea = replace(inquiry.idea, examples=counters, description="", is_whole_answer=False)
        against = self.inquiry(idea, inquiry.answer)
        inferred, _ = against.infer(against.claims())
        return any(one.inference.entails > min(1, best.inference.entails) for one in inferred)


def model_name(idea: Idea) -> str:
    """Name the fitted model for an idea, which depends on what the rubric gives to go by."""
    if not idea.is_whole_answer:
        return "semantic, in passing"
    if idea.statement and idea.examples:
        return "semantic, both"
    return "semantic, examples" if idea.examples else "semantic, description"


def is_contradicted(features: Features) -> bool:
    """Whether the answer and the idea are more likely than not at odds, whatever else it says."""
    return max(features["denies"], features.get("conflict", 0)) > 0


@cache
def semantic_scorer(embedding: str, entailment: str) -> SemanticScorer:
    return SemanticScorer(embedding, entailment)


def warm_up(embedding: str, entailment: str) -> None:
    """Load the models' weights, if they are on this machine."""
    with unavailable_if_it_fails(entailment):
        from lessonrun.prose.models.hub import model_files

        for model in (embedding, entailment):
            model_files(model, download=False)
        scorer = semantic_scorer(embedding, entailment)
        scorer.embedder.network.load()
        scorer.entailer.network.load()


@contextmanager
def unavailable_if_it_fails(model: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ScorerUnavailable(
            f"The semantic scorer needs {error.name}. Install lessonrun with its extra: "
            "pip install '.[semantic]' in its folder."
        ) from error
    except Exception as error:  # The model libraries raise plain Exceptions.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise ScorerUnavailable(f"The model {model} could not be used: {cause}.") from error
