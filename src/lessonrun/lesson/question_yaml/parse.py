"""Parse YAML as it stands, and say how to mend a line that is not YAML."""

import re
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import ScalarNode

from lessonrun.lesson.seal import SEALED, WrittenFloat, unseal

_MOST_VALUES = 100_000
_MOST_LINES_TRIED = 8
_LINE = re.compile(r"(?P<lead> *(?:- +)*(?:[a-z_][\w-]*: +)?)(?P<text>\S.*?)\s*")
_BRACED_MATHS = re.compile(
    r"(?:(?<=[\[,:] )|(?<=\[))[^\[\]{},:'\"$]*\$[^$]*[{\[][^$]*\$(?<!, \$)[^\[\]{},$]*(?=[,\]}])"
)
"""An item between brackets whose maths has brackets of its own, as in `[$\\frac{1}{2}$, $1$]`."""
_WHY = (
    (r"[%`@*&!|>?,]|- ", "begins with {first}"),
    (r"[\[{'\"]", "begins with {first} and goes on after its partner"),
    (r".*(?:: |:$)", "has a colon"),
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


def yaml() -> YAML:
    parser = YAML(typ="safe", pure=True)
    parser.Constructor = _Constructor
    return parser


@lru_cache(maxsize=256)
def parse(text: str) -> Any:
    """Parse YAML, unsealing it if it is sealed, or raise `ValueError`.

    Callers must not change the data: it is cached, since parsing is slow and most questions are the
    same in every variant.
    """
    try:
        data = yaml().load(text)
        if _count_values(data, _MOST_VALUES) > _MOST_VALUES:
            raise QuestionMistake(1, f"the YAML expands to more than {_MOST_VALUES:,} values.")
    except MarkedYAMLError as error:
        raise _mistake(text, error) from error
    except (YAMLError, RecursionError, TypeError) as error:
        raise QuestionMistake(1, f"not valid YAML: {str(error).splitlines()[0]}.") from error
    return unseal(data[SEALED]) if isinstance(data, dict) and SEALED in data else data


def quoted(text: str) -> str:
    """Put text in single quotes, within which nothing but a quote is special."""
    return "'" + text.replace("'", "''") + "'"


def _mistake(text: str, error: MarkedYAMLError) -> QuestionMistake:
    line, problem = _line(error), " ".join(str(error.problem or error.context).split())
    if "\\t" in problem:
        return QuestionMistake(line, "not valid YAML: a tab. Indent with spaces, not tabs.")
    if "duplicate key" in problem:
        return QuestionMistake(
            line, f"not valid YAML: {problem.partition(' with value')[0]}. Keep one of the two."
        )
    if "double-quoted" in str(error.context) and "escape" in problem:
        advice = "Use single quotes, which keep a backslash as it is."
        return QuestionMistake(line, f"in double quotes a backslash begins an escape. {advice}")
    return _line_that_needs_quotes(text, line) or QuestionMistake(
        line,
        f"not valid YAML: {problem}. Check the indentation and brackets, and put single quotes "
        "around text that has ': ' or ' #', or that begins with a sign such as %, ` or *.",
    )


def _line_that_needs_quotes(text: str, failed_at: int) -> QuestionMistake | None:
    """Find the line which, once quoted, gets the parser further. So the remedy is a proven one."""
    lines = text.split("\n")
    for number in range(min(failed_at, len(lines)), max(0, failed_at - _MOST_LINES_TRIED), -1):
        if not ((found := _LINE.fullmatch(lines[number - 1])) and found["lead"].strip()):
            continue
        why, with_quotes = _with_quotes(found["text"])
        if why is None:
            continue
        mended = found["lead"] + with_quotes
        try:
            yaml().load("\n".join([*lines[: number - 1], mended, *lines[number:]]))
        except MarkedYAMLError as later:
            if _line(later) <= failed_at:
                continue
        except (YAMLError, RecursionError, TypeError):
            continue
        return QuestionMistake(
            number, f"not valid YAML: text that {why} needs quotes. Write {mended.strip()}"
        )
    return None


def _with_quotes(text: str) -> tuple[str | None, str]:
    """Return why a value may need quotes, or None, and the value with them."""
    if re.fullmatch(r"\[.*\]|\{.*\}", text):
        mended = _BRACED_MATHS.sub(lambda item: quoted(item[0]), text)
        return "has brackets within brackets" if mended != text else None, mended
    is_unclosed = text[0] in "[{'\"" and not re.search(r".[\]}'\"].*\w", text)
    why = next((why for pattern, why in _WHY if re.match(pattern, text)), None)
    return why.format(first=text[0]) if why and not is_unclosed else None, quoted(text)


def _line(error: MarkedYAMLError) -> int:
    mark = error.problem_mark or error.context_mark
    return mark.line + 1 if mark else 1


def _count_values(data: Any, most: int) -> int:
    """Count the values in the data, stopping past `most`, since YAML aliases can be endless."""
    count, pending = 0, [data]
    while pending and count <= most:
        value = pending.pop()
        count += 1
        if isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
    return count
