"""Write a lesson as one read-only HTML page that needs no other file and runs no script."""

import base64
import json
import mimetypes
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.util import ClassNotFound

from lessonrun.files import write_atomic
from lessonrun.lesson.ids import HAND_IN, SET_UP, without_marker
from lessonrun.lesson.model import Cell, Lesson
from lessonrun.lesson.names import names_in
from lessonrun.questions.solutions import strip_solutions
from lessonrun.records.cell import CellRecord
from lessonrun.render.markdown import markdown, static_form
from lessonrun.render.pages import render
from lessonrun.runner.outcome import LessonRun, RunOptions
from lessonrun.runner.pool import run_lesson

_HEADING = re.compile(r"(?m)^#{2,6} +(?:\d+\. +)?(.+)$")
_IMPORT = re.compile(r"(?m)^\s*(?:import|from) +(\w+)")
_ITEM_SET = re.compile(r"(?m)^(\w+)(?:\.\w+)?\[.*\] *=(?!=)")
_IMAGE = re.compile(r'(<img [^>]*?src=")([^"]+)')


@dataclass(frozen=True)
class _Block:
    kind: str
    html: Markup
    number: int = 0
    title: Markup | str = ""
    code: Markup | None = None
    outputs: tuple[Markup, ...] = ()


def publish(lesson: Lesson, out: Path) -> LessonRun:
    """Run the lesson and write its page. If the run fails, nothing is written."""
    with tempfile.TemporaryDirectory(prefix="lessonrun-") as scratch:
        run = run_lesson(lesson, RunOptions(Path(scratch), all_cells=True))
        if run.ok:
            withheld = list(_given_away_by_solutions(lesson))
            blocks = list(_Page(run, Path(scratch, lesson.id), withheld).blocks())
            page = render(
                __package__,
                "published.html",
                title=lesson.title,
                blocks=blocks,
                teaching_cells=max((block.number for block in blocks), default=0),
                libraries=_libraries(lesson),
                colours=_colours,
            )
            write_atomic(out, page.encode())
    return run


@dataclass(frozen=True)
class _Page:
    run: LessonRun
    images: Path
    withheld: list[Cell]

    def blocks(self) -> Iterator[_Block]:
        """Yield the page's blocks in order.

        A checkpoint takes the text above it as its explanation, and that text's heading as its
        title.
        """
        lesson = self.run.lesson
        code_cells, number = iter(lesson.cells), 0
        above: dict[str, Any] | None = None
        for raw in lesson.notebook()["cells"]:
            cell = next(code_cells) if raw["cell_type"] == "code" else None
            is_teaching = (
                cell is not None
                and not cell.is_question
                and bool(cell.checkpoint or not lesson.checkpoints)
            )
            if cell and cell.source.strip() in ("", SET_UP, HAND_IN):
                continue
            if above and not is_teaching:
                yield _Block("text", self._markdown(above["source"], above))
            if cell and cell.is_question:
                form = static_form(cell.name, lesson.questions[cell.name].spec.view(), live=False)
                yield _Block("question", self._markdown(form, raw))
            elif cell and is_teaching:
                number += 1
                yield from self._teaching(cell, number, above or {"source": ""})
            elif cell:
                yield _Block("aside", Markup(), code=self._code(cell), outputs=self._outputs(cell))
            above = raw if raw["cell_type"] == "markdown" else None
        if above:
            yield _Block("text", self._markdown(above["source"], above))

    def _teaching(self, cell: Cell, number: int, above: dict[str, Any]) -> Iterator[_Block]:
        text = strip_solutions(above["source"], "").source
        title: Markup | str = cell.name.replace("_", " ").capitalize()
        if heading := next(reversed(list(_HEADING.finditer(text))), None):
            yield _Block("text", self._markdown(text[: heading.start()], above))
            title, text = Markup(markdown().renderInline(heading[1])), text[heading.end() :]
        explanation = self._markdown(text, above)
        yield _Block("teaching", explanation, number, title, self._code(cell), self._outputs(cell))

    def _markdown(self, text: str, cell: dict[str, Any]) -> Markup:
        text = re.sub(r"\A\s*# .*", "", strip_solutions(text, "").source)  # The page has the title.

        def embedded(match: re.Match[str]) -> str:
            name = unquote(match[2])
            for mime, data in (
                cell.get("attachments", {}).get(name.removeprefix("attachment:"), {}).items()
            ):
                return f"{match[1]}data:{mime};base64,{''.join(data)}"
            path = self.run.lesson.path.parent / name[:1000]
            is_picture = (mimetypes.guess_type(path)[0] or "").startswith("image/")
            return match[1] + _data_uri(path) if is_picture and path.is_file() else match[0]

        return Markup(_IMAGE.sub(embedded, markdown(html=True).render(text)))

    def _code(self, cell: Cell) -> Markup:
        source = without_marker(strip_solutions(cell.source).source)
        return _highlighted(source, self.run.lesson.language or "python")

    def _outputs(self, cell: Cell) -> tuple[Markup, ...]:
        return (
            () if cell in self.withheld else tuple(self._render_record(self.run.records[cell.name]))
        )

    def _render_record(self, record: CellRecord) -> Iterator[Markup]:
        error = record.error if record.error_expected else None
        values = () if record.html else (*record.displays, record.result)
        yield from map(
            _highlight_output, filter(None, (record.stdout, record.stderr, *values, error))
        )
        yield from map(Markup, record.html)
        for name in record.images:
            tag = Markup('<img src="{}" alt="The picture that {} draws">')
            yield tag.format(_data_uri(self.images / name), record.checkpoint_id)


def _given_away_by_solutions(lesson: Lesson) -> Iterator[Cell]:
    """The cells that hold a solution, or use a name that such a cell defines."""
    names: set[str] = set()
    for cell in lesson.cells:
        uses = set(re.findall(r"\w+", cell.source))
        if not cell.is_question and (strip_solutions(cell.source).removed or names & uses):
            names |= names_in(cell.source).defined | set(_ITEM_SET.findall(cell.source))
            yield cell


def _highlight_output(text: str) -> Markup:
    try:
        data = json.loads(text) if text.lstrip()[:1] in "{[" else None
    except ValueError:
        data = None
    if data is None:
        return _highlighted(text, "text")
    return _highlighted(json.dumps(data, indent=2, ensure_ascii=False), "json")


def _highlighted(text: str, language: str) -> Markup:
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        lexer = TextLexer()
    return Markup(highlight(text, lexer, HtmlFormatter(cssclass="code")))


def _colours(style: str) -> Markup:
    return Markup("\n".join(HtmlFormatter(style=style).get_token_style_defs(".code")))


def _data_uri(path: Path) -> str:
    data = base64.b64encode(path.read_bytes()).decode()
    return f"data:{mimetypes.guess_type(path)[0]};base64,{data}"


def _libraries(lesson: Lesson) -> str:
    if not lesson.is_python:
        return str(lesson.language)
    names = {
        name for cell in lesson.checkpoints or lesson.cells for name in _IMPORT.findall(cell.source)
    }
    others = sorted(names - sys.stdlib_module_names)
    return f"Python with {', '.join(others)}" if others else "Python standard library"
