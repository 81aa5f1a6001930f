"""Search what a release would leave in its folder for anything that is the instructor's alone."""

import copy
import shlex
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lessonrun.authoring.update import Update
from lessonrun.errors import LessonrunError, brief
from lessonrun.lesson.ids import name_of, split_question
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook, as_mapping, read_notebook
from lessonrun.lesson.question_yaml import load
from lessonrun.questions.judging import judge_answer
from lessonrun.questions.marks import Evidence, join
from lessonrun.questions.respelling import texts_in
from lessonrun.questions.solutions import strip_solutions
from lessonrun.records.journal import Entry
from lessonrun.submission.read import from_notebook

_SHORTEST_SOLUTION = 16
"""The shortest solution to search for. One such as `return x` can turn up by chance."""
_SHORTEST_CASE = 8
_LARGEST_SEARCHED = 5_000_000
_TRIAL = "If that is your own trial, release to an empty folder."


class Leak(NamedTuple):
    name: str
    """What `--allow` takes."""
    text: str


def refuse(lesson: Lesson, leaks: Iterable[Leak], allow: Container[str]) -> None:
    """Raise `LessonrunError` for any of the leaks that is not allowed."""
    found: dict[str, str] = {}
    for leak in (leak for leak in leaks if leak.name not in allow):
        found.setdefault(leak.name, leak.text)
    if found:
        causes = "\nAlso, ".join(found.values())
        flags = " ".join(f"--allow {shlex.quote(name)}" for name in found)
        raise LessonrunError(
            f"{lesson.path}: not released, because {causes}\nTo release it as it is, add {flags}"
        )


def leaks_in_copy(lesson: Lesson, notebook: Notebook) -> Iterator[Leak]:
    """Solutions, keys and hidden cases in a fresh copy, or in the files that go with it."""
    for name, question in lesson_from(copy.deepcopy(notebook), lesson.path).questions.items():
        spec = question.spec
        has_hidden = spec.case_suite and spec.case_suite.hidden
        if has_hidden or spec.samples.right or spec.samples.wrong:
            yield Leak(f"key:{name}", f"question {name!r} still has its samples or hidden cases.")
    yield from _deferred_keys(lesson, notebook, "the copy")
    places = _cell_texts(notebook, "the copy")
    for file in (file for found in lesson.files().values() for file in found):
        places[str(file)] = text = _file_text(file)
        if lesson.holds_keys(file):
            cause = "which holds keys. Narrow metadata.lessonrun.files."
            yield Leak(f"file:{file.name}", f"its files include {file}, {cause}")
        elif _is_a_lesson(file, text):
            cause = "which holds solutions or keys."
            yield Leak(f"file:{file.name}", f"its files include {file}, {cause}")
    yield from _in_places(lesson, places, "Change one of the two.")


def leaks_in_work(lesson: Lesson, update: Update) -> Iterator[Leak]:
    """The same in what an update keeps or backs up, which may be the instructor's trial answers.

    They have names of their own, so that allowing one lets nothing through in a fresh copy.
    """
    return (Leak(f"kept-{name}", text) for name, text in _in_work(lesson, update))


def unsearchable_work(lesson: Lesson, update: Update) -> Iterator[str]:
    """A warning for code that answers a deferred question: only its cases could tell if rightly."""
    cells = {name_of(cell) for cell in update.kept_cells}
    answered = {one.checkpoint_id for one in update.journal.read() if one.type == "attempt"}
    if names := [
        repr(name)
        for name, one in lesson.questions.items()
        if one.spec.withholds_verdict
        and one.spec.answer_cell
        and (name in answered or one.spec.answer_cell in cells)
    ]:
        yield f"The folder keeps code for the deferred {join(names)}, which may be right. {_TRIAL}"


def _in_work(lesson: Lesson, update: Update) -> Iterator[Leak]:
    places = _cell_texts(update.notebook, str(update.path)) if update.existed else {}
    journals = {str(update.journal.path): update.journal.read()}
    autosaved = (
        path.parent / ".ipynb_checkpoints" / f"{path.stem}-checkpoint.ipynb"
        for path in (update.path, *update.other_copies)
    )
    left = (*update.kept_files, *update.dropped_files, *update.other_copies, *autosaved)
    files = {file: str(file) for file in (*left, *update.backups.rglob("*"))}
    files |= {file: f"the backup of {file}" for file in update.replaced}
    for file, place in ((file, place) for file, place in files.items() if file.is_file()):
        places[place] = _file_text(file)
        with suppress(LessonrunError, ValueError):
            notebook = read_notebook(file)
            places[place] = "\n".join(_cell_texts(notebook, place).values())
            carried = from_notebook(notebook, file).actions or ()
            journals[place] = [action.entry for action in carried if action.entry]
            yield from _deferred_keys(lesson, notebook, place)
    for place, entries in journals.items():
        places[f"the answers in {place}"] = _joined([one.answer for one in entries])
    yield from _in_places(lesson, places, _TRIAL)
    for place, entries in journals.items():
        for name in _rightly_answered(lesson, entries):
            cause = f"{place} has the right answer to the deferred {name!r}."
            yield Leak(f"key:{name}", f"{cause} {_TRIAL}")


def _rightly_answered(lesson: Lesson, entries: Iterable[Entry]) -> Iterator[str]:
    """The deferred questions to which the entries hold a right answer."""
    everything = Evidence(frozenset(cell.name for cell in lesson.cells))
    for entry in (one for one in entries if one.type in ("draft", "attempt") and one.answer):
        question = lesson.questions.get(str(entry.checkpoint_id))
        if question is None or question.spec.feedback != "deferred":
            continue
        if judge_answer(question, entry.answer or {}, everything).passed:
            yield question.id


def _deferred_keys(lesson: Lesson, notebook: Notebook, place: str) -> Iterator[Leak]:
    for name, text in filter(None, (split_question(cell["source"]) for cell in notebook["cells"])):
        is_deferred = (
            name in lesson.questions and lesson.questions[name].spec.feedback == "deferred"
        )
        if is_deferred and as_mapping(load(text)).get("kind") != "deferred":
            yield Leak(f"key:{name}", f"the key of the deferred question {name!r} is in {place}.")


def _in_places(lesson: Lesson, places: Mapping[str, str], advice: str) -> Iterator[Leak]:
    secrets = list(_secrets(lesson))
    for place, text in places.items():
        squeezed = _remove_whitespace(text)
        for name, what, secret in secrets:
            if _remove_whitespace(secret) in squeezed:
                yield Leak(name, f"{what}, {brief(secret)}, can be read in {place}. {advice}")


def _secrets(lesson: Lesson) -> Iterator[tuple[str, str, str]]:
    for cell in lesson.cells:
        for solution in () if cell.is_question else strip_solutions(cell.source).removed:
            if len(_remove_whitespace(solution)) >= _SHORTEST_SOLUTION:
                yield f"solution:{cell.name}", f"the solution of {cell.name}", solution
    for name, question in lesson.questions.items():
        if (suite := question.spec.case_suite) is None:
            continue
        visible = " ".join(suite.visible().sources)
        for source in suite.hidden:
            # A bare name, or a call that a visible case makes too, is no secret.
            is_telling = len(source) >= _SHORTEST_CASE and not source.isidentifier()
            if is_telling and source not in visible:
                yield f"case:{name}", f"a hidden case of {name}", source


def _cell_texts(notebook: Notebook, whose: str) -> dict[str, str]:
    return {f"cell {at} of {whose}": _text(cell) for at, cell in enumerate(notebook["cells"], 1)}


def _text(cell: dict[str, Any]) -> str:
    """All that can be read in a cell, with any question unsealed."""
    if question := split_question(cell["source"]):
        with suppress(ValueError):
            return _joined([load(question[1]), cell.get("outputs")])
    return _joined(cell)


def _joined(value: Any) -> str:
    return "\n".join(texts_in(value))


def _file_text(file: Path) -> str:
    is_searched = file.stat().st_size <= _LARGEST_SEARCHED
    return file.read_text(encoding="utf-8", errors="replace") if is_searched else ""


def _is_a_lesson(file: Path, text: str) -> bool:
    return "BEGIN SOLUTION" in text or (file.suffix == ".ipynb" and "%%question" in text)


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())
