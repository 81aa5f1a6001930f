"""Describe a value as plain JSON, so that it can be compared outside the kernel."""

import math
from collections.abc import Mapping
from typing import Any

_MOST_VALUES = 200_000


def _encode(value: Any, room: "list[int]") -> Any:
    """Lists and scalars as themselves; anything else as an object with a `type`."""
    room[0] -= 1
    if room[0] < 0:
        raise OverflowError(f"the value has more than {_MOST_VALUES:,} parts")
    kinds = [kind.__name__ for kind in type(value).__mro__]
    if "DataFrame" in kinds:
        rows = list(value.itertuples(index=False, name=None))
        parts = {"columns": list(value.columns), "index": list(value.index), "rows": rows}
        return {"type": "table", **{name: _encode(part, room) for name, part in parts.items()}}
    if "Series" in kinds or isinstance(value, Mapping):
        kind = "series" if "Series" in kinds else "mapping"
        return {"type": kind, "items": _encode(list(value.items()), room)}
    if isinstance(value, (set, frozenset)):
        return {"type": "set", "items": _encode(list(value), room)}
    if "NAType" in kinds or "NaTType" in kinds:
        value = math.nan
    elif hasattr(value, "tolist") and not isinstance(value, type):
        value = value.tolist()
    elif "Decimal" in kinds or "Fraction" in kinds:
        value = float(value)
    if isinstance(value, (list, tuple, range)):
        return [_encode(item, room) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"type": "other", "text": str(value)}
    if isinstance(value, int) and value.bit_length() > 10_000:
        return {"type": "other", "text": hex(value)}
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    return {
        "type": "other",
        "text": value.isoformat() if hasattr(value, "isoformat") else repr(value),
    }


def describe(value: Any) -> Any:
    return _encode(value, [_MOST_VALUES])
