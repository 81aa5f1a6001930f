"""Render an author's Markdown, with its maths, code and pictures, as HTML that needs no script."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from html import escape, unescape

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup

from lessonrun.render.maths import find_maths, typeset
from lessonrun.render.pictures import Pictures, is_on_the_web

_HELD = re.compile("\ue000(\\d+)\ue001")
"""Stands in for a formula while the Markdown around it is read."""
_VERBATIM_OR_HELD = re.compile(rf"<code\b.*?</code>|<[^>]*>|{_HELD.pattern}", re.DOTALL)
_SOURCE = re.compile(
    r"""(<img\s(?:[^>]*?\s)?src\s*=\s*)(?:"([^"]*)"|'([^']*)'|([^\s>]+))([^>]*>)"""
)
_LITERAL = re.compile(r"(?<=[0-9A-Za-zα-ω)\]])\*{1,2}(?=[0-9A-Za-zα-ω(\[]|-\w)|__[a-z_]+__")
_ALLOWED_TAG = re.compile(r"<img\s[^<>]*\bsrc\b[^<>]*>|<(su[bp])>([^<>]{1,40})</\1>")
_ATTRIBUTE = re.compile(r"""\b(src|alt|width|height)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_INDENT = re.compile(r"(?<=\S\n) +(?![ *+-]|\d+\.)")
_MAY_BE_MARKUP = re.compile(r"[$*_`\\\[<~|\n]")


@dataclass(frozen=True)
class RichText:
    """The one renderer, for forms, pages and review."""

    pictures: Pictures = field(default_factory=Pictures)
    html: bool = False
    """Whether raw HTML is let through, as in a text cell. In a question it is text."""
    loads_from_the_web: bool = False
    """A form can show a picture from the web. A page, which stands alone, links to it."""

    def block(self, text: str) -> Markup:
        """Render paragraphs, such as a prompt."""
        return self._with_pictures(_render(text, self.html, "block"))

    def label(self, text: str) -> Markup:
        """Render an option, a row or a remark. On one line, `1.` and `>` start no list or quote."""
        shape = "lines" if "\n" in text.strip() else "inline"
        return self._with_pictures(_render(text, self.html, shape))

    def mixed(self, text: str, authored: Iterable[str]) -> Markup:
        """Render the `authored` stretches of a text. The rest may be a learner's, and is text."""
        found = sorted({one.strip() for one in authored if one.strip() in text} - {""}, key=len)
        if not found:
            return Markup.escape(text)
        pieces = re.split(f"({'|'.join(map(re.escape, reversed(found)))})", text)
        rendered = (self.label(one) if at % 2 else one for at, one in enumerate(pieces))
        return Markup().join(rendered)

    def _with_pictures(self, html: str) -> Markup:
        def embedded(tag: re.Match[str]) -> str:
            name = unescape(tag[2] or tag[3] or tag[4] or "")
            if uri := self.pictures.uri(name):
                return f'{tag[1]}"{escape(uri)}"{tag[5]}'
            if name.startswith("data:") or (is_on_the_web(name) and self.loads_from_the_web):
                return tag[0]
            if is_on_the_web(name):
                return f'<a href="{escape(name)}" rel="noreferrer">[A picture on the web]</a>'
            return f"<em>[The picture {escape(name)} is missing]</em>"

        return Markup(_SOURCE.sub(embedded, html))


def may_have_markup(text: str) -> bool:
    return bool(_MAY_BE_MARKUP.search(text.strip()))


def has_markup(text: str) -> bool:
    """Whether a label looks any different once it is rendered."""
    if not may_have_markup(text):
        return False
    return str(RichText().label(text)).replace("&quot;", '"') != escape(text.strip(), quote=False)


def highlighted(code: str, language: str) -> Markup:
    """Mark up code with Pygments' classes, or only escape it if its language is unknown."""
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return Markup.escape(code)
    return Markup(highlight(code, lexer, HtmlFormatter(nowrap=True)))


@lru_cache(maxsize=2048)
def _render(text: str, html: bool, shape: str) -> str:
    """Maths is set aside first, as Jupyter does, since its `_`, `*` and `|` are not Markdown."""
    text = re.sub("[\ue000\ue001]", "", text)
    formulas, bare = list(find_maths(text)), text
    for number, formula in reversed(list(enumerate(formulas))):
        bare = f"{bare[: formula.start]}\ue000{number}\ue001{bare[formula.end :]}"

    def as_typed(held: re.Match[str]) -> str:
        return escape(text[slice(*formulas[int(held[1])][:2])])

    def restored(found: re.Match[str]) -> str:
        if found[1] is None:
            return _HELD.sub(as_typed, found[0])
        formula = formulas[int(found[1])]
        return typeset(formula.latex, is_block=formula.is_block)

    if shape == "lines" and not re.search(r"```|~~~", bare):  # It may be code with no fence.
        bare = _INDENT.sub(lambda spaces: "\xa0" * len(spaces[0]), bare)
    parser = _parser(html, breaks=shape == "lines")
    rendered = parser.renderInline(bare.strip()) if shape == "inline" else parser.render(bare)
    if shape == "lines":  # A remark keeps its white space, and so would break each line twice.
        rendered = re.sub(r"(<br />|</(?:p|pre|li|[uo]l)>|<[uo]l>)\n", r"\1", rendered)
    return _VERBATIM_OR_HELD.sub(restored, rendered) if formulas else str(rendered)


@cache
def _parser(html: bool, *, breaks: bool) -> MarkdownIt:
    def highlight(code: str, language: str, attributes: str) -> str:
        return str(highlighted(code, language))

    parser = MarkdownIt("commonmark", {"html": html, "breaks": breaks, "highlight": highlight})
    parser.inline.ruler.before("emphasis", "literal", _literal)
    if not html:
        parser.inline.ruler.before("autolink", "allowed_tag", _allowed_tag)
    return parser.enable(["table", "strikethrough"])


def _literal(state: StateInline, silent: bool) -> bool:
    """Keep the stars of `2*3*4`, unless they close emphasis, and the underscores of `__init__`."""
    if not (found := _LITERAL.match(state.src, state.pos)):
        return False
    runs = [one for one in state.delimiters if one.marker == ord("*") and one.open != one.close]
    if found[0][0] == "*" and sum(1 if one.open else -1 for one in runs) == len(found[0]):
        return False
    state.pending += "" if silent else found[0]
    state.pos = found.end()
    return True


def _allowed_tag(state: StateInline, silent: bool) -> bool:
    """Read the HTML that Markdown has no spelling for: a picture's size, `sub` and `sup`."""
    if not (found := _ALLOWED_TAG.match(state.src, state.pos)):
        return False
    if found[1]:
        html = f"<{found[1]}>{escape(found[2])}</{found[1]}>"
    else:
        given = ((name, "".join(value)) for name, *value in _ATTRIBUTE.findall(found[0]))
        html = "<img" + "".join(f' {name}="{escape(value)}"' for name, value in given) + ">"
    if not silent:
        state.push("html_inline", "", 0).content = html
    state.pos = found.end()
    return True
