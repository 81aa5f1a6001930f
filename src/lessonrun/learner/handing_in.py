"""Make the one file that a learner hands in, and tell whether it is still current."""

import copy
import hashlib
import json
from pathlib import Path
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.files import write_atomic
from lessonrun.learner.notebook import Saved, relocate
from lessonrun.learner.workbook import Workbook
from lessonrun.lesson.ids import split_question
from lessonrun.questions.marks import is_blank
from lessonrun.records.journal import ANSWER_PREFIX, Entry
from lessonrun.submission.progress import Progress

_WIDGET = "application/vnd.jupyter.widget-view+json"


def hand_in(book: Workbook) -> Path:
    """Write the saved notebook with the journal inside it."""
    book.saved = saved = relocate(book.saved)
    progress = book.progress()
    if unsaved := _unsaved(book, saved):
        raise LessonrunError(
            f"The cell {unsaved} differs from what you last ran. Run it again, save the notebook "
            "(Ctrl+S), and hand in once more."
        )
    path = saved.path.with_name(f"{saved.path.stem}-hand-in.ipynb")
    entry = Entry(type="hand-in", result={"file": path.name, "digest": _digest(saved, progress)})
    notebook = copy.deepcopy(saved.notebook)
    notebook["metadata"].pop("widgets", None)
    notebook["metadata"]["lessonrun"] = notebook["metadata"].get("lessonrun", {}) | {
        "id": saved.lesson_id if saved.settings.id else None,
        "journal": [one.to_json() for one in (*_worth_keeping(book.journal.read()), entry)],
    }
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["outputs"] = _outputs(cell, progress)
    write_atomic(path, (json.dumps(notebook, indent=1) + "\n").encode())
    book.journal.append(entry)
    return path


def standing(book: Workbook, progress: Progress) -> dict[str, Any] | None:
    """The last hand-in's file and time, and whether anything has changed since."""
    if progress.hand_in is None:
        return None
    made = progress.hand_in.result or {}
    try:
        book.saved = saved = relocate(book.saved)
    except LessonrunError:
        saved = book.saved
    exists = (saved.path.parent / str(made.get("file"))).is_file()
    current = exists and made.get("digest") == _digest(saved, progress)
    return {"file": made.get("file"), "at": progress.hand_in.at, "current": current}


def _unsaved(book: Workbook, saved: Saved) -> str | None:
    for name, captured in book.ran.items():
        sources = [source.strip() for source, checkpoint in saved.code if checkpoint == name]
        if sources and captured.record.code.strip() not in sources:
            return name
    return None


def _digest(saved: Saved, progress: Progress) -> str:
    answers = {
        name: [standing.answer, [entry.id for entry in standing.counted]]
        for name, standing in progress.questions.items()
        if standing.answer or standing.counted
    }
    sources = [cell["source"] for cell in saved.notebook["cells"] if cell["source"].strip()]
    # Running a cell as it was saved changes nothing; running an edit does.
    edits = {name: code for name, code in progress.code.items() if code not in sources}
    return hashlib.sha256(
        json.dumps([answers, sources, edits], sort_keys=True).encode()
    ).hexdigest()


def _worth_keeping(entries: list[Entry]) -> list[Entry]:
    """Everything but the drafts that a later one replaced."""
    last = {entry.checkpoint_id: entry for entry in entries if entry.type in ("draft", "attempt")}
    return [one for one in entries if one.type != "draft" or last[one.checkpoint_id] is one]


def _outputs(cell: dict[str, Any], progress: Progress) -> list[Any]:
    """A form means nothing outside its kernel, so the answer stands in for it, as plain text."""
    kept = [one for one in cell.get("outputs", []) if _WIDGET not in one.get("data", {})]
    question = split_question(cell["source"])
    if question is None or is_blank(answer := progress.questions[question[0]].answer):
        return kept
    text = ANSWER_PREFIX + json.dumps(answer, indent=2, ensure_ascii=False) + "\n"
    earlier = [one for one in kept if one.get("output_type") != "stream"]
    return [*earlier, {"output_type": "stream", "name": "stdout", "text": text}]
