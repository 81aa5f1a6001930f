"""Search what a release would leave in its folder for anything that is the instructor's alone."""

import copy
import shlex
import zipfile
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple

from lessonrun.authoring.markers import near_misses_in_cell, near_misses_in_files
from lessonrun.authoring.update import Update
from lessonrun.errors import LessonrunError, brief
from lessonrun.lesson.files import starter_of, text_of
from lessonrun.lesson.ids import name_of, split_question
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook, as_mapping, read_notebook
from lessonrun.lesson.question_yaml.read import load
from lessonrun.questions.judging import judge_answer
from lessonrun.questions.marks import Evidence, join
from lessonrun.questions.registry import KEYLESS
from lessonrun.questions.respelling import texts_in
from lessonrun.questions.solutions import strip_solutions
from lessonrun.records.journal import Entry
from lessonrun.submission.read import from_notebook

_SHORTEST_SOLUTION = 16
"""The shortest solution to search for. One such as `return x` can turn up by chance."""
_SHORTEST_CASE = 8
_LARGEST_READ = 5_000_000
_MAY_BE_LESSONS = (".ipynb", ".md", ".py", ".zip")
_TRIAL = "If that is your own trial, release to an empty folder."


class Leak(NamedTuple):
    name: str
    """What `--allow` takes."""
    text: str


def refuse(
    lesson: Lesson, leaks: Iterable[Leak], allow: Container[str] | None, verb: str = "release"
) -> None:
    """Raise `LessonrunError` for any of the leaks that is not allowed.

    `allow` is None for a command that has no `--allow`.
    """
    found: dict[str, str] = {}
    for leak in leaks:
        if leak.name not in (allow or ()) and leak.name not in lesson.settings.allow:
            found.setdefault(leak.name, leak.text)
    if found:
        causes = "\nAlso, ".join(found.values())
        flags = " ".join(f"--allow {shlex.quote(name)}" for name in found)
        listing = f"list {', '.join(found)} in metadata.lessonrun.allow"
        how = listing if allow is None else f"add {flags}"
        raise LessonrunError(
            f"{lesson.path}: not {verb.rstrip('e')}ed, because {causes}\n"
            f"To {verb} it as it is, {how}"
        )


def leaks_in_source(lesson: Lesson) -> Iterator[Leak]:
    """Whatever is marked as private in a way that hides nothing."""
    for position, cell in enumerate(lesson.original["cells"], 1):
        for problem in near_misses_in_cell(cell):
            yield Leak(f"marker:{name_of(cell) or position}", f"in cell {position}, {problem}")


def leaks_in_copy(lesson: Lesson, notebook: Notebook) -> Iterator[Leak]:
    """Solutions, keys and hidden cases in a fresh copy, or in the files that go with it."""
    for name, question in lesson_from(copy.deepcopy(notebook), lesson.path).questions.items():
        spec = question.spec
        has_hidden = spec.case_suite and spec.case_suite.hidden
        if has_hidden or spec.samples.right or spec.samples.wrong:
            yield Leak(f"key:{name}", f"question {name!r} still has its samples or hidden cases.")
    yield from _deferred_keys(lesson, notebook, "the copy")
    places = _cell_texts(notebook, "the copy")
    yield from leaks_in_source(lesson)
    for file, problem in near_misses_in_files(lesson):
        yield Leak(f"marker:{file.name}", f"in {file}, {problem}")
    listed = {file for found in lesson.files().values() for file in found}
    submitted = lesson.submitted().values()
    for file in (file for file in lesson.layout() if file in listed or file in submitted):
        text = starter_of(file).decode(errors="replace") if file in submitted else None
        places[str(file)] = text = _file_text(file, lesson) if text is None else text
        if lesson.holds_keys(file):
            cause = "which holds keys. Narrow metadata.lessonrun.files."
            yield Leak(f"file:{file.name}", f"its files include {file}, {cause}")
        elif _is_a_lesson(file, text):
            cause = "which holds solutions or keys. If learners write it, list it under `submit`."
            yield Leak(f"file:{file.name}", f"its files include {file}, {cause}")
    yield from _in_places(lesson, places, "Change one of the two.")


def repeated_secrets(lesson: Lesson) -> Iterator[Leak]:
    """Solutions and hidden cases that a lesson's own cells, prompts and visible cases repeat."""
    places = {}
    for position, cell in enumerate(lesson.original["cells"], 1):
        texts = [strip_solutions(cell["source"]).source]
        if question := lesson.questions.get(str(name_of(cell))):
            suite = question.spec.case_suite
            texts = [question.spec.prompt, *(suite.visible().sources if suite else ())]
        places[f"cell {position}"] = "\n".join(texts)
    return _in_places(lesson, places, "")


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
        places[place] = _file_text(file, lesson)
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
        if is_deferred and as_mapping(load(text)).get("kind") not in KEYLESS:
            yield Leak(f"key:{name}", f"the key of the deferred question {name!r} is in {place}.")


def _in_places(lesson: Lesson, places: Mapping[str, str], advice: str) -> Iterator[Leak]:
    secrets = list(_secrets(lesson))
    for place, text in places.items():
        squeezed = _remove_whitespace(text)
        for name, what, secret in secrets:
            if _remove_whitespace(secret) in squeezed:
                yield Leak(
                    name, f"{what}, {brief(secret)}, can be read in {place}. {advice}".strip()
                )


def _secrets(lesson: Lesson) -> Iterator[tuple[str, str, str]]:
    cells = (cell for cell in lesson.cells if not cell.is_question)
    marked = [
        *((cell.name, f"the solution of {cell.name}", cell.source) for cell in cells),
        *((n, f"a solution in {n}", text_of(file)) for n, file in lesson.submitted().items()),
        *((f"text-{n}", "a solution in the text", one) for n, one in enumerate(lesson.texts, 1)),
    ]
    for name, what, text in marked:
        for solution in strip_solutions(text).removed:
            if len(_remove_whitespace(solution)) >= _SHORTEST_SOLUTION:
                yield f"solution:{name}", what, solution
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


def _file_text(file: Path, lesson: Lesson) -> str:
    """A file's text. Of a large one or a zip, only the telling stretches that are in it."""
    status = file.stat()
    if status.st_size <= _LARGEST_READ and file.suffix.lower() != ".zip":
        return text_of(file)
    telling = ("BEGIN SOLUTION", "%%question", *(secret for _, _, secret in _secrets(lesson)))
    return "\n".join(_found_in(file, status.st_mtime_ns, telling))


@lru_cache(maxsize=256)
def _found_in(file: Path, modified: int, texts: tuple[str, ...]) -> list[str]:
    """Cached, since a class's copies have the same files."""
    wanted = {b"".join(text.encode(errors="replace").split()): text for text in texts}
    found, overlap = set(), max(map(len, wanted))
    for stream in _streams(file):
        squeezed = b""
        while chunk := stream.read(_LARGEST_READ):
            squeezed = squeezed[-overlap:] + chunk.translate(None, b" \t\r\n")
            found |= {text for key, text in wanted.items() if key in squeezed}
    return sorted(found)


def _streams(file: Path) -> Iterator[IO[bytes]]:
    with file.open("rb") as whole:
        yield whole
    if file.suffix.lower() == ".zip":
        with suppress(zipfile.BadZipFile, RuntimeError), zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                with archive.open(member) as packed:
                    yield packed


def _is_a_lesson(file: Path, text: str) -> bool:
    return "BEGIN SOLUTION" in text or (file.suffix in _MAY_BE_LESSONS and "%%question" in text)


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())
