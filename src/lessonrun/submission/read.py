"""The one reader of learners' work: a hand-in, a working notebook, or a file of answers."""

import json
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from pydantic import ValidationError

from lessonrun.errors import LessonrunError, brief
from lessonrun.files import decode
from lessonrun.lesson import text_notebook
from lessonrun.lesson.ids import TAG_PREFIX, as_id, split_at_markers, split_question
from lessonrun.lesson.notebook import Notebook, as_mapping, parse_notebook
from lessonrun.lesson.original import released_files, released_starters
from lessonrun.lesson.question_yaml.read import load, spec_from
from lessonrun.lesson.variants import STAMP
from lessonrun.questions.asking import wording_of
from lessonrun.questions.computed import Resolver
from lessonrun.questions.respelling import labels_of
from lessonrun.records.cell import CellRecord
from lessonrun.records.formats import LESSON_VERSION, require_version
from lessonrun.records.journal import ANSWER_PREFIX, Damaged, Entry, json_lines, parse_entries
from lessonrun.submission.answers_file import Garbled, parse_answers
from lessonrun.submission.attempts import UNSURE
from lessonrun.submission.carried import live_forms
from lessonrun.submission.model import Action, Submission, SubmittedCell
from lessonrun.submission.own_files import carried_files, packed
from lessonrun.submission.pictures import pictures_in, saved_outputs

_OTHER_FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a document or an archive", b"<": "a web page"}
_NOTEBOOK_KEY = re.compile(r'(?<!\\)"(?:cell_type|nbformat)"\s*:')
_NAMED = re.compile(r'"checkpointId"\s*:\s*"([^"\\]+)"')
_TOOL_LINE = re.compile(
    r"%(?:re)?load_ext lessonrun|%hand_in|import otter|grader = otter\.Notebook\(.*"
    r"|grader\.(?:check|check_all|export|to_pdf)\(.*"
)
_DEEPEST = 40
_BEHIND = "It was last saved by an editor that does not add new answers to the notebook."


def read_submission(
    data: bytes, path: PurePath, questions: Container[str], *, expect_answers: bool = False
) -> Submission:
    """Read a file by its content, whatever it is called. Raises `LessonrunError` if it is unusable.

    `questions` are the lesson's ids. What is plainly neither a notebook nor answers is refused as
    a notebook, unless `expect_answers`.
    """
    for start, what in _OTHER_FORMATS.items():
        if data.lstrip()[:4].startswith(start) and path.suffix.lower() != ".md":
            raise LessonrunError(f"{path}: is {what}, not a notebook.")
    text, guessed = decode(data, path)
    submission = _from_text(text, path, questions, expect_answers=expect_answers)
    if guessed and not guessed.upper().startswith("UTF"):
        note = f"{path.name} was read as {guessed}."
        return submission.model_copy(update={"notes": (*submission.notes, note)})
    return submission


def _from_text(
    text: str, path: PurePath, questions: Container[str], *, expect_answers: bool
) -> Submission:
    suffix = path.suffix.lower()
    is_text_notebook = suffix in text_notebook.SUFFIXES
    if not _NOTEBOOK_KEY.search(text):
        if (
            '"checkpointId"' in text
            or suffix == ".jsonl"
            or (expect_answers and not is_text_notebook)
        ):
            return from_answers(parse_answers(text, path), questions)
        if not (is_text_notebook or suffix == ".ipynb") and text.lstrip()[:1] != "{":
            raise LessonrunError(f"{path}: is not a notebook.")
    return from_notebook(parse_notebook(text, path), path)


def from_answers(entries: Iterable[Any], questions: Container[str]) -> Submission:
    """A submission of answers and cell records, as JSON has them."""
    actions = tuple(filter(None, (_answer(entry, questions) for entry in entries)))
    work = {
        str(name): packed(text.encode(errors="replace"))
        for action in actions
        if "code" in action.answer
        for name, text in as_mapping(action.answer.get("files")).items()
        if isinstance(text, str)
    }
    return Submission(actions=actions, work=work)


def from_notebook(notebook: Notebook, path: PurePath) -> Submission:
    own = as_mapping(notebook["metadata"].get("lessonrun"))
    require_version(own.get("formatVersion", 1), LESSON_VERSION, path)
    stamps = (found[1] for cell in notebook["cells"] if (found := STAMP.match(cell["source"])))
    submission = Submission(
        cells=tuple(one for cell in notebook["cells"] for one in _cells(cell)),
        lesson_id=_text(own.get("id")),
        released_to=_text(own.get("learner")),
        stamp=_text(own.get("variant")) or next(stamps, None),
        starters=released_starters(notebook),
        files=released_files(notebook),
    )
    if isinstance(own.get("journal"), list):
        submission = _with_entries(submission, parse_entries(own["journal"], path))
        unsure = (Action(type="damaged", question=n, problem=_BEHIND) for n in live_forms(notebook))
        return submission.model_copy(update={"actions": (*(submission.actions or ()), *unsure)})
    if shown := tuple(_shown_answers(notebook)):
        note = (
            "An editor has removed the journal, so each answer is the one shown under its question."
        )
        return submission.model_copy(update={"actions": shown, "notes": (note,)})
    return submission


def with_journal(submission: Submission, data: bytes, path: PurePath) -> Submission:
    """A notebook together with the journal file that lay beside it, if that goes on from it."""
    entries = list(parse_entries(json_lines(data), path))
    carried = {one.entry.id for one in submission.actions or () if one.entry}
    goes_on = carried and carried <= {one.id for one in entries if isinstance(one, Entry)}
    is_theirs = goes_on or (submission.cells is not None and not submission.actions)
    return _with_entries(submission, entries) if is_theirs else submission


def journal_actions(entries: Sequence[Entry | Damaged]) -> Iterator[Action]:
    """What the entries say that the learner did.

    A cell's failed run is left out, and an attempt that was voided is only a draft.
    """
    voided = {name for one in entries if isinstance(one, Entry) for name in one.voids or ()}
    for entry in entries:
        if isinstance(entry, Damaged):
            yield _damaged("An entry of the journal is damaged.", entry.text)
            continue
        result = entry.result or {}
        is_action = entry.type != "ran" or result.get("ran")
        if entry.checkpoint_id and entry.type != "file" and is_action:
            yield Action(
                type="draft" if entry.type == "attempt" and entry.id in voided else entry.type,
                question=entry.checkpoint_id,
                answer={} if entry.type == "ran" else _shallow(entry.answer or {}),
                told=told_status(result),
                told_credit=credit_of(result),
                told_a_guess=bool(result.get("couldNotTell")),
                entry=entry,
            )


def told_status(result: Mapping[str, Any]) -> str | None:
    """Return the status that a learner saw. They are not shown a guess that they failed."""
    is_unsure = result.get("couldNotTell") and not result.get("passed")
    return UNSURE if is_unsure else _text(result.get("status"))


def _with_entries(submission: Submission, found: Iterable[Entry | Damaged]) -> Submission:
    entries = list(found)
    whole = [one for one in entries if isinstance(one, Entry)]
    last = max((one for one in whole if one.type == "hand-in"), key=lambda e: e.at, default=None)
    named = as_mapping(last and last.result).get("onlyInSession")
    return submission.model_copy(
        update={
            "actions": tuple(journal_actions(entries)),
            "work": carried_files(whole),
            "handed_in": max((one.at for one in whole), default=""),
            "only_in_session": tuple(map(str, named)) if isinstance(named, list) else (),
        }
    )


def _answer(entry: Any, questions: Container[str]) -> Action | None:
    # A question is passed by answering it, never by a record that carries its id.
    if (record := _as_record(entry)) and record.checkpoint_id not in questions:
        return Action(type="ran", question=record.checkpoint_id) if record.ran else None
    if isinstance(entry, Garbled):
        return _damaged(entry.reason, entry.text)
    if not isinstance(entry, Mapping):
        if _is_too_deep(entry):
            return _damaged("The answer is nested too deeply.", "")
        return _damaged(f"An answer is an object, not {brief(entry)}.", str(entry))
    answer = _shallow({str(key): value for key, value in entry.items() if key != "checkpointId"})
    if not isinstance(name := entry.get("checkpointId"), str):
        problem = "The answer has no checkpointId to say which question it is for."
        return Action(type="damaged", question="", answer=answer, problem=problem)
    return Action(type="attempt", question=name.strip(), answer=answer)


def _damaged(problem: str, text: str) -> Action:
    named = _NAMED.search(text)
    question = named[1] if named else ""
    return Action(type="damaged", question=question, answer={"input": text}, problem=problem)


def _as_record(entry: Any) -> CellRecord | None:
    if isinstance(entry, Mapping) and "stdout" in entry:
        with suppress(ValidationError):
            return CellRecord.model_validate(entry)
    return entry if isinstance(entry, CellRecord) else None


def _cells(cell: dict[str, Any]) -> Iterator[SubmittedCell]:
    """A notebook's cell, split where cells were merged, without the lines that call a grader."""
    source, old = cell["source"], as_mapping(cell["metadata"].get("nbgrader"))
    tags = (tag for tag in cell["metadata"].get("tags", ()) if tag.startswith(TAG_PREFIX))
    old_id = _text(old.get("grade_id"))
    tagged = next(tags, "").removeprefix(TAG_PREFIX).strip() or (old_id and as_id(old_id))
    if question := split_question(source):
        yield _question_cell(*question)
    elif cell["cell_type"] != "code":
        marker = (tagged if old.get("solution") or not old else None) or split_at_markers(source)[
            0
        ][0]
        yield SubmittedCell(kind="text", source=source, marker=marker, shown=pictures_in(cell))
    elif old.get("grade") and not old.get("solution"):  # A test of nbgrader's. Ours replaces it.
        yield SubmittedCell(kind="question", marker=tagged)
    else:
        parts = split_at_markers(source)
        for number, (marker, code) in enumerate(parts, 1):
            lines = [line for line in code.split("\n") if not _TOOL_LINE.fullmatch(line.rstrip())]
            if "".join(lines).strip():
                yield SubmittedCell(
                    kind="code",
                    source="\n".join(lines),
                    marker=marker or tagged,
                    shown=saved_outputs(cell) if number == len(parts) else (),
                )


@lru_cache(maxsize=256)
def _question_cell(name: str, text: str) -> SubmittedCell:
    """Cached, since a class has the same questions."""
    with suppress(ValueError):
        if "cell" in as_mapping(data := load(text)):
            return SubmittedCell(kind="question", marker=name, source=text)
        spec = spec_from(data, Resolver(lambda checkpoint: None))
        labels, wording = labels_of(spec), wording_of(spec)
        return SubmittedCell(kind="question", marker=name, labels=labels, wording=wording)
    return SubmittedCell(kind="question", marker=name)


def _shown_answers(notebook: Notebook) -> Iterator[Action]:
    """The answers that a hand-in shows under its questions, which outlive its metadata."""
    for cell in notebook["cells"]:
        question, outputs = split_question(cell["source"]), cell.get("outputs")
        for output in outputs if question and isinstance(outputs, list) else ():
            with suppress(TypeError, ValueError, RecursionError):
                text = "".join(as_mapping(output).get("text", ""))
                if question and text.startswith(ANSWER_PREFIX):
                    answer = _shallow(json.loads(text.removeprefix(ANSWER_PREFIX)))
                    yield Action(type="shown", question=question[0], answer=answer)


def credit_of(result: Mapping[str, Any]) -> float | None:
    """The share of the points in a result that the learner was shown."""
    if result.get("status") == "correct":
        return 1
    match result:
        case {"points": int(points) | float(points), "maxPoints": int(most) | float(most)}:
            return points / most if 0 <= points < most else 0
    return 0 if result.get("status") in ("partial", "wrong") else None


def _shallow(answer: Any) -> Any:
    """The answer, or one that no kind can read if it is nested too deeply to store."""
    return {key: [["nested too deeply"]] for key in answer} if _is_too_deep(answer) else answer


def _is_too_deep(value: Any, room: int = _DEEPEST) -> bool:
    inner = value.values() if isinstance(value, Mapping) else value if type(value) is list else ()
    return room < 0 or any(_is_too_deep(item, room - 1) for item in inner)


def _text(value: Any) -> str | None:
    return str(value) if isinstance(value, str | int) and value != "" else None
