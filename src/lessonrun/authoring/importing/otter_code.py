"""Read otter's markers: its settings, and the solutions for which it leaves learners a stub."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from lessonrun.authoring.importing.stretches import Stretch, indent_of, marked
from lessonrun.lesson.notebook import as_mapping

SEED = re.compile(r"(?m)^\S.*# SEED *(?:\n|\Z)")

_BEGIN = re.compile(r"\s*#+ *BEGIN SOLUTION\b( NO PROMPT)?", re.IGNORECASE)
_END = re.compile(r"(.*?)\s*#+ *END SOLUTION\b.*", re.IGNORECASE)
_PROMPT = re.compile(r"(.*)# *(BEGIN|END) PROMPT\s*")
_LINE = re.compile(r"(?P<code>.*?) *#+ ?(?:SOLUTION(?P<quiet> NO PROMPT\s*$)?.*|(?P<seed>SEED)\s*)")
_TARGET = r"[\w.]+(?:\[.*?\])*"
_ASSIGNED = re.compile(rf"\s*{_TARGET}(?:, *{_TARGET})*,? *=(?!=)")


def read_settings(text: str) -> dict[str, Any]:
    """With otter's own parser, for which `no` is false and the last of two like keys counts."""
    try:
        return as_mapping(yaml.safe_load(text))
    except yaml.YAMLError as error:
        raise ValueError(f"its settings are not valid YAML: {error}") from error


def convert_markers(source: str) -> str:
    return marked(_stretches(iter(source.split("\n"))))


def _stretches(lines: Iterator[str]) -> Iterator[Stretch]:
    in_quoted_prompt = False
    for line in lines:
        if begin := _BEGIN.match(line):
            yield Stretch(list(_to_the_end(lines)), [] if begin[1] else [f"{indent_of(line)}..."])
        elif prompt := _PROMPT.fullmatch(line):
            # Its lines are for learners alone if the master keeps them in a string.
            in_quoted_prompt = prompt[2] == "BEGIN" and bool(prompt[1].strip())
        elif in_quoted_prompt:
            yield Stretch([], [line])
        elif found := _LINE.fullmatch(line):
            assigned = _ASSIGNED.match(found["code"])
            stub = f"{assigned[0]} ..." if assigned else f"{indent_of(line)}..."
            yield Stretch([found["code"]], [] if found["quiet"] or found["seed"] else [stub])
        else:
            yield Stretch([line])


def _to_the_end(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if end := _END.fullmatch(line):
            yield from filter(str.strip, [end[1]])
            return
        yield line
    raise ValueError("a BEGIN SOLUTION has no END SOLUTION.")
