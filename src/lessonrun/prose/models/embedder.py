"""A model that turns a text into a vector of its meaning."""

from functools import lru_cache

import numpy as np

from lessonrun.prose.models.hub import ModelFiles
from lessonrun.prose.models.network import Array, Network


class Embedder:
    def __init__(self, files: ModelFiles) -> None:
        self.network = Network(files, "AutoModel")
        self.embed = lru_cache(maxsize=2**15)(self._embed)

    def likeness(self, one: str, other: str) -> float:
        """Return the cosine of two texts: near 1 if they are about the same thing."""
        return float(self.embed(one) @ self.embed(other))

    def _embed(self, text: str) -> Array:
        """Return the mean of the text's token vectors, scaled to length 1."""
        mean = self.network.run([(text,)])[0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))
