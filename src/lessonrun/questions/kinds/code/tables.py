"""Compare DataFrames, Series and sparse matrices."""

from dataclasses import replace
from functools import partial
from typing import Any

from lessonrun.questions.kinds.code.descriptions import kind_of, shape_of, show, unwrap
from lessonrun.questions.kinds.code.steps import (
    Context,
    Finding,
    Pair,
    Steps,
    doubt,
    each,
    subscript,
    worst,
)


def frames(got: Any, expected: Any, context: Context) -> Steps:
    """Compare two DataFrames: their length, labels, categories and cells."""
    rows, wanted_rows = shape_of(got)[0], shape_of(expected)[0]
    if rows != wanted_rows:
        return Finding(f"expected {wanted_rows} rows, got {rows}")
    found = worst(
        (yield from _labels("columns", got["columns"], expected["columns"], context)),
        (yield from _labels("index", got["index"], expected["index"], context)),
    )
    names, _ = unwrap(expected["columns"])
    for n, name in enumerate(names):
        if found and not found.unsure:
            break
        kinds = None
        if "categories" in expected:
            kinds = yield from _categories(got["categories"][n], expected["categories"][n], context)
        column = f"column {show(name)}"
        cell = partial(_cell, column=column)
        values = got["values"][n], expected["values"][n]
        cells = yield from _cells(*values, expected["index"], context, cell, f" {column}")
        found = worst(found, kinds and kinds.within(f" {column}"), cells)
    return found


def columns(got: Any, expected: Any, context: Context) -> Steps:
    """Compare two Series: their index, categories and values."""
    labels = yield from _labels("keys", got["index"], expected["index"], context)
    if labels and not labels.unsure:
        return labels
    kinds = None
    if "categories" in expected:
        kinds = yield from _categories(got["categories"], expected["categories"], context)
    values = got["values"], expected["values"]
    cells = yield from _cells(*values, expected["index"], context, subscript, "")
    return worst(labels, kinds, cells)


def _cell(label: Any, column: str) -> str:
    return f" row {show(label)}, {column}"


def _labels(name: str, got: Any, expected: Any, context: Context) -> Steps:
    found = yield Pair(got, expected, replace(context, in_column=True, in_label=True))
    if not found or found.unsure:
        return found and found.within(f" the {name}")
    if show(got) == show(expected):
        return found.within(f" the {name}")
    return Finding(f"expected the {name} {show(expected)}, got {show(got)}")


def _categories(got: Any, expected: Any, context: Context) -> Steps:
    """Compare the categories of two columns, which are None for a plain one."""
    if _name_column(got) != _name_column(expected):
        return Finding(f"expected {_name_column(expected)}, got {_name_column(got)}")
    if expected is None:
        return None
    labels = replace(context, in_label=True)
    sets = [{"type": "set", "items": one["items"]} for one in (got, expected)]
    what = f"expected the categories {show(expected['items'])}, got {show(got['items'])}"
    if (yield Pair(sets[0], sets[1], labels)):
        return doubt(what)  # If the values agree, these are categories that nothing is in.
    if expected["ordered"] and (yield Pair(got["items"], expected["items"], labels)):
        return Finding(what)
    return None


def _name_column(categories: Any) -> str:
    if categories is None:
        return "a plain column"
    return "an ordered categorical column" if categories["ordered"] else "a categorical column"


def _cells(got: Any, expected: Any, index: Any, context: Context, step: Any, place: str) -> Steps:
    (got, bits), (expected, wanted_bits) = unwrap(got), unwrap(expected)
    context = replace(context, in_column=True).narrowed(min(bits, wanted_bits))
    if kind_of(got) == kind_of(expected) == "list":
        return (yield from each(zip(unwrap(index)[0], got, expected, strict=True), context, step))
    found = yield Pair(got, expected, context)
    return found and found.within(place)


def sparse(got: Any, expected: Any, context: Context) -> Steps:
    """Compare two sparse matrices, wherever either has a stored value."""
    if got["shape"] != expected["shape"]:
        return Finding(f"expected the shape {tuple(expected['shape'])}, got {tuple(got['shape'])}")
    ours, theirs = _stored(got), _stored(expected)
    cells = (
        (place, ours.get(place, got["zero"]), theirs.get(place, expected["zero"]))
        for place in sorted(ours.keys() | theirs.keys())
    )
    return (yield from each(cells, context, lambda place: "".join(map(subscript, place))))


def _stored(matrix: Any) -> dict[tuple[int, ...], Any]:
    return dict(zip(map(tuple, matrix["places"]), matrix["values"], strict=True))


def split_rows(matrix: Any, count: int) -> Any:
    """Give a sparse matrix as a list of its rows, if it has `count` of them, or else its shape."""
    length, *rest = matrix["shape"]
    if length != count:
        return {"type": "large", "of": "list", "shape": matrix["shape"], "digest": None}
    if not rest:
        cells = _stored(matrix)
        return [cells.get((n,), matrix["zero"]) for n in range(length)]
    rows = [matrix | {"shape": rest, "places": [], "values": []} for _ in range(length)]
    for (row, *place), value in _stored(matrix).items():
        rows[row]["places"].append(place)
        rows[row]["values"].append(value)
    return rows
