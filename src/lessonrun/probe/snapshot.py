"""Put a notebook's data back as it was, for where the kernel cannot be forked.

This covers containers, arrays, tables, objects' attributes and random generators. It cannot
rewind an iterator, or undo what is done inside a library.
"""

from __future__ import annotations

import collections
import contextlib
import os
import random
import sys
import types
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

_Undo = Callable[[], object]

_IPYTHONS = {"In", "Out", "exit", "quit", "get_ipython"}
_UNCHANGING = (str, bytes, int, float, complex, type(None), types.ModuleType)


@contextlib.contextmanager
def restoring_names(namespace: dict[str, Any]) -> Iterator[None]:
    """Afterwards, every name means what it did before."""
    before = dict(namespace)
    try:
        yield
    finally:
        for name in namespace.keys() - before.keys():
            del namespace[name]
        namespace.update(before)


@contextlib.contextmanager
def restoring_data(namespace: dict[str, Any]) -> Iterator[None]:
    """Afterwards, the names and the values that they lead to are as they were."""
    undos: list[_Undo] = [partial(os.chdir, Path.cwd()), *_shared_generators()]
    pending = [v for name, v in namespace.items() if name[:1] != "_" and name not in _IPYTHONS]
    seen: dict[int, object] = {}
    while pending:
        value = pending.pop()
        if not isinstance(value, _UNCHANGING) and id(value) not in seen:
            seen[id(value)] = value
            with contextlib.suppress(Exception):  # What cannot be saved is left as it is.
                pending += _save(value, undos)
    try:
        with restoring_names(namespace):
            yield
    finally:
        for undo in undos:
            with contextlib.suppress(Exception):
                undo()


def _shared_generators() -> Iterator[_Undo]:
    yield partial(random.setstate, random.getstate())
    if numpy_random := sys.modules.get("numpy.random"):
        yield partial(numpy_random.set_state, numpy_random.get_state())
    if torch := sys.modules.get("torch"):
        yield partial(torch.set_rng_state, torch.get_rng_state())


def _save(value: Any, undos: list[_Undo]) -> Iterable[Any]:
    """Add to `undos` what puts `value` back. Returns the values inside it."""
    kinds = {kind.__name__ for kind in type(value).__mro__}
    if isinstance(value, (tuple, frozenset)):
        return value
    if isinstance(value, (list, bytearray, collections.deque, set, dict)):
        content: Any = dict(value) if isinstance(value, dict) else list(value)
        undos += [value.clear, partial(getattr(value, "extend", None) or value.update, content)]  # type: ignore[union-attr]
        return content.values() if isinstance(value, dict) else content  # type: ignore[no-any-return]
    if "ndarray" in kinds:
        undos.append(partial(value.__setitem__, ..., value.copy()))
    elif "NDFrame" in kinds:
        undos.append(partial(value._update_inplace, value.copy()))
    elif "Random" in kinds:
        undos.append(partial(value.setstate, value.getstate()))
    elif "RandomState" in kinds:
        undos.append(partial(value.set_state, value.get_state()))
    elif hasattr(type(value), "bit_generator"):
        undos.append(partial(setattr, value.bit_generator, "state", value.bit_generator.state))
    else:
        return _save_attributes(value, undos)
    return ()


def _save_attributes(value: Any, undos: list[_Undo]) -> Iterable[Any]:
    is_notebooks = getattr(value, "__module__", None) == "__main__"
    if isinstance(value, types.CellType):
        undos.append(partial(setattr, value, "cell_contents", value.cell_contents))
        return [value.cell_contents]
    if isinstance(value, types.FunctionType):
        own = [vars(value), *(value.__closure__ or ()), value.__defaults__]
        return own if is_notebooks else ()
    if isinstance(value, type):
        attributes = {k: v for k, v in vars(value).items() if is_notebooks and k[:2] != "__"}
        undos += [partial(setattr, value, name, item) for name, item in attributes.items()]
        return attributes.values()
    # A library's object is put back only one level deep, since it can lead to the whole kernel.
    inside = _save(vars(value), undos)
    return inside if is_notebooks else ()
