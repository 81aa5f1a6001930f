"""The pieces that a description is made of.

A description is None, a bool, a number, a string, a list of descriptions, or a node: a dict whose
`type` says what it stands for. A node's `text` is how Python shows the value.
"""

from __future__ import annotations

import math
from typing import Any

MOST_ITEMS = 200_000
"""A list, array or table with more than this is given by its shape and a digest."""

_MOST_BITS = 10_000  # Not far above this, Python refuses to write an int in decimal.


class Node(dict[str, Any]):
    """A node whose entries are still to be described."""


class Items(list[Any]):
    """The members of a node, which are listed however many they are."""


class Described(list[Any]):
    """Items that are described already."""


def is_plain(value: object) -> bool:
    """Whether a value is its own description."""
    if type(value) is float:
        return math.isfinite(value)
    if type(value) is int:
        return value.bit_length() <= _MOST_BITS
    return value is None or type(value) is str or type(value) is bool


def atom(kind: str, key: str, text: str, **more: Any) -> Node:
    """Describe a value without parts, which equals another of its kind that has the same key."""
    return Node(type="atom", kind=kind, key=key, text=text, **more)


def exact(numerator: int, denominator: int, text: str) -> Node:
    """Describe a number that has no rounding error."""
    return Node(type="exact", numerator=hex(numerator), denominator=hex(denominator), text=text)


def moment(nanoseconds: int, text: str, *, zoned: bool = False) -> Node:
    """Describe a date or time by how long after the start of 1970 it is."""
    return Node(type="moment", ns=nanoseconds, zoned=zoned, text=text)


def duration(nanoseconds: int, text: str) -> Node:
    return Node(type="duration", ns=nanoseconds, text=text)


def fields(values: dict[str, Any]) -> Node:
    """Describe attributes. The dot keeps one that is called `type` apart from a node's own."""
    return Node({f".{name}": value for name, value in values.items()})


def record(name: str, **values: Any) -> Node:
    """Describe an object that is wholly given by these attributes."""
    return Node(type="object", name=name, public=fields(values), text=None)


def tagged(value: Any, attributes: dict[str, Any] | None = None, **more: Any) -> Node:
    """Describe what counts as `value` but has more to it, such as a named tuple."""
    return Node(type="tagged", value=value, public=fields(attributes or {}), **more)


def opaque(what: str, *, failed: bool = False) -> Node:
    """Describe what cannot be compared. If describing it `failed`, it could be of any kind."""
    return Node(type="opaque", text=what, failed=failed)


def large(kind: str | None, shape: Any, digest: str | None) -> Node:
    """Describe what is too large to list. Equal digests mean equal values, but not the reverse."""
    return Node(type="large", of=kind, shape=list(shape), digest=digest)


def digest_of(*chunks: str | bytes) -> str:
    import hashlib  # Slow to load, and most values never need it.

    digest = hashlib.sha256()
    for chunk in chunks:
        data = chunk.encode("utf-8", "surrogatepass") if isinstance(chunk, str) else chunk
        digest.update(b"%d:" % len(data))
        digest.update(data)
    return digest.hexdigest()
