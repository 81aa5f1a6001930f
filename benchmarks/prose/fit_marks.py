"""Fit how a scorer weighs an instructor's marks, for each number of them.

    python benchmarks/prose/fit_marks.py [default|semantic]

The band of doubt is the narrowest with which, on every data set, clearly fewer verdicts are wrong
and unreviewed than without marks. It never narrows as marks are added.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
from corpus import Labelled, development, scorer_named
from sklearn.linear_model import LogisticRegression
from weights import logistic, save

from lessonrun.prose.scorers.local import MARKS, UPHELD, LocalScorer
from lessonrun.prose.scorers.logistic import Logistic

MARGIN = 0.5
MOST_TRIED = 12
LEAST_ROWS = 100
EDGES = np.arange(1, 6.01, 0.1).round(1).tolist()


def with_marks(rows: list[Labelled], counts: range) -> Iterator[Labelled]:
    """Yield answers, each with some of the others to its question as the marked ones."""
    by_idea, rng = defaultdict(list), random.Random(0)
    for row in rows:
        by_idea[row.idea].append(row)
    for idea, own in [*by_idea.items()] * 2:
        if len(own) > counts.start:
            own, count = rng.sample(own, len(own)), min(rng.choice(counts), len(own) - 1)
            count = max(counts.start, min(count, len(own) - 3))
            taught = replace(idea, marked=tuple((row.answer, row.correct) for row in own[:count]))
            yield from (replace(row, idea=taught) for row in own[count:][:MOST_TRIED])


def fit(scorer: LocalScorer, rows: list[Labelled], narrowest: float) -> Logistic:
    unaided = [scorer.weigh(replace(row.idea, marked=()), row.answer) for row in rows]
    features = [
        scorer.marked_features(row.idea, row.answer, own.logit)
        for row, own in zip(rows, unaided, strict=True)
    ]
    table = np.array([list(one.values()) for one in features])
    truth = np.array([row.correct for row in rows])
    model = LogisticRegression(C=10, class_weight="balanced").fit(table, truth)
    logits = model.decision_function(table)
    guess, is_sure = np.array(
        [(one.logit > 0, one.is_sure and not one.is_shaky) for one in unaided]
    ).T
    is_upheld = is_sure & ((logits > 0) == guess) & (abs(logits) >= UPHELD)
    sets = [np.array([r.data_set == name for r in rows]) for name in {r.data_set for r in rows}]

    def is_safe(edge: float) -> bool:
        errors = ((logits > 0) != truth) & ((abs(logits) >= edge) | is_upheld)
        before = (guess != truth) & is_sure
        least = ((logits > 0) != truth) & is_upheld
        return all(errors[s].sum() <= max(MARGIN * before[s].sum(), least[s].sum()) for s in sets)

    edge = max(narrowest, next(filter(is_safe, EDGES), EDGES[-1]))
    return logistic(model, list(features[0]), -edge, edge)


def main(name: str) -> None:
    scorer, rows = scorer_named(name), development(name)
    scorer.weigh, edge = cache(scorer.weigh), EDGES[0]
    for counts in map(range, MARKS, [*MARKS[1:], 60]):
        if len(taught := list(with_marks(rows, counts))) >= LEAST_ROWS:
            model = fit(scorer, taught, edge)
            edge = model.sure_above
        # Where few questions have so many answers, the last model serves, and errs towards doubt.
        save(scorer.model_with_marks(counts.start), model)
        print(counts, model)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "default")
