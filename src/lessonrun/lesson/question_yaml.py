"""Read the YAML of a `%%question` cell, and point to the line of any mistake."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from lessonrun.digests import digest
from lessonrun.lesson.notebook import as_mapping
from lessonrun.lesson.seal import SEALED, WrittenFloat, unseal
from lessonrun.questions.computed import Resolver
from lessonrun.questions.judging import Question
from lessonrun.questions.registry import AnySpec
from lessonrun.questions.spec import Spec
from lessonrun.settings import first_mistake

_MOST_VALUES = 100_000
_NOT_JUDGED_BY = (
    *("title", "prompt", "hints", "explanation"),
    *("attempts", "cell", "starter", "provisional"),
)


class QuestionMistake(ValueError):
    """An author's mistake in a question's YAML, with its line in the cell."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"line {line}: {message}")
        self.line = line
        self.message = message


class _Constructor(SafeConstructor):
    def written_float(self, node: ScalarNode) -> float:
        return WrittenFloat.of(self.construct_yaml_float(node), node.value)


_Constructor.add_constructor("tag:yaml.org,2002:float", _Constructor.written_float)
for _tag in ("timestamp", "value"):  # A date, or a lone `=`, is text like any other.
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _Constructor.construct_yaml_str)


def read_question(name: str, text: str, resolver: Resolver) -> Question:
    """Parse and validate a question's YAML, or raise `QuestionMistake`."""
    data = load(text)
    try:
        spec = spec_from(data, resolver)
    except ValidationError as error:
        path, message = first_mistake(error)
        named = (word for word in re.findall(r"\w+", message) if word in as_mapping(data))
        raise QuestionMistake(_line_of(text, path or [*named][:1]), message) from error
    if not spec.prompt.strip():
        raise QuestionMistake(_line_of(text, ()), "the key 'prompt' is missing.")
    version = digest(repr([item for item in data.items() if item[0] not in _NOT_JUDGED_BY]))[:12]
    return Question(name, spec, next(iter(resolver.faults), None), tuple(resolver.sources), version)


def spec_from(data: Any, resolver: Resolver) -> Spec:
    return _adapter().validate_python(data, context=resolver)


@lru_cache(maxsize=256)
def load(text: str) -> Any:
    """Parse a question's YAML, unsealing it if it is sealed.

    Callers must not change the data: it is cached, since parsing is slow and most questions are the
    same in every variant.
    """
    try:
        data = _yaml().load(text)
        if _count_values(data, _MOST_VALUES) > _MOST_VALUES:
            raise QuestionMistake(1, f"the YAML expands to more than {_MOST_VALUES:,} values.")
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        problem = " ".join(str(error.problem or error.context).split())
        message = f"not valid YAML: {problem}.{_remedy(problem)}"
        raise QuestionMistake(mark.line + 1 if mark else 1, message) from error
    except (YAMLError, RecursionError, TypeError) as error:
        raise QuestionMistake(1, f"not valid YAML: {str(error).splitlines()[0]}.") from error
    return unseal(data[SEALED]) if isinstance(data, dict) and SEALED in data else data


def _yaml() -> YAML:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    return yaml


@cache
def _adapter() -> TypeAdapter[Spec]:
    return TypeAdapter(AnySpec)


def _remedy(problem: str) -> str:
    if "\\t" in problem:
        return " Indent with spaces, not tabs."
    if "duplicate key" in problem:
        return " Keep one of the two."
    return " Check the indentation and brackets, and put text that has ': ' or ' #' in quotes."


def _count_values(data: Any, most: int) -> int:
    """Count the values in the data, stopping past `most`, since YAML aliases can be endless."""
    count, pending = 0, [data]
    while pending and count <= most:
        value = pending.pop()
        count += 1
        if isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
    return count


def _line_of(text: str, path: Sequence[int | str]) -> int:
    """The line of the deepest node on `path` that the author wrote."""
    node = _yaml().compose(text)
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
