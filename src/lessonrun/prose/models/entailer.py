"""A model that says whether one text follows from another, or contradicts it."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lessonrun.digests import digest
from lessonrun.files import cache_folder
from lessonrun.prose.models.hub import ModelFiles
from lessonrun.prose.models.network import Array, Network

Pair = tuple[str, str]
"""A premise, and a claim that may follow from it."""

_UNLIKELY = -4.0
"""The log-odds of a contradiction, for a model that cannot see one."""
_SAMPLE = 2**20


class Inference(NamedTuple):
    """The log-odds that a premise entails a claim, and that it contradicts it."""

    entails: float
    contradicts: float


class Entailer:
    """Remembers its inferences on disk, so that a regrade does not even load the weights."""

    def __init__(self, files: ModelFiles) -> None:
        self.network = Network(files, "AutoModelForSequenceClassification")
        named = self.network.config.get("id2label", {})
        self._labels = {name.lower(): int(at) for at, name in named.items()}
        if "entailment" not in self._labels:
            raise ValueError("it is not an entailment model, since it has no such label")
        self.fingerprint = _fingerprint(files.weights)

    def weigh(self, pairs: Sequence[Pair]) -> list[Inference]:
        """Infer from each pair, in one batch.

        Padding moves the last digits, so a batch must hold nothing of another learner's.
        """
        keys = {pair: digest(self.fingerprint, *pair) for pair in pairs}
        known = _recall(list(keys.values()))
        if new := [pair for pair, key in keys.items() if key not in known]:
            rows = zip(new, self.network.run(new), strict=True)
            found = {keys[pair]: self._inference(scores) for pair, scores in rows}
            _remember(found)
            known |= found
        return [known[keys[pair]] for pair in pairs]

    def _inference(self, scores: Array) -> Inference:
        def log_odds(label: str) -> float:
            if (at := self._labels.get(label)) is None:
                return _UNLIKELY
            return round(float(scores[at] - np.logaddexp.reduce(np.delete(scores, at))), 2)

        return Inference(log_odds("entailment"), log_odds("contradiction"))


def _fingerprint(weights: Path) -> str:
    """Tell one model from another by the end of its weights, wherever they are kept."""
    with weights.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _SAMPLE))
        return hashlib.sha256(file.read()).hexdigest()[:16]


def _recall(keys: Sequence[str]) -> dict[str, Inference]:
    with suppress(sqlite3.Error, OSError), _store() as store:
        query = "select * from inferences where key = ?"
        return {key: Inference(*row[1:]) for key in keys for row in store.execute(query, [key])}
    return {}


def _remember(found: Mapping[str, Inference]) -> None:
    # A cache that cannot be written only costs time.
    with suppress(sqlite3.Error, OSError), _store() as store:
        rows = [(key, *inference) for key, inference in found.items()]
        store.executemany("insert or ignore into inferences values (?, ?, ?)", rows)


@contextmanager
def _store() -> Iterator[sqlite3.Connection]:
    cache_folder().mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache_folder() / "inferences.sqlite")) as store, store:
        store.execute("create table if not exists inferences (key primary key, entails, denies)")
        yield store
