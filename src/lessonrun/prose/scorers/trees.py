"""The fitted decision trees that say how far to trust the default scorer on a thin rubric."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from lessonrun.prose.reading.lexicon import DATA
from lessonrun.prose.scorers.logistic import Features

Tree = float | list[Any]
"""A value, or [a feature, a threshold, the tree for up to it, the tree for above it]."""


@dataclass(frozen=True)
class Trees:
    trees: list[Tree]
    sure_below: float
    sure_above: float

    def logit(self, features: Features) -> float:
        """Return the sum of the trees' values. A feature that is not given is 0."""
        total = 0.0
        for node in self.trees:
            while isinstance(node, list):
                name, threshold, low, high = node
                node = low if features.get(name, 0) <= threshold else high
            total += node
        return total


@cache
def fitted_trees() -> Trees:
    """Load the trees that benchmarks/prose/fit.py wrote."""
    return Trees(**json.loads((DATA / "trees.json").read_text(encoding="utf-8")))
