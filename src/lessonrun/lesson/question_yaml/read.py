"""Read the YAML of a `%%question` cell, and point to the line of any mistake."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml.nodes import MappingNode, SequenceNode

from lessonrun.digests import digest
from lessonrun.lesson.notebook import as_mapping
from lessonrun.lesson.question_yaml.parse import QuestionMistake, parse, yaml
from lessonrun.lesson.question_yaml.slips import mended, question_slips
from lessonrun.questions.computed import Resolver
from lessonrun.questions.judging import Question
from lessonrun.questions.registry import AnySpec
from lessonrun.questions.spec import Spec
from lessonrun.settings import first_mistake

_NOT_JUDGED_BY = (
    *("title", "prompt", "hints", "explanation"),
    *("attempts", "cell", "starter", "provisional"),
)


def read_question(name: str, text: str, resolver: Resolver) -> Question:
    """Parse and validate a question's YAML, or raise `QuestionMistake`."""
    data = load(text)
    try:
        spec = spec_from(data, resolver)
    except ValidationError as error:
        path, message = first_mistake(error)
        named = (word for word in re.findall(r"\w+", message) if word in as_mapping(data))
        raise _with_slips(text, _line_of(text, path or [*named][:1]), message) from error
    if not spec.prompt.strip():
        raise QuestionMistake(_line_of(text, ()), "the key 'prompt' is missing.")
    version = digest(repr([item for item in data.items() if item[0] not in _NOT_JUDGED_BY]))[:12]
    return Question(name, spec, next(iter(resolver.faults), None), tuple(resolver.sources), version)


def spec_from(data: Any, resolver: Resolver) -> Spec:
    return _adapter().validate_python(data, context=resolver)


def load(text: str) -> Any:
    """Parse a question's YAML as its author meant it. Callers must not change the data."""
    return parse(mended(text))


@cache
def _adapter() -> TypeAdapter[Spec]:
    return TypeAdapter(AnySpec)


def _with_slips(text: str, line: int, message: str) -> QuestionMistake:
    """A slip on the same line is the cause of a mistake, and one elsewhere may be."""
    slips = question_slips(text)
    is_symptom = "unknown key" in message or "valid string" in message
    if cause := next((one for one in slips if one.line == line and is_symptom), None):
        return QuestionMistake(line, cause.message)
    return QuestionMistake(line, " ".join([message, *(f"Also, on {one}" for one in slips[:2])]))


def _line_of(text: str, path: Sequence[int | str]) -> int:
    """The line of the deepest node on `path` that the author wrote."""
    node = yaml().compose(mended(text))
    line: int = node.start_mark.line if node else 0
    for step in path:
        if isinstance(node, MappingNode):
            entry = next((pair for pair in node.value if pair[0].value == str(step)), None)
            if entry is None:
                break
            line, node = entry[0].start_mark.line, entry[1]
        elif isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
    return line + 1
