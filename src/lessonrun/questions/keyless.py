"""What can be told of an answer from its form alone, as in a copy that has no key."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from lessonrun.questions.marks import Unreadable, is_blank
from lessonrun.questions.registry import kind_class
from lessonrun.questions.spec import Spec

View = Mapping[str, Any]


def require_readable(view: View, answer: Mapping[str, Any]) -> None:
    """Raise `Unreadable` if the answer, or a part of it, is malformed whatever the key."""
    for kind, own, value in _values(view, _value(view, answer)):
        kind.require_readable(own, value)


def maths_in(view: View, answer: Mapping[str, Any]) -> dict[str, str | Unreadable]:
    """For each text in an answer that was typed as maths, its LaTeX or why it has none."""
    found: dict[str, str | Unreadable] = {}
    for kind, own, value in _values(view, _value(view, answer)):
        try:
            found |= {str(value): latex} if (latex := kind.as_maths(own, value)) else {}
        except Unreadable as error:
            found[str(value)] = error
    return found


def _value(view: View, answer: Mapping[str, Any]) -> Any:
    return answer.get(view["field"]) if view.get("field") else answer


def _values(view: View, value: Any) -> Iterator[tuple[type[Spec], View, Any]]:
    kind = Spec
    with suppress(ValueError):  # Its package is not installed here.
        kind = kind_class(view["kind"])
    if not is_blank(value):
        yield kind, view, value
    for row in value if isinstance(value, list) else [value]:
        for part in view.get("parts", ()) if isinstance(row, Mapping) else ():
            yield from _values(part, row.get(part["name"]))
