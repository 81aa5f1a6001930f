"""Do what a form or the progress panel asks, whether in the server or in the kernel."""

import logging
from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field, ValidationError

from lessonrun.errors import LessonrunError
from lessonrun.learner import handing_in
from lessonrun.learner.answer_cells import NeedsKernel
from lessonrun.learner.overview import Book, overview
from lessonrun.learner.served import ServedWorkbook
from lessonrun.learner.views import outline
from lessonrun.records.formats import Document
from lessonrun.submission.carried import carried_entries

_log = logging.getLogger(__name__)


class Request(Document):
    action: Literal["look", "journal", "draft", "submit", "hint", "say", "hand-in", "regrade"]
    question: str = ""
    answer: dict[str, Any] = Field(default_factory=dict)
    text: str = ""
    """For `say`, the learner's turn. For `regrade`, why. For `hand-in`, why no code is tried."""
    notebook: dict[str, Any] | None = None
    """The editor's cells and metadata, whenever they have changed."""


def reply_to(message: object, find_book: Callable[[Request], Book]) -> dict[str, Any]:
    """The outcome and the new overview. Every fault is in the reply, or nobody would see it."""
    reply: dict[str, Any] = {}
    try:
        request = Request.model_validate(message)
        book = find_book(request)
        try:
            book.keep_up()
            reply |= _perform(book, request)
        finally:
            if request.notebook is not None:
                reply |= {"outline": outline(book), "missingFiles": book.opened.missing_files()}
            reply["overview"] = overview(book)
    except LessonrunError as error:
        reply |= {"error": str(error), "needsKernel": isinstance(error, NeedsKernel)}
    except ValidationError as error:
        reply["error"] = f"lessonrun did not understand that: {error.errors()[0]['msg']}."
    except Exception as error:
        _log.debug("A request failed.", exc_info=True)
        reply["error"] = f"Something went wrong in lessonrun ({type(error).__name__}: {error})."
    return reply


def _perform(book: Book, request: Request) -> dict[str, Any]:
    name = request.question
    match request.action:
        case "journal":
            with book.lock:
                return {"journal": carried_entries(book.journal)}
        case "draft":
            book.draft(book.question(name).id, request.answer)
        case "submit":
            book.submit(name, request.answer)
        case "hint":
            book.hint(name)
        case "say":
            book.say(name, request.text)
        case "regrade" if isinstance(book, ServedWorkbook):
            book.ask_for_regrade(name, request.text)
        case "hand-in":
            handing_in.hand_in(book, book.opened.path.name, request.text)
    return {}
