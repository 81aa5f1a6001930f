"""Describe the values of NumPy, pandas and SciPy, without importing any of them."""

from __future__ import annotations

import math
import sys
from typing import Any

from .nodes import (
    MOST_ITEMS,
    Described,
    Items,
    Node,
    atom,
    digest_of,
    duration,
    exact,
    large,
    moment,
    record,
    tagged,
)
from .standard import EXACT_IN_A_FLOAT, digest_scalars, is_a, loaded

_MOST_DIGESTED = 50_000_000
_MOST_COLUMNS = 10_000
_SECONDS = {"W": 604_800, "D": 86_400, "h": 3600, "m": 60}
_ATTOSECONDS = {unit: 10**18 * n for unit, n in _SECONDS.items()}
_ATTOSECONDS |= {u: 1000**n for n, u in enumerate(["as", "fs", "ps", "ns", "us", "ms", "s"])}


def simplify(value: Any) -> Any:
    """Give a node, or a simpler value that counts as the same, or NotImplemented."""
    np = loaded("numpy")
    if np is None:
        return NotImplemented
    pd = loaded("pandas")
    if pd and (simpler := _pandas(value, pd, np)) is not NotImplemented:
        return simpler
    if isinstance(value, np.ndarray):
        return _array(value, np)
    if isinstance(value, np.generic):
        return _scalar(value, np)
    if isinstance(value, np.dtype) or is_a(value, "pandas.api.extensions", "ExtensionDtype"):
        return atom("a dtype", str(value), repr(value), written=str(value))
    sparse = loaded("scipy.sparse")
    return _sparse(value, np) if sparse and sparse.issparse(value) else NotImplemented


def _with_width(described: Any, dtype: Any) -> Any:
    """Mark floats that are narrower than Python's, since their rounding error is larger."""
    if dtype.kind not in "fc":
        return described
    dtype = getattr(dtype, "subtype", dtype)  # A sparse column.
    bits = dtype.itemsize * (8 if dtype.kind == "f" else 4)
    return Node(type="narrow", bits=bits, value=described) if bits < 64 else described


def _scalar(value: Any, np: Any) -> Any:
    kind = value.dtype.kind
    if kind in "mM":
        return _time(value, np)
    if value.dtype.names:
        return tagged(list(value), {name: value[name] for name in value.dtype.names})
    if kind == "f" and value.itemsize > 8 and np.isfinite(value):
        fits = value == 0 or sys.float_info.min < abs(value) < sys.float_info.max
        top, bottom = value.as_integer_ratio()
        return float(value) if fits else exact(top, bottom, str(value))
    if kind in "fc":
        return _with_width(float(value) if kind == "f" else complex(value), value.dtype)
    return value.item()


def _time(value: Any, np: Any) -> Any:
    if np.isnat(value):
        return math.nan
    is_moment = value.dtype.kind == "M"
    if np.datetime_data(value.dtype)[0] in ("Y", "M"):
        if not is_moment:  # Months have no one length.
            return atom("a number of months", str(value.astype("m8[M]")), repr(value))
        value = value.astype("M8[D]")
    unit, step = np.datetime_data(value.dtype)
    nanoseconds = int(value.astype("i8")) * step * _ATTOSECONDS.get(unit, 10**9) // 10**9
    return moment(nanoseconds, str(value)) if is_moment else duration(nanoseconds, str(value))


def _array(value: Any, np: Any) -> Any:
    is_masked = is_a(value, "numpy.ma", "MaskedArray")
    if value.size > MOST_ITEMS:
        return large("list", value.shape, _digest(value, np, is_masked=is_masked))
    if not (value.dtype.kind in "mM" or value.dtype.names):
        return _with_width(value.tolist(), value.dtype)
    # `tolist` would turn some times into ints, and forget the names and widths of fields.
    if is_masked and value.dtype.names:
        return value.tolist()
    if is_masked:
        value = value.filled(value.dtype.type("NaT"))
    value = np.asarray(value)
    return list(value) if value.ndim else value[()]


def _digest(value: Any, np: Any, *, is_masked: bool = False) -> str | None:
    """Digest an array so that the width of its numbers and the unit of its times do not matter."""
    if value.size > _MOST_DIGESTED:
        return None
    if is_masked:
        mask, kept = np.ma.getmaskarray(value), _digest(value.compressed(), np)
        return digest_of(mask.tobytes(), kept) if kept and mask.any() else kept
    flat, kind = np.asarray(value).ravel(), value.dtype.kind
    if kind in "iu" and max(int(flat.max(initial=0)), -int(flat.min(initial=0))) > EXACT_IN_A_FLOAT:
        return digest_scalars(flat.tolist())
    if kind in "iuf" and flat.itemsize <= 8:
        floats = flat.astype("f8") + 0.0
        floats[np.isnan(floats)] = math.nan
        return digest_of("floats", floats.tobytes())
    if kind in "mM":
        common = flat.astype(f"{kind}8[ns]")
        if common.astype(flat.dtype).tobytes() == flat.tobytes():
            flat = common
    if kind in "bOUT":
        return digest_scalars(flat.tolist())
    return None if flat.dtype.hasobject else digest_of(str(flat.dtype), flat.tobytes())


def _sparse(value: Any, np: Any) -> Any:
    cells = value.tocoo(copy=True)
    cells.sum_duplicates()
    axes = getattr(cells, "coords", None) or (cells.row, cells.col)
    order = np.lexsort(axes[::-1])
    order = order[cells.data[order] != 0]
    places, data = np.stack(axes, axis=1)[order], cells.data[order]
    if len(data) > MOST_ITEMS // 4:
        digests = _digest(places, np), _digest(data, np)
        digest = digest_of("sparse", *map(str, digests)) if all(digests) else None
        return large("list", value.shape, digest)
    node = Node(type="sparse", shape=value.shape, places=Items(places.tolist()))
    node.update(values=Items(data.tolist()), zero=data.dtype.type(0).item())
    return _with_width(node, data.dtype)


def _pandas(value: Any, pd: Any, np: Any) -> Any:
    if value is pd.NA or value is pd.NaT:
        return math.nan
    if isinstance(value, pd.DataFrame):
        return _frame(value, pd, np)
    if isinstance(value, pd.Series):
        is_large = len(value) > MOST_ITEMS // 2
        return Node(
            type="column",
            index=_values(value.index, pd, np, is_large=is_large),
            values=_values(value, pd, np, is_large=is_large),
            categories=_categories(value.dtype, pd),
        )
    if isinstance(value, (pd.Index, pd.api.extensions.ExtensionArray)):
        values = _values(value, pd, np, is_large=len(value) > MOST_ITEMS)
        if isinstance(value, pd.Categorical):
            order = value.categories if value.ordered else None
            return tagged(values, {"ordered": bool(value.ordered), "categories": order})
        return values
    if isinstance(value, pd.Period):
        return atom("a period", f"{value.ordinal} {value.freqstr}", repr(value), written=str(value))
    if isinstance(value, pd.Interval):
        node = record("Interval", left=value.left, right=value.right, closed=value.closed)
        return Node(node, text=repr(value), written=str(value))
    return NotImplemented


def _frame(value: Any, pd: Any, np: Any) -> Node:
    rows, width = value.shape
    if width > _MOST_COLUMNS:
        return large("frame", value.shape, None)
    is_large = rows * (width + 1) > MOST_ITEMS
    columns = [column for _, column in value.items()]
    return Node(
        type="frame",
        columns=_values(value.columns, pd, np, is_large=False),
        index=_values(value.index, pd, np, is_large=is_large),
        values=Items(_values(column, pd, np, is_large=is_large) for column in columns),
        categories=Items(_categories(column.dtype, pd) for column in columns),
    )


def _categories(dtype: Any, pd: Any) -> Node | None:
    if not isinstance(dtype, pd.CategoricalDtype):
        return None
    return Node(ordered=bool(dtype.ordered), items=Items(dtype.categories))


def _values(column: Any, pd: Any, np: Any, *, is_large: bool) -> Any:
    """Describe what is in a Series, an Index or a pandas array."""
    if is_large:
        return large("list", [len(column)], _digest_column(column, pd, np))
    dtype = column.dtype
    if isinstance(column, pd.RangeIndex) or (isinstance(dtype, np.dtype) and dtype.kind in "iub"):
        return Described(column.tolist())
    if isinstance(dtype, np.dtype) and dtype.kind == "M":
        return _moments(column.values, np)
    return _with_width(Items(column.tolist()), dtype)


def _moments(times: Any, np: Any) -> Described:
    """Describe a column of times at once, which is far quicker than making a Timestamp of each."""
    step = _ATTOSECONDS[np.datetime_data(times.dtype)[0]] // 10**9
    texts = np.datetime_as_string(times, unit="auto").tolist()
    return Described(
        {"type": "nonfinite", "text": "nan"} if text == "NaT" else dict(moment(count * step, text))
        for count, text in zip(times.view("i8").tolist(), texts)  # noqa: B905 (not in Python 3.9)
    )


def _digest_column(column: Any, pd: Any, np: Any) -> str | None:
    dtype = column.dtype
    if len(column) > _MOST_DIGESTED:
        return None
    if isinstance(column, pd.MultiIndex):
        levels = [_digest_column(column.get_level_values(n), pd, np) for n in range(column.nlevels)]
        return digest_of("levels", *map(str, levels)) if all(levels) else None
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _digest(np.asarray(column), np)
    if isinstance(dtype, pd.DatetimeTZDtype):
        instants = pd.DatetimeIndex(column).tz_convert(None)
        return digest_of("zoned", str(_digest(np.asarray(instants), np)))
    is_missing = np.asarray(pd.isna(column))
    if dtype.kind in "iufb" or pd.api.types.infer_dtype(column) == "string":
        items = np.array(column.astype(object), dtype=object)
        items[is_missing] = math.nan
        return digest_scalars(items.tolist())
    # Other objects are digested by their text, if they are of a class whose text says everything.
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        return None
    distinct = distinct.tolist()
    known = {"str", "int", "float", "bool", "date", "Timestamp", "Decimal", "Period", "Interval"}
    kinds = {type(one).__name__ for one in (column[~is_missing] if dtype == "O" else distinct)}
    if not kinds <= known or ("bool" in kinds and len(kinds) > 1):  # True is factorized as 1.
        return None
    return digest_of("objects", codes.astype("i8").tobytes(), repr(distinct))
