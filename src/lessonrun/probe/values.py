"""Describe a value as plain JSON, so that it can be compared outside the kernel.

Each rule simplifies a value by one step, and a queue takes the parts in turn, so depth and cycles
cost no recursion. `nodes` has the pieces that descriptions are made of.
"""

from __future__ import annotations

import collections
import itertools
import json
import math
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from . import arrays, objects, standard, symbolic
from .nodes import MOST_ITEMS, Described, Items, Node, digest_of, is_plain, large, opaque

_MOST_SENT = 3 * MOST_ITEMS
_MOST_READ = 1_500_000
_MOST_DEPTH = 60  # pydantic reads and writes about 200 levels, those around the value included.
_MOST_SECONDS = 4.0  # Or a right answer could run into its time limit here.
_MOST_TEXT = 20_000
_PATIENCE = 1.0  # Seconds, for all the iterators in one value, and again for its properties.
_MOST_ITERATED_BYTES = 50_000_000
_KEPT_ITEMS, _KEPT_BYTES = 200, 200_000  # Of an iterator that was not read to its end.
_RULES = (arrays.simplify, symbolic.simplify, *standard.RULES)
_ITERATOR = object()
_GROUP = type(next(itertools.groupby([0]))[1])


def describe(value: object) -> Any:
    """Describe any value as JSON. Iterators are used up, and what one of them raises is raised."""
    if is_plain(value):
        return value
    walk = _Walk()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        root = walk.describe(value)
        if walk.is_abandoned or walk.parts > _MOST_SENT:
            is_whole = walk.is_comparable and not walk.is_abandoned
            return _summary(root, digest_of(json.dumps(_as_graph(root))) if is_whole else None)
        size, depth = _measure(root) if walk.has_shared_parts else (walk.parts, walk.depth)
        # `repr` unfolds shared parts too, and might never finish.
        if size <= _MOST_SENT or walk.object_count <= 8:
            walk.add_texts()
    return root if size <= _MOST_SENT and depth <= _MOST_DEPTH else _as_graph(root)


class _Walk:
    """Describes one value. A part that the value holds twice, its description holds twice."""

    def __init__(self) -> None:
        self.parts = self.depth = self.object_count = 0
        self.has_shared_parts = self.is_abandoned = False
        self.is_comparable = True
        self._seen: dict[int, tuple[Any, Any]] = {}  # Keeps each value, or its id would be reused.
        self._wanting_text: list[tuple[dict[str, Any], Any]] = []
        self._rules: dict[type, Callable[[Any], Any]] = {}  # The one that served each class.
        self._cuts = 0
        self._seconds_iterating = self._seconds_in_objects = 0.0

    def describe(self, value: object) -> Any:
        top, deadline = [value], time.monotonic() + _MOST_SECONDS
        queue: collections.deque[tuple[Any, int, bool]] = collections.deque([(top, 1, False)])
        while queue:
            holder, self.depth, in_object = queue.popleft()
            for key, part in enumerate(holder) if type(holder) is list else holder.items():
                if is_plain(part):
                    continue
                if id(part) in self._seen:
                    holder[key] = self._seen[id(part)][1]
                    self.has_shared_parts = True
                    continue
                holder[key] = outline = self._outline(part)
                self._seen[id(part)] = part, outline
                if type(outline) is dict:
                    self._note(outline, part, in_object=in_object)
                    is_object = outline.get("type") == "object"
                    queue.append((outline, self.depth + 1, in_object or is_object))
                elif type(outline) is list:
                    self.parts += len(outline)
                    if type(part) is not Described:
                        queue.append((outline, self.depth + 1, in_object))
                if self.parts > _MOST_READ or time.monotonic() > deadline:
                    self.is_abandoned = True
                    return top[0]
        return top[0]

    def add_texts(self) -> None:
        """Add its `repr` to each outermost object, for messages and for older descriptions."""
        for node, value in self._wanting_text:
            try:
                text = repr(value)
                node["text"] = str.__str__(text) if len(text) <= _MOST_TEXT else None
            except Exception as error:
                # A long chain or a huge int is no fault of the object's.
                if not isinstance(error, RecursionError) and "integer string" not in repr(error):
                    node["broken"] = f"a __repr__ that raises {type(error).__name__}"

    def _note(self, node: dict[str, Any], value: Any, *, in_object: bool) -> None:
        kind = node.get("type")
        self.parts += 1
        self.object_count += kind == "object"
        if kind in ("opaque", "unfinished") or (kind == "large" and not node["digest"]):
            self.is_comparable = False
        if node.get("text", "") is None and not in_object:
            self._wanting_text.append((node, value))

    def _outline(self, value: Any) -> Any:
        """Give a scalar, or a new list or dict whose entries are still to be described."""
        if type(value) is Items or type(value) is Described:
            return list(value)
        try:
            simpler = self._simplify(value)
        except Exception as error:
            what = f"a value that raises {type(error).__name__} when it is read"
            simpler = opaque(what, failed=True)
        if simpler is _ITERATOR:  # Read out here, so that what it raises is raised.
            simpler = self._iterate(value)
        if is_plain(simpler):
            return simpler
        return dict(simpler) if type(simpler) is Node else list(simpler)

    def _simplify(self, value: Any) -> Any:
        """Apply the rules until none is needed."""
        for _ in range(10):
            if type(value) in (Node, Items, Described) or is_plain(value):
                return value
            if type(value) is list or type(value) is tuple:
                return standard.summarise_list(value) or value
            rule = self._rules.get(type(value))
            value = rule(value) if rule else self._try_rules(value)
            if value is _ITERATOR:
                return value
        return opaque("a value that keeps turning into another", failed=True)

    def _try_rules(self, value: Any) -> Any:
        for rule in (*_RULES, _as_list, self._object):
            simpler = rule(value)
            if simpler is not NotImplemented:
                self._rules[type(value)] = rule
                break
        return simpler

    def _object(self, value: Any) -> Any:
        if isinstance(value, Iterator):
            return _ITERATOR
        start = time.monotonic()
        node = objects.simplify(value, read_properties=self._seconds_in_objects < _PATIENCE)
        self._seconds_in_objects += time.monotonic() - start
        return node

    def _iterate(self, iterator: Iterator[Any]) -> Node:
        """Read an iterator to its end, or until it seems to have none."""
        items, first, size = Items(), Items(), 0
        start, spent, cuts = time.monotonic(), self._seconds_iterating, self._cuts
        is_cut = spent >= _PATIENCE
        for item in () if is_cut else iterator:
            items.append(self._with_groups_read(item))
            size += _bytes_in(item)
            if len(items) <= _KEPT_ITEMS and size <= _KEPT_BYTES:
                first.append(items[-1])
            is_cut = (
                len(items) > MOST_ITEMS
                or size > _MOST_ITERATED_BYTES
                or spent + time.monotonic() - start > _PATIENCE
                or self._cuts > cuts  # Asking for what follows an endless group never returns.
            )
            if is_cut:
                break
        self._seconds_iterating = spent + time.monotonic() - start
        self._cuts += is_cut
        if is_cut:
            return Node(type="unfinished", items=first, count=len(items))
        return Node(type="iterator", items=items)

    def _with_groups_read(self, item: Any) -> Any:
        """Read the groups of `itertools.groupby`, which are emptied when the next is asked for."""
        if type(item) is _GROUP:
            return self._iterate(item)
        if type(item) is tuple and _GROUP in map(type, item):
            return [self._with_groups_read(part) for part in item]
        return item


def _bytes_in(item: Any) -> int:
    """Estimate an item's size, without calling a learner's code."""
    parts = item[:10] if type(item) is tuple else [item]
    return sum(sys.getsizeof(part) for part in parts if type(part) in (int, str, bytes, list))


def _as_list(value: Any) -> Any:
    """Read the arrays of other libraries, unless that would drop their unit."""
    kind = type(value)
    is_array = hasattr(kind, "tolist") and not hasattr(kind, "units")
    return value.tolist() if is_array else NotImplemented


def _summary(root: Any, digest: str | None) -> Any:
    if is_plain(root):
        return root
    if type(root) is list:
        return dict(large("list", [len(root)], digest))
    if root["type"] in ("set", "mapping") and not root.get("counter"):
        return dict(large(root["type"], [len(root["items"])], digest))
    return dict(large(None, [], digest))


def _holders(holder: Any) -> list[Any]:
    """Give the lists and dicts that are directly in a list or dict."""
    parts = holder.values() if type(holder) is dict else holder
    return [part for part in parts if type(part) is list or type(part) is dict]


def _measure(root: Any) -> tuple[float, float]:
    """Give the size and the depth of a description as a tree. With a cycle, both are infinite."""
    measures: dict[int, tuple[float, float]] = {}
    top = [root]
    stack: list[tuple[Any, list[Any] | None]] = [(top, None)]
    while stack:
        holder, inner = stack.pop()
        if inner is not None:
            below = [measures[id(part)] for part in inner]
            size = (len(holder) if type(holder) is list else 1) + sum(n for n, _ in below)
            depth = 1 + max((levels for _, levels in below), default=0)
            measures[id(holder)] = min(size, _MOST_SENT + 1), depth
        elif id(holder) not in measures:
            measures[id(holder)] = math.inf, math.inf  # Read only by a part that leads back here.
            inner = _holders(holder)
            stack += [(holder, inner), *((part, None) for part in inner)]
    return measures[id(top)]


def _as_graph(root: Any) -> dict[str, Any]:
    """List every list and dict once, the root first. Within one, `[n]` stands for the nth."""
    holders, places = [root], {id(root): 0}

    def refer(part: Any) -> Any:
        if type(part) is not list and type(part) is not dict:
            return part
        if id(part) not in places:
            places[id(part)] = len(holders)
            holders.append(part)
        return [places[id(part)]]

    flat = [
        [*map(refer, holder)] if type(holder) is list else {k: refer(v) for k, v in holder.items()}
        for holder in holders  # Grows as it is read.
    ]
    return {"type": "graph", "parts": flat}
