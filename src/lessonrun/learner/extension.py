"""The IPython extension behind `%load_ext lessonrun`."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell
from IPython.display import display

from lessonrun.errors import LessonrunError
from lessonrun.learner.notebook import locate
from lessonrun.learner.panels import HandInPanel, Panel, QuestionForm, refresh
from lessonrun.learner.preview import preview
from lessonrun.learner.session import Session
from lessonrun.learner.tap import Tap
from lessonrun.learner.workbook import Workbook
from lessonrun.lesson.ids import checkpoint_id, split_question
from lessonrun.lesson.seal import SEALED
from lessonrun.records.capture import Capture
from lessonrun.render.markdown import static_form


class Extension:
    """One for each kernel, however often it is loaded."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self._kernel: Any = getattr(shell, "kernel", None)
        self._tap = Tap(self._kernel.session) if self._kernel else None
        self._folder = Path(shell.starting_dir)
        self._session = Session(shell)
        self._cell: tuple[str | None, str | None] | None = None
        """The checkpoint and the id of the running cell, unless it is a question."""
        self._book: Workbook | None = None
        self._source = ""
        self._depth = 0
        self._running: tuple[Capture, list[str]] | None = None
        shell.events.register("pre_run_cell", self._before)
        shell.events.register("post_run_cell", self._after)
        shell.register_magic_function(self.question, "cell")
        shell.register_magic_function(self.variant, "cell")
        shell.register_magic_function(self.hand_in, "line")

    @property
    def book(self) -> Workbook:
        """Found on first use, when there is a cell to know the notebook by."""
        if self._book is None:
            named = self._shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get(
                "JPY_SESSION_NAME"
            )
            saved = locate(self._folder, named, self._source, self._cell_metadata().get("cellId"))
            self._book = Workbook(saved, self._session)
        return self._book

    def question(self, line: str, cell: str) -> None:
        """Show the form of the question that this cell defines."""
        try:
            name = str(checkpoint_id(f"%%question {line}", ()))
            with self.book.lock:
                question = self.book.define(name, "\n" + cell)
                form = QuestionForm(self.book, name)
        except (ValueError, LessonrunError) as error:
            place = _quoted(f"%%question {line}\n{cell}", str(error))
            raise UsageError(f"question {line.strip()!r}, {error}{place}") from None
        display({"text/markdown": static_form(name, question.spec.view())}, raw=True)
        display(form)
        question.spec.prepare()
        is_authors = not (self.book.saved.settings.released or cell.startswith(SEALED))
        if is_authors and (shown := preview(self.book, name)):
            display(shown, raw=True)

    def variant(self, line: str, cell: str) -> None:
        """Define the lesson's parameters, with the values of the common variant."""
        try:
            self.book.variant = variant = self.book.saved.variant("\n" + cell)
        except (ValueError, LessonrunError) as error:
            place = _quoted(f"%%variant\n{cell}", str(error))
            raise UsageError(f"variant, {error}{place}") from None
        if variant:
            self._shell.user_ns.update(variant.values)
            print(variant.source)

    def hand_in(self, line: str) -> None:
        """Show your progress, and make the file to hand in."""
        try:
            panel = HandInPanel(self.book)
        except LessonrunError as error:
            raise UsageError(str(error)) from None
        how = "*Run this cell for the hand-in panel, or call* `lessonrun.hand_in()`"
        display({"text/markdown": f'<span class="lr-static"></span>{how}'}, raw=True)
        display(panel)

    def show_status(self) -> None:
        display({"text/plain": "lessonrun is saving your work."} | _bundle(Panel()), raw=True)

    def _cell_metadata(self) -> Mapping[str, Any]:
        """JupyterLab sends it with each cell, unsaved edits and all."""
        return (self._kernel.get_parent().get("metadata") or {}) if self._kernel else {}

    def _before(self, info: ExecutionInfo) -> None:
        self._depth += 1
        if self._depth > 1 or not self._tap:  # %%capture runs its body as a cell within the cell.
            return
        self._source = source = info.raw_cell or ""
        name, tags = None, list[str]()
        try:
            name, tags = self._identify(source)
        except ValueError as error:
            _badge(f"Not saved: {error}", ok=False)
        if split_question(source):
            return
        self._cell = name, self._cell_metadata().get("cellId")
        self._session.begin(source, name)
        if name:
            self._running = Capture(name, source), tags
            self._tap.start(self._running[0], self._kernel.get_parent()["header"]["msg_id"])

    def _identify(self, source: str) -> tuple[str | None, list[str]]:
        tags = self._cell_metadata().get("tags")
        tags = [tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []
        return checkpoint_id(source, tags), tags

    def _after(self, result: ExecutionResult | None) -> None:
        # The cell that loads the extension ends without having begun.
        self._depth = max(0, self._depth - 1)
        if self._depth or not (self._cell and self._tap and result):
            return
        cell, self._cell = self._cell, None
        self._session.end(result, cell[1])
        if not self._running:
            return
        (capture, tags), self._running = self._running, None
        self._tap.stop()
        raised = self._session.runs[-1].error
        is_expected = raised is not None and "raises-exception" in tags
        captured = capture.finish("error" if raised else "ok", raised, error_expected=is_expected)
        name = captured.record.checkpoint_id
        try:
            with self.book.lock:
                self.book.record(captured)
        except (LessonrunError, ValueError) as error:
            _badge(f"{name} was not saved. {error}", ok=False)
        else:
            _badge(f"Saved: {name}" + ("" if raised is None else ", with its error"), ok=True)
        if raised and "Line magic function `%%" in raised:
            _badge("A line that starts with %% must be the cell's very first.", ok=False)
        with suppress(LessonrunError, ValueError):  # The badge has just said so.
            refresh(self.book)


def _quoted(source: str, mistake: str) -> str:
    """The line that a mistake names, since JupyterLab shows no line numbers unless asked."""
    named = re.match(r"line (\d+):", mistake)
    lines = source.split("\n")[int(named[1]) - 1 :] if named else []
    return f"\n\n  {named[1]} | {lines[0]}" if named and lines else ""


def _bundle(panel: Panel) -> dict[str, Any]:
    view = {"version_major": 2, "version_minor": 0, "model_id": panel.model_id}
    return {"application/vnd.jupyter.widget-view+json": view}


def _badge(text: str, *, ok: bool) -> None:
    text = f"{'✓' if ok else '✗'} {text}"
    html = f'<span class="lr-badge{"" if ok else " lr-failed"}" role="status">{escape(text)}</span>'
    display({"text/plain": text, "text/html": html}, raw=True)
