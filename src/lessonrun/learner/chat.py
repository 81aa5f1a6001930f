"""A role-play, one turn at a time. Its transcript is the question's draft."""

from dataclasses import replace
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.learner.answer_cells import AnswerCells, NeedsKernel
from lessonrun.learner.workbook import Workbook
from lessonrun.questions.kinds.roleplay.kind import Roleplay
from lessonrun.questions.kinds.roleplay.voice import voiced
from lessonrun.questions.marks import Broken, Unreadable, require_text

LEARNER = "You"


def say(book: Workbook[AnswerCells], name: str, spec: Roleplay, text: str) -> None:
    progress = book.progress()
    if book.attempts_left(name) == 0:
        raise LessonrunError("No attempts are left.")
    answer = progress.answer(name)
    field = spec.answer_field or "transcript"
    if answer.get("endedReason") not in (None, "connection"):
        raise LessonrunError("This conversation is over.")
    # Until the reply is in the journal too, the turn stays in the box, ready to be sent again.
    book.draft(name, answer | {"unsent": text})
    turns = answer.get(field) if isinstance(answer.get(field), list) else []
    try:
        talk = spec.replay(turns, replace(progress.evidence(), fields={}))
        exchange = talk.hear(require_text(text))
    except Unreadable as error:
        raise LessonrunError(str(error)) from error
    except Broken as error:
        raise NeedsKernel(f"{error} Nothing is lost: send it again later.") from error
    reply = {
        "speaker": spec.persona.name,
        "text": voiced(spec, exchange),
        "sentiment": exchange.sentiment,
    }
    now: dict[str, Any] = {field: [*(turns or ()), {"speaker": LEARNER, "text": text}, reply]}
    if talk.ending:
        book.submit(name, now | {"endedReason": talk.ending})
    else:
        book.draft(name, now)
