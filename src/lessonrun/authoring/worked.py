"""Write the worked copy of a lesson, with its solutions and answers, for after the deadline."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lessonrun.authoring.update import find_copy
from lessonrun.errors import LessonrunError
from lessonrun.files import require_no_input, write_atomic
from lessonrun.lesson import variants
from lessonrun.lesson.files import worked
from lessonrun.lesson.ids import split_question, without_plumbing
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import new_cell, new_notebook, write_notebook
from lessonrun.numbers.units import with_unit
from lessonrun.questions.authored import authored_texts
from lessonrun.questions.keyless import maths_in
from lessonrun.questions.solutions import without_markers
from lessonrun.questions.spec import Spec
from lessonrun.render.pictures import pictures_named
from lessonrun.render.static_form import as_item, static_form, with_attachments

_HEADING = "**Answer**"


def release_worked(lesson: Lesson, out: Path) -> Path:
    """Write it and its files under `out`. It is a plain notebook, with no forms or hidden cases."""
    lesson.require_files()
    (source, place), *files = lesson.layout().items()
    path = out / place.with_name(f"{place.stem}-solutions.ipynb")
    if (copy := find_copy(lesson, out)).exists() and copy.resolve() != source:
        raise LessonrunError(f"{out}: holds the learners' copy, {copy}. Choose another --out.")
    root, cells = lesson.root, list(_cells(lesson))
    texts = (text for one in lesson.questions.values() for text in authored_texts(one.spec))
    named = (name for text in (*lesson.texts, *texts) for name in pictures_named(text))
    pictures = (one for one in map(lesson.pictures.file, named) if one and one.is_relative_to(root))
    placed = dict(files) | {file: file.relative_to(root) for file in pictures}
    for target in (out / place, path, *(out / within for within in placed.values())):
        require_no_input(target, lesson.inputs())
    solved = lesson.submitted().values()
    for file, within in placed.items():
        write_atomic(out / within, worked(file) if file in solved else file.read_bytes())
    notebook = new_notebook(cells)
    own = {} if lesson.is_python else {"kernelspec": lesson.original["metadata"].get("kernelspec")}
    write_notebook(
        path, notebook | {"metadata": {"kernelspec": notebook["metadata"]["kernelspec"]} | own}
    )
    return path


def _cells(lesson: Lesson) -> Iterator[dict[str, Any]]:
    for cell in lesson.notebook()["cells"]:
        source, kind = cell["source"], cell["cell_type"]
        if kind == "code" and (split := split_question(source)):
            question = lesson.questions[split[0]]
            if question.fault:
                raise LessonrunError(f"{lesson.path}: question {question.id!r}: {question.fault}")
            form = static_form(question.id, question.spec.view(), lesson.pictures, live=False)
            answer = with_attachments("\n".join(_answer(question.spec)), lesson.pictures)
            yield new_cell("markdown", f"{form}\n\n{_HEADING}\n\n{answer}" if answer else form)
        elif kind != "code":
            yield new_cell(kind, without_markers(source)) | {
                key: cell[key] for key in cell.keys() & {"attachments"}
            }
        elif code := without_plumbing(without_markers(source)):
            tags = [t for t in cell["metadata"].get("tags", ()) if t == "raises-exception"]
            yield new_cell("code", code, **({"tags": tags} if tags else {}))


def _answer(spec: Spec) -> Iterator[str]:
    """The key, or else a right sample; then the explanation, and a marker's model answer."""
    right = [one for one in (spec.key_answer(), *spec.samples.right) if one is not None]
    if right and not spec.answer_cell:
        view, answer = spec.view(), spec.answer_from(right[0])
        maths = {text: f"${one}$" for text, one in maths_in(view, answer).items()}
        yield from _lines(answer.get(view["field"]) if view["field"] else answer, view, maths, "")
    for text in filter(None, (spec.explanation, getattr(spec, "guide", None))):
        yield f"\n{text}"


def _lines(
    value: Any, view: Mapping[str, Any], maths: Mapping[str, str], indent: str
) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _lines(item, view, maths, indent)
    elif isinstance(value, Mapping) and "parts" in view:
        for part in (part for part in view["parts"] if part["name"] in value):
            yield as_item(f"{part['title'] or part['prompt'] or part['name']}", indent)
            yield from _lines(value[part["name"]], part, maths, indent + "  ")
    elif isinstance(value, Mapping):
        yield as_item(": ".join(map(str, value.values())), indent)
    else:
        shown = {one["name"]: one["text"] for one in view.get("options", ())}
        shown |= {one["id"]: one["name"] for one in view.get("items", ())} | dict(maths)
        text = variants.shown(value, None)
        yield as_item(shown.get(str(value)) or with_unit(text, view.get("unit") or ""), indent)
