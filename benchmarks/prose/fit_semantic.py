"""Fit the semantic scorer's weights: one model for each thing that a rubric may give to go by.

    python benchmarks/prose/fit_semantic.py

It also prints the figures for questions not used in fitting, from five folds grouped by question.
"""

from dataclasses import replace

import numpy as np
from corpus import Labelled, development, scorer_named
from measures import print_table
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from weights import logistic, save

from lessonrun.prose.scorers.logistic import Features
from lessonrun.prose.scorers.semantic import is_contradicted

BANDS = {
    "both": (-1.4, 1.4),
    "description": (-1.8, 1.8),
    "examples": (-1.3, 1.3),
    "in passing": (-1.5, 1.8),
}


def fit(name: str, rows: list[Labelled], features: list[Features]) -> None:
    table = np.array([list(one.values()) for one in features])
    truth, groups = [row.correct for row in rows], [row.question for row in rows]
    model = LogisticRegression(C=0.1, class_weight="balanced", max_iter=1000)
    logits = cross_val_predict(
        model, table, truth, groups=groups, cv=GroupKFold(5), method="decision_function"
    )
    below, above = BANDS[name]
    verdicts = [
        (logit > 0, logit <= below or (logit >= above and not is_contradicted(one)))
        for logit, one in zip(logits, features, strict=True)
    ]
    print_table(f"{name}: unseen questions, without the guards", rows, verdicts)
    save(f"semantic, {name}", logistic(model.fit(table, truth), list(features[0]), below, above))


def main() -> None:
    scorer, rows = scorer_named("semantic"), development("semantic")
    described = [row for row in rows if row.idea.statement]

    def variant(**changes: object) -> list[Labelled]:
        return [replace(row, idea=replace(row.idea, **changes)) for row in described]

    by_examples = [row for row in rows if not row.idea.description]
    for name, own in {
        "both": described,
        "description": variant(examples=()),
        "examples": by_examples + variant(description="")[::3],
        "in passing": variant(is_whole_answer=False)
        + variant(is_whole_answer=False, description=""),
    }.items():
        fit(name, own, [scorer.read(scorer.inquiry(row.idea, row.answer))[0] for row in own])


if __name__ == "__main__":
    main()
