"""The texts of a question that its author wrote for learners to read. They are Markdown."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from lessonrun.questions.respelling import texts_in
from lessonrun.questions.spec import Spec

_NOT_MARKDOWN = frozenset(
    {"kind", "id", "field", "cell", "starter", "samples", "derived", "require", "requires", "pool"}
    | {"answer", "value", "pattern", "also", "unit", "seed", "variables", "positive", "whole"}
    | {"run", "test", "expect", "prints", "plot", "raises", "input", "solved"}
    | {"examples", "counter_examples", "marked", "mentions", "rivals", "synonyms", "scorer"}
)


def authored_texts(spec: Spec) -> list[str]:
    """List them all, with those that only a marker or a graded learner sees."""
    return list(dict.fromkeys(_texts(spec, _NOT_MARKDOWN)))


def released_texts(spec: Spec) -> list[str]:
    """List those that a learner's copy holds."""
    if spec.withholds_verdict:
        return [*texts_in(spec.view()), *spec.hints]
    return list(_texts(spec, _NOT_MARKDOWN | {"guide"}))


def _texts(value: Any, leaving_out: Collection[str]) -> Iterator[str]:
    if isinstance(value, BaseModel):
        is_hidden = getattr(value, "hidden", False) is True
        value = [] if is_hidden else [item for key, item in value if key not in leaving_out]
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item, leaving_out)
