"""The `semantic` scorer: the default scorer's features, plus those of two local models."""

import math
from typing import ClassVar

from lessonrun.prose.reading.alignment import Alignment
from lessonrun.prose.reading.passage import read
from lessonrun.prose.scorers.finding import Idea, ScorerUnavailable
from lessonrun.prose.scorers.lexical import LexicalScorer, alignments, lexical_features
from lessonrun.prose.scorers.logistic import Features

_BY_WORDS = 2
_BY_MEANING = 1
_SHORT_ANSWER = 3


class SemanticScorer(LexicalScorer):
    name: ClassVar[str] = "semantic"

    def __init__(self, embedding: str, entailment: str) -> None:
        try:
            from lessonrun.prose.scorers.onnx_models import Embedder, Entailer
        except ImportError as error:
            raise ScorerUnavailable(
                f"This lesson uses the semantic scorer, which needs {error.name}. Install "
                "lessonrun with its extra: pip install '.[semantic]' in its folder."
            ) from error
        model = embedding
        try:
            self._embedder: Embedder = Embedder(model)
            model = entailment
            self._entailer: Entailer = Entailer(model)
        except Exception as error:  # ONNX Runtime and tokenizers raise plain Exceptions.
            raise ScorerUnavailable(f"The model {model!r} could not be loaded: {error}.") from error

    def candidates(self, idea: Idea, answer: str) -> list[Alignment]:
        """Return the best matches by shared words, and the best by meaning alone."""
        passage, prompt = read(answer, idea.synonyms), read(idea.prompt, idea.synonyms)
        count = len(passage.sentences)
        places = (
            [(0, count - 1)] if 0 < count <= _SHORT_ANSWER else [(at, at) for at in range(count)]
        )
        examples = (read(text, idea.synonyms) for text in idea.examples)
        by_meaning = sorted(
            (
                Alignment(example, passage, prompt, *place)
                for example in examples
                if example.words
                for place in places
            ),
            key=lambda alignment: -self._cosine(alignment.quote, alignment.example.text),
        )
        return [*alignments(idea, answer)[:_BY_WORDS], *by_meaning[:_BY_MEANING]]

    def rules_out(self, alignment: Alignment, idea: Idea) -> bool:
        """Rule out a match as the default scorer does, unless the answer entails the example."""
        return (
            super().rules_out(alignment, idea)
            and self._entailer.weigh(alignment.quote, alignment.example.text)[0] < 0.5
        )

    def features(self, alignment: Alignment, idea: Idea) -> Features:
        said, example = alignment.quote, alignment.example.text
        entails, contradicts = self._entailer.weigh(said, example)
        entailed, _ = self._entailer.weigh(example, said)
        return {
            **lexical_features(alignment, idea),
            "cosine": self._cosine(said, example),
            "cosine_to_prompt": self._cosine(said, idea.prompt) if idea.prompt else 0.4,
            "entails": _log_odds(entails),
            "entailed": _log_odds(entailed),
            "contradicts": contradicts,
        }

    def describe(self, answer: str, idea: Idea) -> dict[str, float]:
        half = math.sqrt(0.5)
        meaning = {f"#{at}": float(value) for at, value in enumerate(self._embedder.embed(answer))}
        return {
            term: half * value for term, value in (super().describe(answer, idea) | meaning).items()
        }

    def _cosine(self, one: str, other: str) -> float:
        return float(self._embedder.embed(one) @ self._embedder.embed(other))


def _log_odds(probability: float) -> float:
    return math.log((probability + 0.005) / (1.005 - probability)) / 5
