"""The `manual` kind."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

from lessonrun.questions.cell_answer import CellAnswer
from lessonrun.questions.marks import Evidence, Mark, note, require_text
from lessonrun.settings import Text


class Manual(CellAnswer):
    """Text, or the code in a cell, which only a person can mark."""

    marked_by_hand: ClassVar[bool] = True

    kind: Literal["manual"]
    feedback: Literal["deferred"] = "deferred"
    cell: Text | None = None
    """The checkpoint in which the learner answers. Without one, the form has a text box."""
    guide: Text | None = None
    """A model answer or a marking scheme, for the marker alone."""
    task: bool = False
    """The work may be anywhere in the notebook, so a blank answer goes to the marker too."""

    @property
    def answer_field(self) -> str:
        return self.field or ("code" if self.cell else "answer")

    def view(self) -> dict[str, Any]:
        box = {"kind": "written", "words": {"min": 0, "max": None}}
        return super().view() | ({"kind": "code", "cell": self.cell} if self.cell else box)

    def idle_settings(self) -> Iterator[str]:
        if self.explanation:
            yield "explanation is never shown, since a person marks the answer. Use guide."
        if self.samples.right or self.samples.wrong:
            yield "samples prove nothing, since a person marks the answer."

    def is_blank(self, value: Any) -> bool:
        return not self.task and super().is_blank(value)

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        waiting = note("warning", "Not marked yet", "Your instructor marks this one.")
        text = require_text("" if value is None else value)
        return Mark("incomplete", feedback=(waiting,), value=text, doubtful=True, unmarked=True)
