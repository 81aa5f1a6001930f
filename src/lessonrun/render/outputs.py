"""Turn what a learner's code or text shows into HTML that can run and load nothing."""

from collections.abc import Callable, Iterable

import nh3
from markupsafe import Markup

from lessonrun.records.shown import Shown
from lessonrun.render.markdown import RichText

_TEXT = "b blockquote br code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img li ol p pre s small"
_MORE = "span strong sub sup u ul table caption thead tbody tfoot tr th td"
_MATHS = "math menclose mfrac mi mn mo mover mroot mrow mspace msqrt mstyle msub msubsup msup"
_MORE_MATHS = "mtable mtd mtext mtr munder munderover"
_INTERACTIVE = Markup('<p class="muted">This output needs a script, and is not shown.</p>')


def _only_own_pictures(tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "src" and not value.startswith("data:image/") else value


_CLEANER = nh3.Cleaner(
    tags=set(f"{_TEXT} {_MORE} {_MATHS} {_MORE_MATHS}".split()),
    clean_content_tags={"script", "style", "svg", "noscript", "template"},
    attributes={
        "img": {"src", "alt"},
        "math": {"display"},
        **{cell: {"colspan", "rowspan", "style"} for cell in ("th", "td")},
    },
    filter_style_properties={"text-align"},
    url_schemes={"data"},
    attribute_filter=_only_own_pictures,
)


def sanitised(html: str) -> Markup:
    """Keep of anyone's HTML only its text, tables, maths and embedded pictures."""
    return Markup(_CLEANER.clean(html))


def learners_markdown(text: str) -> Markup:
    return sanitised(RichText(html=True).block(text))


def as_html(outputs: Iterable[Shown], picture: Callable[[str], str]) -> Markup:
    """Render outputs. `picture` gives the data URI that is stored under a digest."""
    return Markup().join(_as_html(one, picture) for one in outputs)


def _as_html(output: Shown, picture: Callable[[str], str]) -> Markup:
    if output.kind == "picture":
        # An SVG can hold script, which a browser does not run inside <img>.
        uri = output.data if output.is_inline_picture else picture(output.data)
        return Markup('<img class="output" src="{}" alt="A picture in the answer">').format(uri)
    if output.kind == "code":
        return Markup('<div class="answer code">{}</div>').format(output.data)
    if output.kind in ("text", "error"):
        return Markup('<pre class="output {}">{}</pre>').format(output.kind, output.data)
    html = sanitised(output.data) if output.kind == "html" else learners_markdown(output.data)
    is_empty = not (html.striptags() or "<img" in html)
    return _INTERACTIVE if is_empty else Markup('<div class="output wide">{}</div>').format(html)
