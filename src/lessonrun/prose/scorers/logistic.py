"""The logistic model that the local scorers use to turn features into a verdict."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

Features = Mapping[str, float]


@dataclass(frozen=True)
class Logistic:
    """A weighted sum of features. A sum between `sure_below` and `sure_above` is doubtful."""

    bias: float
    weights: Features
    sure_below: float
    sure_above: float

    def logit(self, features: Features) -> float:
        """Return the weighted sum. Above 0, the idea is more likely there than not."""
        return self.bias + sum(weight * features[name] for name, weight in self.weights.items())

    def is_doubtful(self, logit: float) -> bool:
        return self.sure_below < logit < self.sure_above


@cache
def fitted(name: str) -> Logistic:
    """Load the named model from the weights that benchmarks/prose/fit.py wrote."""
    text = (files("lessonrun.prose") / "data" / "weights.json").read_text(encoding="utf-8")
    return Logistic(**json.loads(text)[name])
