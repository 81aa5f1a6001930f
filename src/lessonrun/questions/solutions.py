"""Take the solutions out of a cell, and tell a learner's work from the starter code."""

import re
import textwrap
from dataclasses import dataclass
from itertools import filterfalse

PLACEHOLDER = "...  # Your code here"
YOUR_ANSWER = "*Your answer here*"
PROMPTS = (YOUR_ANSWER, "YOUR ANSWER HERE", "_Type your answer here, replacing this text._")
"""What lessonrun, nbgrader and otter leave in a text cell for the learner to replace."""

_MARKER = re.compile(r"([ \t]*)#+[ \t]*(BEGIN|END)[ \t]+(SOLUTION|HIDDEN TESTS)\b.*", re.IGNORECASE)
_STUB = re.compile(r"\.\.\.(?: *#.*)?|raise NotImplementedError(?:\(\))?")
_STUB_LINES = {PLACEHOLDER, "# YOUR CODE HERE"}
_CHECKPOINT = re.compile(r"[ \t]*#[ \t]*checkpoint:")
_STARTER = re.compile(r"([ \t]*)### STARTER:(?: (.*))?")
_NO_PROMPT = re.compile(r"\bNO PROMPT\b", re.IGNORECASE)


@dataclass(frozen=True)
class Stripped:
    source: str
    removed: tuple[str, ...]


def strip_solutions(source: str, placeholder: str = PLACEHOLDER) -> Stripped:
    """Replace each solution by its `### STARTER:` lines or the placeholder. Drop hidden tests."""
    kept: list[str] = []
    removed: list[str] = []
    stub: list[str] = []
    inside: list[str] | None = None
    for number, line in enumerate(source.split("\n"), 1):
        marker = _MARKER.fullmatch(line)
        if marker is None:
            (kept if inside is None else inside).append(line)
        elif (marker[2].upper() == "BEGIN") != (inside is None):
            raise ValueError(f"line {number}: {line.strip()} has no partner. Pair BEGIN with END.")
        elif inside is None:
            is_prompted = marker[3].upper() == "SOLUTION" and not _NO_PROMPT.search(line)
            inside, stub = [], [marker[1] + placeholder] if is_prompted else []
        else:
            starter = [found for found in map(_STARTER.fullmatch, inside) if found]
            kept += [(found[1] + found[2]) if found[2] else "" for found in starter] or stub
            removed.append(textwrap.dedent("\n".join(filterfalse(_STARTER.fullmatch, inside))))
            inside = None
    if inside is not None:
        raise ValueError("a BEGIN SOLUTION or BEGIN HIDDEN TESTS has no END.")
    return Stripped("\n".join(kept), tuple(removed))


def without_markers(source: str) -> str:
    """The cell as it is worked: with its solutions, and without their markers or hidden tests."""
    kept, is_hidden = [], False
    for line in source.split("\n"):
        if marker := _MARKER.fullmatch(line):
            is_hidden = marker[2].upper() == "BEGIN" and marker[3].upper() != "SOLUTION"
        elif not (is_hidden or _STARTER.fullmatch(line)):
            kept.append(line)
    return "\n".join(kept)


def is_marker(line: str) -> bool:
    return bool(_MARKER.fullmatch(line))


def is_untouched(source: str, starter: str, *, comments_count: bool = False) -> bool:
    """Whether a cell is the starter code, apart from blank lines and the kind of stub."""
    if comments_count:  # Deleting one of the starter's comments is no answer.
        given = {line.strip() for line in starter.splitlines()} | _STUB_LINES
        if any("#" in line and line.strip() not in given for line in written_lines(source)):
            return False
    return _unstubbed(source) == _unstubbed(starter)


def written_lines(source: str) -> list[str]:
    """The lines of a cell, without blank ones and its checkpoint marker."""
    lines = (line.rstrip() for line in source.splitlines())
    return [line for line in lines if line and not _CHECKPOINT.match(line)]


def bare_code(source: str) -> str:
    """The code of a cell, without blank lines and lines of comment."""
    return "\n".join(line for line in written_lines(source) if not line.lstrip().startswith("#"))


def _unstubbed(source: str) -> list[str]:
    return [line for line in bare_code(source).splitlines() if not _STUB.fullmatch(line.strip())]
