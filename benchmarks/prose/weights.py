"""Write a fitted logistic model into the package."""

import json
from dataclasses import asdict
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from lessonrun.prose.reading.lexicon import DATA
from lessonrun.prose.scorers.logistic import Logistic, fitted

WEIGHTS = Path(DATA, "weights.json")


def logistic(model: LogisticRegression, names: list[str], below: float, above: float) -> Logistic:
    weights = dict(zip(names, model.coef_[0].round(3).tolist(), strict=True))
    return Logistic(round(float(model.intercept_[0]), 3), weights, below, above)


def save(name: str, model: Logistic) -> None:
    models = json.loads(WEIGHTS.read_text("utf-8")) | {name: asdict(model)}
    WEIGHTS.write_text(json.dumps(models, indent=2, sort_keys=True) + "\n", "utf-8")
    fitted.cache_clear()
