"""Score a batch of answers, in which one may be the evidence for another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from lessonrun.errors import brief, suggest
from lessonrun.lesson.model import Lesson
from lessonrun.questions.judging import refuse, score
from lessonrun.questions.marks import Evidence
from lessonrun.records.cell import CellRecord
from lessonrun.records.result import JUDGED, Result
from lessonrun.submission.answers_file import Garbled

_DEEPEST = 40


def score_answers(lesson: Lesson, entries: Iterable[Any], given: Evidence) -> list[Result]:
    """A result for each answer, in order. Cell records are evidence, and get no result."""
    ran: set[str] = set()
    results: dict[int, Result] = {}
    answers: dict[str, dict[int, Mapping[str, Any]]] = defaultdict(dict)
    for index, entry in enumerate(entries):
        # A question is passed by answering it, never by a record that carries its id.
        if (record := as_record(entry)) and record.checkpoint_id not in lesson.questions:
            if record.ran:
                ran.add(record.checkpoint_id)
        elif refusal := _refusal(entry, lesson):
            results[index] = refusal
        else:
            answers[entry["checkpointId"].strip()][index] = entry

    # Questions depend only on those above them, so the lesson's order works for any file's.
    judged: dict[str, dict[int, Result]] = {}
    passed: set[str] = set()
    for question in lesson.questions.values():
        own: dict[int, Result] = {}
        for index, answer in answers[question.id].items():
            earlier = {name: _current(found, index) for name, found in judged.items() if found}
            evidence = replace(given, ran=frozenset(ran), passed=frozenset(passed), results=earlier)
            result = results[index] = score(question, answer, evidence, attempts_used=len(own))
            if result.status in JUDGED:
                own[index] = result
        judged[question.id] = own
        if any(result.passed for result in own.values()):
            passed.add(question.id)
    return [results[index] for index in sorted(results)]


def _current(results: dict[int, Result], index: int) -> Result:
    """The last result before `index`, or the last of all if the file is not in order."""
    return results[max((at for at in results if at < index), default=max(results))]


def as_record(entry: Any) -> CellRecord | None:
    if isinstance(entry, Mapping) and "stdout" in entry:
        with suppress(ValidationError):
            return CellRecord.model_validate(entry)
    return entry if isinstance(entry, CellRecord) else None


def _refusal(entry: Any, lesson: Lesson) -> Result | None:
    if isinstance(entry, Garbled):
        return refuse(entry.reason, {"input": entry.text})
    if is_too_deep(entry):
        name = entry.get("checkpointId") if isinstance(entry, Mapping) else None
        return refuse("The answer is nested too deeply.", {"checkpointId": name})
    if not isinstance(entry, Mapping):
        return refuse(f"An answer is an object, not {brief(entry)}.", {"input": str(entry)})
    name = entry.get("checkpointId")
    if not isinstance(name, str):
        return refuse("The answer has no checkpointId to say which question it is for.", entry)
    if any(cell.name == name for cell in lesson.checkpoints):
        return refuse(f"{name!r} is a cell, but this is not a whole cell record.", entry)
    if name.strip() not in lesson.questions:
        advice = suggest(name, lesson.questions)
        return refuse(f"{lesson.id} has no question {brief(name)}. {advice}", entry)
    return None


def is_too_deep(value: Any, room: int = _DEEPEST) -> bool:
    inner = value.values() if isinstance(value, Mapping) else value if type(value) is list else ()
    return room < 0 or any(is_too_deep(item, room - 1) for item in inner)
