"""Write answers as text for a person to read, and tell which answers are alike."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from lessonrun.lesson.ids import without_marker
from lessonrun.lesson.notebook import as_mapping
from lessonrun.numbers.parse import UnreadableNumber, read_number, show
from lessonrun.questions.cell_answer import essentials
from lessonrun.questions.marks import is_blank
from lessonrun.questions.spec import Spec
from lessonrun.records.result import VERDICT_KEYS

_LONGEST = 25_000
_CASE_MATTERS = ("expression", "text")


def answer_text(spec: Spec, answer: Mapping[str, Any]) -> str:
    """Write an answer as plain text, with the titles of its parts and options."""
    given = {key: value for key, value in answer.items() if key not in VERDICT_KEYS}
    value = given.get(spec.answer_field, given) if spec.answer_field else given
    if spec.answer_cell and isinstance(value, str):
        files = as_mapping(given.get("files")).items()
        value = without_marker(value) + "".join(f"\n\n── {n} ──\n{text}" for n, text in files)
    text = "\n".join(_lines(value, spec.view())).rstrip()
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}\n[cut short]"


def likeness(spec: Spec, text: str) -> str:
    """A key that is equal for answers that differ only in what cannot affect their mark."""
    if spec.answer_cell:
        return essentials(spec, text)
    if spec.kind == "number":
        with suppress(UnreadableNumber):
            typed = read_number(text, spec.view()["decimal"])
            return f"{show(typed.value)} {typed.unit} {typed.grouped}"
    if any(one["kind"] in _CASE_MATTERS for one in _views(spec.view())):
        return " ".join(text.split())
    return " ".join(text.casefold().split()).rstrip(".!")


def highlighted(text: str, quotes: Iterable[str]) -> list[tuple[str, bool]]:
    """Split a text into stretches, each paired with whether it is one of the quotes."""
    marked = bytearray(len(text))
    for quote in quotes:
        if (start := text.find(quote)) >= 0:
            marked[start : start + len(quote)] = b"\1" * len(quote)
    return [(text[slice(*run.span())], bool(run[0][0])) for run in re.finditer(b"\0+|\1+", marked)]


def _views(view: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield view
    for part in view.get("parts", ()):
        yield from _views(part)


def _lines(value: Any, view: Mapping[str, Any]) -> Iterator[str]:
    if is_blank(value):
        return
    if isinstance(value, Mapping):
        if value.keys() >= {"speaker", "text"}:
            yield f"{value['speaker']}: {value['text']}"
            return
        parts = {part["name"]: part for part in view.get("parts", ())}
        for key, item in value.items():
            part = parts.get(key, {})
            label, inner = part.get("title") or key, list(_lines(item, part))
            if inner:
                yield from [f"{label}: {inner[0]}"] if len(inner) == 1 else [f"{label}:", *inner]
    elif isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
        yield from ("; ".join(_lines(item, view)) for item in value if not is_blank(item))
    elif isinstance(value, list):
        yield ", ".join(sorted(line for item in value for line in _lines(item, view)))
    else:
        names = {one["name"]: one["text"] for one in view.get("options", ())}
        names |= {one["id"]: one["name"] for one in view.get("items", ())}
        yield names.get(str(value), str(value))
