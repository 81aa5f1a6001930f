"""Learn from an instructor's marks on other answers to the same question.

A Gaussian process models how far the unaided scorer is from those marks. With none it changes
nothing, with a few it shifts the question's threshold, and with many it learns the wording.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from lessonrun.prose.reading.passage import Passage, read
from lessonrun.prose.scorers.logistic import Features

Sparse = Mapping[str, float]

_NOISE = 0.25
_SHARED = 0.3
"""The similarity that any two answers to a question start with. It lets the threshold move."""


def wording(passage: Passage) -> dict[str, float]:
    """Turn a passage into a unit vector of its stems, pairs and triples, noting negation."""
    stems = [f"!{word.stem}" if word.negation else word.stem for word in passage.words]
    counts = Counter(
        " ".join(stems[at : at + n]) for n in (1, 2, 3) for at in range(len(stems) - n + 1)
    )
    counts.update(f"_{token}" for word in passage.words for token in word.gap)
    shares = {
        term: (1 + math.log(count)) * (0.5 if term[0] == "_" else 0.7 ** term.count(" "))
        for term, count in counts.items()
    }
    norm = math.hypot(*shares.values())
    return {term: share / norm for term, share in shares.items()}


class MarkedAnswers:
    """The answers that an instructor has marked for one idea, fitted to correct the scorer."""

    def __init__(
        self, vectors: Sequence[Sparse], logits: Sequence[float], marks: Sequence[bool]
    ) -> None:
        self._index, self._marks = _Index(vectors), np.array(marks)
        errors = self._marks - np.array([_probability(logit) for logit in logits])
        self._dual = np.linalg.solve(self._index.kernel() + _NOISE * np.eye(len(marks)), errors)

    def features(self, vector: Sparse, logit: float) -> Features:
        """Return the scorer's own view, the marks' correction, and the lean to right or wrong."""
        cosines = self._index.cosines(vector)
        right, wrong = (cosines[self._marks == mark].max(initial=0) for mark in (True, False))
        return {
            "unaided": _probability(logit) - 0.5,
            "correction": float(_kernel(cosines) @ self._dual),
            "nearest": float(right**2 - wrong**2),
        }


def most_telling(answers: Sequence[str], sizes: Sequence[int], most: int) -> list[int]:
    """Choose answers to mark, in turn, so that each removes the most doubt about all the others.

    `sizes` says how many learners gave each answer, and is 0 for one that is already marked.
    """
    if not any(sizes):
        return []
    doubt = _Index([wording(read(answer)) for answer in answers]).kernel()
    weights, chosen = np.array(sizes, dtype=float), list[int]()

    def mark(at: int) -> None:
        doubt[:] -= np.outer(doubt[at], doubt[at]) / (doubt[at, at] + _NOISE)
        weights[at] = 0

    for at in np.flatnonzero(weights == 0):
        mark(int(at))
    while len(chosen) < most and weights.any():
        removed = (doubt**2 @ weights) / (doubt.diagonal() + _NOISE)
        chosen.append(int(np.where(weights > 0, removed, -1).argmax()))
        mark(chosen[-1])
    return chosen


class _Index:
    """Sparse unit vectors, arranged to compare another with all of them at once."""

    def __init__(self, vectors: Sequence[Sparse]) -> None:
        postings = defaultdict(list)
        for row, vector in enumerate(vectors):
            for term, value in vector.items():
                postings[term].append((row, value))
        self._vectors = vectors
        self._postings = {
            term: (np.array([row for row, _ in rows]), np.array([value for _, value in rows]))
            for term, rows in postings.items()
        }

    def cosines(self, vector: Sparse) -> NDArray[np.float64]:
        cosines = np.zeros(len(self._vectors))
        for term, value in vector.items():
            if term in self._postings:
                rows, values = self._postings[term]
                cosines[rows] += value * values
        return cosines

    def kernel(self) -> NDArray[np.float64]:
        return _kernel(np.array([self.cosines(vector) for vector in self._vectors]))


def _kernel(cosines: NDArray[np.float64]) -> NDArray[np.float64]:
    return _SHARED + (cosines + cosines**2) / 2


def _probability(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))
