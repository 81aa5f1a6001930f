"""Build the default scorer's word tables: each stem's rarity, relatives and vector.

    python benchmarks/prose/build_words.py

All come from sentence-transformers/all-MiniLM-L6-v2 (Apache-2.0). Its vocabulary is listed from
the commonest word down, which gives rarity, and its embeddings of single words give likeness.
"""

import gzip
import json
import math
from collections import defaultdict
from pathlib import Path

import numpy as np

from lessonrun.prose.models.embedder import Embedder
from lessonrun.prose.models.hub import model_files
from lessonrun.prose.reading import english, lexicon

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LEAST_COSINE = 0.45
MOST_RELATIVES = 16
DIMENSIONS = 64
TABLE = Path(lexicon.__file__).parents[1] / "data" / "words.tsv.gz"


def main() -> None:
    tokenizer = json.loads(model_files(MODEL).tokenizer.read_text("utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    forms = defaultdict(list)
    ranks = {}
    words = [w for w in sorted(vocabulary, key=vocabulary.get) if w.isascii() and w.isalpha()]
    for rank, word in enumerate(word for word in words if len(word) > 1):
        forms[lexicon.stem(word)].append(word)
        ranks.setdefault(lexicon.stem(word), rank)
    stems = list(forms)
    embed = Embedder(model_files(MODEL)).embed
    vectors = np.array([np.mean([*map(embed, forms[s][:3])], axis=0) for s in stems])
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    function_words = {*map(lexicon.stem, english.GLUE | english.STRUCTURE | english.NEGATORS)}
    rows = []
    for stem, vector in sorted(zip(stems, vectors, strict=True), key=lambda row: row[0]):
        cosines = vectors @ vector
        near = [
            f"{stems[at]}{min(99, round(100 * float(cosines[at])))}"
            for at in np.argsort(-cosines)[1 : MOST_RELATIVES + 1]
            if cosines[at] >= LEAST_COSINE and not {stem, stems[at]} & function_words
        ]
        rarity = math.log(max(ranks[stem], 100) / 100) / math.log(len(words) / 100)
        rows.append("\t".join([stem, str(round(100 * rarity)), *near]))
    TABLE.write_bytes(gzip.compress("\n".join(rows).encode(), mtime=0))
    np.save(TABLE.with_name("vectors.npy"), shortened(vectors[np.argsort(stems)]))


def shortened(vectors: np.ndarray) -> np.ndarray:
    """Keep the directions in which the vectors vary most, at one byte each."""
    kept = vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:DIMENSIONS].T
    return np.round(127 * kept / np.linalg.norm(kept, axis=1, keepdims=True)).astype(np.int8)


if __name__ == "__main__":
    main()
