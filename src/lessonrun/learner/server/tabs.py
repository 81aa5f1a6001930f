"""Remember the notebook that each browser tab has open, so that it need not send it every time."""

import threading
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import Any

from lessonrun.learner.answer_cells import AnswerCells
from lessonrun.learner.contents import read_contents
from lessonrun.learner.notebook import OpenNotebook
from lessonrun.learner.overview import Book
from lessonrun.learner.requests import Request, reply_to
from lessonrun.learner.served import open_workbook

_MOST_TABS = 32
_FORMS_FIRST_SECONDS = 0.2

_books: OrderedDict[tuple[str, Path], Book] = OrderedDict()
_lock = threading.Lock()


def reply_to_tab(tab: str, path: Path, message: dict[str, Any]) -> dict[str, Any]:
    """A tab that is not known, as after a restart, is asked to send its notebook again."""
    if not path.is_file():
        return {"error": "The notebook's file is no longer there. Save it, and try again."}
    with _lock:
        known = _books.get((tab, path))
    if known is None and not message.get("notebook"):
        return {"resend": True}

    def find_book(request: Request) -> Book:
        if known and not request.notebook:
            return known
        opened = OpenNotebook.from_editor(path, request.notebook or {})
        if known and known.is_for(opened):
            known.take(opened)
            return known
        book = open_workbook(opened, AnswerCells)
        with _lock:
            _books.pop((tab, path), None)
            _books[tab, path] = book
            if len(_books) > _MOST_TABS:
                _books.popitem(last=False)
        threading.Timer(_FORMS_FIRST_SECONDS, prepare, [opened]).start()
        return book

    return reply_to(message, find_book) | {"savedAt": path.stat().st_mtime}


def prepare(opened: OpenNotebook) -> None:
    """Load what judging a notebook's questions needs, so that the first verdict is quick too."""
    with suppress(Exception):  # Opening or judging will report it.
        for question in read_contents(opened, {}).questions.values():
            question.spec.prepare()
