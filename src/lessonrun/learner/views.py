"""What a form is drawn from: the part of a question that does not change as it is answered."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from lessonrun.digests import digest
from lessonrun.learner.answer_cells import AnswerCells
from lessonrun.learner.contents import MissingKind, missing_kinds
from lessonrun.learner.workbook import Workbook
from lessonrun.questions.authored import authored_texts
from lessonrun.questions.judging import Question
from lessonrun.questions.registry import kind_class
from lessonrun.questions.respelling import texts_in
from lessonrun.questions.spec import Spec
from lessonrun.render.markdown import RichText, has_markup, may_have_markup


def outline(book: Workbook[AnswerCells]) -> dict[str, Any]:
    """Each question's view, and the name or the mistake of each cell that has one."""
    opened, cells = book.opened, []
    for position, (cell, name) in enumerate(
        zip(opened.notebook["cells"], opened.names, strict=True)
    ):
        mistake = book.contents.mistakes.get(position)
        if name or mistake:
            cells.append({"id": cell.get("id"), "name": name, "mistake": mistake})
    return {
        "isAuthors": opened.is_authors,
        "file": str(opened.path),
        "cells": cells,
        "views": {name: view_of(book, question) for name, question in book.questions.items()},
    }


def view_of(book: Workbook[AnswerCells], question: Question) -> dict[str, Any]:
    view = question.spec.view()
    return _rendered(view, book.opened.rich) | {
        "id": question.id,
        "heading": question.title,
        "storageKey": f"lessonrun:{digest(str(book.journal.path), question.id)}",
        "deferred": question.spec.feedback == "deferred",
        "preview": book.opened.is_authors,
        "controls": dict(_added_controls(view)),
        "lacksKind": isinstance(question.spec, MissingKind) or any(missing_kinds(view)),
    }


def as_html(rich: RichText, spec: Spec, texts: Iterable[str]) -> dict[str, str]:
    """Render each of the texts that has some of the author's Markdown in it."""
    marked_up = [text for text in texts if may_have_markup(text)]
    authored = list(filter(has_markup, authored_texts(spec))) if marked_up else []
    return {t: rich.mixed(t, authored) for t in marked_up if any(a.strip() in t for a in authored)}


def _added_controls(view: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The scripts of kinds that other packages add. None ever comes from the notebook."""
    with suppress(ValueError):
        if script := kind_class(view["kind"]).control:
            yield view["kind"], script
    for part in view.get("parts", ()):
        yield from _added_controls(part)


def _rendered(view: Mapping[str, Any], rich: RichText) -> dict[str, Any]:
    """Add the author's Markdown as HTML. The browser sanitises it: the notebook is not trusted."""
    labels = filter(has_markup, texts_in(view, ("prompt", "parts")))
    html = {"promptHtml": rich.block(view["prompt"]), "html": {t: rich.label(t) for t in labels}}
    found = {**view, **html}
    if "parts" in view:
        found["parts"] = [_rendered(part, rich) for part in view["parts"]]
    return found
