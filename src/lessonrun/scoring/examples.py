"""An instructor's marks, as examples for the scorers to learn from."""

import json
from collections import defaultdict
from collections.abc import Iterable

from lessonrun.questions.marks import Example
from lessonrun.questions.spec import Spec
from lessonrun.records.grade import Override

_MOST = 500
"""Learning takes the cube of the number of examples, and gains little past this."""


class Examples:
    def __init__(self, history: Iterable[Override] = ()) -> None:
        history = list(history)
        taught = {(one.learner, one.question) for one in history if one.teaches}
        self._latest = {
            one.question: one.id for one in history if (one.learner, one.question) in taught
        }
        self._marked: dict[str, dict[str, Override]] = defaultdict(dict)
        for override in standing_overrides(history).values():
            if override.teaches and override.answer and override.max_points:
                self._marked[override.question][json.dumps(override.answer)] = override
        self._taught: dict[str, tuple[Spec, Spec]] = {}

    def latest(self, question: str, spec: Spec) -> int:
        """The id of the last override that bears on what the question has learned, or else 0."""
        return 0 if self.teach(question, spec) is spec else self._latest[question]

    def teach(self, question: str, spec: Spec) -> Spec:
        known = self._taught.get(question)
        if known is None or known[0] is not spec:
            marked = sorted(self._marked.get(question, {}).values(), key=lambda one: one.id)
            field = spec.answer_field
            examples = [
                Example(
                    one.answer.get(field) if field else one.answer,
                    min(1, (one.points or 0) / one.max_points),
                    one.met,
                )
                for one in marked[-_MOST:]
            ]
            self._taught[question] = known = spec, spec.taught(examples) if examples else spec
        return known[1]


def standing_overrides(history: Iterable[Override]) -> dict[tuple[str, str], Override]:
    """By learner and question, the latest, unless it withdraws the others."""
    latest = {(override.learner, override.question): override for override in history}
    return {place: override for place, override in latest.items() if override.points is not None}
