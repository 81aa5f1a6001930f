"""Find where YAML reads a cell otherwise than its author meant, and mend what is plain."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from lessonrun.lesson.question_yaml.labels import label_slips, misread
from lessonrun.lesson.question_yaml.nodes import Slip, Typed, is_plain, items, slip, type_of
from lessonrun.lesson.question_yaml.parse import quoted
from lessonrun.render.maths import find_maths, is_command

_PROSE = {
    *("prompt", "title", "hints", "explanation", "feedback", "otherwise", "guide", "description"),
    *("opening", "replies", "met", "unmet", "examples", "counter_examples"),
}
_LABELS = {"options", "text", "name", "also"}
_CODE = {"run", "assert", "expect", "prints", "input", "starter", "right", "wrong"}
_MAY_NEED_MENDING = re.compile(
    r' #\d|"[^"]*\\|(?i:true|false)(?<!true)(?<!false)|(?i:null)|~|\b0[\dxob]|\d_\d|[+]\d|-0\b'
    r"|\w,\w"
)
_SETTING = re.compile(
    r"\n +(answer|points|attempts|hints|options|unit|tolerance|feedback|explanation|samples):"
    r"(?: [^\n]*)?\s*\Z"
)
_BACKSLASH = re.compile(
    r'\\(?:\\(?=[A-Za-z])|["\n]|u[0-9a-f]{4}|x[0-9a-f]{2}|(?<=\$\$\\)n|([A-Za-z]+|.))'
)
_PAIRS = (("(", ")"), ("{", "}"))


def mended(text: str) -> str:
    """Rewrite the stretches whose meaning is plain, so that YAML keeps them. No line moves."""
    if text.lstrip().startswith("sealed:") or not _MAY_NEED_MENDING.search(text):
        return text
    reached = len(text)
    for start, end, typed in sorted({one.mend for one in _every(text) if one.mend}, reverse=True):
        if end <= reached:
            text, reached = text[:start] + typed + text[end:], start
    return text


def question_slips(text: str) -> list[Slip]:
    """The slips that are left for the author to settle."""
    return [one for one in _every(text) if not one.mend]


def variant_slips(text: str) -> list[Slip]:
    """Every slip in a `%%variant` cell. None is mended, since released keys rest on its values."""
    typed = Typed.of(text)
    found = list(_every(text))
    for _, node in typed.nodes():
        if type_of(node) == "int" and re.match(r"0\d", node.value):
            found.append(_leading_zero(typed, node))
    return sorted(found, key=lambda one: one.line)


@lru_cache(maxsize=256)
def _every(text: str) -> tuple[Slip, ...]:
    typed = Typed.of(text)
    found = list(label_slips(typed))
    for key, node in typed.nodes():
        if isinstance(node, ScalarNode):
            found += _in_scalar(typed, key, node)
        elif getattr(node, "flow_style", False):
            found += _split_at_commas(typed, key, node)
    return tuple(sorted(dict.fromkeys(found), key=lambda one: one.line))


def _in_scalar(typed: Typed, key: str, node: ScalarNode) -> Iterator[Slip]:
    source = typed.source(node)
    if node.style == '"':
        yield from _backslashes(key, node, source)
    elif is_plain(node) and (lost := _lost_beginning(typed, node)):
        yield slip(node, f"text that begins with {lost[0]} needs quotes. Write {quoted(lost)}.")
    elif is_plain(node) and key in _PROSE | _LABELS:
        yield from _comment(typed, key, node)
    elif key == "expect" and type_of(node) == "int" and re.match(r"0\d", node.value):
        yield _leading_zero(typed, node)
    if node.style == "|" and key in _PROSE and (setting := _SETTING.search(source)):
        line = node.start_mark.line + source[: setting.start()].count("\n") + 2
        yield Slip(line, f"{setting[1]}: is indented, and so is part of the {key}. Move it left.")
    elif node.style != "|" and (joined := re.search(r"\n *(- |```)", source)):
        line = node.start_mark.line + source[: joined.start()].count("\n") + 2
        remedy = f"To keep the lines apart, begin with `{key}: |`."
        if joined[1] == "- " and re.search(r"- +\Z", typed.text[: node.start_mark.index]):
            remedy = "If it is another item, line its dash up with the others."
        yield Slip(line, f"this line is joined to the one above it. {remedy}")


def _lost_beginning(typed: Typed, node: ScalarNode) -> str | None:
    """The text, if YAML took its start for a comment, a tag or an anchor that nothing uses."""
    line = typed.text[node.start_mark.index :].partition("\n")[0].strip()
    is_unused = line[:1] == "&" and f"*{line.split()[0][1:]}" not in typed.text
    is_comment = not node.value and re.match(r"#\S", line)
    return line if is_unused or is_comment or line.startswith("! ") else None


def _leading_zero(typed: Typed, node: Node) -> Slip:
    read = misread(typed, node)
    return slip(node, f"{node.value} is read as {read}. If it is text, write {quoted(node.value)}.")


def _comment(typed: Typed, key: str, node: ScalarNode) -> Iterator[Slip]:
    """A `#` after a space ends the text. `#3` is plainly text, and after two spaces a remark."""
    rest = re.match(r" ?(#.*?) *$", typed.text[node.end_mark.index :], re.MULTILINE)
    if rest is None or not node.value:
        return
    ends_a_sentence = node.value[-1] in ".?!"
    if rest[1][1:2] in ("", " ") and (ends_a_sentence or key in _LABELS):
        return
    whole = f"{node.value} {rest[1]}"
    is_text = rest[1][1:2].isdigit() and key in _PROSE and not ends_a_sentence
    is_text &= typed.source(node) == node.value and not re.search(r"[\]}],?$|  #", rest[1])
    message = (
        f"the text ends at {rest[1][:20]!r}, since ' #' begins a comment. If it is text, write "
        f"{quoted(whole)}; if it is a comment, put two spaces before it."
    )
    line = node.end_mark.line + 1
    mend = node.start_mark.index, node.end_mark.index + rest.end(), quoted(whole)
    yield Slip(line, message, mend if is_text else None)


def _backslashes(key: str, node: ScalarNode, source: str) -> Iterator[Slip]:
    """In double quotes, `\\theta` is a tab and `heta`. Within maths it is plainly LaTeX."""
    if key in _CODE:
        return
    kept = source
    for formula in reversed(list(find_maths(source))):
        latex = source[formula.start : formula.end]
        if any(_is_latex(found[1]) for found in _BACKSLASH.finditer(latex)):
            doubled = _BACKSLASH.sub(_as_typed, latex)
            kept = kept[: formula.start] + doubled + kept[formula.end :]
    remedy = "Use single quotes, which keep a backslash as it is."
    if kept != source:
        yield slip(node, f"in double quotes a backslash begins an escape. {remedy}", kept)
    for word in re.findall(r"\\(?:\\|([A-Za-z]+))", kept):
        is_path = word and re.search(rf"[A-Z]:\\{word}", kept)
        if word and word[0] not in "uUx" and (word[0] not in "nt" or is_path or is_command(word)):
            yield slip(node, f"in double quotes, \\{word} begins with an escape. {remedy}")
            return


def _is_latex(word: str | None) -> bool:
    return bool(word) and word != "\\" and (str(word)[0] not in "nt" or is_command(str(word)))


def _as_typed(escape: re.Match[str]) -> str:
    """Double the backslashes of LaTeX, and leave a true escape such as a new line."""
    if escape[1] == "\\":
        return "\\" * 4
    return f"\\{escape[0]}" if _is_latex(escape[1]) else escape[0]


def _split_at_commas(typed: Typed, key: str, node: Node) -> Iterator[Slip]:
    """Between brackets a comma ends the text, even within parentheses or a sentence."""
    pairs = node.value if isinstance(node, MappingNode) else []
    stray = [(one[1], two[0]) for one, two in pairwise(pairs) if not typed.source(two[1])]
    neighbours = [pair for pair in pairwise(items(node)) if all(map(is_plain, pair))]
    split = [pair for pair in neighbours if _is_cut_short(key, pair[0].value, pair[1].value)]
    for left, right in [*stray, *split][:1]:
        whole = typed.source(left, right)
        yield slip(
            left,
            f"{whole} is split at its comma, since a comma between brackets starts another item. "
            "If it is one text, put single quotes around it.",
        )


def _is_cut_short(key: str, left: str, right: str) -> bool:
    if any(left.count(a) > left.count(b) and b in right for a, b in _PAIRS):
        return True
    if left.startswith("$") and left.count("$") == right.count("$") == 1 and right.endswith("$"):
        return True
    is_sentence = left[:1].isupper() and left[-1] not in ".!?" and right[:1].islower()
    return key in _PROSE and is_sentence
