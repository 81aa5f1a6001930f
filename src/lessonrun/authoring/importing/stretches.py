"""Write a cell's solutions with lessonrun's markers, so that learners get what they got before."""

import ast
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from lessonrun import syntax
from lessonrun.questions.solutions import is_marker


@dataclass
class Stretch:
    """Some lines of a cell, as the instructor has them and as learners do."""

    solved: list[str] = field(default_factory=list)
    starter: list[str] | None = None
    """None if they are the same."""


def marked(stretches: Iterable[Stretch]) -> str:
    joined = []
    for is_given, run in groupby(stretches, lambda one: one.starter is None):
        parts = list(run)
        solved = [line for one in parts for line in one.solved if not is_marker(line)]
        starter = None if is_given else [line for one in parts for line in one.starter or ()]
        joined.append(Stretch(solved, starter))
    source = _written(joined)
    solved = [line for one in joined for line in one.solved]
    if _meaning(source) == _meaning("\n".join(solved)):
        return source
    # A marker would stand within a string, or after a backslash.
    starter = [
        line for one in joined for line in (one.solved if one.starter is None else one.starter)
    ]
    return _written(whole_cell(solved, starter))


def whole_cell(lines: Sequence[str], starter: Sequence[str]) -> list[Stretch]:
    """Make all of a cell its solution, but for a cell magic, which has to come first."""
    magic = [line for line in lines[:1] if line.startswith("%%")]
    starter = starter[len(magic) :] if [*starter[:1]] == magic else starter
    return [Stretch(magic), Stretch(list(lines[len(magic) :]), list(starter))]


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def as_python(source: str) -> str:
    """Turn a cell's magics into calls, since a case is plain Python. Raises SyntaxError."""
    from IPython.core.inputtransformer2 import TransformerManager

    python: str = TransformerManager().transform_cell(source).strip()
    syntax.parse(python)
    return python


def _written(stretches: Iterable[Stretch]) -> str:
    lines = []
    for one in stretches:
        if one.starter is None:
            lines += one.solved
            continue
        indent = indent_of(next(filter(str.strip, (*one.starter, *one.solved)), ""))
        lines.append(f"{indent}### BEGIN SOLUTION{'' if one.starter else ' NO PROMPT'}")
        lines += (f"{indent_of(line)}### STARTER: {line.lstrip()}".rstrip() for line in one.starter)
        lines += [*one.solved, f"{indent}### END SOLUTION"]
    return "\n".join(lines)


def _meaning(source: str) -> str | None:
    with suppress(SyntaxError, ValueError):
        return "" if source.startswith("%%") else ast.dump(syntax.parse(as_python(source)))
    return None
