"""Describe the numbers, times and containers of Python and its standard library."""

from __future__ import annotations

import array
import collections
import datetime
import enum
import importlib
import io
import itertools
import json
import math
import numbers
import os
import re
import sys
import types
from collections.abc import ItemsView, KeysView, Mapping, Set, ValuesView
from typing import Any

from .nodes import (
    MOST_ITEMS,
    Items,
    Node,
    atom,
    digest_of,
    duration,
    exact,
    is_plain,
    large,
    moment,
    opaque,
    record,
    tagged,
)

EXACT_IN_A_FLOAT = 2**53
_EPOCH = datetime.datetime(1970, 1, 1)
_LONGEST_RANGE = 2_000_000
_LONGEST_KEY = 1000


def loaded(module: str) -> Any:
    """A module if it has been imported, or else None. Waits for a thread that is importing it."""
    return sys.modules.get(module) and importlib.import_module(module)


def is_a(value: object, module: str, name: str) -> bool:
    """Do as `isinstance` does, without importing the class's module."""
    kind = getattr(loaded(module), name, None)
    return isinstance(kind, type) and isinstance(value, kind)


def _member(value: Any) -> Any:
    if not isinstance(value, enum.Enum):
        return NotImplemented
    node = Node(type="member", name=type(value).__name__, member=value.name, value=value.value)
    return Node(node, text=repr(value), mixed=isinstance(value, (int, float, str)))


def _container(value: Any) -> Any:
    content: Any
    if isinstance(value, (list, tuple, collections.UserList)):
        content = list(value)
    elif isinstance(value, collections.deque):
        return tagged(list(value), text=None)
    elif isinstance(value, range):
        return _range(value)
    elif isinstance(value, Mapping):
        content = _mapping(value)
    elif isinstance(value, (KeysView, ValuesView, ItemsView)):
        return Node(type="view", items=Items(value), text=None)
    elif isinstance(value, Set):
        content = Node(type="set", items=Items(_in_a_fixed_order(value)))
    else:
        return NotImplemented
    names = getattr(value, "_fields", ()) if isinstance(value, tuple) else ()
    attributes = {name: value[n] for n, name in enumerate(names)}
    for name, attribute in getattr(value, "__dict__", {}).items():
        if not name.startswith("_") and name not in ("data", "maps"):  # Those are the content.
            attributes[name] = attribute
    return tagged(content, attributes) if attributes else content


def _range(value: range) -> Any:
    if not value[_LONGEST_RANGE:]:
        return list(value)
    length = (value[-1] - value[0]) // value.step + 1  # `len` overflows.
    return large("list", [length], digest_of("range", hex(value.start), hex(value.step)))


def _mapping(value: Mapping[Any, Any]) -> Node:
    if isinstance(value, collections.OrderedDict):
        return Node(type="mapping", items=Items(value.items()), ordered=True)
    keys = _in_a_fixed_order(value)
    items = Items(value.items() if keys is value else ((key, value[key]) for key in keys))
    if isinstance(value, collections.Counter):
        return Node(type="mapping", items=items, counter=True)
    return Node(type="mapping", items=items)


def _in_a_fixed_order(keys: Any) -> Any:
    """Sort the keys of what may end up as a digest, which must be the same in every process."""
    is_long = len(keys) > MOST_ITEMS // 10
    return sorted(keys) if is_long and set(map(type, keys)) in ({str}, {int}, {float}) else keys


def _number(value: Any) -> Any:
    if is_a(value, "decimal", "Decimal"):
        if not value.is_finite():
            return math.nan if value.is_nan() else float(value)
        if abs(value.adjusted()) > 100_000:
            return opaque("a Decimal with a huge exponent", failed=True)
        numerator, denominator = value.as_integer_ratio()
        return exact(numerator, denominator, repr(value))
    if isinstance(value, numbers.Integral):
        whole = int(value)
        digits = 1 + int(math.log10(abs(whole) or 1))
        return whole if is_plain(whole) else exact(whole, 1, f"a number of about {digits} digits")
    if isinstance(value, numbers.Rational):
        top, bottom = int(value.numerator), int(value.denominator)
        return exact(top, bottom, repr(value) if is_plain(top * bottom) else "a long fraction")
    if isinstance(value, numbers.Real):
        real = float(value)
        return real if math.isfinite(real) else Node(type="nonfinite", text=str(real))
    if isinstance(value, numbers.Complex):
        both = complex(value)
        return Node(type="complex", real=both.real, imag=both.imag, text=repr(both))
    return NotImplemented


def _time(value: Any) -> Any:
    # pandas' subclasses of these add nanoseconds.
    if isinstance(value, datetime.timedelta):
        return duration(_nanoseconds(value) + getattr(value, "nanoseconds", 0), repr(value))
    if isinstance(value, datetime.datetime):
        clock = datetime.datetime.combine(value.date(), value.time())
        offset = value.utcoffset()
        since = _nanoseconds(clock - _EPOCH - (offset or datetime.timedelta()))
        since += getattr(value, "nanosecond", 0)
        return moment(since, value.isoformat(), zoned=offset is not None)
    if isinstance(value, datetime.date):
        return moment(_nanoseconds(value - _EPOCH.date()), value.isoformat())
    if isinstance(value, datetime.time):
        return atom("a time of day", value.isoformat(), value.isoformat())
    return NotImplemented


def _nanoseconds(span: datetime.timedelta) -> int:
    return ((span.days * 86_400 + span.seconds) * 10**6 + span.microseconds) * 1000


def _atom(value: Any) -> Any:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, (bytes, bytearray)):
        key = value.hex() if len(value) <= _LONGEST_KEY else f"#{digest_of(bytes(value))}"
        return atom("bytes", key, repr(value[:_LONGEST_KEY]), cut=len(value) > _LONGEST_KEY)
    if is_a(value, "pathlib", "PurePath"):
        return atom("a path", value.as_posix(), repr(value), written=value.as_posix())
    if is_a(value, "uuid", "UUID"):
        return atom("a UUID", value.hex, repr(value), written=str(value))
    if isinstance(value, re.Pattern):
        key = f"{value.flags} {value.pattern!r}"
        return atom("a pattern", key, repr(value), written=value.pattern)
    if isinstance(value, re.Match):
        return record("Match", span=value.span(), text=value.group(), groups=value.groups())
    if isinstance(value, slice):
        return record("slice", start=value.start, stop=value.stop, step=value.step)
    if isinstance(value, type):
        return atom("a class", value.__name__, repr(value))
    if value is Ellipsis or value is NotImplemented:
        return atom("a constant", repr(value), repr(value))
    return NotImplemented


def _code(value: Any) -> Any:
    kinds = (types.FunctionType, types.BuiltinFunctionType, types.MethodType)
    if isinstance(value, kinds):
        return opaque("a function")
    if isinstance(value, types.ModuleType):
        return opaque("a module")
    if isinstance(value, (io.IOBase, os.DirEntry)) or hasattr(type(value), "fileno"):
        return opaque("a file")
    return NotImplemented


RULES = (_member, _container, _number, _time, _atom, _code)
"""Each gives a node, or a simpler value that counts as the same, or NotImplemented."""


def summarise_list(value: Any) -> Node | None:
    """Give a long list of scalars, or of equal rows of them, the summary that an array gets."""
    if not value or (len(value) <= MOST_ITEMS and type(value[0]) not in (list, tuple)):
        return None
    shape: list[int] = []
    first = value
    while type(first) in (list, tuple) and first and len(shape) < 4:
        shape.append(len(first))
        first = first[0]
    if math.prod(shape) <= MOST_ITEMS or math.prod(shape) > 50 * MOST_ITEMS:
        return None
    flat = value
    for length in shape[1:]:
        if not all(type(row) in (list, tuple) and len(row) == length for row in flat):
            return None
        flat = list(itertools.chain.from_iterable(flat))
    digest = digest_scalars(flat)
    return large("list", shape, digest) if digest else None


def digest_scalars(items: list[Any]) -> str | None:
    """Digest numbers, bools, strings and None. Give None if there is anything else."""
    kinds = set(map(type, items))
    if not kinds <= {int, float, bool, str, type(None)}:
        return None
    widest = max((abs(item) for item in items if type(item) is int), default=0)
    if kinds <= {int, float} and widest <= EXACT_IN_A_FLOAT:
        # Adding 0.0 turns -0.0 into 0.0.
        floats = [item + 0.0 if item == item else math.nan for item in items]
        return digest_of("floats", array.array("d", floats).tobytes())
    return digest_of("json", json.dumps(items)) if is_plain(widest) else None
