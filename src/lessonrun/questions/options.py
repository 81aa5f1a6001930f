"""Match the labels in an answer with a question's options, and validate lists of options."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeVar

from lessonrun.errors import brief, suggest
from lessonrun.plain import label_key
from lessonrun.questions.marks import Unreadable, is_blank

T = TypeVar("T")


def pick(given: Any, labelled: Iterable[tuple[str, T]], what: str) -> T:
    """The option that `given` names. Case and spacing count only where they tell two apart."""
    options = list(labelled)
    if isinstance(given, bool):
        given = str(given).lower()
    if isinstance(given, str | int | float):
        for key in (str, label_key, _number_key):
            wanted = key(str(given))
            found = [option for label, option in options if key(label) == wanted]
            if found and all(option is found[0] for option in found):
                return found[0]
    advice = suggest(str(given), [label for label, _ in options])
    raise Unreadable(f"{brief(given)} is not one of the {what}. {advice}")


def pick_label(given: Any, labels: Sequence[str], what: str) -> str:
    return pick(given, zip(labels, labels, strict=True), what)


def as_list(value: Any) -> list[Any]:
    """Return a value as a list, without its blank items."""
    return [item for item in (value if isinstance(value, list) else [value]) if not is_blank(item)]


def rows_by_label(value: Any, key: str, labels: Sequence[str]) -> dict[str, Mapping[str, Any]]:
    """The rows of a table answer, in the order given, under the label that each has at `key`."""
    if not isinstance(value, list) or not all(isinstance(row, Mapping) for row in value):
        raise Unreadable(f"The answer must be a list of rows, each an object with {key!r}.")
    rows: dict[str, Mapping[str, Any]] = {}
    for row in as_list(value):
        if key not in row:
            raise Unreadable(f"A row has no {key!r}, so it is not clear what it is about.")
        label = pick_label(row[key], labels, "rows")
        if label in rows:
            raise Unreadable(f"{label!r} has two rows. Keep one.")
        rows[label] = row
    return rows


def has_no_entries(value: Any, columns: Iterable[str]) -> bool:
    """Whether a table answer has its rows, but nothing filled in."""
    names = list(columns)
    return is_blank(value) or (
        isinstance(value, list)
        and all(
            isinstance(row, Mapping) and all(is_blank(row.get(n)) for n in names) for row in value
        )
    )


def require_distinct(labels: Iterable[str], what: str) -> None:
    seen = set()
    for label in labels:
        if label in seen:
            raise ValueError(f"{what}: {label!r} is there twice.")
        seen.add(label)


def require_among(labels: Iterable[str], known: Sequence[str], what: str) -> None:
    for label in labels:
        if label not in known:
            raise ValueError(f"{label!r} is not one of the {what}. {suggest(label, known)}")


def _number_key(text: str) -> object:
    """Return a key that is equal for `0.5` and `0.50`, which JSON cannot tell apart."""
    try:
        number = Decimal(text)
    except ArithmeticError:
        return text
    return number if number.is_finite() else text
