"""The cells of a learner's copy as they were released, which the copy carries with it.

Grading lays a hand-in against the instructor's lesson. With these, the learner's own machine can
do the same, after they have edited the cells themselves.
"""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lessonrun.lesson.ids import checkpoint_id, split_question
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook, as_mapping
from lessonrun.lesson.question_yaml import load
from lessonrun.lesson.seal import pack, unseal
from lessonrun.questions.solutions import PLACEHOLDER

_KEY = "lessonrun_original"
"""It is beside `metadata.lessonrun`, in which an older lessonrun would refuse a key that is new."""


def cell_id(lesson_id: str, position: int) -> str:
    """The id that `release` gives to a cell."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{lesson_id}/{position}").hex[:12]


def with_original(copy: Notebook) -> Notebook:
    cells = [
        [one["cell_type"], one["source"], one["metadata"].get("tags", [])] for one in copy["cells"]
    ]
    return copy | {"metadata": copy["metadata"] | {_KEY: pack(cells)}}


def original_lesson(copy: Notebook, path: Path) -> Lesson:
    """The lesson that a learner's copy was, as nearly as can be told if it does not carry that."""
    try:
        cells = [
            {"cell_type": kind, "source": source, "metadata": {"tags": tags}}
            for kind, source, tags in unseal(copy["metadata"].get(_KEY))
        ]
    except (ValueError, TypeError):
        cells = list(_given_cells(copy))
    own = as_mapping(copy["metadata"].get("lessonrun")) | {"journal": ()}
    return lesson_from({"cells": cells, "metadata": {"lessonrun": own}}, path)


def _given_cells(copy: Notebook) -> Iterator[dict[str, Any]]:
    """The cells that are not the learner's own additions, with the starter code put back."""
    lesson_id = as_mapping(copy["metadata"].get("lessonrun")).get("id")
    ids = {cell_id(str(lesson_id), position) for position in range(2 * len(copy["cells"]))}
    starters, seen = dict(_starters(copy)), set()
    for cell in copy["cells"]:
        name, tags = None, cell["metadata"].get("tags", [])
        with suppress(ValueError):
            name = checkpoint_id(cell["source"], tags) if cell["cell_type"] == "code" else None
        if name and name not in seen:
            seen.add(name)
            source = starters.get(name, cell["source"])
            yield cell | {"source": source, "metadata": {"tags": [f"checkpoint:{name}", *tags]}}
        elif not name and ("read-only" in tags or cell.get("id") in ids):
            yield cell | {"metadata": {"tags": [tag for tag in tags if ":" not in tag]}}


def _starters(copy: Notebook) -> Iterator[tuple[str, str]]:
    for cell in copy["cells"]:
        if question := split_question(cell["source"]):
            with suppress(ValueError):
                settings = as_mapping(load(question[1]))
                if name := settings.get("cell") or as_mapping(settings.get("form")).get("cell"):
                    yield name, settings.get("starter") or PLACEHOLDER
