"""Read the descriptions that `probe.values` writes: their kind, their parts and how they show."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from lessonrun.errors import brief

_WIDTH = 200
_SCALARS = {type(None): "none", bool: "bool", int: "number", float: "number", str: "text"}
_NAMES = {
    "none": "None",
    "bool": "True or False",
    "number": "a number",
    "text": "text",
    "list": "a list or an array",
    "mapping": "a dict",
    "set": "a set",
    "view": "a view of a dict",
    "iterator": "an iterator",
    "unfinished": "an iterator",
    "column": "a Series",
    "frame": "a DataFrame",
    "sparse": "a sparse matrix",
    "moment": "a date",
    "duration": "a duration",
    "expression": "a SymPy expression",
}


def link(described: Any) -> Any:
    """Turn a `graph` back into lists and dicts that hold one another, perhaps in a cycle."""
    if not isinstance(described, dict) or described["type"] != "graph":
        return described
    holders = [holder.copy() for holder in described["parts"]]
    for holder in holders:
        for key, part in enumerate(holder) if isinstance(holder, list) else holder.items():
            if isinstance(part, list):
                holder[key] = holders[part[0]]
    return holders[0]


def walk(root: Any) -> Iterator[Any]:
    """Give every list and dict in a linked description once, in the order of reading."""
    seen, stack = set(), [root]
    while stack:
        holder = stack.pop()
        if isinstance(holder, list | dict) and id(holder) not in seen:
            seen.add(id(holder))
            yield holder
            stack.extend(reversed(holder.values() if isinstance(holder, dict) else holder))


def kind_of(value: Any) -> str:
    if isinstance(value, dict):
        kind: str = value["type"]
        return "number" if kind in ("exact", "nonfinite", "complex") else kind
    return "list" if isinstance(value, list) else _SCALARS[type(value)]


def unwrap(value: Any) -> tuple[Any, int]:
    """Strip the `narrow` and `tagged` wrappers. Return the value and its floats' width in bits."""
    bits = 64
    for _ in range(10):
        if kind_of(value) == "narrow":
            bits = value["bits"]
        elif kind_of(value) != "tagged":
            return value, bits
        value = value["value"]
    raise ValueError("a description is wrapped in itself")


def is_missing(value: Any) -> bool:
    return value is None or value == {"type": "nonfinite", "text": "nan"}


def shape_of(value: Any) -> list[int]:
    """Give the lengths of a value's dimensions, as far as they are known."""
    match kind_of(value):
        case "large" | "sparse":
            return list(value["shape"])
        case "list":
            return [len(value)]
        case "set" | "mapping" | "view" | "iterator":
            return [len(value["items"])]
        case "frame":
            return [shape_of(unwrap(value["index"])[0])[0], len(value["values"])]
    return []


def as_fraction(number: Any) -> Fraction:
    """Give the value of a finite real number, a float being the decimal that it prints as."""
    if isinstance(number, dict):
        return Fraction(int(number["numerator"], 16), int(number["denominator"], 16))
    return Fraction(repr(number)) if isinstance(number, float) else Fraction(number)


def name_kind(value: Any) -> str:
    """Name a value's kind for a beginner."""
    match kind_of(value):
        case "object" | "member":
            return f"an object of the class {value['name']}"
        case "atom":
            return str(value["kind"])
        case "opaque" | "other":
            return str(value["text"])[:_WIDTH]
        case "large":
            return _NAMES.get(value["of"], "a very large value")
        case kind:
            return _NAMES[kind]


def show(value: Any, depth: int = 3) -> str:
    """Show a value much as Python would, at a readable length."""
    if not isinstance(value, list | dict):
        return brief(value, _WIDTH)
    if isinstance(value, dict) and value.get("text"):
        text = str(value["text"])
    elif not depth:
        text = "…"
    elif isinstance(value, list):
        items = [show(item, depth - 1) for item in value[:20]] + ["…"] * (len(value) > 20)
        text = f"[{', '.join(items)}]"
    elif "value" in value:
        text = show(value["value"], depth - 1)
    else:
        text = name_kind(value)
    return text if len(text) <= _WIDTH else text[: _WIDTH - 1] + "…"


def sort_key(value: Any, depth: int = 4) -> tuple[str, Any]:
    """Order values so that those that agree mostly fall in the same place."""
    value, _ = unwrap(value)
    kind = kind_of(value)
    if isinstance(value, int | float | str):
        return kind, value
    if value is None or not depth:
        return "", 0
    if isinstance(value, list):
        return kind, [sort_key(item, depth - 1) for item in value[:20]]
    match value["type"]:
        case "exact":
            return kind, as_fraction(value)
        case "moment" | "duration":
            return kind, value["ns"]
        case "set":
            return kind, sorted(sort_key(item, depth - 1) for item in value["items"])
        case "object":
            return kind, [sort_key(part, depth - 1) for _, part in sorted(value["public"].items())]
    return f"{kind} as text", str(value.get("key") or value.get("text"))
