"""Put a learner's answers inside their notebook, so that the one file can be handed in."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from lessonrun.lesson.ids import HAND_IN, SET_UP, split_question
from lessonrun.lesson.notebook import Notebook, as_mapping
from lessonrun.questions.marks import is_blank
from lessonrun.records.journal import ANSWER_PREFIX, Entry, Journal
from lessonrun.submission.own_files import latest_files

HAND_IN_SUFFIX = "-hand-in"
"""It ends the name of a hand-in that is a separate file, as one made without our extension is."""

_WIDGET = "application/vnd.jupyter.widget-view+json"


def carried_entries(journal: Journal) -> list[dict[str, Any]]:
    """The journal as a notebook holds it, without the drafts and files that a later one replaced.

    The first entry always stays, since it tells this journal from another learner's.
    """
    entries = journal.read()
    latest = {
        one.id for one in (*_latest_answers(entries).values(), *latest_files(entries).values())
    }
    kept = [
        one
        for one in entries
        if one.type not in ("draft", "file")
        or one.result  # It is an update's.
        or one is entries[0]
        or one.id in latest
    ]
    return [one.to_json() for one in kept] + [one.to_json() for one in journal.damaged]


def with_answers(notebook: Notebook, journal: Journal) -> Notebook:
    """The notebook with the journal in its metadata, and each answer as text under its question.

    The forms' widgets are left out, since they would not outlive their kernel.
    """
    latest = _latest_answers(journal.read())
    own = as_mapping(notebook["metadata"].get("lessonrun")) | {"journal": carried_entries(journal)}
    cells = [
        cell | {"outputs": _outputs(cell, latest)} if cell["cell_type"] == "code" else cell
        for cell in notebook["cells"]
    ]
    return notebook | {"cells": cells, "metadata": notebook["metadata"] | {"lessonrun": own}}


def live_forms(notebook: Notebook) -> Iterator[str]:
    """The questions whose widget was saved, which shows that `with_answers` had no part in that."""
    for cell in notebook["cells"]:
        question, outputs = split_question(cell["source"]), cell.get("outputs")
        if question and isinstance(outputs, list) and any(map(_is_widget, outputs)):
            yield question[0]


def _latest_answers(entries: Sequence[Entry]) -> dict[str | None, Entry]:
    return {entry.checkpoint_id: entry for entry in entries if entry.type in ("draft", "attempt")}


def _is_widget(output: Any) -> bool:
    return _WIDGET in as_mapping(as_mapping(output).get("data"))


def _outputs(cell: dict[str, Any], latest: dict[str | None, Entry]) -> list[Any]:
    source, outputs = "".join(cell["source"]), cell.get("outputs", [])
    question = split_question(source)
    if question or source.strip() in (SET_UP, HAND_IN):
        outputs = [one for one in outputs if not _is_widget(one)]
    if question is None:
        return list(outputs)
    kept = [one for one in outputs if one.get("output_type") != "stream"]
    entry = latest.get(question[0])
    if entry is None or is_blank(entry.answer):
        return kept
    text = ANSWER_PREFIX + json.dumps(entry.answer, indent=2, ensure_ascii=False) + "\n"
    return [*kept, {"output_type": "stream", "name": "stdout", "text": text}]
