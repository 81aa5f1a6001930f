"""The IPython extension behind `%load_ext lessonrun`."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import JSON, display

from lessonrun.errors import LessonrunError
from lessonrun.files import read_text
from lessonrun.learner.contents import read_in
from lessonrun.learner.handing_in import last_hand_in, write_hand_in
from lessonrun.learner.kernel.code_cells import CodeCells
from lessonrun.learner.kernel.preview import preview
from lessonrun.learner.kernel.recorder import Recorder
from lessonrun.learner.notebook import OpenNotebook, locate, read_saved, relocate
from lessonrun.learner.overview import overview
from lessonrun.learner.own_files import on_disk
from lessonrun.learner.requests import Request, reply_to
from lessonrun.learner.served import ServedWorkbook, open_workbook
from lessonrun.learner.views import view_of
from lessonrun.learner.workbook import Workbook
from lessonrun.lesson.ids import checkpoint_id
from lessonrun.lesson.seal import SEALED
from lessonrun.lesson.variants import Variant
from lessonrun.render.static_form import static_form

if TYPE_CHECKING:
    from lessonrun.learner.kernel.widgets import Panel


class Extension:
    """One for each kernel, however often it is loaded."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self._folder = Path(shell.starting_dir)
        self._recorder = Recorder(shell, lambda: self.book, self._tell, self._look_at_files)
        self._book: Workbook[CodeCells] | None = None
        self._variant: Variant | None = None
        self._panels: list[Panel] = []
        self._attached: Path | None = None
        """The notebook, if our JupyterLab extension has named it. That then draws the forms."""
        if manager := shell.extension_manager:
            # Else a second Run All would find it already loaded, and lose the status line.
            shell.events.register("post_execute", lambda: manager.loaded.discard("lessonrun"))
        shell.register_magic_function(self.question, "cell")
        shell.register_magic_function(self.variant, "cell")
        shell.register_magic_function(self.hand_in, "line")

    @property
    def book(self) -> Workbook[CodeCells]:
        """Found on first use, when there is a cell to know the notebook by."""
        if self._book is None:
            saved = self._attached and read_saved(self._attached)
            cell = self._recorder.source, self._recorder.cell_metadata.get("cellId")
            return self._open(saved or locate(self._folder, self._named(), *cell))
        return self._book

    def question(self, line: str, cell: str) -> None:
        """Show the form of the question that this cell defines."""
        try:
            name, book = str(checkpoint_id(f"%%question {line}", ())), self.book
            variant = self._variant or book.opened.variant()
            question = read_in(book.opened, name, "\n" + cell, book.sources(), variant)
        except (ValueError, LessonrunError) as error:
            if self._attached and cell.startswith(SEALED):
                return  # Its form says so, and the cell is hidden.
            place = _quoted(f"%%question {line}\n{cell}", str(error))
            raise UsageError(f"question {line.strip()!r}, {error}{place}") from None
        book.define(question)
        if question.spec.case_suite:
            book.cells.reached(question)
        if not (self._attached and book.opened.is_authors):
            form = static_form(name, question.spec.view(), book.opened.pictures)
            display({"text/markdown": form}, raw=True)
        if not self._attached:
            self._show("question", view=view_of(book, question))
            question.spec.prepare()
        is_authors = book.opened.is_authors and not cell.startswith(SEALED)
        if is_authors and (shown := preview(book, self._recorder.session, name)):
            display(shown, raw=True)

    def variant(self, line: str, cell: str) -> None:
        """Define the lesson's parameters, with the values of the common variant."""
        try:
            self._variant = variant = self.book.opened.variant("\n" + cell)
        except (ValueError, LessonrunError) as error:
            place = _quoted(f"%%variant\n{cell}", str(error))
            raise UsageError(f"variant, {error}{place}") from None
        if variant:
            self._shell.user_ns.update(variant.values)
            print(variant.source)

    def hand_in(self, line: str) -> None:
        """Show your progress, and make the file to hand in."""
        if self._attached:
            return
        how = "*Choose Run All for the hand-in panel, or call* `lessonrun.hand_in()`"
        display({"text/markdown": f'<span class="lr-static"></span>{how}'}, raw=True)
        try:
            self._show("progress")
        except LessonrunError as error:
            raise UsageError(str(error)) from None

    def write_hand_in(self) -> tuple[Path, list[str]]:
        book = self.book
        book.cells.require_saved(relocate(book.opened))
        return write_hand_in(book, in_place=bool(self._attached) and not book.opened.is_authors)

    def show_status(self) -> None:
        """Say that work is being saved, and of anything that would make the lesson's code fail."""
        if self._attached:
            return
        from lessonrun.learner.kernel.widgets import Panel

        self._hear_from_the_class_server()
        display(
            {"text/plain": "lessonrun is saving your work."} | Panel(self._reply).bundle(), raw=True
        )
        with suppress(LessonrunError):  # The first question will say so.
            opened = locate(self._folder, self._named(), "%load_ext lessonrun", None)
            if missing := opened.missing_files():
                self._tell(missing, False)
            elif opened.settings.files and opened.path.parent.resolve() != Path.cwd():
                os.chdir(opened.path.parent)
                print(f"Now working in {opened.path.parent}, where the lesson's paths begin.")

    def refresh(self) -> None:
        if self._panels:
            self._spread(overview(self.book))

    def serve(self, path: str, message: str) -> JSON:
        """Reply to our JupyterLab extension, about the notebook at `path`."""
        self._attached = Path(path) if Path(path).is_file() else self._folder / Path(path).name
        request = json.loads(message)
        if (cells := request.get("cells")) is not None:
            self._from_editor(self._attached, request["notebook"])
            has_run = self._recorder.session.has_run
            return JSON({"toRun": [name for name, source in cells if not has_run(name, source)]})
        return JSON(reply_to(request, self._as_in_editor))

    def _as_in_editor(self, request: Request) -> Workbook[CodeCells]:
        if not (self._attached and request.notebook):
            return self.book
        opened = self._from_editor(self._attached, request.notebook)
        if self._book is None or not self._book.is_for(opened):
            return self._open(opened)
        self._book.take(opened)
        return self._book

    def _from_editor(self, path: Path, notebook: dict[str, Any]) -> OpenNotebook:
        opened = OpenNotebook.from_editor(path, notebook)
        self._recorder.session.work_with(opened.materials)
        self._look_at_files(opened)
        return opened

    def _look_at_files(self, opened: OpenNotebook | None = None) -> None:
        if opened := opened or (self._book.opened if self._book else None):
            self._recorder.session.forget_edited_modules(opened.path.parent, on_disk(opened))

    def _open(self, opened: OpenNotebook) -> Workbook[CodeCells]:
        self._book = open_workbook(opened, partial(CodeCells, self._recorder.session))
        self._look_at_files()
        self._hear_from_the_class_server()
        return self._book

    def _hear_from_the_class_server(self) -> None:
        """Ask for verdicts and marks, since no tab is doing so every few seconds."""
        if isinstance(self._book, ServedWorkbook) and not self._attached:
            self._book.deliver()

    def _named(self) -> str | None:
        """The notebook's path, as VS Code or Jupyter gave it when the kernel started."""
        return self._shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME")

    def _show(self, role: str, **traits: Any) -> None:
        from lessonrun.learner.kernel.widgets import Panel

        self._panels.append(panel := Panel(self._reply, role=role, **traits))
        panel.show(overview(self.book))
        display(panel)

    def _reply(self, message: Mapping[str, Any]) -> dict[str, Any]:
        """Reply to a widget, and bring them all up to date."""
        made: dict[str, Any] = {}

        def prepared(request: Request) -> Workbook[CodeCells]:
            if (sources := message.get("sources")) is not None:
                cell = self.book.question(request.question).spec.answer_cell
                self.book.cells.edited(str(cell), sources)
            if message.get("file") == "write":
                self.write_hand_in()
            elif message.get("file") == "read" and (last := last_hand_in(self.book)):
                path = self.book.opened.path.with_name(last["file"])
                made.update(file=path.name, content=read_text(path))
            return self.book

        reply = reply_to(message, prepared)
        if "overview" in reply:
            self._spread(reply.pop("overview"))
        return reply | made

    def _spread(self, now: Mapping[str, Any]) -> None:
        for panel in self._panels:
            panel.show(now)

    def _tell(self, text: str, is_good: bool) -> None:
        if not (is_good and self._attached):
            text, classes = f"{'✓' if is_good else '✗'} {text}", "" if is_good else " lr-failed"
            html = f'<span class="lr-badge{classes}" role="status">{escape(text)}</span>'
            display({"text/plain": text, "text/html": html}, raw=True)
        with suppress(LessonrunError):  # The badge has just said so.
            self.refresh()


def _quoted(source: str, mistake: str) -> str:
    """The line that a mistake names, since JupyterLab shows no line numbers unless asked."""
    named = re.match(r"line (\d+):", mistake)
    lines = source.split("\n")[int(named[1]) - 1 :] if named else []
    return f"\n\n  {named[1]} | {lines[0]}" if named and lines else ""
