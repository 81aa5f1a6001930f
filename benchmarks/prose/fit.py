"""Fit a local scorer's weights on the training splits, and write them into the package.

    python benchmarks/prose/fit.py [default|semantic]

One set of weights serves all the data sets. The script also prints the figures for questions not
used in fitting, from five folds grouped by question. It needs scikit-learn.
"""

import json
import random
import sys
from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from corpus import Labelled, load, print_table, scorer_named, verdict
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from lessonrun.prose.scorers import logistic
from lessonrun.prose.scorers.lexical import LexicalScorer
from lessonrun.prose.scorers.logistic import Features, Logistic

WEIGHTS = Path(logistic.__file__).parents[1] / "data" / "weights.json"
SURE = 0.85
# SAF's references are whole marking schemes, not ways to say one thing, so it counts for less.
SHARE = {"scientsbank": 1.0, "beetle": 0.8, "saf": 0.2}


def fit(options: list[list[Features]], rows: list[Labelled]) -> Logistic:
    """Each answer is judged by its best candidate, so choosing and fitting alternate."""
    kept = [(found, row) for found, row in zip(options, rows, strict=True) if found]
    names = list(kept[0][0][0])
    tables = [np.array([[one[name] for name in names] for one in found]) for found, _ in kept]
    truth = np.array([row.correct for _, row in kept])
    shares = np.array([SHARE[row.data_set] for _, row in kept])
    chosen = np.array([table[0] for table in tables])
    for _ in range(3):
        model = LogisticRegression(class_weight="balanced").fit(chosen, truth, shares)
        chosen = np.array([table[np.argmax(table @ model.coef_[0])] for table in tables])
    logits = model.decision_function(chosen)
    weights = dict(zip(names, model.coef_[0].round(3).tolist(), strict=True))
    below, above = band(logits, truth, shares)
    return Logistic(round(float(model.intercept_[0]), 3), weights, below, above)


def band(logits: np.ndarray, truth: np.ndarray, shares: np.ndarray) -> tuple[float, float]:
    """The doubt band that leaves the most answers decided, with `SURE` of those right."""
    edges = np.arange(0.5, 2.01, 0.05).round(2).tolist()

    def worth(band: tuple[float, float]) -> tuple[float, float]:
        decided = (logits <= band[0]) | (logits >= band[1])
        accuracy = np.average(((logits > 0) == truth)[decided], weights=shares[decided])
        return min(accuracy, SURE), shares[decided].sum()

    return max(((-low, high) for low in edges for high in edges), key=worth)


def save(name: str, model: Logistic) -> None:
    models = json.loads(WEIGHTS.read_text("utf-8")) if WEIGHTS.exists() else {}
    WEIGHTS.write_text(json.dumps(models | {name: asdict(model)}, indent=2) + "\n", "utf-8")
    logistic.fitted.cache_clear()


def marked_options(scorer: LexicalScorer, rows: list[Labelled]) -> tuple[list, list[Labelled]]:
    """Answers held out from their question's marked ones, with few and with many of those."""
    by_question = defaultdict(list)
    for row in rows:
        by_question[row.data_set, row.question].append(row)
    rng = random.Random(0)
    options, held_out = [], []
    for own in by_question.values():
        rng.shuffle(own)
        for fold, most in enumerate([3, 10, None, None, None]):
            others = [row for at, row in enumerate(own) if at % 5 != fold][:most]
            idea = replace(own[0].idea, marked=tuple((row.answer, row.correct) for row in others))
            for row in own[fold::5]:
                logit = scorer.weigh(idea, row.answer, logistic.fitted(scorer.name)).logit
                options.append([scorer.marked_features(idea, row.answer, logit)])
                held_out.append(row)
    return options, held_out


def main(name: str) -> None:
    scorer, rows = scorer_named(name), load("train")
    options = [
        [scorer.features(found, row.idea) for found in scorer.candidates(row.idea, row.answer)]
        for row in rows
    ]
    verdicts = {}
    for train, test in GroupKFold(5).split(rows, groups=[row.question for row in rows]):
        save(scorer.name, fit([options[at] for at in train], [rows[at] for at in train]))
        verdicts |= {at: verdict(rows[at], name) for at in test}
    print_table(f"{name}: unseen questions", rows, [verdicts[at] for at in range(len(rows))])
    save(scorer.name, fit(options, rows))
    save(f"{scorer.name}+marked", fit(*marked_options(scorer, rows)))


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "default")
