"""What stands in for a question in a learner's copy that must not hold its key."""

from typing import Any, Literal

from lessonrun.questions.marks import Broken, Evidence, Mark
from lessonrun.questions.spec import Spec


class Deferred(Spec):
    """Written by `release`: the question's form, and nothing to judge by."""

    default_field = None
    can_be_part = False

    kind: Literal["deferred"]
    feedback: Literal["deferred"] = "deferred"
    form: dict[str, Any]

    @property
    def answer_cell(self) -> str | None:
        return self.form.get("cell")

    def view(self) -> dict[str, Any]:
        return self.form

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        raise Broken("This copy of the lesson has no key for the question. Use the instructor's.")


class Served(Deferred):
    """Written by the class server, which keeps the question's key and hints, and judges it."""

    kind: Literal["served"]  # type: ignore[assignment]
    feedback: Literal["instant", "deferred"]  # type: ignore[assignment]
    hints_kept: int
    is_tested: bool
    """Cases judge its code, so the comments in that do not matter."""

    @property
    def ignores_comments(self) -> bool:
        return self.is_tested
