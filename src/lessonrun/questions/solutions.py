"""The markers that fence off what a learner must not see."""

import re
import textwrap
from dataclasses import dataclass

PLACEHOLDER = "...  # Your code here"
YOUR_ANSWER = "*Your answer here*"
PROMPTS = (YOUR_ANSWER, "YOUR ANSWER HERE", "_Type your answer here, replacing this text._")
"""What lessonrun, nbgrader and otter leave in a text cell for the learner to replace."""

_MARKER = re.compile(r"([ \t]*)#+[ \t]*(BEGIN|END)[ \t]+(SOLUTION|HIDDEN TESTS)\b.*", re.IGNORECASE)
_STUB = re.compile(r"\.\.\.(?: *#.*)?|raise NotImplementedError(?:\(\))?")
_NO_PROMPT = re.compile(r"\bNO PROMPT\b", re.IGNORECASE)


@dataclass(frozen=True)
class Stripped:
    source: str
    removed: tuple[str, ...]


def strip_solutions(source: str, placeholder: str = PLACEHOLDER) -> Stripped:
    """Replace each solution by the placeholder, and drop hidden tests."""
    kept: list[str] = []
    removed: list[str] = []
    inside: list[str] | None = None
    for number, line in enumerate(source.split("\n"), 1):
        marker = _MARKER.fullmatch(line)
        if marker is None:
            (kept if inside is None else inside).append(line)
        elif (marker[2].upper() == "BEGIN") != (inside is None):
            raise ValueError(f"line {number}: {line.strip()} has no partner. Pair BEGIN with END.")
        elif inside is None:
            inside = []
            if marker[3].upper() == "SOLUTION" and not _NO_PROMPT.search(line):
                kept.append(marker[1] + placeholder)
        else:
            removed.append(textwrap.dedent("\n".join(inside)))
            inside = None
    if inside is not None:
        raise ValueError("a BEGIN SOLUTION or BEGIN HIDDEN TESTS has no END.")
    return Stripped("\n".join(kept), tuple(removed))


def is_untouched(source: str, starter: str) -> bool:
    """Whether the code is the starter's, comments, blank lines and the kind of stub aside."""
    return _unstubbed(source) == _unstubbed(starter)


def _unstubbed(source: str) -> list[str]:
    return [line for line in code_lines(source) if not _STUB.fullmatch(line.strip())]


def code_lines(source: str) -> list[str]:
    return [line.rstrip() for line in source.splitlines() if line.strip()[:1] not in ("", "#")]
