"""Look up a word's stem, synonyms, opposites, related words and likely typos."""

import gzip
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import snowballstemmer
from rapidfuzz import process
from rapidfuzz.distance import OSA

Synonyms = tuple[tuple[str, ...], ...]
Senses = frozenset[int]
"""The sets of synonyms that a word is in. The negative of a set's number is its opposite."""

DATA = files("lessonrun.prose") / "data"
_UNLISTED_RARITY = 1.0


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer holds state, so threads cannot share one; making one is cheap.
    stemmed: str = snowballstemmer.stemmer("english").stemWord(word)
    return stemmed.replace("iz", "is") if len(stemmed) > 5 else stemmed


@dataclass(frozen=True)
class Thesaurus:
    """The sets of synonyms that words and phrases belong to."""

    senses: Mapping[tuple[str, ...], Senses]
    """The senses of each word or phrase, keyed by its stems."""
    longest: Mapping[str, int]
    """By a first stem, the length of the longest phrase that starts with it."""

    def respell(self, stemmed: str) -> str:
        """Correct an unknown stem that is a typo for a listed one. Return any other as it is."""
        if stemmed in self.longest or is_known(stemmed):
            return stemmed
        return next(iter(slips(stemmed, list(self.longest))), stemmed)


def slips(stemmed: str, candidates: Sequence[str]) -> list[str]:
    """Return the candidates that are one typo away from this stem, or two if it is long."""
    if len(stemmed) < 4 or stemmed[0].isdigit():
        return []
    near = process.extract(
        stemmed, candidates, scorer=OSA.distance, score_cutoff=1 + (len(stemmed) > 7)
    )
    return [found for found, *_ in near if found[0] == stemmed[0]]


@cache
def thesaurus(extra: Synonyms = ()) -> Thesaurus:
    """Build the thesaurus of general English, with a lesson's `extra` sets of synonyms."""
    lines = (DATA / "synonyms.txt").read_text(encoding="utf-8").splitlines()
    sets: list[list[Iterable[str]]] = [
        [side.split() for side in line.split("/")] for line in lines if not line.startswith("#")
    ]
    sets += [[group] for group in extra]
    senses: dict[tuple[str, ...], set[int]] = defaultdict(set)
    longest: dict[str, int] = {}
    for number, sides in enumerate(sets, 1):
        for sense, side in zip((number, -number), sides, strict=False):
            for phrase in side:
                words = "".join(c if c.isalnum() else " " for c in phrase.lower()).split()
                if stems := tuple(map(stem, words)):
                    senses[stems].add(sense)
                    longest[stems[0]] = max(longest.get(stems[0], 0), len(stems))
    return Thesaurus({key: frozenset(found) for key, found in senses.items()}, longest)


@cache
def _table() -> dict[str, str]:
    text = gzip.decompress((DATA / "words.tsv.gz").read_bytes()).decode()
    return dict(line.split("\t", 1) for line in text.splitlines())


@cache
def rows() -> dict[str, int]:
    """Return each known stem's place in the word table."""
    return {stemmed: at for at, stemmed in enumerate(_table())}


def is_known(stemmed: str) -> bool:
    return stemmed in _table()


@lru_cache(maxsize=50_000)
def rarity(stemmed: str) -> float:
    """Return how rare a stem is, from 0 for the commonest to 1."""
    row = _table().get(stemmed)
    return int(row.partition("\t")[0]) / 100 if row else _UNLISTED_RARITY


@lru_cache(maxsize=50_000)
def relatives(stemmed: str) -> dict[str, float]:
    """Stems that are used in much the same way, each with a likeness from 0 to 1."""
    fields = _table().get(stemmed, "").split("\t")[1:]
    return {field[:-2]: int(field[-2:]) / 100 for field in fields}
