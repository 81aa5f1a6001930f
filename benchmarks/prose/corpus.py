"""The labelled answers in $LESSONRUN_SHARED/short-answers, and the measures taken on them."""

import gzip
import json
import os
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from lessonrun.prose.scorers.finding import Idea
from lessonrun.prose.scorers.lexical import LexicalScorer
from lessonrun.prose.scorers.settings import scorer_for
from lessonrun.questions.judging import Question, judge_answer
from lessonrun.questions.kinds.written import Written
from lessonrun.questions.marks import Evidence
from lessonrun.records.result import Result

SETS = ("scientsbank", "beetle", "saf")


@dataclass(frozen=True)
class Labelled:
    data_set: str
    question: str
    idea: Idea
    answer: str
    correct: bool


def load(split: str) -> list[Labelled]:
    if not os.environ.get("LESSONRUN_SHARED"):
        sys.exit("Set LESSONRUN_SHARED to the folder that holds short-answers/.")
    rows = []
    for name in SETS:
        path = Path(os.environ["LESSONRUN_SHARED"], "short-answers", f"{name}_{split}.jsonl.gz")
        for row in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
            idea = Idea(tuple(row["references"]), row["question"])
            rows.append(
                Labelled(name, row["question_id"], idea, row["answer"], row["label"]["correct"])
            )
    return rows


def macro_f1(truth: np.ndarray, guess: np.ndarray) -> float:
    def f1(truth: np.ndarray, guess: np.ndarray) -> float:
        return 2 * (truth & guess).sum() / max(1, truth.sum() + guess.sum())

    return (f1(truth, guess) + f1(~truth, ~guess)) / 2


def scorer_named(name: str) -> LexicalScorer:
    return scorer_for(question(Idea(("example",)), name).spec.scorer)


@cache
def question(idea: Idea, scorer: str) -> Question:
    """The data set's question as an instructor would write it: the references are the examples."""
    spec = {
        "kind": "written",
        "prompt": idea.prompt,
        "scorer": scorer,
        "criteria": [{"id": "idea", "examples": idea.examples}],
        "marked": [{"answer": answer, "passed": passed} for answer, passed in idea.marked],
    }
    return Question("q", Written.model_validate(spec))


def verdict(row: Labelled, scorer: str) -> Result:
    """Scored as `lessonrun score` would score it, guards and all."""
    result = judge_answer(question(row.idea, scorer), {"answer": row.answer}, Evidence())
    assert result.status != "broken", result.ai_feedback
    return result


def print_table(title: str, rows: list[Labelled], results: list[Result]) -> None:
    print(f"\n{title}\n{'':12} answers  macro-F1  decided  accuracy on those")
    for name in SETS:
        own = [
            (row.correct, r.passed, not r.needs_review)
            for row, r in zip(rows, results, strict=True)
            if row.data_set == name
        ]
        truth, guess, decided = np.array(own).T
        accuracy = (truth == guess)[decided].mean()
        f1, share = macro_f1(truth, guess), decided.mean()
        print(f"{name:12} {len(own):7}  {f1:8.3f}  {share:7.0%}  {accuracy:8.1%}")
