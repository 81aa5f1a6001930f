"""A cell's YAML as a tree that knows how each value was typed, and where."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from lessonrun.lesson.question_yaml.parse import yaml

_ESCAPE = re.compile(r'\\[^"\n]')


class Slip(NamedTuple):
    """A stretch that YAML reads otherwise than its author may have meant."""

    line: int
    message: str
    mend: tuple[int, int, str] | None = None
    """If the meaning is plain: the start and end of the stretch, and the YAML that says it."""

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"


@dataclass(frozen=True)
class Typed:
    """The YAML and its tree. The tree is None if the YAML has no structure to speak of."""

    text: str
    root: Node | None

    @classmethod
    def of(cls, text: str) -> "Typed":
        with suppress(YAMLError, RecursionError):
            # Without its escapes, so that `"\sqrt"` has a place in the tree.
            return cls(text, yaml().compose(_ESCAPE.sub("__", text)))
        return cls(text, None)

    def source(self, first: Node, last: Node | None = None) -> str:
        return self.text[first.start_mark.index : (last or first).end_mark.index]

    def nodes(self) -> Iterator[tuple[str, Node]]:
        """Yield each value once, with the nearest key above it."""
        pending, seen = [("", self.root)] if self.root else [], set()
        while pending:
            key, node = pending.pop()
            if id(node) not in seen:
                seen.add(id(node))
                yield key, node
                pending += [*entries(node).items(), *((key, one) for one in items(node))][::-1]


def slip(node: Node, message: str, mended: str | None = None, end: int | None = None) -> Slip:
    start, end = node.start_mark.index, end or node.end_mark.index
    return Slip(node.start_mark.line + 1, message, None if mended is None else (start, end, mended))


def entries(node: Node | None) -> dict[str, Node]:
    pairs = node.value if isinstance(node, MappingNode) else ()
    return {key.value: value for key, value in pairs if isinstance(key, ScalarNode)}


def items(node: Node | None) -> list[Node]:
    return list(node.value) if isinstance(node, SequenceNode) else []


def scalars(*nodes: Node | None) -> list[ScalarNode]:
    """The nodes that are single values, and those in the lists among them."""
    inner = (one for node in nodes for one in (node, *items(node)))
    return [one for one in inner if isinstance(one, ScalarNode)]


def type_of(node: Node) -> str:
    """`str`, `int`, `bool`, `null` and so on."""
    return str(node.tag).rpartition(":")[2]


def is_plain(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.style
