"""Reduce displayed HTML to what a reader would notice, so that two runs can be compared."""

import re
from html.parser import HTMLParser

_NOTICED = ("style", "href", "src", "alt", "colspan", "rowspan", "color", "bgcolor")
_SHOWN_TAGS = {"b", "strong", "i", "em", "u", "s", "del", "sub", "sup", "code", "li", "img", "a"}
_SHOWN_TAGS |= {f"h{level}" for level in range(1, 7)}
_ENDS_A_LINE = {"p", "div", "tr", "li", "br", "table", "pre", "caption", "h1", "h2", "h3", "h4"}
_RANDOM = re.compile(
    r"(?<=T_)[0-9a-f]{5}(?:[0-9a-f_]{31})?|[0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12}"
    r"|(?<=base64,)[\w+/=\s]+"
)
"""The id of a styled table, a UUID, or a picture."""


def as_read(html: str) -> str:
    """Keep the text, emphasis and colours. Ids, classes, scripts and a library's CSS may change."""
    reader = _Reader()
    reader.feed(html)
    reader.close()
    lines = (
        " ".join(line.split()) for line in _RANDOM.sub("…", "".join(reader.pieces)).split("\n")
    )
    return "\n".join(filter(None, lines))


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._within = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._within = tag if tag in ("script", "style") else ""
        noticed = [f"{name}={value}" for name, value in attrs if name in _NOTICED]
        if tag == "tr":  # pandas aligns its heading there, in some versions.
            noticed = [one for one in noticed if not one.startswith("style=text-align")]
        if tag != "script" and (noticed or tag in _SHOWN_TAGS):
            self.pieces.append(f"<{' '.join([tag, *noticed])}>")
        self.pieces.append("\n" if tag == "br" else " | " if tag in ("td", "th") else "")

    def handle_endtag(self, tag: str) -> None:
        self._within = ""
        self.pieces.append(f"</{tag}>" * (tag in _SHOWN_TAGS) + "\n" * (tag in _ENDS_A_LINE))

    def handle_data(self, data: str) -> None:
        if self._within == "style" and "#T_" in data:  # A styled table's colours.
            self.pieces.append(" ".join(data.split()).replace("} ", "}\n") + "\n")
        elif not self._within:
            self.pieces.append(data.replace("\n", " "))
