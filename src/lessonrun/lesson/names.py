"""The global names that a cell defines, and those that it needs, found without running it."""

import ast
import builtins
import re
import symtable
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

_FILE = "<a cell that lessonrun reads>"
_LONGEST_PARSED = 200_000
_NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)
_BUILTINS = frozenset(vars(builtins))
_MAGIC_LINE = re.compile(r"(?m)^([ \t]*)[%!].*")
_DEFINITION = re.compile(r"(?m)^(?:(?:def|class) +(\w+)|(\w[\w, ]{0,200})=(?!=))")

# What Python thinks of a learner's escapes is no news for whoever grades them.
warnings.filterwarnings("ignore", module=_FILE)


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
        table = symtable.symtable(_python(source), _FILE, "exec")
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
        return len(source) <= _LONGEST_PARSED and bool(compile(_python(source), _FILE, "exec"))
    except _NOT_PYTHON:
        return False


def statements(source: str) -> list[str]:
    """Each top-level statement, spelt in one standard way. There are none if it is not Python."""
    return (
        [ast.unparse(one) for one in ast.parse(_python(source), _FILE).body]
        if compiles(source)
        else []
    )


def _python(source: str) -> str:
    return _MAGIC_LINE.sub(r"\1pass", source)


def _globals_of(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (one.get_name() for one in scope.get_symbols() if one.is_global())
    for inner in scope.get_children():
        yield from _globals_of(inner)


def _guessed(source: str) -> Names:
    """A cell with a syntax error is still somebody's try at defining something."""
    found = " ".join("".join(match) for match in _DEFINITION.findall(source[:_LONGEST_PARSED]))
    return Names(frozenset(re.findall(r"\w+", found)))
