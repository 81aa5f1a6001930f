"""Answering without a form."""

import json
from collections.abc import Mapping
from typing import Any

from lessonrun.learner import chat
from lessonrun.learner.overview import Book
from lessonrun.questions.kinds.roleplay.kind import Roleplay


def submit(book: Book, name: str, value: Any, fields: Mapping[str, Any]) -> None:
    spec = book.question(name).spec
    if value is not None:
        is_part = spec.answer_field is None and not isinstance(value, Mapping)
        fields = {**({"value": value} if is_part else spec.answer_from(value)), **fields}
    if isinstance(spec, Roleplay) and isinstance(value, str):
        _converse(book, name, spec, value)
    else:
        _print(book.submit(name, json.loads(json.dumps(fields, default=_plain))))


def _converse(book: Book, name: str, spec: Roleplay, text: str) -> None:
    """A string is one turn. After an ending, it opens a new conversation."""
    if book.progress().answer(name).get("endedReason") not in (None, "connection"):
        book.draft(name, {})
    chat.say(book, name, spec, text)
    progress = book.progress()
    reply = progress.answer(name)[spec.answer_field or "transcript"][-1]
    print(f"{reply['speaker']}: {reply['text']} (sentiment {reply['sentiment']})")
    if progress.answer(name).get("endedReason"):
        _print(progress.verdict(name))


def _print(result: Mapping[str, Any]) -> None:
    has_points = result.get("points") is not None
    points = f": {round(result['points'], 2):g} of {result['maxPoints']:g}" if has_points else ""
    provisional = " (provisional)" if has_points and result.get("needsReview") else ""
    print(result["status"].capitalize() + points + provisional)
    for remark in result["aiFeedback"]:
        print(f"- {remark['title']}: {remark['text']}")


def _plain(value: Any) -> Any:
    """NumPy's and pandas' values as JSON's."""
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if hasattr(value, "tolist") else str(value)
