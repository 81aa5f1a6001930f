"""Judge one attempt on the class server, through the same path as `grade`."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from lessonrun import limits
from lessonrun.errors import LessonrunError
from lessonrun.learner.views import as_html
from lessonrun.lesson.ids import name_of
from lessonrun.lesson.notebook import new_cell
from lessonrun.questions.judging import Question, judge_answer
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.questions.marks import Evidence
from lessonrun.questions.respelling import texts_in
from lessonrun.records.journal import Entry
from lessonrun.records.result import VERDICT_KEYS, Result
from lessonrun.scoring.options import ScoringOptions
from lessonrun.scoring.score import score_submission
from lessonrun.server.edition import OwnLesson
from lessonrun.submission.own_files import file_entry
from lessonrun.submission.read import from_notebook
from lessonrun.submission.submitting import deferred, locked, unmarked

NOT_SCORED = unmarked(
    "broken",
    "Could not be scored",
    "This is no fault of the answer, which is kept and uses no attempt. Try again later.",
)
_OLD_FILES = unmarked(
    "incomplete",
    "Not checked",
    "The lesson's files have changed. Get the update, and run it again. No attempt was used.",
)

_log = logging.getLogger(__name__)


def is_slow(question: Question) -> bool:
    """Whether its verdict needs a kernel or a model."""
    spec = question.spec
    uses_a_model = any(one.scorer.name != "default" for one in prose_parts(spec).values())
    return not spec.withholds_verdict and bool(spec.case_suite or uses_a_model)


def verdict(
    own: OwnLesson,
    attempt: Entry,
    evidence: Evidence,
    used: int,
    cells: Sequence[dict[str, Any]] = (),
    files: Sequence[Entry] = (),
) -> dict[str, Any]:
    """Return an attempt's result. Code is run in its `cells`, with the learner's `files`."""
    question, answer = own.questions[str(attempt.checkpoint_id)], attempt.answer or {}
    if refusal := locked(question, evidence, own.questions):
        return refusal
    if question.spec.withholds_verdict:
        return deferred(question, answer)
    if question.id in own.unfit:
        return _OLD_FILES
    try:
        if not question.spec.case_suite:
            result = judge_answer(question, answer, evidence, used)
        elif (ran := _run(own, attempt, evidence, cells, files)) is None:
            slow = (
                f"Your cells ran for more than {limits.check_seconds():g} s. No attempt was used."
            )
            return unmarked("incomplete", "Not checked", f"{slow} Look for one that never ends.")
        else:
            result = ran
        cause = result.ai_feedback[0].text if result.status == "broken" else None
    except Exception as error:  # A fault of ours must not cost an attempt, or stop the queue.
        cause = str(error) if isinstance(error, LessonrunError) else repr(error)
    if cause:
        _log.warning("%s, %s: %s", own.lesson.id, question.id, cause)
        return NOT_SCORED
    return {key: value for key, value in result.to_json().items() if key != "files"}


def for_the_learner(entry: Entry, own: OwnLesson) -> Entry:
    """Return an entry with only what its form shows. The rest could give away the key."""
    result, question = entry.result, own.questions.get(str(entry.checkpoint_id))
    if entry.type == "hint":
        hints = question.spec.hints[(result or {}).get("hint", 0) :] if question else ()
        result = {"html": own.rich.block(hints[0])} if hints else None
    elif entry.type == "attempt" and result:
        shown = VERDICT_KEYS | own.offered.get(entry.checkpoint_id, set())
        result = {key: value for key, value in result.items() if key in shown}
        if "criteria" in result:
            result |= {"prompt": None, "criteria": _quoted_criteria(result)}
        if question and (
            html := as_html(own.rich, question.spec, texts_in(result.get("aiFeedback")))
        ):
            result["html"] = html
    return entry.model_copy(update={"result": result, "version": None})


def _quoted_criteria(result: Mapping[str, Any]) -> list[Any]:
    titles = {one["title"] for one in result["aiFeedback"]}
    return [one for one in result["criteria"] if one["evidence"] and one["title"] in titles]


def _run(
    own: OwnLesson,
    attempt: Entry,
    evidence: Evidence,
    cells: Sequence[dict[str, Any]],
    files: Sequence[Entry],
) -> Result | None:
    """Judge code by the visible cases, from the top of the notebook. None if time ran out."""
    name, lesson = str(attempt.checkpoint_id), own.lesson
    bare = attempt.model_copy(update={"result": None})
    starters = [file_entry(*one) for one in own.key.starters.items()]
    settings = {"id": lesson.id, "journal": [one.to_json() for one in (*starters, *files, bare)]}
    notebook = {
        "cells": with_code_of(bare, own.questions[name], cells),
        "metadata": {"lessonrun": settings},
    }
    options = ScoringOptions(evidence=evidence, only=name)
    scored = score_submission(own.key, from_notebook(notebook, lesson.path), own.execute, options)
    cases = scored.from_the_top.cases.get(name) if scored.from_the_top else None
    return None if cases and cases[0].outcome == "not-run" else scored.grades[name].result


def with_code_of(
    attempt: Entry, question: Question, cells: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Return a notebook's cells, with an attempt's code in the question's answer cell."""
    code = (attempt.answer or {}).get(str(question.spec.answer_field))
    homes = [at for at, cell in enumerate(cells) if name_of(cell) == question.spec.answer_cell]
    if not (homes and isinstance(code, str)) or any(cells[at]["source"] == code for at in homes):
        return list(cells)
    own = new_cell("code", code, tags=[f"checkpoint:{question.spec.answer_cell}"])
    return [own if at == homes[-1] else cell for at, cell in enumerate(cells)]
