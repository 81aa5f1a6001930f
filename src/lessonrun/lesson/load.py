"""Turn a notebook into a `Lesson`, refusing one whose checkpoints or questions are faulty."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from lessonrun.errors import LessonrunError, suggest
from lessonrun.lesson.finding import find_notebooks
from lessonrun.lesson.ids import TAG_PREFIX, checkpoint_id, require_safe, split_question
from lessonrun.lesson.model import Cell, Comparison, Lesson, LessonSettings, reference_folder
from lessonrun.lesson.notebook import (
    PICTURES,
    Notebook,
    held_pictures,
    read_notebook,
)
from lessonrun.lesson.question_yaml.read import read_question
from lessonrun.lesson.variants import vary
from lessonrun.prose.scorers.settings import ScorerSettings, read_scorer
from lessonrun.questions.cell_answer import CellAnswer
from lessonrun.questions.judging import Question
from lessonrun.questions.solutions import strip_solutions
from lessonrun.records.cell import CellRecord
from lessonrun.records.formats import LESSON_VERSION, require_version
from lessonrun.settings import Settings, first_mistake

S = TypeVar("S", bound=Settings)

_EXACTLY = Comparison.model_construct()
"""Shared, since a large course has tens of thousands of cells."""


def load_lesson(
    path: Path, learner: str | None = None, records: Mapping[str, CellRecord] | None = None
) -> Lesson:
    return lesson_from(read_notebook(path), path, learner, records)


def load_lessons(paths: Sequence[Path]) -> tuple[list[Lesson], dict[Path, LessonrunError]]:
    """The lessons in these files and folders, and the reason for each that is refused."""
    lessons: dict[str, Lesson] = {}
    refused: dict[Path, LessonrunError] = {}
    for path in find_notebooks(paths):
        try:
            lesson = load_lesson(path)
        except LessonrunError as error:
            refused[path] = error
            continue
        first = lessons.setdefault(lesson.id.casefold(), lesson)
        if first is not lesson:
            refused[path] = LessonrunError(
                f"{path}: duplicate lesson id {lesson.id!r}, which {first.path} has too, so their "
                "records would collide. Rename one, or set its metadata.lessonrun.id."
            )
    return list(lessons.values()), refused


def lesson_from(
    notebook: Notebook,
    path: Path,
    learner: str | None = None,
    records: Mapping[str, CellRecord] | None = None,
    scorer: str | None = None,
    *,
    is_dealt: bool = False,
) -> Lesson:
    """The lesson as `learner` has it, with keys from `records` or else from its reference."""
    metadata, original = notebook["metadata"], _without_outputs(notebook)
    try:
        settings = lesson_settings(metadata, path)
        lesson_id = path.stem if settings.id is None else require_safe(settings.id)
        if not lesson_id.strip(". "):
            raise ValueError("the file's name cannot be a lesson id. Rename it.")
        if learner:
            settings = settings.model_copy(update={"learner": learner})
        is_dealt = is_dealt or bool(settings.learner)
        notebook, variant = vary(notebook, lesson_id, settings.learner, is_dealt=is_dealt)
        cells = tuple(_cells(notebook))
        read = cache(reference_folder(path, lesson_id).read) if records is None else records.get
        questions = _questions(cells, settings, read, read_scorer(scorer) if scorer else None)
    except ValueError as error:
        raise LessonrunError(f"{path}: {error}") from error
    lesson = Lesson(
        id=lesson_id,
        path=path,
        title=settings.title or first_heading(notebook) or lesson_id,
        settings=settings,
        kernel_name=_text_at(metadata, "kernelspec", "name"),
        language=_text_at(metadata, "kernelspec", "language")
        or _text_at(metadata, "language_info", "name"),
        cells=cells,
        questions=questions,
        variant=variant,
        records=records,
        original=original,
        scorer=scorer,
        is_dealt=is_dealt,
        texts=tuple(one["source"] for one in notebook["cells"] if one["cell_type"] == "markdown"),
    )
    return lesson if lesson.is_python else _without_executed_questions(lesson)


def variant_of(
    lesson: Lesson, learner: str | None, records: Mapping[str, CellRecord] | None = None
) -> Lesson:
    """The same lesson as `learner` has it, without reading its file again."""
    own = lesson.records if records is None else records
    return lesson_from(lesson.original, lesson.path, learner, own, lesson.scorer)


def dealt(lesson: Lesson) -> Lesson:
    """The lesson with only the questions that its copy gets from the pools."""
    if lesson.is_dealt or not lesson.undrawn:
        return lesson
    source = lesson.original, lesson.path, None, lesson.records, lesson.scorer
    return lesson_from(*source, is_dealt=True)


def with_scorer(lesson: Lesson, scorer: str | None) -> Lesson:
    """The same lesson, with all its prose judged by the scorer that `--scorer` names."""
    try:
        named = scorer and str(read_scorer(scorer))
    except ValueError as error:
        raise LessonrunError(f"--scorer: {error}") from error
    return variant_of(replace(lesson, scorer=named), lesson.settings.learner) if named else lesson


def _without_outputs(notebook: Notebook) -> Notebook:
    kept = ("cell_type", "source", "metadata")
    metadata = {key: value for key, value in notebook["metadata"].items() if key != "widgets"}
    return {
        "cells": [{key: cell[key] for key in kept} for cell in notebook["cells"]],
        "metadata": metadata | ({PICTURES: held} if (held := held_pictures(notebook)) else {}),
    }


def _without_executed_questions(lesson: Lesson) -> Lesson:
    """Give a fault to each question that has cases, which only a Python kernel can run."""
    fault = (
        f"Code questions can be graded only in Python, and the lesson is in "
        f"{lesson.language or lesson.kernel_language}. Use `kind: manual` with a `cell`."
    )
    questions = {
        name: replace(question, fault=fault) if question.spec.case_suite else question
        for name, question in lesson.questions.items()
    }
    return replace(lesson, questions=questions)


def lesson_settings(metadata: dict[str, Any], path: Path) -> LessonSettings:
    if isinstance(own := metadata.get("lessonrun"), dict):
        require_version(own.get("formatVersion", 1), LESSON_VERSION, path)
    return _settings(LessonSettings, metadata)


def _settings(model: type[S], metadata: dict[str, Any]) -> S:
    try:
        return model.model_validate(metadata.get("lessonrun", {}))
    except ValidationError as error:
        raise ValueError(f"metadata.lessonrun: {first_mistake(error)[1]}") from error


def _comparison(metadata: dict[str, Any]) -> Comparison:
    return _settings(Comparison, metadata) if "lessonrun" in metadata else _EXACTLY


def _cells(notebook: Notebook) -> Iterator[Cell]:
    positions: dict[str, int] = {}
    number = 0
    for position, cell in enumerate(notebook["cells"], 1):
        source, tags = cell["source"], cell["metadata"].get("tags", [])
        try:
            if not split_question(source):
                strip_solutions(source)
            if cell["cell_type"] != "code":
                if any(tag.startswith(TAG_PREFIX) for tag in tags) or split_question(source):
                    raise ValueError(
                        f"a checkpoint or question must be a code cell, not {cell['cell_type']}."
                    )
                continue
            checkpoint = checkpoint_id(source, tags)
            # Windows and macOS would give `Total` and `total` one file.
            first = (
                positions.setdefault(checkpoint.casefold(), position) if checkpoint else position
            )
            if first != position:
                raise ValueError(
                    f"duplicate checkpoint id {checkpoint!r}, which cell {first} has too. "
                    "Copying or splitting a cell copies its tags; give each its own id."
                )
            number += 1
            yield Cell(
                number=number,
                source=source,
                tags=frozenset(tags),
                checkpoint=checkpoint,
                is_question=split_question(source) is not None,
                comparison=_comparison(cell["metadata"]),
            )
        except ValueError as error:
            raise ValueError(f"cell {position}: {error}") from error


def _questions(
    cells: Sequence[Cell],
    settings: LessonSettings,
    read: Callable[[str], CellRecord | None],
    scorer: ScorerSettings | None,
) -> dict[str, Question]:
    sources = {cell.name: cell.source for cell in cells if cell.checkpoint and not cell.is_question}
    questions: dict[str, Question] = {}
    for cell in cells:
        if (split := split_question(cell.source)) is None:
            continue
        try:
            question = read_question(cell.name, split[1], settings.resolver(read, sources, scorer))
            check_links(question, cells, cell, questions)
        except ValueError as error:
            raise ValueError(f"question {cell.name!r}, {error}") from error
        questions[cell.name] = question
    return questions


def check_links(
    question: Question, cells: Sequence[Cell], own: Cell, above: dict[str, Question]
) -> None:
    """Refuse a question that depends on what is not there, or on what the learner cannot know."""
    spec = question.spec
    plain = {cell.name for cell in cells if cell.checkpoint and not cell.is_question}
    for source in question.sources:
        if source not in plain:
            advice = suggest(source, sorted(plain))
            raise ValueError(
                f"takes a value from {source!r}, which is no checkpoint cell. {advice}"
            )
    every = {cell.name: cell for cell in cells if cell.checkpoint}
    if spec.answer_cell and spec.answer_cell not in every:
        advice = suggest(spec.answer_cell, sorted(plain))
        raise ValueError(f"its cell {spec.answer_cell!r} is not a checkpoint. {advice}")
    for name in spec.mentions():
        if name not in every:
            raise ValueError(
                f"requires {name!r}, which is not a checkpoint. {suggest(name, every)}"
            )
        if name not in plain and name not in above:
            raise ValueError(f"requires {name!r}, but can only depend on the questions above it.")
        if name in above and above[name].spec.shares("pool") and above[name].spec.pool:
            raise ValueError(f"depends on {name!r}, which is in a pool, so some will not get it.")
        if name in spec.requires and name in above and above[name].spec.feedback == "deferred":
            raise ValueError(f"requires {name!r}, which is deferred, so no learner could pass it.")
    if (
        isinstance(spec, CellAnswer)
        and spec.cell
        and (spec.starter is None or every[spec.cell].number > own.number)
    ):
        raise ValueError(
            f"needs its cell {spec.cell!r} above it, with the solution between "
            "### BEGIN SOLUTION and ### END SOLUTION."
        )


def first_heading(notebook: Notebook) -> str | None:
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown" and (
            match := re.search(r"(?m)^# +(.+)", cell["source"])
        ):
            return match[1].strip()
    return None


def _text_at(metadata: dict[str, Any], section: str, key: str) -> str | None:
    inner = metadata.get(section)
    value = inner.get(key) if isinstance(inner, dict) else None
    return value if isinstance(value, str) and value else None
