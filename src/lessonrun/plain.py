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
    """Replace look-alike spaces, quotes, dashes and digits with ordinary ones."""
    return unicodedata.normalize("NFKC", text.translate(_LOOKALIKES)).translate(_LOOKALIKES)


def label_key(text: str) -> str:
    """Return a key for comparing labels that ignores case, stray spaces and a final stop."""
    return re.sub(r" ?([-/+%]) ?", r"\1", " ".join(plain(text).casefold().split())).rstrip(".")
