"""Make the one file that a learner hands in, and tell whether it is still current."""

import copy
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.files import write_atomic
from lessonrun.learner.notebook import relocate
from lessonrun.learner.workbook import Workbook
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.names import names_in
from lessonrun.lesson.notebook import Notebook
from lessonrun.questions.marks import is_blank, join
from lessonrun.records.journal import ANSWER_PREFIX, Entry
from lessonrun.submission.progress import Progress

_WIDGET = "application/vnd.jupyter.widget-view+json"


def hand_in(book: Workbook) -> tuple[Path, list[str]]:
    """Write the saved notebook with the journal inside it. Returns the file, and any warnings."""
    book.saved = saved = relocate(book.saved)
    if unsaved := _unsaved(book):
        raise LessonrunError(
            f"The cell {unsaved} that you last ran is not in the saved notebook yet, so save the "
            "notebook (Ctrl+S) and hand in once more."
        )
    progress, path = book.progress(), saved.path.with_name(f"{saved.path.stem}-hand-in.ipynb")
    notebook = copy.deepcopy(saved.notebook)
    journal = [one.to_json() for one in _worth_keeping(book.journal.read())]
    journal += [one.to_json() for one in book.journal.damaged]
    notebook["metadata"].pop("widgets", None)
    notebook["metadata"]["lessonrun"] = notebook["metadata"].get("lessonrun", {}) | {
        "id": saved.lesson_id if saved.settings.id else None,
        "journal": journal,
    }
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["outputs"] = _outputs(cell, progress)
    deleted = _deleted_helpers(book)
    made = {"file": path.name, "digest": _digest(book, progress), "onlyInSession": list(deleted)}
    entry = Entry(type="hand-in", result=made | {"warnings": []})
    journal.append(entry.to_json())
    _write(path, notebook)  # So that there is a file, whatever becomes of the rehearsal.
    if warnings := list(_warnings(book, notebook, progress, deleted)):
        entry = entry.model_copy(update={"result": made | {"warnings": warnings}})
        journal[-1] = entry.to_json()
        _write(path, notebook)
    book.journal.append(entry)
    return path, warnings


def standing(book: Workbook, progress: Progress) -> dict[str, Any] | None:
    """The last hand-in's file, time and warnings, and whether anything has changed since."""
    entry = next((one for one in reversed(book.journal.read()) if one.type == "hand-in"), None)
    if entry is None:
        return None
    made = entry.result or {}
    exists = (book.reread().path.parent / str(made.get("file"))).is_file()
    return {
        "file": made.get("file"),
        "at": entry.at,
        "current": exists and made.get("digest") == _digest(book, progress),
        "warnings": made.get("warnings", []),
    }


def _write(path: Path, notebook: Notebook) -> None:
    write_atomic(path, (json.dumps(notebook, indent=1) + "\n").encode())


def _warnings(
    book: Workbook, notebook: Notebook, progress: Progress, deleted: dict[str, list[str]]
) -> Iterator[str]:
    questions = book.questions
    changed = book.changed_questions(progress)
    for name in changed:
        advice = "Run its cell and submit it again."
        if progress.attempts_left(name) == 0:
            advice = "No attempts are left, so the code that you submitted counts."
        yield f"“{questions[name].title}”: the code has changed since it was checked. {advice}"
    for name, question in questions.items():
        last = progress.last_attempt(name)
        if last and last.told == "unreadable" and last.answer == progress.answer(name):
            yield f"“{question.title}”: your last answer could not be read. Mend it and submit."
    for name, gone in deleted.items():
        yield (
            f"“{questions[name].title}” works in your session but not from the top, because no "
            f"cell defines {join(gone)} any more."
        )
    if book.journal.damaged:
        yield "Some of what was saved is damaged. See that each form shows your answer."
    if book.saved.settings.released and any(one.spec.answer_cell for one in questions.values()):
        from lessonrun.learner.rehearsal import rehearse

        yield from rehearse(notebook, book.saved.path, progress, changed)


def _deleted_helpers(book: Workbook) -> dict[str, list[str]]:
    """By question that has no cases here to show it, the names it uses that no cell defines."""
    saved = {name for source, _ in book.saved.code for name in names_in(source).bound}
    found = {}
    for name, question in book.questions.items():
        run = book.session.last_run.get(question.spec.answer_cell or "")
        if run and not question.spec.case_suite and book.cells.holds(question, run.source):
            used = book.session.defined_by_cells(book.session.needed_by(run.source))
            found[name] = sorted(used - saved)
    return {name: gone for name, gone in found.items() if gone}


def _unsaved(book: Workbook) -> str | None:
    """A checkpoint that has run, since the notebook was last saved, with other code than it has."""
    for name, run in book.session.last_run.items():
        sources = [source.strip() for source in book.saved.cells(name)]
        if sources and run.source.strip() not in sources and run.started > book.saved.modified:
            return name
    return None


def _digest(book: Workbook, progress: Progress) -> str:
    """A digest of the work that a hand-in made now would hold."""
    answers = {
        name: [own.answer, [one.entry.id for one in own.spent if one.entry]]
        for name, own in progress.history.questions.items()
        if own.answer or own.spent
    }
    sources = [cell["source"] for cell in book.saved.notebook["cells"] if cell["source"].strip()]
    ran = {
        e.checkpoint_id: (e.answer or {}).get("code", "")
        for e in book.journal.read()
        if e.type == "ran"
    }
    # Running a cell as it was saved changes nothing; running an edit does.
    edits = {name: code for name, code in ran.items() if code not in sources}
    return hashlib.sha256(
        json.dumps([answers, sources, edits], sort_keys=True).encode()
    ).hexdigest()


def _worth_keeping(entries: list[Entry]) -> list[Entry]:
    """Everything but the drafts that a later one replaced."""
    last = {entry.checkpoint_id: entry for entry in entries if entry.type in ("draft", "attempt")}
    return [one for one in entries if one.type != "draft" or last[one.checkpoint_id] is one]


def _outputs(cell: dict[str, Any], progress: Progress) -> list[Any]:
    """A cell's outputs, with the answer as plain text in the place of its form."""
    kept = [one for one in cell.get("outputs", []) if _WIDGET not in one.get("data", {})]
    question = split_question(cell["source"])
    if question is None or is_blank(answer := progress.answer(question[0])):
        return kept
    text = ANSWER_PREFIX + json.dumps(answer, indent=2, ensure_ascii=False) + "\n"
    earlier = [one for one in kept if one.get("output_type") != "stream"]
    return [*earlier, {"output_type": "stream", "name": "stdout", "text": text}]
