"""Answering without a form."""

import json
from collections.abc import Mapping
from typing import Any

from lessonrun.learner.handing_in import last_hand_in
from lessonrun.learner.overview import Book
from lessonrun.learner.served import ServedWorkbook
from lessonrun.questions.kinds.roleplay.turns import is_over, turns_in
from lessonrun.submission.attempts import QUEUED


def submit(book: Book, name: str, value: Any, fields: Mapping[str, Any]) -> None:
    spec = book.question(name).spec
    if value is not None:
        is_part = spec.answer_field is None and not isinstance(value, Mapping)
        fields = {**({"value": value} if is_part else spec.answer_from(value)), **fields}
    if book.is_conversation(name) and isinstance(value, str):
        _converse(book, name, value)
        return
    answer = json.loads(json.dumps(fields, default=_plain))
    result = book.submit(name, answer)
    while result["status"] == QUEUED and isinstance(book, ServedWorkbook):
        if book.courier.trouble:
            break
        result = book.submit(name, answer)  # It is not sent twice.
    _print(result)
    if isinstance(book, ServedWorkbook) and book.is_waiting(name):
        print(book.courier.trouble)


def say_what_was_handed_in(book: Book) -> bool:
    """Print the receipt, or why there is none. Return False if there is no class server."""
    if not (isinstance(book, ServedWorkbook) and (last := last_hand_in(book))):
        return False
    if last["receipt"]:
        print(f"Handed in. Your receipt is {last['receipt']}. {last['remark']}".strip())
    else:
        print(f"Not handed in yet. {book.courier.trouble} It is sent as soon as it can be.")
    return True


def _converse(book: Book, name: str, text: str) -> None:
    """A string is one turn. After an ending, it opens a new conversation."""
    if is_over(book.progress().answer(name)):
        book.draft(name, {})
    book.say(name, text)
    progress = book.progress()
    reply = turns_in(progress.answer(name), book.question(name).spec.answer_field)[-1]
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
