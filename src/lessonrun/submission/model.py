"""What is taken from a learner's file: its cells and its answers, and none of its verdicts."""

from base64 import b64decode
from typing import Any, Literal

from pydantic import Field

from lessonrun.digests import digest
from lessonrun.records.formats import Document
from lessonrun.records.journal import Entry
from lessonrun.records.shown import Shown


class SubmittedCell(Document):
    kind: Literal["code", "text", "question"]
    source: str = ""
    """For a question, its YAML if it is answered in a cell."""
    marker: str | None = None
    """The id that it claims."""
    labels: tuple[str, ...] = ()
    """For a question, its options and the like as the learner saw them."""
    wording: tuple[str, ...] = ()
    """For a question, all that its form said."""
    shown: tuple[Shown, ...] = ()
    """For code, its saved outputs. For text, the pictures that are attached to it."""


class Action(Document):
    """Something that the learner did: an entry of their journal, or a line of their answers."""

    type: Literal["draft", "attempt", "hint", "ran", "hand-in", "shown", "damaged"]
    """`shown` is an answer found under its question, and `damaged` is what could not be read."""
    question: str
    answer: dict[str, Any] = Field(default_factory=dict)
    told: str | None = None
    """The status that the learner saw. It earns nothing."""
    told_credit: float | None = None
    """The share of the points that they saw."""
    told_a_guess: bool = False
    """They were told that the prose scorer could not tell."""
    problem: str | None = None
    """Why it is `damaged`."""
    entry: Entry | None = Field(default=None, exclude=True, repr=False)


class OwnFile(Document):
    """A file that the learner wrote: its text, or else its bytes."""

    text: str | None = None
    base64: str | None = None

    @property
    def data(self) -> bytes:
        return b64decode(self.base64 or "") if self.text is None else self.text.encode()


class Submission(Document):
    cells: tuple[SubmittedCell, ...] | None = None
    """None for a file of answers."""
    actions: tuple[Action, ...] | None = None
    """None for a notebook that has no journal."""
    lesson_id: str | None = None
    released_to: str | None = None
    stamp: str | None = None
    """The stamp of its variant."""
    handed_in: str = ""
    """The time of its journal's last entry."""
    only_in_session: tuple[str, ...] = ()
    """The questions whose code used a name that the learner's kernel had, and no cell defined."""
    starters: dict[str, str] = Field(default_factory=dict)
    """The answer cells as they were released, by checkpoint."""
    files: dict[str, str] = Field(default_factory=dict)
    """The digest of each file that was released with it."""
    work: dict[str, OwnFile] = Field(default_factory=dict)
    """The files that they wrote, by path from the notebook's folder."""
    notes: tuple[str, ...] = ()

    def digest(self) -> str:
        """Equal for two submissions of the same work.

        Gradebooks store these, so it covers only what format 1 first held, and any `work`.
        """
        newer: Any = {
            **dict.fromkeys(("only_in_session", "starters", "files"), True),
            "actions": {"__all__": {"told_credit", "problem"}},
            "cells": {"__all__": {"labels", "wording", "shown"}},
        }
        data = self.model_dump(exclude=newer | ({} if self.work else {"work": True}))
        for cell in data["cells"] or ():
            cell["source"] = "" if cell["kind"] == "question" else cell["source"]
        return digest(data)
