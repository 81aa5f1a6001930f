"""Measure how near two passages are in subject, by a table of word vectors."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from lessonrun.prose.reading import lexicon
from lessonrun.prose.reading.alignment import weights
from lessonrun.prose.reading.passage import Passage

_BYTE = 127


def nearness(one: Passage, other: Passage, prompt: Passage) -> float:
    """Return the cosine of the sums of their words' vectors. The prompt's words count little."""
    mine, theirs = (np.array(weights(text, prompt)) @ _vectors(text) for text in (one, other))
    return float(mine @ theirs / (np.linalg.norm(mine) * np.linalg.norm(theirs) + 1e-9))


def echoed(one: Passage, other: Passage, prompt: Passage) -> float:
    """Return how near each word of `one` is to the nearest word of `other`, on average."""
    nearest = (_vectors(one) @ _vectors(other).T).max(axis=1, initial=0)
    nearest[[word.stem in other.by_stem for word in one.words]] = 1
    return float(np.average(nearest, weights=weights(one, prompt))) if one.words else 0


@lru_cache(maxsize=1024)
def _vectors(passage: Passage) -> NDArray[np.float64]:
    """Return a row for each word: of length 1, or all zeros if the word is not in the table."""
    places = np.array([lexicon.rows().get(word.stem, -1) for word in passage.words], dtype=int)
    return np.asarray(_table()[places] * (places >= 0)[:, None] / _BYTE)


@cache
def _table() -> NDArray[np.int8]:
    with (lexicon.DATA / "vectors.npy").open("rb") as file:
        return np.asarray(np.load(file))
