"""The markers that fence off what a learner must not see."""

import re
import textwrap
from dataclasses import dataclass

PLACEHOLDER = "...  # Your code here"

_MARKER = re.compile(r"([ \t]*)#+[ \t]*(BEGIN|END)[ \t]+(SOLUTION|HIDDEN TESTS)\b.*", re.IGNORECASE)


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
            kept += [marker[1] + placeholder] if marker[3].upper() == "SOLUTION" else []
        else:
            removed.append(textwrap.dedent("\n".join(inside)))
            inside = None
    if inside is not None:
        raise ValueError("a BEGIN SOLUTION or BEGIN HIDDEN TESTS has no END.")
    return Stripped("\n".join(kept), tuple(removed))
