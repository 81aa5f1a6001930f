"""Fit the trees that say when the default scorer may be sure on a thin rubric.

    python benchmarks/prose/fit_trees.py

It also prints the figures for questions not used in fitting, from five folds grouped by question.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from corpus import Labelled, development, verdict
from measures import print_table
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import GroupKFold

from lessonrun.prose.reading.lexicon import DATA
from lessonrun.prose.scorers.lexical import MANY, clues_for, guess
from lessonrun.prose.scorers.trees import Tree, fitted_trees

SURE = {"sure_below": -1.55, "sure_above": 1.55}
SHARE = {"misconceptions": 2.5, "scientsbank": 0.6, "undescribed": 0.4, "copies": 0.3}
# More of these can only speak for an answer, or only against it, whatever the data's habits.
FOR = ("coverage", "exact", "guess", "mean_coverage", "on_topic", "nearness")
AGAINST = ("conflict", "reversed", "equivocal", "opposite", "other_number")


def load() -> list[Labelled]:
    rows = development("default")
    rows += [
        replace(row, data_set="undescribed", idea=replace(row.idea, description=""))
        for row in rows
        if row.idea.description
    ]
    copies = {
        row.idea: replace(row, data_set="copies", answer=row.idea.examples[0], correct=True)
        for row in rows
    }
    return [*rows, *copies.values()]


def fit(rows: list[Labelled], clues: list[dict]) -> None:
    rows, clues = zip(
        *(
            (row, one)
            for row, one in zip(rows, clues, strict=True)
            if len(row.idea.examples) < MANY
        ),
        strict=True,
    )
    names = sorted({name for one in clues for name in one})
    model = HistGradientBoostingClassifier(
        learning_rate=0.07,
        max_iter=120,
        max_depth=4,
        min_samples_leaf=25,
        max_features=0.4,
        monotonic_cst=[(name in FOR) - (name in AGAINST) for name in names],
        early_stopping=False,
        random_state=0,
    ).fit(
        np.array([[one.get(name, 0) for name in names] for one in clues], dtype=float),
        [row.correct for row in rows],
        [SHARE.get(row.data_set, 1) for row in rows],
    )

    def tree(nodes: np.ndarray, at: int = 0) -> Tree:
        node = nodes[at]
        if node["is_leaf"]:
            return round(float(node["value"]), 3)
        split = [names[node["feature_idx"]], round(float(node["num_threshold"]), 4)]
        return [*split, tree(nodes, node["left"]), tree(nodes, node["right"])]

    trees = [model._baseline_prediction.item(), *(tree(one.nodes) for (one,) in model._predictors)]
    text = json.dumps(SURE | {"trees": trees}, separators=(",", ":"))
    Path(DATA, "trees.json").write_text(text + "\n", "utf-8")
    fitted_trees.cache_clear()


def main() -> None:
    rows = load()
    clues = [clues_for(row.idea, row.answer, guess(row.idea, row.answer)) for row in rows]
    verdicts = {}
    for train, test in GroupKFold(5).split(rows, groups=[row.question for row in rows]):
        fit([rows[at] for at in train], [clues[at] for at in train])
        results = {at: verdict(rows[at], "default") for at in test}
        verdicts |= {at: (one.passed, not one.needs_review) for at, one in results.items()}
    print_table("default: unseen questions", rows, [verdicts[at] for at in range(len(rows))])
    fit(rows, clues)


if __name__ == "__main__":
    main()
