"""Read any notebook that Jupyter opens, or say why it cannot be read."""

import json
import re
import warnings
from base64 import b64decode
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from lessonrun.errors import LessonrunError, brief
from lessonrun.files import file_names, read_text, storable, write_atomic
from lessonrun.lesson import text_notebook
from lessonrun.records.formats import LESSON_VERSION
from lessonrun.render.pictures import ATTACHMENT, attached_to

Notebook = dict[str, Any]
"""Format 4, with each cell's source as one string and its tags as a list of strings."""

PICTURES = "lessonrun_pictures"
"""The key of the notebook's metadata that holds its questions' pictures: a code cell cannot."""

_HEADING = re.compile(r"(?m)^#{1,6} +(.+)")


def read_notebook(path: Path) -> Notebook:
    notebook = parse_notebook(read_text(path), path)
    is_text = path.suffix.lower() in text_notebook.SUFFIXES
    if is_text and any(ATTACHMENT in cell["source"] for cell in notebook["cells"]):
        for twin in text_notebook.twins(notebook, path):
            with suppress(LessonrunError):  # `check` then names the pictures that are missing.
                _take_attachments(notebook, parse_notebook(read_text(twin), twin))
    return notebook


def _take_attachments(notebook: Notebook, twin: Notebook) -> None:
    """Give a text notebook the attachments that only its paired `.ipynb` file can hold."""
    having = [cell for cell in twin["cells"] if as_mapping(cell.get("attachments"))]
    every = {name: one for cell in having for name, one in cell["attachments"].items()}
    for cell in (cell for cell in notebook["cells"] if ATTACHMENT in cell["source"]):
        same = (one for one in having if one["source"].strip() == cell["source"].strip())
        cell["attachments"] = every | next(same, {"attachments": {}})["attachments"]


def held_pictures(notebook: Notebook) -> dict[str, str]:
    """The pictures inside a notebook that its questions can show, as data URIs."""
    held = as_mapping(notebook["metadata"].get(PICTURES))
    cells = notebook["cells"]
    is_used = any(cell["cell_type"] == "code" and ATTACHMENT in cell["source"] for cell in cells)
    found = held | (attached_to(cells) if is_used else {})
    return {name: uri for name, uri in found.items() if str(uri).startswith("data:image/")}


def write_notebook(path: Path, notebook: Notebook) -> None:
    if path.suffix.lower() in text_notebook.SUFFIXES:
        text = text_notebook.write(_with_attachments_as_files(notebook, path), path.suffix)
    else:
        text = json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
    write_atomic(path, text.encode(errors="backslashreplace"))


def _with_attachments_as_files(notebook: Notebook, path: Path) -> Notebook:
    """Write the attachments in a folder beside a text notebook, which could not hold them."""
    cells = []
    for position, cell in enumerate(notebook["cells"], 1):
        source = cell["source"]
        for name, uri in attached_to([cell]).items():
            (safe,) = file_names([name.removeprefix(ATTACHMENT)]).values()
            file = f"{path.stem}-pictures/{position}-{safe}"
            write_atomic(path.parent / file, b64decode(uri.partition(",")[2]))
            source = source.replace(name, quote(file)).replace(quote(name, ":"), quote(file))
        cells.append({key: cell[key] for key in cell if key != "attachments"} | {"source": source})
    return notebook | {"cells": cells}


def new_cell(kind: str, source: str, **metadata: Any) -> dict[str, Any]:
    cell = {"cell_type": kind, "metadata": metadata, "source": source}
    return cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})


def new_notebook(cells: Iterable[dict[str, Any]], **settings: Any) -> Notebook:
    """A Python notebook, with `settings` as its `metadata.lessonrun`."""
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {
        "cells": [cell | {"id": f"cell-{at:03}"} for at, cell in enumerate(cells, 1)],
        "metadata": {
            "kernelspec": kernel,
            "lessonrun": {"formatVersion": LESSON_VERSION, **settings},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def parse_notebook(text: str, path: PurePath) -> Notebook:
    """Parse a file's text into a format 4 notebook, or raise `LessonrunError`.

    Faults that Jupyter overlooks, such as bad cell ids, are allowed.
    """
    try:
        is_text = path.suffix.lower() in text_notebook.SUFFIXES and text.lstrip()[:1] not in "{"
        notebook = text_notebook.parse(text, path.suffix) if is_text else _upgraded(_parse(text))
        return tidied(notebook)
    except ValueError as error:
        raise LessonrunError(f"{path}: cannot be read as a notebook: {error}.") from error


def tidied(notebook: Notebook) -> Notebook:
    """Give format 4 JSON the shape that `Notebook` describes, in place, or raise `ValueError`."""
    if not isinstance(notebook.get("cells"), list):
        raise ValueError("it has no list of cells")
    notebook["metadata"] = as_mapping(notebook.get("metadata"))
    for position, cell in enumerate(notebook["cells"], 1):
        _tidy(cell, position)
    return notebook


def _parse(text: str) -> Notebook:
    if not text.strip():
        raise ValueError("the file is empty")
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        if "\n<<<<<<< " in text:
            raise ValueError("it has unresolved merge conflicts") from error
        if text.startswith("version https://git-lfs"):
            raise ValueError("it is a Git LFS pointer; run `git lfs pull`") from error
        raise ValueError(
            f"it is not valid JSON ({error.msg}: line {error.lineno}, column {error.colno}). "
            "Restore it, or save it again from Jupyter"
        ) from error
    except RecursionError:
        raise ValueError("its JSON is nested too deeply") from None
    if not isinstance(data, dict) or not data.keys() & {"nbformat", "cells"}:
        raise ValueError("it is JSON, but has neither `nbformat` nor `cells`")
    return data


def _upgraded(data: Notebook) -> Notebook:
    version = data.get("nbformat", 4)
    if version == 4:
        return data
    if type(version) is not int or version not in (1, 2, 3):
        raise ValueError(f"its format is {brief(version)}, and formats 1 to 4 are known")
    if version > 1 and "worksheets" not in data:
        raise ValueError(f"it is in format {version}, but has no worksheets")
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            old = nbformat.versions[version].to_notebook_json(
                {"metadata": {}, "nbformat_minor": 0, **data}
            )
            return dict(nbformat.convert(old, 4))
    except (AttributeError, KeyError, TypeError, nbformat.ValidationError) as error:
        missing = str(error).splitlines()[0]
        raise ValueError(f"it is in format {version}, and incomplete ({missing})") from error


def _tidy(cell: Any, position: int) -> None:
    if not isinstance(cell, dict) or not isinstance(cell.get("cell_type"), str):
        raise ValueError(f"cell {position} has no cell_type")
    source = cell.get("source", "")
    lines = source if isinstance(source, list) else [source]
    if not all(isinstance(line, str) for line in lines):
        raise ValueError(f"the source of cell {position} is not text")
    cell["source"] = storable("".join(lines)).replace("\r\n", "\n")
    cell["metadata"] = as_mapping(cell.get("metadata"))
    if "tags" in cell["metadata"]:
        tags = cell["metadata"]["tags"]
        tags = tags if isinstance(tags, list) else [tags]
        cell["metadata"]["tags"] = [tag.strip() for tag in tags if isinstance(tag, str)]


def section_of(cells: Sequence[dict[str, Any]], position: int) -> str | None:
    """The last heading at or above a cell, by which a learner can be told where it is."""
    for cell in reversed(cells[: position + 1]):
        if cell["cell_type"] == "markdown" and (headings := _HEADING.findall(cell["source"])):
            return str(headings[-1]).strip()
    return None


def as_mapping(value: Any) -> dict[str, Any]:
    """Return `value` if it is a dict, else an empty one.

    An editor may have left a section of metadata out, or made it something else.
    """
    return value if isinstance(value, dict) else {}
