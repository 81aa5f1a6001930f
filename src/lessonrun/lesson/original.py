"""What a learner's copy carries of its own release: its cells as they were, and its files.

With these, the learner's machine can lay their work against the lesson as grading will, and an
update can tell their changes from the instructor's.
"""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from lessonrun.lesson.ids import name_of, split_question
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook, as_mapping, tidied
from lessonrun.lesson.question_yaml.read import load
from lessonrun.lesson.seal import pack, unseal
from lessonrun.questions.solutions import PLACEHOLDER

# These are beside `metadata.lessonrun`, in which an older lessonrun would refuse a key that is new.
_CELLS = "lessonrun_original"
_FILES = "lessonrun_files"


def cell_id(lesson_id: str, position: int) -> str:
    """The id that `release` gives to a cell."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"{lesson_id}/{position}").hex[:12]


def with_original(copy: Notebook, files: Mapping[str, str]) -> Notebook:
    """`files` has the digest of each file, by its path from the notebook's folder."""
    cells = [
        [one["cell_type"], one["source"], one["metadata"].get("tags", [])] for one in copy["cells"]
    ]
    return copy | {"metadata": copy["metadata"] | {_CELLS: pack(cells), _FILES: dict(files)}}


def released_files(copy: Notebook) -> dict[str, str]:
    """What `with_original` was given. A copy from release 0.1 has none."""
    return {name: str(one) for name, one in as_mapping(copy["metadata"].get(_FILES)).items()}


def released_starters(copy: Notebook) -> dict[str, str]:
    """Each answer cell's starter code, by checkpoint."""
    released = {name_of(cell): cell["source"] for cell in released_cells(copy) or ()}
    return {name: released.get(name, code) for name, code in starters(copy)}


def released_cells(copy: Notebook) -> list[dict[str, Any]] | None:
    """The cells as they were released. A copy from release 0.1 does not have them."""
    lesson_id = str(as_mapping(copy["metadata"].get("lessonrun")).get("id"))
    try:
        cells = [
            {"cell_type": kind, "source": source, "metadata": {"tags": tags}}
            | {"id": cell_id(lesson_id, position)}
            for position, (kind, source, tags) in enumerate(unseal(copy["metadata"].get(_CELLS)))
        ]
        return list(tidied({"cells": cells})["cells"])
    except (ValueError, TypeError):
        return None


def original_lesson(copy: Notebook, path: Path) -> Lesson:
    """The lesson that a learner's copy was, as nearly as can be told if it does not carry that."""
    own = as_mapping(copy["metadata"].get("lessonrun")) | {"journal": ()}
    cells = released_cells(copy) or list(given_cells(copy))
    return lesson_from({"cells": cells, "metadata": {"lessonrun": own}}, path)


def given_cells(copy: Notebook) -> Iterator[dict[str, Any]]:
    """The cells that are not the learner's own additions, with the starter code put back."""
    lesson_id = as_mapping(copy["metadata"].get("lessonrun")).get("id")
    ids = {cell_id(str(lesson_id), position) for position in range(2 * len(copy["cells"]))}
    starter_code, seen = dict(starters(copy)), set()
    for cell in copy["cells"]:
        name, tags = name_of(cell), cell["metadata"].get("tags", [])
        if name and name not in seen:
            seen.add(name)
            source = starter_code.get(name, cell["source"])
            yield cell | {"source": source, "metadata": {"tags": [f"checkpoint:{name}", *tags]}}
        elif not name and ("read-only" in tags or cell.get("id") in ids):
            yield cell | {"metadata": {"tags": [tag for tag in tags if ":" not in tag]}}


def starters(copy: Notebook) -> Iterator[tuple[str, str]]:
    """Each answer cell's checkpoint, and its starter code as the question has it."""
    for cell in copy["cells"]:
        if question := split_question(cell["source"]):
            with suppress(ValueError):
                settings = as_mapping(load(question[1]))
                if name := settings.get("cell") or as_mapping(settings.get("form")).get("cell"):
                    yield str(name), str(settings.get("starter") or PLACEHOLDER)
