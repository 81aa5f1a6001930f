"""Describe an object by its attributes, keeping apart those that are its own business."""

from __future__ import annotations

import contextlib
import functools
import numbers
import sys
import types
from collections.abc import Iterator
from typing import Any

from .nodes import Node, digest_of, fields, is_plain, opaque

_STANDARD_LIBRARY = (contextlib.__file__ or "?").rpartition("contextlib")[0] or "?"
_COMPILED = (types.WrapperDescriptorType, types.MethodDescriptorType)
_CONTAINERS = (list, tuple, dict, set)
_BOOKKEEPING = {"__dict__", "__weakref__", "__orig_class__", "__pydantic_fields_set__"}


def simplify(value: Any, *, read_properties: bool) -> Node:
    """Describe an object's `public` and `private` attributes, and its `properties`."""
    kind: Any = type(value)
    stored = _stored(value)
    declared = _declared(kind)
    # How a library lays out its objects says little, even where the names have no underscore.
    is_open = (
        declared is not None
        or isinstance(value, (types.SimpleNamespace, BaseException))
        or not _is_installed(kind)
    )
    public, private = {}, {}
    for name, attribute in stored.items():
        if is_open and not name.startswith("_"):
            public[name] = attribute
        else:
            # Reading an iterator uses it up, and the object may be needed again.
            private[name] = opaque("an iterator") if isinstance(attribute, Iterator) else attribute
    for name, is_compared in (declared or {}).items():
        if not is_compared:
            public.pop(name, None)
            private.pop(name, None)
    if isinstance(value, BaseException):
        public["args"] = value.args
    elif _has_compiled_state(kind):
        state = _pickled_state(value)
        if state is None:
            return opaque(f"an object of the class {kind.__name__}")
        private["<state>"] = state
    elif not stored and declared is None:
        # Whatever state it has is in its class, or shows only in its repr.
        members = _own_members(kind).items()
        private = {k: one for k, one in members if is_plain(one) or type(one) in _CONTAINERS}
        if kind.__repr__ is not object.__repr__:
            private["<repr>"] = repr(value)
    node = Node(type="object", name=kind.__name__, public=fields(public), text=None)
    if private:
        node.update(private=fields(private), code=_fingerprint(kind))
    if read_properties and (properties := _properties(value, stored)):
        node["properties"] = fields(properties)
    return node


def _stored(value: Any) -> dict[str, Any]:
    """Read what is in an object's `__dict__` and slots."""
    stored: dict[str, Any] = {}
    with contextlib.suppress(AttributeError):
        stored.update(object.__getattribute__(value, "__dict__"))
    kind: Any = type(value)
    for name, slot in _slots(kind).items():
        with contextlib.suppress(AttributeError):
            stored[name] = slot.__get__(value)
    for name in ("__pydantic_extra__", "__pydantic_private__"):
        stored.update(stored.pop(name, None) or {})
    cached = _cached_properties(kind)
    return {k: v for k, v in stored.items() if k not in _BOOKKEEPING and k not in cached}


def _declared(kind: Any) -> dict[str, bool] | None:
    """Give the fields of a dataclass or its like, each with whether `==` looks at it."""
    if hasattr(kind, "__dataclass_fields__"):
        return {name: field.compare for name, field in kind.__dataclass_fields__.items()}
    if hasattr(kind, "__attrs_attrs__"):
        return {field.name: getattr(field, "eq", True) for field in kind.__attrs_attrs__}
    return {} if hasattr(kind, "__pydantic_fields__") else None


def _properties(value: Any, stored: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    kind: Any = type(value)
    for name, member in _own_members(kind).items():
        if not isinstance(member, property):
            continue
        try:
            result = getattr(value, name)
        except RecursionError:  # A long chain, whose links are described anyway.
            continue
        except Exception as error:
            found[name] = opaque(f"a property that raises {type(error).__name__}", failed=True)
            continue
        # A property that makes a new object, such as a vector's `unit`, would lead on for ever.
        items = result if type(result) in (list, tuple) else [result]
        is_simple = all(is_plain(item) or isinstance(item, numbers.Number) for item in items)
        is_stored = any(result is one for one in stored.values())
        if is_simple or (is_stored and not isinstance(result, Iterator)):
            found[name] = result
    return found


def _pickled_state(value: Any) -> list[Any] | None:
    """Give what pickle would save of a compiled object, if that is anything."""
    try:
        _, arguments, *rest = value.__reduce_ex__(2)
    except Exception:
        return None
    state = [part for part in (*arguments, *rest) if part is not type(value)]
    return state if any(part is not None for part in state) else None


@functools.lru_cache(maxsize=256)
def _is_installed(kind: type) -> bool:
    """Whether a class comes from a library, and not from the lesson or the learner."""
    path = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    in_library = "-packages" in path or path.startswith(_STANDARD_LIBRARY)
    # A class made by `type` or `make_dataclass` names a module that has never heard of it.
    is_exported = hasattr(sys.modules.get(kind.__module__), kind.__qualname__.partition(".")[0])
    return _is_compiled(kind) or (in_library and (is_exported or "-packages" in path))


def _is_compiled(kind: type) -> bool:
    members = vars(kind)
    return isinstance(members.get("__new__"), types.BuiltinFunctionType) or any(
        isinstance(member, _COMPILED) and member.__objclass__ is kind for member in members.values()
    )


@functools.lru_cache(maxsize=256)
def _has_compiled_state(kind: type) -> bool:
    bases = [base for base in kind.__mro__[:-1] or [kind] if _is_compiled(base)]
    return any(base.__name__ not in ("Generic", "SimpleNamespace") for base in bases)


def _members(kind: type) -> dict[str, Any]:
    return {name: one for base in reversed(kind.__mro__) for name, one in vars(base).items()}


@functools.lru_cache(maxsize=256)
def _slots(kind: type) -> dict[str, Any]:
    return {
        name: member
        for name, member in _members(kind).items()
        if isinstance(member, types.MemberDescriptorType)
        and "__slots__" in vars(member.__objclass__)
    }


@functools.lru_cache(maxsize=256)
def _cached_properties(kind: type) -> set[str]:
    members = _members(kind).items()
    return {name for name, member in members if isinstance(member, functools.cached_property)}


def _own_members(kind: Any) -> dict[str, Any]:
    """Give the public members of a class that no library defines."""
    bases = [base for base in reversed(kind.__mro__) if not _is_installed(base)]
    return {k: member for base in bases for k, member in vars(base).items() if k[:1] != "_"}


@functools.lru_cache(maxsize=256)
def _fingerprint(kind: type) -> str:
    """Digest a class's methods, to tell the lesson's own class from a learner's version of it."""
    codes = [one.__code__ for one in _members(kind).values() if type(one) is types.FunctionType]
    constants = [repr(one) for code in codes for one in code.co_consts if is_plain(one)]
    names = [name for code in codes for name in code.co_names]
    return digest_of(*(code.co_code for code in codes), *names, *constants)[:16]
