"""What grading takes from a submitted file: its cells and its answers, and none of its verdicts."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import Any, Literal

from pydantic import Field

from lessonrun.errors import LessonrunError
from lessonrun.files import decode
from lessonrun.lesson import text_notebook
from lessonrun.lesson.ids import TAG_PREFIX, as_id, split_at_markers, split_question
from lessonrun.lesson.notebook import Notebook, as_mapping, parse_notebook
from lessonrun.lesson.variants import STAMP
from lessonrun.records.formats import LESSON_VERSION, Document, require_version
from lessonrun.records.journal import ANSWER_PREFIX, Entry, parse_entries
from lessonrun.scoring.answers import as_record, is_too_deep
from lessonrun.submission.answers_file import Garbled, parse_answers

_OTHER_FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a document or an archive", b"<": "a web page"}
_CELL = re.compile(r'(?<!\\)"cell_type"\s*:')
_TOOL_LINE = re.compile(
    r"%(?:re)?load_ext lessonrun|%hand_in|import otter|grader = otter\.Notebook\(.*"
    r"|grader\.(?:check|check_all|export|to_pdf)\(.*"
)


class Piece(Document):
    """A cell of a submission."""

    kind: Literal["code", "text", "question"]
    source: str = ""
    marker: str | None = None
    """The id that it claims."""


class Action(Document):
    """An entry of the learner's journal."""

    type: str
    question: str
    answer: dict[str, Any] = Field(default_factory=dict)
    told: str | None = None
    """The status that the learner saw, which says whether an attempt was used up."""


class Work(Document):
    cells: tuple[Piece, ...] | None = None
    """None for a file of answers."""
    actions: tuple[Action, ...] | None = None
    """None for a notebook that has no journal."""
    lesson_id: str | None = None
    released_to: str | None = None
    stamp: str | None = None
    handed_in: str = ""
    notes: tuple[str, ...] = ()

    def with_journal(self, entries: Iterable[Entry]) -> "Work":
        entries = list(entries)
        handed_in = max((entry.at for entry in entries if entry.type == "hand-in"), default="")
        return self.model_copy(update={"actions": tuple(_actions(entries)), "handed_in": handed_in})


def read_work(data: bytes, path: PurePath) -> Work:
    """By its content, whatever it is called. Raises `LessonrunError` if it is unusable."""
    name = PurePath(path.name)
    for start, what in _OTHER_FORMATS.items():
        if data.lstrip()[:4].startswith(start) and path.suffix.lower() != ".md":
            raise LessonrunError(f"{name}: is {what}, not a notebook.")
    text = decode(data, name)
    if not _CELL.search(text) and (path.suffix.lower() == ".jsonl" or '"checkpointId"' in text):
        return _from_answers(parse_answers(text, name))
    if path.suffix.lower() not in (".ipynb", *text_notebook.SUFFIXES) and text.lstrip()[:1] != "{":
        raise LessonrunError(f"{name}: is not a notebook.")
    return _from_notebook(parse_notebook(text, name), name)


def _from_answers(entries: list[Any]) -> Work:
    actions, notes = [], []
    for entry in entries:
        if record := as_record(entry):
            if record.ran:
                actions.append(Action(type="ran", question=record.checkpoint_id))
        elif isinstance(entry, dict) and isinstance(name := entry.get("checkpointId"), str):
            answer = {key: value for key, value in entry.items() if key != "checkpointId"}
            actions.append(Action(type="attempt", question=name.strip(), answer=_shallow(answer)))
        else:
            notes.append(entry.reason if isinstance(entry, Garbled) else "An entry is no answer.")
    return Work(actions=tuple(actions), notes=tuple(dict.fromkeys(notes))[:5])


def _from_notebook(notebook: Notebook, name: PurePath) -> Work:
    own = as_mapping(notebook["metadata"].get("lessonrun"))
    require_version(own.get("formatVersion", 1), LESSON_VERSION, name)
    stamps = (found[1] for cell in notebook["cells"] if (found := STAMP.match(cell["source"])))
    work = Work(
        cells=tuple(piece for cell in notebook["cells"] for piece in _pieces(cell)),
        lesson_id=_text(own.get("id")),
        released_to=_text(own.get("learner")),
        stamp=_text(own.get("variant")) or next(stamps, None),
    )
    if isinstance(own.get("journal"), list):
        return work.with_journal(parse_entries(own["journal"], name))
    if shown := tuple(_shown_answers(notebook)):
        note = (
            "An editor has removed the journal, so each answer is the one shown under its question."
        )
        return work.model_copy(update={"actions": shown, "notes": (note,)})
    return work


def _pieces(cell: dict[str, Any]) -> Iterator[Piece]:
    source, old = cell["source"], as_mapping(cell["metadata"].get("nbgrader"))
    tags = (tag for tag in cell["metadata"].get("tags", ()) if tag.startswith(TAG_PREFIX))
    old_id = _text(old.get("grade_id"))
    tagged = next(tags, "").removeprefix(TAG_PREFIX).strip() or (old_id and as_id(old_id))
    if question := split_question(source):
        yield Piece(kind="question", marker=question[0])
    elif cell["cell_type"] != "code":
        marker = tagged if old.get("solution") or not old else None
        yield Piece(kind="text", source=source, marker=marker or split_at_markers(source)[0][0])
    elif old.get("grade") and not old.get("solution"):  # A test of nbgrader's. Ours replaces it.
        yield Piece(kind="question", marker=tagged)
    else:
        for marker, code in split_at_markers(source):
            lines = [line for line in code.split("\n") if not _TOOL_LINE.fullmatch(line.rstrip())]
            if "".join(lines).strip():
                yield Piece(kind="code", source="\n".join(lines), marker=marker or tagged)


def _actions(entries: Iterable[Entry]) -> Iterator[Action]:
    for entry in entries:
        result, name = entry.result or {}, entry.checkpoint_id
        if name and (entry.type != "ran" or result.get("ran")):
            answer = {} if entry.type == "ran" else _shallow(entry.answer or {})
            yield Action(
                type=entry.type, question=name, answer=answer, told=_text(result.get("status"))
            )


def _shown_answers(notebook: Notebook) -> Iterator[Action]:
    """A hand-in shows each answer under its question, where it outlives the notebook's metadata."""
    for cell in notebook["cells"]:
        question, outputs = split_question(cell["source"]), cell.get("outputs")
        for output in outputs if question and isinstance(outputs, list) else ():
            with suppress(TypeError, ValueError, RecursionError):
                text = "".join(as_mapping(output).get("text", ""))
                if question and text.startswith(ANSWER_PREFIX):
                    answer = _shallow(json.loads(text.removeprefix(ANSWER_PREFIX)))
                    yield Action(type="shown", question=question[0], answer=answer)


def _shallow(answer: Any) -> Any:
    """What is too deep to store is swapped for something that no kind can read."""
    return {key: [["nested too deeply"]] for key in answer} if is_too_deep(answer) else answer


def _text(value: Any) -> str | None:
    return str(value) if isinstance(value, str | int) and value != "" else None
