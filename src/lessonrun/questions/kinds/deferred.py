"""What stands in for a question in a learner's copy that must not hold its key."""

from typing import Any, Literal

from lessonrun.questions.marks import Broken, Evidence, Mark
from lessonrun.questions.spec import Spec


class Keyless(Spec):
    """A question's form, and nothing to judge by."""

    default_field = None
    can_be_part = False

    form: dict[str, Any]

    @property
    def answer_cell(self) -> str | None:
        return self.form.get("cell")

    def view(self) -> dict[str, Any]:
        return self.form

    def judge(self, value: Any, evidence: Evidence) -> Mark:
        raise Broken("This copy of the lesson has no key for the question. Use the instructor's.")


class Deferred(Keyless):
    """Written by `release`, for a question that is marked later."""

    kind: Literal["deferred"]
    feedback: Literal["deferred"] = "deferred"


class Served(Keyless):
    """Written by the class server, which keeps the question's key and hints, and judges it."""

    kind: Literal["served"]
    hints_kept: int
    is_tested: bool
    """Cases judge its code, so the comments in that do not matter."""

    @property
    def ignores_comments(self) -> bool:
        return self.is_tested
