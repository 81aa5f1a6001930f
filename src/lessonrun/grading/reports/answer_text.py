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

_LONGEST = 200_000
_CASE_MATTERS = ("expression", "text")


def answer_text(spec: Spec, answer: Mapping[str, Any], *, with_files: bool = True) -> str:
    """Write an answer as plain text, with its parts and options as the learner saw them."""
    given = {key: value for key, value in answer.items() if key not in VERDICT_KEYS}
    value = given.get(spec.answer_field, given) if spec.answer_field else given
    if spec.answer_cell and isinstance(value, str):
        files = as_mapping(given.get("files") if with_files else None).items()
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
    # A short word inside a text may be a unit or a symbol, as mW and MW are.
    words = (one.casefold() if _is_ordinary(one) else one for one in text.rstrip(".! \n").split())
    joined = " ".join(words)
    return joined[:1].casefold() + joined[1:] if " " in joined else joined


def _is_ordinary(word: str) -> bool:
    return sum(map(str.isalpha, word)) > 3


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
    if "persona" in view and isinstance(value, list):
        yield from _conversation(value, view)
    elif isinstance(value, Mapping):
        yield from _fields(value, view)
    elif isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
        for number, row in enumerate((row for row in value if not is_blank(row)), 1):
            yield from _row(row, number, view)
    elif isinstance(value, list):
        order = list(_labels(view))
        place = {name: at for at, name in enumerate(order)}
        picked = sorted(value, key=lambda item: place.get(str(item), len(order)))
        yield ", ".join(line for item in picked for line in _lines(item, view))
    else:
        yield _labels(view).get(str(value), str(value))


def _labels(view: Mapping[str, Any]) -> dict[str, str]:
    """Return what the form calls each option or item, in an order that is the same for all."""
    labels = {
        one["name"]: one["text"] for one in view.get("options", ()) if isinstance(one, Mapping)
    }
    labels |= {one["id"]: one["name"] for one in view.get("items", ())}
    return labels | {text: text for text in labels.values() if text not in labels}


def _fields(value: Mapping[str, Any], view: Mapping[str, Any]) -> Iterator[str]:
    """Write a form's fields in its own order, under the labels that the learner saw."""
    parts = {one["name"]: one for one in (*view.get("parts", ()), *view.get("columns", ()))}
    for key in (*parts, *(key for key in value if key not in parts)):
        part = parts.get(key, {})
        label = part.get("title") or part.get("prompt") or _in_words(key)
        label += "" if label.endswith(("?", ":", ".")) else ":"
        inner = list(_lines(value.get(key), part)) or ["(blank)"] * bool(part)
        if len(inner) == 1:
            yield f"{label} {inner[0]}"
        elif inner:
            yield from (label, *(f"    {line}" for line in inner))


def _row(row: Any, number: int, view: Mapping[str, Any]) -> Iterator[str]:
    """Write a row under its own text, if it is a match or a risk, or else under its number."""
    given = [*view.get("rows", ()), *(risk["text"] for risk in view.get("risks", ()))]
    fields = dict(row) if isinstance(row, Mapping) else {"value": row}
    heading = next((key for key, item in fields.items() if item in given), None)
    title = f"{fields.pop(heading)}" if heading else f"{view.get('title') or 'Row'} {number}"
    yield from (title, *(f"    {line}" for line in _fields(fields, view)))


def _conversation(turns: Iterable[Any], view: Mapping[str, Any]) -> Iterator[str]:
    said = [turn if isinstance(turn, Mapping) else {"text": turn} for turn in turns]
    persona = view["persona"]["name"]
    if said[0].get("speaker") != persona:
        yield f"{persona}: {view['opening']}"
    yield from (f"{turn.get('speaker') or 'You'}: {turn.get('text')}" for turn in said)


def _in_words(key: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", key)
    return key if len(key) < 3 or " " in key else words.capitalize()
