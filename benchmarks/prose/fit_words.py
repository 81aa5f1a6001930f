"""Fit the weights with which the default scorer judges a match of words.

    python benchmarks/prose/fit_words.py

They decide whether lessons' sample answers pass, so new ones can fail a lesson's `check`.
"""

import numpy as np
from corpus import public
from sklearn.linear_model import LogisticRegression
from weights import logistic, save

from lessonrun.prose.scorers.lexical import alignments, lexical_features

# SAF's references are whole marking schemes, not ways to say one thing, so it counts for less.
SHARE = {"scientsbank": 1.0, "beetle": 0.8, "saf": 0.2}
SURE = -1.2, 1.3


def main() -> None:
    """Each answer is judged by its best match, so choosing and fitting alternate."""
    rows = [row for name in SHARE for row in public(name, "train")]
    rows = [row for row in rows if alignments(row.idea, row.answer)]
    options = [[lexical_features(x, r.idea) for x in alignments(r.idea, r.answer)] for r in rows]
    names = list(options[0][0])
    tables = [np.array([[one[name] for name in names] for one in found]) for found in options]
    truth, shares = [row.correct for row in rows], [SHARE[row.data_set] for row in rows]
    chosen = np.array([table[0] for table in tables])
    for _ in range(3):
        model = LogisticRegression(class_weight="balanced").fit(chosen, truth, shares)
        chosen = np.array([table[np.argmax(table @ model.coef_[0])] for table in tables])
    save("default", logistic(model, names, *SURE))


if __name__ == "__main__":
    main()
