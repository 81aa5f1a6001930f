"""Point from one question to what the learner gave in another."""

from collections.abc import Iterator, Mapping
from typing import Any

from lessonrun.questions.marks import Evidence
from lessonrun.settings import Settings, Text


class Source(Settings):
    """Something that the learner wrote or picked elsewhere."""

    field: Text
    """Dotted keys into the answer; a key that leads through rows takes from every row."""
    question: Text | None = None
    """An earlier question; by default, the form that this part is in."""

    def texts(self, evidence: Evidence) -> Iterator[str]:
        """Yield each text that the learner gave in this field."""
        result = evidence.results.get(self.question or "")
        fields = evidence.fields if self.question is None else result and result.fields
        yield from _texts_at(fields, self.field.split("."))


def offers_in(view: Mapping[str, Any]) -> list[Source]:
    """List the sources from which a form, or any part of it, takes its options."""
    own = [Source.model_validate(view["offer"])] if view.get("offer") else []
    return own + [source for part in view.get("parts", ()) for source in offers_in(part)]


def _texts_at(value: Any, path: list[str]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _texts_at(item, path)
    elif path and isinstance(value, Mapping):
        yield from _texts_at(value.get(path[0]), path[1:])
    elif isinstance(value, str) and not path:
        yield value
