"""Lay a lesson out as a page: its text, its code without solutions, outputs and questions."""

import json
import re
import sys
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from markupsafe import Markup
from pygments.formatters import HtmlFormatter

from lessonrun.authoring.leaks import leaks_in_source, refuse
from lessonrun.authoring.publish.outputs import OPTIONS, public_outputs
from lessonrun.files import require_no_input, write_atomic
from lessonrun.lesson.ids import without_plumbing
from lessonrun.lesson.load import dealt
from lessonrun.lesson.model import Cell, Lesson
from lessonrun.lesson.names import imported_modules
from lessonrun.lesson.variants import STAMP
from lessonrun.numbers.units import with_unit
from lessonrun.questions.solutions import strip_solutions
from lessonrun.records.capture import Output
from lessonrun.render.markdown import RichText, highlighted
from lessonrun.render.pages import render
from lessonrun.render.pictures import Pictures, attached_to, data_uri
from lessonrun.render.static_form import worth
from lessonrun.runner.outcome import LessonRun
from lessonrun.runner.pool import run_lesson

_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>", re.DOTALL)
_SCRIPT = re.compile(r"<script\b.*?</script>", re.DOTALL | re.IGNORECASE)
_TABLE = re.compile(r"<table\b.*?</table>", re.DOTALL)
_FEWEST_IN_CONTENTS = 5


@dataclass
class _Block:
    kind: str
    html: str = ""
    outputs: list[Markup] = field(default_factory=list)
    view: dict[str, Any] = field(default_factory=dict)
    is_checkpoint: bool = False


def publish(lesson: Lesson, out: Path, allow: Container[str] = ()) -> LessonRun:
    """Run the lesson and write its page. If the run fails, nothing is written."""
    require_no_input(out, lesson.inputs(), notebooks_too=True)
    refuse(lesson, leaks_in_source(lesson), allow, "publish")
    run = run_lesson(lesson := dealt(lesson), OPTIONS)
    if run.ok:
        blocks = list(_blocks(lesson, public_outputs(run)))
        title = _take_title(blocks, lesson)
        _number_headings(blocks)
        page = render(
            __package__,
            "published.html",
            title=title,
            contents=_link_headings(blocks),
            blocks=blocks,
            teaching_cells=sum(block.is_checkpoint for block in blocks),
            libraries=_libraries(lesson),
            colours=_colours,
            rich=RichText(lesson.pictures),
            worth=worth,
            in_words=_in_words,
            with_unit=with_unit,
        )
        write_atomic(out, page.encode())
    return run


def _blocks(lesson: Lesson, outputs: dict[str, tuple[Output, ...]]) -> Iterator[_Block]:
    code_cells = iter(lesson.cells)
    for raw in lesson.notebook()["cells"]:
        if raw["cell_type"] == "markdown":
            rich = RichText(Pictures(lesson.path.parent, attached_to([raw])), html=True)
            html = _inert(rich.block(strip_solutions(raw["source"], "").source))
            yield _Block("text", _TABLE.sub(r'<div class="wide">\g<0></div>', str(html)))
        elif raw["cell_type"] != "code":
            continue
        elif (cell := next(code_cells)).is_question:
            view = lesson.questions[cell.name].spec.view()
            title = view.get("title") or f"Question {[*lesson.questions].index(cell.name) + 1}"
            yield _Block("question", view=view | {"title": title})
        elif source := _shown_source(cell):
            shown = (_output(one, lesson) for one in outputs.get(cell.name, ()))
            yield _Block(
                "code",
                highlighted(source, lesson.kernel_language),
                list(filter(None, shown)),
                is_checkpoint=bool(cell.checkpoint or not lesson.checkpoints),
            )


def _shown_source(cell: Cell) -> str:
    source = without_plumbing(strip_solutions(cell.source).source)
    return STAMP.sub("# The values in this version", source).rstrip()


def _output(output: Output, lesson: Lesson) -> Markup | None:
    if isinstance(output.data, bytes):
        uri = data_uri(f"picture.{output.kind}", output.data)
        return Markup('<img src="{}" alt="The picture that this code draws">').format(uri)
    if output.kind == "markdown":
        return _inert(RichText(lesson.pictures, html=True).block(output.data))
    if output.kind == "html":
        html = _inert(output.data)
        is_empty = not re.search(r"<(?:img|svg|table)|\w", re.sub(r"<(?!img|svg)[^>]*>", "", html))
        return Markup('<p class="muted">This output is interactive.</p>') if is_empty else html
    return Markup('<pre class="code">{}</pre>').format(_plain(output.data))


def _plain(text: str) -> Markup:
    """Indent and colour JSON. Other text stays as it was printed."""
    try:
        data = json.loads(text) if text.lstrip()[:2].strip() in ('{"', "[{", "{") else None
    except ValueError:
        data = None
    if data is None:
        return Markup.escape(text.rstrip("\n"))
    return highlighted(json.dumps(data, indent=2, ensure_ascii=False), "json")


def _inert(html: str) -> Markup:
    """Drop the scripts, which could not run, and the comments, which may be private."""
    return Markup(re.sub(r"<!--.*?-->", "", _SCRIPT.sub("", str(html)), flags=re.DOTALL))


def _take_title(blocks: list[_Block], lesson: Lesson) -> Markup:
    """Move the title to the head of the page, if the text opens with it."""
    first = next(_texts(blocks), _Block("text"))
    opening = _HEADING.match(html := str(first.html).lstrip())
    if opening and opening[2] == RichText(html=True).label(lesson.title.rstrip("# ")):
        first.html = html[opening.end() :]
    return RichText().label(lesson.title)


def _number_headings(blocks: list[_Block]) -> None:
    """Number the heading above each checkpoint, if those open the page and have no numbers yet."""
    headings = [found for one in _texts(blocks) for found in _HEADING.finditer(one.html)]
    if any(re.search(r"\d|^\W*(?:[A-Z]|[IVX]+)[.):]", Markup(h[2]).striptags()) for h in headings):
        return
    above = [
        (text, found[-1])
        for text, below in pairwise(blocks)
        if text.kind == "text" and below.is_checkpoint
        if (found := list(_HEADING.finditer(text.html)))
    ]
    steps = [heading[0] for _, heading in above]
    peers = [heading[0] for heading in headings if steps and heading[1] == above[0][1][1]]
    if peers[: len(steps)] == steps:
        for number, (text, heading) in enumerate(above, 1):
            at, html = heading.start(2), str(text.html)
            text.html = f'{html[:at]}<span class="number">{number}.</span> {html[at:]}'


def _link_headings(blocks: list[_Block]) -> list[tuple[str, Markup]]:
    """Give each heading the id that Jupyter does, and return those for a table of contents."""
    found: list[tuple[str, str, Markup]] = []

    def with_id(heading: re.Match[str]) -> str:
        words = Markup(re.sub(r'<span class="number">.*?</span>', "", heading[2])).striptags()
        name = words.replace(" ", "-")
        name += f"-{len(found)}" if any(name == other for _, other, _ in found) else ""
        found.append((heading[1], name, Markup(re.sub(r"</?a\b[^>]*>", "", heading[2]))))
        return f'<h{heading[1]} id="{Markup.escape(name)}">{heading[2]}</h{heading[1]}>'

    for block in _texts(blocks):
        block.html = Markup(_HEADING.sub(with_id, str(block.html)))
    top = min((level for level, _, _ in found), default="")
    contents = [(name, html) for level, name, html in found if level == top]
    return contents if len(contents) >= _FEWEST_IN_CONTENTS else []


def _texts(blocks: list[_Block]) -> Iterator[_Block]:
    return (block for block in blocks if block.kind == "text")


def _in_words(name: str) -> str:
    """Write `unit_price` or `unitPrice` as "Unit price", as a form does."""
    words = re.sub(
        r"(?<=[a-z])[A-Z](?=[a-z])", lambda x: f" {x[0].lower()}", name.replace("_", " ")
    )
    return words[:1].upper() + words[1:] if re.match(r"[a-z]{2,}( |$)", words) else words


def _colours(style: str) -> Markup:
    return Markup("\n".join(HtmlFormatter(style=style).get_token_style_defs("pre")))


def _libraries(lesson: Lesson) -> str:
    if not lesson.is_python:
        return str(lesson.language)
    cells = lesson.checkpoints or lesson.cells
    names = {name for cell in cells for name in imported_modules(_shown_source(cell))}
    own = {Path(name).parts[0].removesuffix(".py") for name in lesson.file_digests()}
    others = sorted(names - sys.stdlib_module_names - own - {"IPython", "lessonrun"})
    return f"Python with {', '.join(others)}" if others else "Python standard library"
