"""The widgets: a question's form, the hand-in panel and the status line."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import anywidget
import traitlets

from lessonrun.errors import LessonrunError
from lessonrun.learner import chat, handing_in
from lessonrun.learner.workbook import Workbook
from lessonrun.questions.kinds.roleplay.kind import Roleplay
from lessonrun.questions.registry import kind_class
from lessonrun.questions.source import Source
from lessonrun.render.markdown import markdown
from lessonrun.submission.progress import Progress, shown_result

_SCRIPTS = ("dom", "link", "cells", "controls", "tables", "chat", "question", "summary", "main")


@cache
def _static(name: str) -> str:
    return (files("lessonrun.learner") / "static" / name).read_text(encoding="utf-8")


class Panel(anywidget.AnyWidget):
    """Every message gets a reply, with any error in it: Jupyter would show that nowhere."""

    _esm = "\n".join(_static(f"{name}.js") for name in _SCRIPTS)
    _css = _static("forms.css")

    role = traitlets.Unicode("status").tag(sync=True)
    view: Any = traitlets.Dict().tag(sync=True)
    state: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(self._reply)

    def act(self, action: str, message: Mapping[str, Any]) -> dict[str, Any] | None:
        return None

    def _reply(self, _: object, message: Mapping[str, Any], buffers: object) -> None:
        try:
            reply = self.act(message["action"], message) or {}
        except LessonrunError as error:
            reply = {"error": str(error)}
        except Exception as error:
            reply = {
                "error": f"Something went wrong in lessonrun ({type(error).__name__}: {error})."
            }
        self.send(reply | {"id": message.get("id")})


class _BookPanel(Panel):
    def __init__(self, book: Workbook, **traits: Any) -> None:
        self._book = book
        super().__init__(**traits, state=self.describe(Overview(book)))
        book.listeners.append(self._refresh)

    def describe(self, overview: "Overview") -> dict[str, Any]:
        raise NotImplementedError

    def _refresh(self, overview: "Overview") -> None:
        self.state = self.describe(overview)


class Overview:
    """What all the panels show, worked out once for each change."""

    def __init__(self, book: Workbook) -> None:
        self.progress: Progress = book.progress()
        self.evidence = self.progress.evidence()
        self.hand_in = handing_in.standing(book, self.progress)
        self.changed = book.changed_questions(self.progress)
        since = f", {len(self.changed)} changed since checked" if self.changed else ""
        self.summary = self.progress.summary() + since


def refresh(book: Workbook) -> None:
    with book.lock:
        overview = Overview(book)
        for listener in book.listeners:
            listener(overview)


class QuestionForm(_BookPanel):
    def __init__(self, book: Workbook, name: str) -> None:
        self._name = name
        self._editor: tuple[Any, Any] = None, None
        """The tab that last sent an answer, and that answer."""
        spec = book.question(name).spec
        self._offers = list(_offers(spec.view()))
        key = hashlib.sha256(f"{book.journal.path}/{name}".encode()).hexdigest()[:24]
        view = _rendered(spec.view()) | {
            "id": name,
            "heading": book.question(name).title,
            "storageKey": f"lessonrun:{key}",
            "deferred": spec.feedback == "deferred",
        }
        self._esm = "\n".join([Panel._esm, *_added_controls(view)])
        super().__init__(book, role="question", view=view)

    def describe(self, overview: Overview) -> dict[str, Any]:
        question = self._book.question(self._name)
        standing, hints = overview.progress.history.questions[self._name], question.spec.hints
        last = overview.progress.last_attempt(self._name)
        editor, edited = self._editor
        return {
            "answer": standing.answer,
            "editor": editor if edited == standing.answer else None,
            "result": shown_result(last) or None,
            "resultIsForAnswer": bool(last and last.answer == standing.answer),
            "codeHasChanged": bool(
                last and last.was_spent and self._book.has_changed_since(question, last)
            ),
            "attemptsLeft": overview.progress.attempts_left(self._name),
            "hints": [markdown().render(hint) for hint in hints[: standing.hints]],
            "hintsLeft": len(hints[standing.hints :]),
            "locked": self._book.lock_notice(question, overview.evidence),
            "offered": {
                f"{s.question}.{s.field}": [*s.texts(overview.evidence)] for s in self._offers
            },
            "summary": overview.summary,
            "handInIsStale": bool(overview.hand_in and not overview.hand_in["current"]),
        }

    def act(self, action: str, message: Mapping[str, Any]) -> None:
        book, name = self._book, self._name
        spec = book.question(name).spec
        with book.lock:
            try:
                if "answer" in message:
                    self._editor = message.get("editor"), message["answer"]
                if spec.answer_cell and message.get("sources") is not None:
                    book.cells.edited(spec.answer_cell, message["sources"])
                if action == "draft":
                    book.draft(name, message["answer"])
                elif action == "submit":
                    book.submit(name, message["answer"])
                elif action == "hint":
                    book.hint(name)
                elif action == "say" and isinstance(spec, Roleplay):
                    chat.say(book, name, spec, message["text"])
            finally:
                refresh(book)


class HandInPanel(_BookPanel):
    def __init__(self, book: Workbook) -> None:
        super().__init__(book, role="summary")

    def describe(self, overview: Overview) -> dict[str, Any]:
        rows = [
            {
                "title": question.title,
                "status": "changed"
                if name in overview.changed
                else verdict.get("status", "unanswered"),
                "points": None if name in overview.changed else verdict.get("points"),
                "maxPoints": question.spec.points,
                "unsubmitted": overview.progress.has_unsubmitted_work(name),
            }
            for name, question in self._book.questions.items()
            for verdict in [overview.progress.verdict(name)]
        ]
        return {"rows": rows, "summary": overview.summary, "handIn": overview.hand_in}

    def act(self, action: str, message: Mapping[str, Any]) -> dict[str, Any] | None:
        with self._book.lock:
            try:
                if action == "hand-in":
                    path, _ = handing_in.hand_in(self._book)
                    return {"file": path.name, "content": path.read_text(encoding="utf-8")}
                return None
            finally:
                refresh(self._book)


def _offers(view: Mapping[str, Any]) -> list[Source]:
    own = [Source.model_validate(view["offer"])] if view.get("offer") else []
    return own + [source for part in view.get("parts", ()) for source in _offers(part)]


def _added_controls(view: Mapping[str, Any]) -> Iterator[str]:
    """The forms of kinds that other packages add."""
    if script := kind_class(view["kind"]).control:
        yield f"CONTROLS[{json.dumps(view['kind'])}] = {script};"
    for part in view.get("parts", ()):
        yield from _added_controls(part)


def _rendered(view: Mapping[str, Any]) -> dict[str, Any]:
    """The view, with the author's Markdown as HTML. A learner's text is never given to this."""
    found = {**view, "promptHtml": markdown().render(view["prompt"])}
    if "parts" in view:
        found["parts"] = [_rendered(part) for part in view["parts"]]
    if "options" in view:
        found["options"] = [
            o | {"html": markdown().renderInline(o["text"])} for o in view["options"]
        ]
    return found
