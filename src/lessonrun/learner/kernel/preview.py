"""Show an author, under a question's form, how each of its sample answers scores and why."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from lessonrun.learner.kernel.session import Session
from lessonrun.learner.overview import Book
from lessonrun.questions.judging import Question, judge_answer
from lessonrun.questions.marks import Evidence
from lessonrun.records.result import Result
from lessonrun.render.pages import render
from lessonrun.scoring.samples import Trial, try_question


def preview(book: Book, session: Session, name: str) -> dict[str, str] | None:
    """A display bundle of the samples' results, unless the question has nothing to try."""
    question, sources = book.question(name), book.sources()
    if question.fault:
        return {"text/plain": question.fault}

    def judge_code(question: Question, answer: dict[str, Any], evidence: Evidence) -> Result:
        spec = question.spec
        if suite := spec.case_suite:  # The samples are the author's own, so this kernel will do.
            code, solution = answer.get(str(spec.answer_field)), sources.get(str(spec.answer_cell))
            observed = session.try_code(suite, str(code), solution or "")
            evidence = replace(evidence, observed=observed)
        return judge_answer(question, answer, evidence)

    above = list(takewhile(lambda one: one.id != name, book.questions.values()))
    trials = try_question(question, above, sources, judge_code)
    trials = [trial for trial in trials if trial.expected != "blank"]
    return {"text/plain": _plain(trials), "text/html": _html(trials)} if trials else None


def _plain(trials: Sequence[Trial]) -> str:
    return "\n".join(trial.problem or f"{trial.name}: {trial.result.status}" for trial in trials)


def _html(trials: Sequence[Trial]) -> str:
    problems = sum(bool(trial.problem) for trial in trials)
    return render(__package__, "preview.html", trials=trials, problems=problems, typed=_typed)


def _typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
