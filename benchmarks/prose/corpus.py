"""The labelled answers that the prose scorers are fitted and measured on.

The public sets and the first rubrics are read from $LESSONRUN_SHARED. Those in answers/ were
written and labelled by models that had not seen the scorers.
"""

import gzip
import json
import os
import random
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lessonrun.prose.scorers.finding import Idea
from lessonrun.prose.scorers.local import LocalScorer
from lessonrun.prose.scorers.settings import read_scorer, scorer_for
from lessonrun.questions.judging import Question, judge_answer
from lessonrun.questions.kinds.written import Written
from lessonrun.questions.marks import Evidence
from lessonrun.records.result import Result

ANSWERS = Path(__file__).with_name("answers")


@dataclass(frozen=True)
class Labelled:
    """An answer, and whether it meets one criterion."""

    data_set: str
    question: str
    idea: Idea
    answer: str
    correct: bool


def shared(*parts: str) -> Path:
    if not os.environ.get("LESSONRUN_SHARED"):
        sys.exit("Set LESSONRUN_SHARED to the folder that holds short-answers/ and rubrics/.")
    return Path(os.environ["LESSONRUN_SHARED"], *parts)


def public(name: str, split: str, most: int | None = None) -> list[Labelled]:
    """Load a public set, with at most so many answers to each question."""
    by_question = defaultdict(list)
    text = gzip.decompress(shared("short-answers", f"{name}_{split}.jsonl.gz").read_bytes())
    for row in map(json.loads, text.splitlines()):
        idea, question = Idea(tuple(row["references"]), row["question"]), row["question_id"]
        labelled = Labelled(name, question, idea, row["answer"], row["label"]["correct"])
        by_question[question].append(labelled)
    for question, rows in by_question.items():
        random.Random(question).shuffle(rows)
    return [row for rows in by_question.values() for row in rows[:most]]


def rubrics(*names: str) -> list[Labelled]:
    """Load answers to rubrics that have a description and two examples for each criterion."""
    rows = []
    for name in names:
        is_shared = name == "two-example-rubrics"
        path = (shared("rubrics") if is_shared else ANSWERS) / f"{name}.jsonl"
        for question in map(json.loads, path.read_text("utf-8").splitlines()):
            for one in question["criteria"]:
                idea = Idea(tuple(one["examples"]), question["prompt"], (), one["description"])
                rows += [
                    Labelled(name, question["id"], idea, row["answer"], row["met"][one["id"]])
                    for row in question["answers"]
                ]
    return rows


def development(scorer: str) -> list[Labelled]:
    """The answers to fit on. Each costs the semantic scorer a second or so, so it gets fewer."""
    rows = rubrics("two-example-rubrics", "misconceptions")
    if scorer == "semantic":
        rows += rubrics("general-a")[:240]
        return rows + public("scientsbank", "train", 5) + public("beetle", "train", 10)
    rows += rubrics("general-a", "general-b")
    return rows + public("scientsbank", "train") + public("beetle", "train")


def scorer_named(name: str) -> LocalScorer:
    return scorer_for(read_scorer(name))


@cache
def question(idea: Idea, scorer: str) -> Question:
    """The question as an instructor would write it, with one criterion."""
    described = {"description": idea.description} if idea.description else {}
    spec = {
        "kind": "written",
        "prompt": idea.prompt,
        "scorer": read_scorer(scorer),
        "criteria": [{"id": "idea", "examples": idea.examples, **described}],
        "marked": [{"answer": answer, "passed": passed} for answer, passed in idea.marked],
    }
    return Question("q", Written.model_validate(spec))


def verdict(row: Labelled, scorer: str) -> Result:
    """Scored as `lessonrun score` would score it, guards and all."""
    result = judge_answer(question(row.idea, scorer), {"answer": row.answer}, Evidence())
    assert result.status != "broken", result.ai_feedback
    return result
