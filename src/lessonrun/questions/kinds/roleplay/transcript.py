"""Read a role-play's transcript, as a list of turns or as `[Speaker]: text` lines."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from lessonrun.plain import label_key
from lessonrun.questions.marks import Unreadable, require_text

_SPEAKER = re.compile(r"^[ \t]*\[([^\]\n]{1,60})\]:[ \t]*", re.MULTILINE)
_FOOTER = re.compile(r"^Final Sentiment:.*?(\(ended: connection\))?\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Said:
    """One of the learner's turns."""

    text: str
    cut: bool = False
    """The connection broke before it was heard, so it is not scored."""


def learner_turns(transcript: Any, persona: str, *, ended_on_connection: bool) -> list[Said]:
    """Extract the learner's turns. The persona's are left out, since a replay makes them again."""
    entries = _lines(transcript) if isinstance(transcript, str) else transcript
    if not isinstance(entries, list):
        raise Unreadable("The transcript must be text, or a list of turns.")
    turns: list[Said] = []
    for entry in entries:
        turn = entry if isinstance(entry, Mapping) else {"text": entry}
        if label_key(str(turn.get("speaker"))) != label_key(persona):
            text = require_text(turn.get("text"))
            turns += [Said(text, turn.get("cut") is True)] if text.strip() else []
        elif turn.get("cut") is True and turns:
            turns[-1] = replace(turns[-1], cut=True)
    if ended_on_connection and turns and not any(turn.cut for turn in turns[-1:]):
        turns[-1] = replace(turns[-1], cut=True)
    return turns


def _lines(text: str) -> list[dict[str, Any]]:
    preamble, *parts = _SPEAKER.split(text)
    if preamble.strip():
        raise Unreadable("Start each turn of the transcript with its speaker, as in `[You]: ...`.")
    return [
        {
            "speaker": speaker,
            "text": _FOOTER.sub("", said).strip(),
            "cut": any(footer[1] for footer in _FOOTER.finditer(said)),
        }
        for speaker, said in zip(parts[::2], parts[1::2], strict=True)
    ]
