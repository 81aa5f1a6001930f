"""Remove the differences that keyboards, word processors and pasting bring into text."""

import re
import unicodedata

_LOOKALIKES = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("‘’‛ʼ´`", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", "")
    | {"⁄": "/"}
)


def plain(text: str) -> str:
    """The same text with ordinary spaces, quotes, dashes and digits."""
    return unicodedata.normalize("NFKC", text.translate(_LOOKALIKES)).translate(_LOOKALIKES)


def label_key(text: str) -> str:
    """What two spellings of one label have in common: no case, stray spaces or final stop."""
    return re.sub(r" ?([-/+%]) ?", r"\1", " ".join(plain(text).casefold().split())).rstrip(".")
