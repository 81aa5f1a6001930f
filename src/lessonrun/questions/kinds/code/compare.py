"""Compare two values as `probe` describes them, and say where they first differ."""

from decimal import Decimal
from typing import Any

from lessonrun.errors import brief
from lessonrun.settings import ROUNDING, Tolerance

_NOISE = Decimal("1e-12")
_NAMES = {
    "none": "None",
    "bool": "True or False",
    "number": "a number",
    "text": "text",
    "list": "a list or an array",
    "mapping": "a dict",
    "series": "a Series",
    "set": "a set",
    "table": "a DataFrame",
    "other": "another kind of value",
}


def difference(got: Any, expected: Any, tolerance: Tolerance, *, written: bool) -> str | None:
    """None if they agree. A `written` value came from YAML, which has only lists and mappings."""
    return _Comparison(tolerance, written, _largest(expected)).differ(got, expected, "")


class _Comparison:
    def __init__(self, tolerance: Tolerance, written: bool, largest: Decimal) -> None:
        self._tolerance = tolerance
        self._written = written
        # Rounding leaves a residue where 0 is meant, in proportion to the numbers around it.
        self._noise = _NOISE * min(largest or 1, 1)

    def differ(self, got: Any, expected: Any, at: str) -> str | None:
        if self._written:
            got, expected = _as_yaml_would_have_it(got, expected)
        kind = _kind(expected)
        if _kind(got) != kind:
            return _say(at, f"expected {_NAMES[kind]}, got {_NAMES[_kind(got)]}")
        if kind == "list":
            return self._lists(got, expected, at)
        if kind == "table":
            return self._tables(got, expected, at)
        if kind in ("mapping", "series"):
            return self._mappings(got["items"], expected["items"], at, ordered=kind == "series")
        if kind == "set":
            got, expected = (sorted(one["items"], key=_order) for one in (got, expected))
            return self._lists(got, expected, at)
        # Whole numbers are exact unless the author gives a margin, however large they are.
        if kind == "number" and not (type(got) is type(expected) is int and self._is_default):
            same = self._tolerance.allows(Decimal(repr(got)), Decimal(repr(expected)))
            same = same or (
                self._is_default and abs(Decimal(got) - Decimal(expected)) < self._noise
            )
        else:
            same = got == expected
        return None if same else _say(at, f"expected {_show(expected)}, got {_show(got)}")

    @property
    def _is_default(self) -> bool:
        return self._tolerance == ROUNDING

    def _lists(self, got: list[Any], expected: list[Any], at: str) -> str | None:
        if len(got) != len(expected):
            return _say(at, f"expected {len(expected)} items, got {len(got)}")
        pairs = enumerate(zip(got, expected, strict=True))
        return next(filter(None, (self.differ(a, b, f"{at}[{n}]") for n, (a, b) in pairs)), None)

    def _mappings(
        self, got: list[Any], expected: list[Any], at: str, *, ordered: bool
    ) -> str | None:
        if not ordered:
            got, expected = (
                sorted(one, key=lambda item: _order(item[0])) for one in (got, expected)
            )
        keys = [[key for key, _ in one] for one in (got, expected)]
        if keys[0] != keys[1]:
            return _say(at, f"expected the keys {brief(keys[1], 200)}, got {brief(keys[0], 200)}")
        pairs = zip(got, expected, strict=True)
        return next(
            filter(None, (self.differ(a, b, f"{at}[{k!r}]") for (k, a), (_, b) in pairs)), None
        )

    def _tables(self, got: dict[str, Any], expected: dict[str, Any], at: str) -> str | None:
        if len(got["rows"]) != len(expected["rows"]):
            return _say(at, f"expected {len(expected['rows'])} rows, got {len(got['rows'])}")
        for part in ("columns", "index"):
            if got[part] != expected[part]:
                wanted, found = brief(expected[part], 200), brief(got[part], 200)
                return _say(at, f"expected the {part} {wanted}, got {found}")
        for label, row, wanted_row in zip(got["index"], got["rows"], expected["rows"], strict=True):
            for column, a, b in zip(got["columns"], row, wanted_row, strict=True):
                if found_difference := self.differ(a, b, f"{at} row {label!r}, column {column!r}"):
                    return found_difference
        return None


def _largest(value: Any) -> Decimal:
    """The magnitude of the largest float in it. Whole numbers are often just labels."""
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return max(map(_largest, inner), default=Decimal(0))
    return abs(Decimal(value)) if isinstance(value, float) else Decimal(0)


def _kind(value: Any) -> str:
    if isinstance(value, dict):
        return str(value["type"])
    kinds = {type(None): "none", bool: "bool", str: "text", list: "list"}
    return kinds.get(type(value), "number")


def _as_yaml_would_have_it(got: Any, expected: Any) -> tuple[Any, Any]:
    match _kind(got), _kind(expected):
        case "set", "list":
            return got, {"type": "set", "items": expected}
        case "series", "list":
            return [value for _, value in got["items"]], expected
        case "series", "mapping":
            return got | {"type": "mapping"}, expected
        case "table", "mapping":
            columns = [
                [name, [row[n] for row in got["rows"]]] for n, name in enumerate(got["columns"])
            ]
            return {"type": "mapping", "items": columns}, expected
        case "other", "text":  # A date
            return got["text"], expected
    return got, expected


def _order(value: Any) -> tuple[str, Any]:
    return _kind(value), value if _kind(value) == "number" else repr(value)


def _show(value: Any) -> str:
    return str(value["text"])[:200] if isinstance(value, dict) else brief(value, 200)


def _say(at: str, what: str) -> str:
    return f"at {at.strip()}: {what}" if at else what
