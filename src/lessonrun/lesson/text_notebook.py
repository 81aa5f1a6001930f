"""Lessons that are kept as Jupytext's Markdown or Python files."""

import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.files import decode, read_bytes

SUFFIXES = (".md", ".py")
KEEP_SETTINGS = {"jupytext": {"notebook_metadata_filter": "lessonrun"}}
"""Notebook metadata, without which Jupytext drops the lesson's settings."""

_HEAD = 1_000_000
_HEADER = re.compile(r"\A(?:#.*\n)*?(?:# )?---\n(?:.*\n)*?(?:# )?(?:jupyter|jupytext|kernelspec):")
_PAIRED = re.compile(r"(?m)^[# ]*formats:.*ipynb")
_PERCENT_CELL = re.compile(r"(?m)^# ?%%(?:$| )")
_OURS = re.compile(r"(?m)^(?:# )?%load_ext lessonrun\b|checkpoint: ?\w")
_SET_UP = re.compile(r"(?m)^```\{?(?:python|code-cell).*\n%load_ext lessonrun\b")
_OUR_MAGIC = re.compile(r"\A\s*(?:# ?)?%%(?:question|variant)\b")


def is_text_notebook(path: Path) -> bool:
    """Whether a `.md` or `.py` file is a notebook, judging by its header or its cells.

    A README or a helper module beside the lessons is not.
    """
    if path.suffix.lower() not in SUFFIXES:
        return False
    text = _head(path)
    if _HEADER.match(text[:2000]):
        return True
    if path.suffix.lower() == ".py":
        return bool(_PERCENT_CELL.search(text) and _OURS.search(text))
    return bool(_SET_UP.search(text)) and path.stem.lower() != "readme"


def is_paired(path: Path) -> bool:
    """Whether this is a text notebook that Jupytext keeps in step with an `.ipynb` file."""
    return is_text_notebook(path) and bool(_PAIRED.search(_head(path)[:2000]))


def twins(notebook: dict[str, Any], path: Path) -> list[Path]:
    """List the other files that Jupytext keeps in step with this one, if they are there."""
    own = notebook["metadata"].get("jupytext")
    if not (isinstance(own, dict) and own.get("formats")):
        beside = [path.with_suffix(suffix) for suffix in SUFFIXES if path.suffix == ".ipynb"]
        return list(filter(is_paired, beside))
    from jupytext.paired_paths import paired_paths

    found = [path.with_suffix(".ipynb")]
    with suppress(ValueError):  # The file has been moved or renamed.
        pairs = paired_paths(str(path.resolve()), path.suffix.lstrip("."), own["formats"])
        found = [Path(other) for other, _ in pairs]
    return [other for other in found if other.is_file() and not other.samefile(path)]


def _head(path: Path) -> str:
    try:
        return decode(read_bytes(path), path).text[:_HEAD]
    except LessonrunError:
        return ""


def parse(text: str, suffix: str) -> dict[str, Any]:
    import jupytext

    try:
        with warnings.catch_warnings(action="ignore"):
            notebook: dict[str, Any] = jupytext.reads(text, fmt=suffix.lower().lstrip("."))
    except Exception as error:  # Its errors, and those of its YAML reader, share no base class.
        raise ValueError(f"Jupytext says: {' '.join(str(error).split())[:300]}") from error
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and _OUR_MAGIC.match(cell["source"]):
            cell["source"] = _uncomment(cell["source"])
    return notebook


def write(notebook: dict[str, Any], suffix: str) -> str:
    import jupytext
    import nbformat

    whole = nbformat.from_dict(notebook | {"metadata": notebook["metadata"] | KEEP_SETTINGS})
    text: str = jupytext.writes(whole, fmt="py:percent" if suffix.lower() == ".py" else "md")
    return text


def _uncomment(source: str) -> str:
    """Uncomment a magic cell, whose YAML may be commented out to keep the file valid Python."""
    first, *rest = source.strip("\n").split("\n")
    if all(line.startswith("#") or not line for line in rest):
        rest = [re.sub(r"^# ?", "", line) for line in rest]
    return "\n".join([first.lstrip("# "), *rest])
