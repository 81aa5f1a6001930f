"""The rules for what agrees with what, one for each kind of described value."""

from dataclasses import replace
from typing import Any

from lessonrun.questions.kinds.code import from_text, tables
from lessonrun.questions.kinds.code.closeness import Verdict, judge_expressions, judge_numbers
from lessonrun.questions.kinds.code.descriptions import (
    is_missing,
    kind_of,
    name_kind,
    shape_of,
    show,
    sort_key,
    unwrap,
)
from lessonrun.questions.kinds.code.steps import (
    Context,
    Finding,
    Pair,
    Steps,
    doubt,
    each,
    in_order,
    mismatch,
    pair_up,
    subscript,
    worst,
)

_SEQUENCES = {"list", "view", "iterator", "unfinished"}
_LAZY = {"iterator", "unfinished"}
_HAS_NO_TEXT = {"none", "bool", "text", "list", "mapping", "set", "frame", "column"}


def judge(got: Any, expected: Any, context: Context) -> Steps:
    """Compare two descriptions of any kind."""
    if kind_of(expected) == "other":
        return (yield from _against_text(got, expected["text"], context))
    if context.written and _is_written_as_text(got, expected):
        return (yield from _against_text(got, expected, context))
    attributes = None
    if kind_of(got) == kind_of(expected) == "tagged":
        attributes = yield from _shared(got["public"], expected["public"], context)
    got = _as_written(got, expected) if context.written else got
    (got, bits), (expected, wanted_bits) = unwrap(got), unwrap(expected)
    context = context.narrowed(min(bits, wanted_bits))
    if context.written and kind_of(got) in ("column", "frame"):
        context = replace(context, in_column=True)
    got, expected = _align(got, from_text.upgrade(expected), written=context.written)
    (got, bits), (expected, wanted_bits) = unwrap(got), unwrap(expected)
    found = yield from _by_kind(got, expected, context.narrowed(min(bits, wanted_bits)))
    return worst(attributes, found)


def _as_written(got: Any, expected: Any) -> Any:
    """Let a written mapping stand for the attributes of an object or a named tuple."""
    has_attributes = kind_of(got) in ("object", "tagged") and got["public"]
    if has_attributes and kind_of(expected) == "mapping" != kind_of(unwrap(got)[0]):
        return {"type": "mapping", "items": [[k[1:], v] for k, v in got["public"].items()]}
    return got


def _align(got: Any, expected: Any, *, written: bool) -> tuple[Any, Any]:
    """Bring values of two kinds to one kind, where one may stand for the other."""
    match kind_of(got), kind_of(expected):
        case "member", kind if kind != "member" and (got["mixed"] or written):
            return got["value"], expected
        case kind, "member" if kind != "member" and expected["mixed"]:
            return got, expected["value"]
        case "view" | "set", "view" | "set":
            return got | {"type": "set"}, expected | {"type": "set"}
        case "sparse", "list":
            return tables.split_rows(got, len(expected)), expected
        case "list", "sparse":
            return got, tables.split_rows(expected, len(got))
        case "set", "list" if written:
            return got, {"type": "set", "items": expected}
        case "column", "list" if written:
            return got["values"], expected
        case "column", "mapping" if written:
            return _as_mapping(got["index"], got["values"]), expected
        case "frame", "mapping" if written:
            return _as_mapping(got["columns"], got["values"]), expected
    return got, expected


def _as_mapping(keys: Any, values: Any) -> Any:
    (keys, _), (values, bits) = unwrap(keys), unwrap(values)
    if kind_of(keys) == "large":
        return keys | {"of": "mapping", "digest": None}
    mapping = {"type": "mapping", "items": [list(item) for item in zip(keys, values, strict=True)]}
    return {"type": "narrow", "bits": bits, "value": mapping}


def _by_kind(got: Any, expected: Any, context: Context) -> Steps:
    kind, kinds = kind_of(expected), {kind_of(got), kind_of(expected)}
    if context.in_column and is_missing(got) and is_missing(expected):
        return None
    if "opaque" in kinds:
        return _opaque(got, expected)
    if "large" in kinds:
        return _large(got, expected)
    if kinds <= _SEQUENCES:
        return (yield from _sequences(got, expected, context))
    if kinds <= {"number", "expression"}:
        return _numbers(got, expected, context)
    if len(kinds) == 2:
        # Release 0.1 described NumPy's times in nanoseconds as plain ints.
        is_count = kind_of(got) in ("moment", "duration") and got["ns"] == expected
        what = f"expected {name_kind(expected)}, got {name_kind(got)}"
        return Finding(what, unsure=is_count and bool(expected) and not context.written)
    if kind in _CONTAINERS:
        return (yield from _CONTAINERS[kind](got, expected, context))
    if kind == "atom" and got["kind"] != expected["kind"]:
        return Finding(f"expected {name_kind(expected)}, got {name_kind(got)}")
    return None if _identity(got) == _identity(expected) else mismatch(got, expected)


def _identity(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return value["key"] if value["type"] == "atom" else (value["ns"], value.get("zoned"))


def _numbers(got: Any, expected: Any, context: Context) -> Finding | None:
    margin = context.margin
    if context.in_label and all(isinstance(n, int | float) and not n % 1 for n in (got, expected)):
        return None if got == expected else mismatch(got, expected)
    is_symbolic = "expression" in (kind_of(got), kind_of(expected))
    verdict = (judge_expressions if is_symbolic else judge_numbers)(got, expected, margin)
    if verdict is Verdict.AGREE:
        return None
    return mismatch(got, expected, unsure=verdict is Verdict.UNSURE)


def _opaque(got: Any, expected: Any) -> Finding:
    """Compare two values of which at least one could not be described.

    They surely differ only if one is plainly data and the other plainly is not.
    """
    hidden, other = (got, expected) if kind_of(got) == "opaque" else (expected, got)
    if hidden["failed"] or kind_of(other) in ("opaque", "object", "atom", "large", *_LAZY):
        return doubt(f"{hidden['text']} cannot be compared")
    return Finding(f"expected {name_kind(expected)}, got {name_kind(got)}")


def _large(got: Any, expected: Any) -> Finding | None:
    kinds = {one["of"] if kind_of(one) == "large" else kind_of(one) for one in (got, expected)}
    is_alike = len(kinds) == 1 or kinds <= {*_SEQUENCES, "sparse"} or kinds == {"set", "view"}
    if not is_alike and None not in kinds and kinds != {"set", "list"}:
        return Finding(f"expected {name_kind(expected)}, got {name_kind(got)}")
    shape, wanted = shape_of(got), shape_of(expected)
    if any(a != b for a, b in zip(shape, wanted, strict=False)):
        if len(shape) == len(wanted) == 1:
            return Finding(f"expected {wanted[0]} items, got {shape[0]}")
        return Finding(f"expected the shape {tuple(wanted)}, got {tuple(shape)}")
    if kind_of(got) == kind_of(expected) and expected["digest"] and got == expected:
        return None
    return doubt("the value is too large to compare in full")


def _sequences(got: Any, expected: Any, context: Context) -> Steps:
    ours, theirs = (one if isinstance(one, list) else one["items"] for one in (got, expected))
    is_endless = [kind_of(one) == "unfinished" for one in (got, expected)]
    if not any(is_endless):
        found = yield from in_order(ours, theirs, context)
        if context.written or (kind_of(got) in _LAZY) == (kind_of(expected) in _LAZY):
            return found
        # Whether it had to be lazy, or had to be a list, is in the question and not in the value.
        what = f"expected {name_kind(expected)}, got {name_kind(got)} with the same items"
        return worst(found, doubt(what))
    if is_endless == [True, False] and got["count"] > len(theirs):
        return Finding(f"expected {len(theirs)} items, got more")
    if is_endless == [False, True] and expected["count"] > len(ours):
        return Finding(f"expected more than {len(ours)} items, got {len(ours)}")
    count = min(len(ours), len(theirs))
    found = yield from in_order(ours[:count], theirs[:count], context)
    return worst(found, doubt("an iterator is endless, very long or slow"))


def _sets(got: Any, expected: Any, context: Context) -> Steps:
    if len(got["items"]) != len(expected["items"]):
        return Finding(f"expected {len(expected['items'])} items, got {len(got['items'])}")
    _, found = yield from pair_up(got["items"], expected["items"], context)
    return found


def _mappings(got: Any, expected: Any, context: Context) -> Steps:
    ours, theirs = got["items"], expected["items"]
    if got.get("counter") and expected.get("counter"):
        ours, theirs = ([item for item in one if item[1] != 0] for one in (ours, theirs))
    is_ordered = got.get("ordered") and expected.get("ordered")
    if not is_ordered:  # Values take part, since keys that are objects may look the same.
        ours, theirs = (sorted(one, key=sort_key) for one in (ours, theirs))
    keys, wanted = ([key for key, _ in one] for one in (ours, theirs))
    labels = replace(context, in_label=True)
    partners = {n: n for n in range(len(keys))}
    if is_ordered or len(keys) != len(wanted):
        found = yield from in_order(keys, wanted, labels)
    else:
        partners, found = yield from pair_up(keys, wanted, labels)
    if found and not found.unsure:
        if show(wanted) == show(keys):
            return found.within(" the keys")
        return Finding(f"expected the keys {show(wanted)}, got {show(keys)}")
    values = ((wanted[m], ours[n][1], theirs[m][1]) for m, n in partners.items())
    return worst(found, (yield from each(values, context, subscript)))


def _members(got: Any, expected: Any, context: Context) -> Steps:
    if (got["name"], got["member"]) != (expected["name"], expected["member"]):
        return mismatch(got, expected)
    found = yield Pair(got["value"], expected["value"], context)
    # A named member's value is often whatever its author chose.
    return found and mismatch(got, expected, unsure=expected["member"] is not None)


def _objects(got: Any, expected: Any, context: Context) -> Steps:
    """Compare the public attributes that two objects share.

    An attribute that only one has, or that cannot be read, makes the result unsure.
    """
    if got["name"] != expected["name"]:
        return Finding(f"expected {name_kind(expected)}, got {name_kind(got)}")
    context = replace(context, in_column=False)
    ours, theirs = (one.get("properties", {}) | one["public"] for one in (got, expected))
    found = yield from _shared(ours, theirs, context)
    if found and not found.unsure:
        return found
    for one, other, what in ((expected, ours, "is missing"), (got, theirs, "was not expected")):
        if names := [name for name in one["public"] if name not in other]:
            found = found or doubt(f"the attribute {names[0][1:]} {what}")
        unread = (p for p in one.get("properties", {}).values() if kind_of(p) == "opaque")
        if broken := one.get("broken") or next((p["text"] for p in unread), None):
            found = found or doubt(f"{broken} cannot be compared")
    return worst(found, (yield from _private(got, expected, context)))


def _private(got: Any, expected: Any, context: Context) -> Steps:
    ours, theirs = got.get("private", {}), expected.get("private", {})
    if ours.keys() != theirs.keys():
        return doubt(f"this {expected['name']} keeps other private attributes than the solution's")
    found = yield from _shared(ours, theirs, context)
    if not found or found.unsure:
        return found
    # It may be a cache or another layout, unless the very same class shows the two differently.
    texts = got["text"], expected["text"]
    is_shown = all(text and not from_text.hides_something(text) for text in texts)
    if is_shown and texts[0] != texts[1] and got["code"] == expected["code"]:
        return mismatch(got, expected)
    return replace(found, unsure=True)


def _shared(got: dict[str, Any], expected: dict[str, Any], context: Context) -> Steps:
    """Compare the attributes that both have."""
    return each(((name, got[name], expected[name]) for name in expected if name in got), context)


def _is_written_as_text(got: Any, expected: Any) -> bool:
    """Whether written text stands for a value that YAML has no other way to write."""
    if not isinstance(expected, str) or not isinstance(got, dict):
        return False
    if got["type"] == "exact":  # SymPy shows a fraction as 1/3.
        return "/" in expected and got["text"] == expected
    if got["type"] == "member" and got["mixed"]:
        return bool(got["member"] == expected)
    return got["type"] not in ("narrow", "large", *_HAS_NO_TEXT)


def _against_text(got: Any, text: str, context: Context) -> Steps:
    """Compare a value with an expected one that is known only by its text."""
    node = got if isinstance(got, dict) else {}
    shown = None if kind_of(got) == "opaque" or node.get("cut") else node.get("text")
    spellings = [node.get("written"), node.get("member"), node.get("value")]
    if context.written and text in spellings:
        return None
    if text == shown and (kind_of(got) == "atom" or not from_text.hides_something(text)):
        return None
    if context.in_column and text == "nan" and got is None:
        return None
    expected = from_text.read(text, got)
    if expected is not None:
        return (yield Pair(got, expected, replace(context, written=False)))
    what = f"expected {text[:200]}, got {show(got)}"
    kind = kind_of(unwrap(got)[0])
    if shown is None:
        return Finding(
            what, unsure=kind not in (*_HAS_NO_TEXT, "number") or _could_be_a_list(text, kind)
        )
    if kind == "expression" or from_text.hides_something(text + shown):
        return doubt(what)
    (words, numbers), (wanted_words, wanted) = map(from_text.split_numbers, (shown, text))
    if words == wanted_words and kind == "object":
        found = yield Pair(numbers, wanted, context)
        return found and Finding(what, found.unsure)
    # A set or a dict may show the same items in another order.
    return Finding(what, unsure="{" in text and sorted(text) == sorted(shown))


def _could_be_a_list(text: str, kind: str) -> bool:
    """Whether a text may be of a generator or a sparse matrix, which a list could stand for."""
    return kind == "list" and from_text.hides_something(text)


_CONTAINERS = {
    "set": _sets,
    "mapping": _mappings,
    "member": _members,
    "object": _objects,
    "frame": tables.frames,
    "column": tables.columns,
    "sparse": tables.sparse,
}
