"""Hand in: warn the learner of anything that would cost marks, and note what was handed in."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lessonrun.digests import digest
from lessonrun.learner.answer_cells import AnswerCells
from lessonrun.learner.notebook import relocate
from lessonrun.learner.own_files import file_warnings, files_digest
from lessonrun.learner.workbook import Workbook
from lessonrun.lesson.names import names_in
from lessonrun.lesson.notebook import write_notebook
from lessonrun.questions.marks import join
from lessonrun.records.journal import Entry
from lessonrun.remote.protocol import Seat
from lessonrun.submission.carried import HAND_IN_SUFFIX, with_answers

Book = Workbook[AnswerCells]


def hand_in(book: Book, file: str, untried: str = "") -> list[str]:
    """Log that the work is in `file`, and return the warnings. The editor's next save carries it.

    `untried` says why there is no kernel in which to try the code.
    """
    book.keep_up()
    deleted = book.cells.deleted_helpers(book.questions)
    made = {"file": file, "digest": _digest(book), "onlyInSession": list(deleted)}
    warnings = list(_warnings(book, deleted, untried))
    book.log(Entry(type="hand-in", result=made | {"warnings": warnings}))
    return warnings


def write_hand_in(book: Book, *, in_place: bool) -> tuple[Path, list[str]]:
    """Hand in from the kernel, by writing the saved notebook with the answers inside it.

    An editor without our extension would save over them, so there they go in a file beside it.
    """
    book.opened = saved = relocate(book.opened)
    path = saved.path
    if path.suffix != ".ipynb" or not (in_place or path.stem.endswith(HAND_IN_SUFFIX)):
        path = path.with_name(f"{path.stem}{HAND_IN_SUFFIX}.ipynb")

    def write() -> None:
        notebook = relocate(saved).notebook if path == saved.path else saved.notebook
        metadata = {key: value for key, value in notebook["metadata"].items() if key != "widgets"}
        with book.lock:
            write_notebook(path, with_answers(notebook | {"metadata": metadata}, book.journal))

    book.keep_up()
    write()  # So that there is a file, whatever becomes of the rehearsal.
    warnings = hand_in(book, path.name)
    write()
    return path, warnings


def last_hand_in(book: Book) -> dict[str, Any] | None:
    """The last hand-in's file, time and warnings, and whether anything has changed since."""
    entry = next((one for one in reversed(book.entries()) if one.type == "hand-in"), None)
    if entry is None:
        return None
    made, own = entry.result or {}, book.reread().path
    file = Path(str(made.get("file"))).name
    is_separate = file != own.name and Path(file).stem.endswith(HAND_IN_SUFFIX)
    is_same = str(made.get("digest")).startswith(_digest(book))  # Release 0.1's were longer.
    warnings, is_sent = made.get("warnings"), bool(entry.number)
    return {
        "file": file if is_separate else own.name,
        "at": entry.at,
        "current": is_same and (is_sent or not is_separate or (own.parent / file).is_file()),
        "receipt": str(made.get("receipt")) if is_sent else None,
        "remark": str(made.get("remark") or "") if is_sent else "",
        "warnings": list(map(str, warnings)) if isinstance(warnings, list) else [],
    }


def _warnings(book: Book, deleted: dict[str, list[str]], untried: str) -> Iterator[str]:
    questions, progress, changed = book.questions, book.progress(), book.changed_questions()
    for name in changed:
        advice = "Run its cell and submit it again."
        if book.attempts_left(name) == 0:
            advice = "No attempts are left, so the code that you submitted counts."
        yield f"“{questions[name].title}”: the code has changed since it was checked. {advice}"
    for name, question in questions.items():
        last = progress.last_attempt(name)
        if last and last.told == "unreadable" and last.answer == progress.answer(name):
            yield f"“{question.title}”: your last answer could not be read. Mend it and submit."
        cells = book.cells.current(question.spec.answer_cell) if question.spec.answer_cell else ()
        defined = Counter(function for code in cells for function in names_in(code).read_by)
        if twice := [function for function, count in defined.items() if count > 1]:
            yield (
                f"“{question.title}”: its cell has been copied, so {join(twice)} is defined "
                "twice. Delete the copy, or rename what it defines."
            )
    for name, gone in deleted.items():
        yield (
            f"“{questions[name].title}” works in your session but not from the top, because no "
            f"cell defines {join(gone)} any more."
        )
    yield from file_warnings(book.opened, book.journal)
    if book.journal.damaged:
        yield "Some of what was saved is damaged. See that each form shows your answer."
    if not (book.opened.settings.released and any(q.spec.answer_cell for q in questions.values())):
        return
    if lacking := book.opened.missing_files():
        yield f"Your code was not tried from the top. {lacking}"
    elif not book.cells.has_kernel:
        yield f"Your code was not tried from the top. {untried}".strip()
    else:
        from lessonrun.learner.rehearsal import rehearse

        with book.lock:
            notebook = with_answers(book.opened.notebook, book.journal)
        yield from rehearse(notebook, book.opened.path, progress, changed)


def _digest(book: Book) -> str:
    """A digest of the work that a hand-in made now would hold."""
    is_served = Seat.of(book.opened.notebook)  # Its verdicts may come after the hand-in.
    answers = {
        name: [own.answer, [one.entry.id for one in own.judged if one.entry and not is_served]]
        for name, own in book.progress().history.questions.items()
        if own.answer or own.judged
    }
    sources = [cell["source"] for cell in book.opened.notebook["cells"] if cell["source"].strip()]
    # A kernel knows of an edit that has run and is not saved. An editor would have sent it.
    held = ((name, code) for name in book.cells.as_run() for code in book.cells.current(name))
    unsaved = {name: code for name, code in held if code not in sources}
    return digest(answers, sources, unsaved, *filter(None, [files_digest(book.journal)]))
