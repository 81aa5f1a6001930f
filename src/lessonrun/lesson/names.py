"""The global names that a cell defines, and those that it needs, found without running it."""

import ast
import builtins
import re
import symtable
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from lessonrun import syntax

_LONGEST_PARSED = 200_000
_NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)
_BUILTINS = frozenset(vars(builtins))
_TIMED_LINE = re.compile(r"(?m)^([ \t]*)%time +")
_MAGIC_LINE = re.compile(r"(?m)^([ \t]*(?:\w[\w, ]{0,200}= *)?)(?:!(?!=)|%%?[A-Za-z]).*")
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!(?:time|capture|prun)\b)")
_WRITES_FILE = re.compile(r"\s*%%(?:writefile|file) +(?:-\S+ +)?[\"']?([^\n\"']+)")
_DEFINITION = re.compile(r"(?m)^(?:(?:def|class) +(\w+)|(\w[\w, ]{0,200})=(?!=))")
_REACHES_OUT = re.compile(r"[%!]|\b(?:open|exec|eval|globals|vars|__import__)\b")
_IN_PLACE = re.compile(
    r"(?m)^[ \t]*(\w+)(?:[.\[][^\n]{0,200}?[\w\]] *[-+*/]?=(?!=)|.{0,200}inplace *= *True)"
    r"|\b(\w+)\.(?:append|clear|extend|insert|pop|remove|reverse|sort|update)\("
    r"|\b(?:del |shuffle\()(\w+)"
)
_IMPORT = re.compile(r"(?m)^[ \t]*(?:import +([\w., ]+)|from +(\w[\w.]*) +import\b)")
_STAR_IMPORT = re.compile(r"(?m)^from +([\w.]+) +import *\*")


@dataclass(frozen=True)
class Names:
    defined: frozenset[str]
    imported: frozenset[str] = frozenset()
    read: frozenset[str] = frozenset()
    """What running the cell reads. Builtins are left out, here and below."""
    read_by: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """What each of its functions and classes reads, once it is called."""

    @property
    def bound(self) -> frozenset[str]:
        return self.defined | self.imported


@lru_cache(maxsize=512)
def names_in(source: str) -> Names:
    try:
        if len(source) > _LONGEST_PARSED:
            return _guessed(source)
        table = symtable.symtable(_python(source), syntax.FILE, "exec")
    except _NOT_PYTHON:
        return _guessed(source)
    symbols = table.get_symbols()
    defined = frozenset(one.get_name() for one in symbols if one.is_assigned())
    read = {one.get_name() for one in symbols if one.is_referenced()}
    read_by = {}
    for scope in table.get_children():
        if scope.get_name() in defined:
            read_by[scope.get_name()] = frozenset(_globals_of(scope)) - _BUILTINS
        else:  # A comprehension, or a lambda.
            read.update(_globals_of(scope))
    imported = frozenset(one.get_name() for one in symbols if one.is_imported())
    return Names(defined, imported, frozenset(read) - _BUILTINS, read_by)


def compiles(source: str) -> bool:
    try:
        return len(source) <= _LONGEST_PARSED and bool(
            compile(_python(source), syntax.FILE, "exec")
        )
    except _NOT_PYTHON:
        return False


@lru_cache(maxsize=512)
def statements(source: str) -> tuple[str, ...]:
    """The cell's top-level statements as they are written. There are none if it is not Python.

    Statements that share a line stay together.
    """
    if not compiles(source) or _OTHER_LANGUAGE.match(source):
        return ()
    spans: list[list[int]] = []
    for node in syntax.parse(_python(source)).body:
        first = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
        if not spans or first > spans[-1][1]:
            spans.append([first, first])
        spans[-1][1] = node.end_lineno or first
    lines = source.split("\n")
    return tuple("\n".join(lines[first - 1 : last]) for first, last in spans)


def respelt(statement: str) -> str:
    """A statement in one standard spelling, so that spacing and comments do not tell two apart."""
    return ast.unparse(syntax.parse(_python(statement)))


def star_imports(source: str) -> list[str]:
    """The modules of the code's `from module import *` lines, which can define any name."""
    return [] if _OTHER_LANGUAGE.match(source) else _STAR_IMPORT.findall(source)


def imported_modules(source: str) -> list[str]:
    """The top-level names of the modules that code imports."""
    listed = (one for found in _IMPORT.findall(source) for one in "".join(found).split(","))
    return list(dict.fromkeys(found[0] for one in listed if (found := re.search(r"\w+", one))))


def changed_by(source: str) -> frozenset[str]:
    """The names that code defines, or whose values it seems to change in place."""
    in_place = (name for found in _IN_PLACE.findall(source[:_LONGEST_PARSED]) for name in found)
    return names_in(source).defined | (names_in(source).read & set(in_place))


def is_inert(source: str) -> bool:
    """Whether a cell touches no name, file or magic, so that no later code can depend on it."""
    names = names_in(source)
    uses_more = names.bound or names.read or star_imports(source)
    return not uses_more and compiles(source) and not _REACHES_OUT.search(source)


def file_written_by(source: str) -> str | None:
    """The path that a `%%writefile` cell writes."""
    found = _WRITES_FILE.match(source)
    return found[1].strip() if found else None


def _python(source: str) -> str:
    """The cell with a constant in the place of each magic, line for line."""
    if _OTHER_LANGUAGE.match(source):
        return ""
    return _MAGIC_LINE.sub(r"\1...", _TIMED_LINE.sub(r"\1", source))


def _globals_of(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (one.get_name() for one in scope.get_symbols() if one.is_global())
    for inner in scope.get_children():
        yield from _globals_of(inner)


def _guessed(source: str) -> Names:
    """Guess the names from the look of the lines, for a cell that has a syntax error."""
    found = " ".join("".join(match) for match in _DEFINITION.findall(source[:_LONGEST_PARSED]))
    return Names(frozenset(re.findall(r"\w+", found)))
