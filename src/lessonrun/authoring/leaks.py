"""Check a learner's copy, as written, for anything that was meant to stay with the instructor."""

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from lessonrun.errors import LessonrunError, brief
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook
from lessonrun.lesson.question_yaml import load
from lessonrun.questions.solutions import strip_solutions

_SHORTEST_SOLUTION = 16
"""The shortest solution to search for. One such as `return x` can turn up by chance."""
_SHORTEST_CASE = 8
_LARGEST_SEARCHED = 5_000_000


def require_no_leaks(lesson: Lesson, notebook: Notebook, files: Sequence[Path]) -> None:
    """Raise `LessonrunError` if the copy or its files reveal a solution, key or hidden case."""
    for leak in (*_in_questions(lesson, notebook), *_in_text(lesson, notebook, files)):
        raise LessonrunError(f"{lesson.path}: not released, because {leak}")


def _in_questions(lesson: Lesson, notebook: Notebook) -> Iterator[str]:
    for name, question in lesson_from(copy.deepcopy(notebook), lesson.path).questions.items():
        spec = question.spec
        if lesson.questions[name].spec.feedback == "deferred" and spec.kind != "deferred":
            yield f"the key of the deferred question {name!r} is in the copy."
        has_hidden = spec.case_suite and spec.case_suite.hidden
        if has_hidden or spec.samples.right or spec.samples.wrong:
            yield f"question {name!r} still has its samples or hidden cases."


def _in_text(lesson: Lesson, notebook: Notebook, files: Sequence[Path]) -> Iterator[str]:
    places = {
        f"cell {at} of the copy": _readable_text(cell)
        for at, cell in enumerate(notebook["cells"], 1)
    }
    for file in files:
        if lesson.holds_keys(file):
            yield f"its files include {file}, which holds keys. Narrow metadata.lessonrun.files."
        elif file.stat().st_size <= _LARGEST_SEARCHED:
            places[str(file)] = text = file.read_text(encoding="utf-8", errors="replace")
            if "BEGIN SOLUTION" in text or (file.suffix == ".ipynb" and "%%question" in text):
                yield f"its files include {file}, which holds solutions or keys."
    for place, text in places.items():
        squeezed = _remove_whitespace(text)
        for what, secret in _secrets(lesson):
            if _remove_whitespace(secret) in squeezed:
                yield f"{what}, {brief(secret)}, can be read in {place}. Change one of the two."


def _secrets(lesson: Lesson) -> Iterator[tuple[str, str]]:
    for cell in lesson.cells:
        for solution in () if cell.is_question else strip_solutions(cell.source).removed:
            if len(_remove_whitespace(solution)) >= _SHORTEST_SOLUTION:
                yield f"the solution of {cell.name}", solution
    for name, question in lesson.questions.items():
        if (suite := question.spec.case_suite) is None:
            continue
        visible = " ".join(suite.visible().sources)
        for source in suite.hidden:
            # A bare name, or a call that a visible case makes too, is no secret.
            is_telling = len(source) >= _SHORTEST_CASE and not source.isidentifier()
            if is_telling and source not in visible:
                yield f"a hidden case of {name}", source


def _readable_text(cell: dict[str, Any]) -> str:
    question = split_question(cell["source"])
    return "\n".join(_strings([load(question[1]), cell["outputs"]] if question else cell))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for inner in (
        value.values() if isinstance(value, dict) else value if type(value) is list else ()
    ):
        yield from _strings(inner)


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())
