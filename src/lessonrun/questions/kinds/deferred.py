"""What stands in for a question in a learner's copy that must not hold its key."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal

from lessonrun.numbers.answer import read_answer
from lessonrun.numbers.parse import UnreadableNumber, read_number
from lessonrun.numbers.prompt import Prompt
from lessonrun.questions.marks import Broken, Evidence, Mark, Unreadable
from lessonrun.questions.options import as_list, pick
from lessonrun.questions.spec import Spec

_NO_KEY = Decimal(0)
"""No reading is nearer to it than another."""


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


def require_readable(view: Mapping[str, Any], value: Any) -> None:
    """Raise `Unreadable` if the answer has an unreadable number or unit, or an unknown option.

    This needs no key, so the learner finds out now, and not when the work is graded.
    """
    if view["kind"] == "number" and isinstance(value, str) and value.strip():
        try:
            read_number(value, view["decimal"])
            if unit := view.get("unit"):  # Without one, what may be written depends on the key.
                prompt = Prompt(f"{view.get('title') or ''}. {view['prompt']}")
                read_answer(value, _NO_KEY, unit, prompt, view["decimal"])
        except UnreadableNumber as error:
            raise Unreadable(str(error)) from error
    if view["kind"] == "choice":
        labels = [(one[key], one) for one in view["options"] for key in ("name", "text")]
        for given in as_list(value):
            pick(given, labels, "options")
    for row in value if isinstance(value, list) else [value]:
        for part in view.get("parts", ()) if isinstance(row, Mapping) else ():
            require_readable(part, row.get(part["name"]))
