"""Find what looks meant to keep something from learners, and does not."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rapidfuzz.distance import OSA

from lessonrun.errors import brief
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import as_mapping
from lessonrun.limits import MB
from lessonrun.questions.solutions import is_marker, strip_solutions

_REMEDY = (
    "Only a line of ### BEGIN SOLUTION or ### BEGIN HIDDEN TESTS, with its END, hides anything."
)
_WRITTEN = (".py", ".md", ".sql", ".r", ".jl", ".sh", ".c", ".cpp", ".h", ".java", ".js")
_EDGES = ("BEGIN", "BEGINS", "START", "STARTS", "END", "ENDS", "STOP")
_PRIVATE = ("SOLUTION", "SOLUTIONS", "HIDDEN", "SOLN", "HIDE", "MARKSCHEME", "MARKINGSCHEME")
_SHOUTED = ("ANSWER", "ANSWERS", "SOL", "IGNORE", "PROMPT", "INSTRUCTOR")
"""Words that are a marker only in capitals."""
_COMMENT = re.compile(r"(?:#|//|<!--|^\s*(?:%|--|\"\"\"|'''))(.*)")
_LABEL = re.compile(
    r"#+ *(?:SOLUTION|SOLN|HIDDEN|(?:HASHED )?AUTOTEST)\b|\S\s+#+ *(?i:solution) *$"
)
_OTTERS_LABEL = re.compile(r"(?i:##\s*(?:solution|hidden test)\s*##)|^\s*(?:\*\*|<strong>)SOLUTION")
_NOTE = re.compile(r"<!--(?:(?!-->).)*?\b(?:answer|solution|key)s?\b\W+\w.*?-->", re.I | re.S)
_PRIVATE_TAG = re.compile(
    r"(?:sol(?:ution)?s?|answers?|hidden|teacher|instructor|private)(?:[-_ ](?:only|cell|tests?))?"
    r"|remove[-_]?cell|otter_assign_solution_cell",
    re.IGNORECASE,
)


def near_misses_in_cell(cell: dict[str, Any]) -> Iterator[str]:
    source, is_text = cell["source"], cell["cell_type"] != "code"
    if split_question(source):
        for line in filter(is_marker, source.split("\n")):
            yield f"{brief(line.strip())} hides nothing in a question. Move it to `explanation`."
            return
    elif _is_nearly_a_question(source):
        yield (
            "a question is shown as text, with its key. It must be a code cell that begins "
            "`%%question <id>`: in a .md lesson, a block fenced as ```python."
        )
    stripped = strip_solutions(source) if not split_question(source) else None
    yield from _near_misses(stripped.source, is_text=is_text) if stripped else ()
    if stripped is None or stripped.removed:
        return
    whole = "so learners would get the whole cell. Put ### BEGIN SOLUTION and its END around it."
    for tag in filter(_PRIVATE_TAG.fullmatch, cell["metadata"].get("tags", ())):
        yield f"the tag {tag!r} is no marker, {whole}"
    if as_mapping(cell["metadata"].get("nbgrader")).get("solution"):
        yield f"nbgrader's metadata is no marker here, {whole}"


def near_misses_in_files(lesson: Lesson) -> Iterator[tuple[Path, str]]:
    """The same in the code and text that learners get beside the notebook."""
    _, *files = lesson.layout()
    for file in files:
        if file.suffix.lower() in _WRITTEN and file.stat().st_size <= MB:
            text = lesson.released_bytes(file).decode(errors="replace").replace("\0", "")
            found = _near_misses(text.replace("\r", ""), is_text=file.suffix.lower() == ".md")
            yield from ((file, problem) for problem in found)


def _is_nearly_a_question(source: str) -> bool:
    keys = set(re.findall(r"(?m)^[# ]*(kind|prompt|answer|cases|criteria):", source))
    is_named = re.search(r"(?mi)^[# ]*%+ ?que\w+ +\w", source)
    return bool(is_named and keys) or ("kind" in keys and "prompt" in keys and len(keys) > 2)


def _near_misses(text: str, *, is_text: bool = False) -> Iterator[str]:
    """Describe the first line that is nearly a marker, in text that has lost its solutions."""
    for line in text.split("\n"):
        comment = _COMMENT.search(line)
        said = line if is_text else comment[1] if comment else ""
        is_label = _OTTERS_LABEL.search(line) or (not is_text and _LABEL.search(line))
        if is_label or _is_an_edge(said):
            yield f"{brief(line.strip())} is not a marker, so what it marks is shown. {_REMEDY}"
            return
    if is_text and (note := _NOTE.search(text)):
        yield f"the comment {brief(note[0])} can be read by whoever opens the cell. {_REMEDY}"


def _is_an_edge(comment: str) -> bool:
    """Whether a comment opens or closes something private, however it is ruled or spelt."""
    typed = re.findall(
        r"[A-Za-z]+", re.sub(r"(?i)(mark(?:ing)?)\W*(scheme)", r"\1\2", comment[:200])
    )
    typed = re.split(r" |(?i:(?<=^begin)|(?<=^end))(?=(?i:solution))", " ".join(typed))
    typed = [word for word in typed if word.upper() not in ("OF", "THE", "MY", "MODEL", "SAMPLE")]
    is_shouted = all(word.isupper() for word in typed[:2])
    if len(typed) < 2 or not (is_shouted or len(typed) <= 3):
        return False
    first, second = (word.upper() for word in typed[:2])
    private = (*_PRIVATE, *_SHOUTED) if is_shouted else _PRIVATE
    return any(
        _is_nearly(edge, _EDGES) and _is_nearly(what, private)
        for edge, what in ((first, second), (second, first))
    )


def _is_nearly(word: str, words: tuple[str, ...]) -> bool:
    return any(OSA.distance(word, one) <= (len(one) >= 5) for one in words)
