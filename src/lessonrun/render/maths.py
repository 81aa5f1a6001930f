"""Find the LaTeX in Markdown, and typeset it as MathML, which needs no script."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape, unescape
from typing import NamedTuple
from xml.etree import ElementTree

CODE = (
    r"^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t>]*(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`+)(?!`)(?:(?!\n\n).)+?(?<!`)(?P=ticks)(?!`)"
)
"""A fenced block or a span of code, for a pattern with the flags `ms`."""

_WITHIN = r"(?:(?!\n\n)(?:\\.|[^\\$`])){1,2000}?"
_MATHS = re.compile(
    rf"{CODE}"
    r"|\$\$(?P<display>(?:\\.|[^\\$]|\$(?!\$)){1,20000}?)\$\$"
    r"|(?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.{0,20000}?\\end\{(?P=name)\})"
    rf"|\\\\?\((?P<round>{_WITHIN})\\\\?\)"
    rf"|\\\\?\[(?P<square>(?=[^\]]*[\\^_=][^\]]){_WITHIN})\\\\?\]"
    r"|\\."
    # "$5 and $10" is money, but "$ x^2 $" is maths, as it is in Jupyter.
    rf"|\$(?P<tight>(?!\s){_WITHIN}(?<!\s))\$(?!\d)"
    rf"|\$(?P<loose>(?=[^$]*[\\^_=]| *[a-zA-Z] *\$)(?!\d[\d,.]* [a-z]{{2}}){_WITHIN})\$(?!\d)",
    re.MULTILINE | re.DOTALL,
)
_COLUMNS = re.compile(r"(?<=\w\w)\$[a-zA-Z][^$\\]*\w\w\$[a-zA-Z]")
"""R's `df$x + df$y`."""
_IS_BLOCK = {"display": True, "environment": True, "square": True}
_IS_BLOCK |= {"round": False, "tight": False, "loose": False}
_FUNCTION = r"\\(?:(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|ln|log|exp)(?![a-zA-Z])"
_RESPELLINGS = (
    (r"\\(?:label\{[^{}]*\}|nonumber\b|notag\b)", ""),
    (r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}"),
    (r"\\(?:begin|end)\{(?:equation\*?|displaymath)\}", ""),
    (r"(\\begin\{align(?:ed)?at\*?\})\{\d+\}", r"\1"),
    (r"\\(begin|end)\{(?:align(?:ed)?(?:at)?|flalign)\*?\}", r"\\\1{align*}"),
    (r"\\(begin|end)\{(?:gather(?:ed)?|multline)\*?\}", r"\\\1{matrix}"),
    (r"\\begin\{eqnarray\*?\}", r"\\begin{array}{rcl}"),
    (r"\\end\{eqnarray\*?\}", r"\\end{array}"),
    # The library leaves no space round a function's name, as in `mg\sin\theta`.
    (rf"({_FUNCTION})(?= *(?:[\w]|\\(?!left|limits)[a-z]))(?!_)", r"\1\\,"),
    (rf"(?<=[\w)]) *(?={_FUNCTION})", r"\\,"),
)
_CHEMISTRY = re.compile(r"\\ce\{((?:[^{}]|\{[^{}]*\})*)\}")
_IN_CHEMISTRY = (
    (r"<=>", r"\\rightleftharpoons "),
    (r"->", r"\\rightarrow "),
    (r"(?<=[A-Za-z)\]])(\d+)", r"_{\1}"),
    (r"\^(\d*[-+]|\d+)|(?<=[\w)\]}])([-+])(?![\w\\])(?!\})", r"^{\1\2}"),
    (r"(?<![\\A-Za-z])[A-Za-z]+", r"\\text{\g<0>}"),
    (r"(?<!\S)\^", r"{}^"),
)
_UNKNOWN = re.compile(r"<mi[^>]*>(\\[a-zA-Z]+)</mi>")


class Formula(NamedTuple):
    start: int
    end: int
    latex: str
    is_block: bool


def find_maths(text: str) -> Iterator[Formula]:
    for found in _MATHS.finditer(text):
        for group, is_block in _IS_BLOCK.items():
            if found[group] and not _COLUMNS.match(text, found.start()):
                latex = re.sub(r"(?m)^[ \t]*> ", "", found[group]) if is_block else found[group]
                yield Formula(found.start(), found.end(), latex, is_block)


@lru_cache(maxsize=2048)
def typeset(latex: str, *, is_block: bool = False) -> str:
    """Return MathML, or the LaTeX as code if it cannot be typeset."""
    from latex2mathml.converter import convert_to_element

    source = _respelt(_CHEMISTRY.sub(_as_maths, latex), _RESPELLINGS)
    if is_block and "\\\\" in source and "\\begin" not in source:
        source = f"\\begin{{matrix}}{source}\\end{{matrix}}"
    try:
        root = convert_to_element(source, display="block" if is_block else "inline")
    except Exception:  # Its errors share no base class.
        return f"<code>{escape(latex)}</code>"
    for element in root.iter():
        # The library leaves escaping to nobody, and would let `\text{<b>}` through as markup.
        element.text = element.text and unescape(element.text)
        element.attrib.pop("href", None)
        if element.tag == "msup" and element[-1].text in ("′", "″", "‴"):
            element.tag = "mrow"  # The glyph is raised already.
    return ElementTree.tostring(root, encoding="unicode", short_empty_elements=False)


def _as_maths(chemistry: re.Match[str]) -> str:
    """Write mhchem's formulas, charges and plain arrows as LaTeX."""
    return f"{{{_respelt(chemistry[1], _IN_CHEMISTRY)}}}"


def _respelt(text: str, respellings: Iterable[tuple[str, str]]) -> str:
    for pattern, replacement in respellings:
        text = re.sub(pattern, replacement, text)
    return text


def is_command(name: str) -> bool:
    """Whether LaTeX has a command of this name, such as `theta`."""
    return not _UNKNOWN.search(typeset(f"\\{name}{{a}}{{b}}"))


def maths_problems(text: str) -> Iterator[str]:
    """Say which of a text's formulas would not be shown as maths."""
    for formula in find_maths(text):
        html = typeset(formula.latex, is_block=formula.is_block)
        if html.startswith("<code>"):
            shown = " ".join(formula.latex.split())[:60]
            yield f"the maths ${shown}$ cannot be typeset. Check its braces."
        for command in dict.fromkeys(_UNKNOWN.findall(html)):
            yield f"{command} is not a LaTeX command that can be typeset."
