"""Play a role-play one turn at a time. The conversation so far is the question's answer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lessonrun.questions.kinds.roleplay.kind import Roleplay
from lessonrun.questions.kinds.roleplay.voice import voiced
from lessonrun.questions.marks import Evidence, require_text

LEARNER = "You"
UNSENT = "unsent"
"""The field of an answer that holds what is typed in the box."""


def is_over(answer: Mapping[str, Any]) -> bool:
    return answer.get("endedReason") not in (None, "connection")


def turns_in(answer: Mapping[str, Any], field: str | None) -> list[Any]:
    turns = answer.get(field or "transcript")
    return turns if isinstance(turns, list) else []


def after_turn(
    spec: Roleplay, answer: Mapping[str, Any], text: str, evidence: Evidence
) -> dict[str, Any]:
    """Return the answer with a turn and its reply added. May raise `Unreadable` or `Broken`."""
    turns = turns_in(answer, field := spec.answer_field or "transcript")
    talk = spec.replay(turns, replace(evidence, fields={}))
    exchange = talk.hear(require_text(text))
    reply = {
        "speaker": spec.persona.name,
        "text": voiced(spec, exchange),
        "sentiment": exchange.sentiment,
    }
    ending = {"endedReason": talk.ending} if talk.ending else {}
    return {field: [*turns, {"speaker": LEARNER, "text": text}, reply], **ending}
