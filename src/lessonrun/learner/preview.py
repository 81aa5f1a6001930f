"""Show an author, under a question's form, how each of its sample answers scores and why."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from lessonrun.learner.workbook import Workbook
from lessonrun.probe import cases as probe
from lessonrun.questions.kinds.code.kind import Code
from lessonrun.questions.marks import Observed
from lessonrun.render.pages import render
from lessonrun.scoring.samples import Trial, try_question


def preview(book: Workbook, name: str, namespace: dict[str, Any]) -> dict[str, str] | None:
    """A display bundle, unless the question has nothing to try."""
    question, sources = book.question(name), book.sources()
    if question.fault:
        return {"text/plain": question.fault}
    run_code = partial(_run_here, sources, namespace)
    above = list(takewhile(lambda one: one.id != name, book.questions.values()))
    trials = [t for t in try_question(question, above, sources, run_code) if t.expected != "blank"]
    return {"text/plain": _plain(trials), "text/html": _html(trials)} if trials else None


def _run_here(
    sources: dict[str, str], namespace: dict[str, Any], spec: Code, code: str | None
) -> Observed:
    """The samples are the author's own code, so this kernel will do. It is left as it was."""
    from IPython.core.inputtransformer2 import TransformerManager

    cell = TransformerManager().transform_cell(code or sources.get(spec.cell, ""))
    first = {"run": f"{cell}\npass", "check": "test", "keep": True, "timeout": spec.timeout}
    with probe.restoring(namespace):
        ran, *cases = probe.observe([first, *spec.requests()], namespace)
    return Observed(cases, ran["shown"] if "raised" in ran else None)


def _plain(trials: Sequence[Trial]) -> str:
    return "\n".join(trial.problem or f"{trial.name}: {trial.result.status}" for trial in trials)


def _html(trials: Sequence[Trial]) -> str:
    problems = sum(bool(trial.problem) for trial in trials)
    return render(__package__, "preview.html", trials=trials, problems=problems, typed=_typed)


def _typed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
