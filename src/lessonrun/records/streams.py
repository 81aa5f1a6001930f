"""Turn what a kernel prints into stable text of a bounded size."""

import re

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_CELL_FILE = re.compile(
    r"(?:[A-Za-z]:|(?<![^\s\"'(]))[^\s\"'(]*[/\\]ipykernel_\d+[/\\]\d+\.py"
    r"|<ipython-input-\d+-[0-9a-f]+>"
)


def normalise(text: str) -> str:
    """Return the text as a terminal would show it, without colours or temporary cell paths."""
    text = _ESCAPES.sub("", text).replace("\r\n", "\n")
    if "\r" in text or "\b" in text:
        text = "\n".join(map(_overwrite, text.split("\n")))
    if "ipykernel_" in text or "<ipython-input-" in text:
        text = _CELL_FILE.sub("<cell>", text)
    return text


def _overwrite(line: str) -> str:
    """Apply carriage returns and backspaces, so that a progress bar leaves its last state."""
    shown = ""
    for stretch in line.split("\r"):
        kept: list[str] = []
        for index, characters in enumerate(stretch.split("\b")):
            if index and kept:
                kept.pop()
            kept.extend(characters)
        shown = "".join(kept) + shown[len(kept) :]
    return shown


class BoundedText:
    """A stream that keeps its head and its tail, however much is written to it."""

    def __init__(self, most_bytes: int) -> None:
        self._half = max(1, most_bytes // 2)
        self._head = bytearray()
        self._tail = bytearray()
        self._dropped = 0

    @property
    def truncated(self) -> bool:
        return self._dropped > 0

    def write(self, text: str) -> None:
        data = text.encode(errors="replace")
        room = self._half - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        if (excess := len(self._tail) - self._half) > 0:
            del self._tail[:excess]
            self._dropped += excess

    def text(self) -> str:
        gap = f"\n[... {self._dropped:,} bytes left out ...]\n" if self._dropped else ""
        # A cut can fall inside a character; "ignore" drops that character's remains.
        return normalise((self._head + gap.encode() + self._tail).decode(errors="ignore"))
