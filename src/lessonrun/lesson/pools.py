"""Deal each learner their own questions from a lesson's pools."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from lessonrun.lesson.ids import name_of, split_question
from lessonrun.lesson.notebook import Notebook, as_mapping
from lessonrun.lesson.question_yaml.read import load
from lessonrun.questions.registry import kind_class
from lessonrun.questions.spec import Pool

WITH_PREFIX = "with:"
"""A cell with the tag `with:<id>` goes only to those who draw that question."""

_MAY_BE_POOLED = re.compile(r"\bpool\W?:")


def pooled(questions: Iterable[tuple[str, str]]) -> dict[str, dict[str, Any]]:
    """Of these ids and their YAML, return the settings of each question that is in a pool."""
    found = {}
    for name, text in (one for one in questions if _MAY_BE_POOLED.search(one[1])):
        with suppress(ValueError):  # Reading the question will say what is wrong with it.
            settings = as_mapping(load(text))
            if settings.get("pool") is not None and kind_class(settings.get("kind")).shares("pool"):
                _pool_of(settings)
                found[name] = settings
    return found


def undrawn(
    questions: Mapping[str, Mapping[str, Any]], rank: Callable[[str], str]
) -> frozenset[str]:
    """Return the questions that a learner does not get. `rank` gives the learner's own order."""
    pools: dict[str, list[str]] = defaultdict(list)
    for name, settings in questions.items():
        pools[_pool_of(settings).name].append(name)
    left: set[str] = set()
    for pool, names in pools.items():
        counts = {_pool_of(questions[name]).draw for name in names} - {None}
        worth = {repr(_worth(questions[name])) for name in names}
        if len(counts) > 1:
            raise ValueError(f"the questions of the pool {pool!r} differ in `draw`. Give it once.")
        if (count := next(iter(counts), None) or 1) > len(names):
            raise ValueError(f"the pool {pool!r} has {len(names)} questions, and draws {count}.")
        if len(worth) > 1:
            raise ValueError(
                f"the questions of the pool {pool!r} differ in `points` or `extra_credit`, so "
                "learners would not be marked out of the same total."
            )
        left.update(sorted(names, key=rank)[count:])
    return frozenset(left)


def without_questions(notebook: Notebook, names: frozenset[str]) -> Notebook:
    """Leave out some questions, with the answer cells and tagged cells that are theirs alone."""
    questions = filter(None, (split_question(cell["source"]) for cell in notebook["cells"]))
    answered_in = {name: as_mapping(load(text)).get("cell") for name, text in questions}
    kept = {str(cell) for name, cell in answered_in.items() if name not in names}
    gone = names | {str(cell) for cell in answered_in.values() if cell} - kept

    def stays(cell: dict[str, Any]) -> bool:
        tags = (tag for tag in cell["metadata"].get("tags", ()) if tag.startswith(WITH_PREFIX))
        owners = {tag.removeprefix(WITH_PREFIX).strip() for tag in tags}
        return name_of(cell) not in gone and not (owners and owners <= names)

    return notebook | {"cells": list(filter(stays, notebook["cells"]))}


def _pool_of(settings: Mapping[str, Any]) -> Pool:
    pool = settings["pool"]
    return Pool.model_validate(pool if isinstance(pool, Mapping) else {"name": pool})


def _worth(settings: Mapping[str, Any]) -> tuple[Any, bool]:
    points = settings.get("points", 1)
    return float(points) if isinstance(points, int | float) else points, bool(
        settings.get("extra_credit")
    )
