"""Build a cell's record from the messages that its kernel publishes."""

import base64
import json
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lessonrun import limits
from lessonrun.records.cell import CellRecord, CellStatus, timestamp
from lessonrun.records.streams import BoundedText

IMAGE_TYPES = {
    "image/png": "png",
    "image/svg+xml": "svg",
    "image/jpeg": "jpg",
    "image/gif": "gif",
    "image/webp": "webp",
}
_WIDGET = "application/vnd.jupyter.widget-view+json"
_MOST_ERROR_BYTES = 10_000


class Output(NamedTuple):
    """One thing that a cell showed, in its richest form."""

    kind: str
    """`text`, `markdown`, `html`, or a picture's suffix."""
    data: str | bytes


@dataclass(frozen=True)
class Captured:
    """A record, and the content of the image files that it names."""

    record: CellRecord
    images: Mapping[str, bytes] = field(default_factory=dict)
    outputs: tuple[Output, ...] = ()
    """What it showed, in order."""


@dataclass
class _Display:
    display_id: str | None
    is_result: bool
    text: str | None = None
    html: str | None = None
    markdown: str | None = None
    image: tuple[str, bytes] | None = None
    printed_before: tuple[int, int] = (0, 0)
    """How many lines of stdout and of stderr came before it."""

    def richest(self) -> Output | None:
        ways = (self.html and ("html", self.html), self.markdown and ("markdown", self.markdown))
        found = next(filter(None, (*ways, self.image, self.text and ("text", self.text))), None)
        return Output(*found) if found else None


class Capture:
    """Collects the output of one execution of one cell, in bounded memory."""

    def __init__(self, checkpoint_id: str, code: str, run_id: str | None = None) -> None:
        self._checkpoint_id = checkpoint_id
        self._code = code
        self._run_id = run_id
        self._ran_at = timestamp()
        self._started = time.monotonic()
        self._most_bytes = int(limits.output_mb() * limits.MB)
        self._most_images = int(limits.images())
        self._traceback: str | None = None
        self._clear()

    def feed(self, msg_type: str, content: Mapping[str, Any]) -> None:
        """Take one IOPub message. Those that are not output are ignored."""
        if msg_type == "clear_output":
            self._clear_pending = True
            if not content.get("wait"):
                self._clear()
        elif msg_type == "update_display_data":
            for display in self._displays:
                if display.display_id == _display_id(content):
                    self._fill(display, content["data"])
        elif msg_type in ("stream", "display_data", "execute_result", "error"):
            if self._clear_pending:
                self._clear()
            self._add(msg_type, content)

    def mark_truncated(self) -> None:
        self._truncated = True

    def finish(
        self, status: CellStatus, error: str | None = None, *, error_expected: bool = False
    ) -> Captured:
        """Build the cell's record and images from the output collected so far."""
        pictures = [display.image for display in self._displays if display.image]
        images = {
            f"{self._checkpoint_id}.{number}.{suffix}": data
            for number, (suffix, data) in enumerate(pictures, 1)
        }
        results = [display.text for display in self._displays if display.is_result]
        error = error and self._bounded(error, _MOST_ERROR_BYTES)
        record = CellRecord(
            checkpoint_id=self._checkpoint_id,
            code=self._code,
            stdout=self._stdout.text(),
            stderr=self._stderr.text(),
            error=error,
            image_count=len(images) + self._unsaved_images,
            duration_ms=round((time.monotonic() - self._started) * 1000),
            ran_at=self._ran_at,
            status=status,
            result=results[-1] if results else None,
            images=tuple(images),
            displays=tuple(
                display.text
                for display in self._displays
                if display.text and not (display.is_result or display.image)
            ),
            html=tuple(display.html for display in self._displays if display.html),
            markdown=tuple(display.markdown for display in self._displays if display.markdown),
            traceback=self._traceback,
            error_expected=error_expected,
            truncated=self._truncated or self._stdout.truncated or self._stderr.truncated,
            run_id=self._run_id,
        )
        return Captured(record, images, tuple(self._in_order(record)))

    def _in_order(self, record: CellRecord) -> Iterator[Output]:
        streams, done = [text.split("\n") for text in (record.stdout, record.stderr)], [0, 0]
        for display in (*self._displays, None):
            for at, lines in enumerate(streams):
                end = display.printed_before[at] if display else len(lines)
                if (text := "\n".join(lines[done[at] : end])).strip():
                    yield Output("text", text)
                done[at] = end
            yield from filter(None, [display and display.richest()])
        if record.error_expected and record.error:
            yield Output("text", record.error)

    def _clear(self) -> None:
        self._stdout = BoundedText(self._most_bytes)
        self._stderr = BoundedText(self._most_bytes)
        self._displays: list[_Display] = []
        self._lines: Counter[str] = Counter()
        self._display_room = self._most_bytes
        self._saved_images = self._unsaved_images = 0
        self._truncated = self._clear_pending = False

    def _add(self, msg_type: str, content: Mapping[str, Any]) -> None:
        if msg_type == "stream":
            (self._stderr if content["name"] == "stderr" else self._stdout).write(content["text"])
            self._lines[content["name"]] += content["text"].count("\n")
        elif msg_type == "error":
            self._traceback = self._bounded("\n".join(content["traceback"]), self._most_bytes)
        else:
            display = _Display(_display_id(content), is_result=msg_type == "execute_result")
            display.printed_before = self._lines["stdout"], self._lines["stderr"]
            self._fill(display, content["data"])
            if self._has_room_for(display):
                self._displays.append(display)
            else:
                self._truncated = True

    def _fill(self, display: _Display, data: Mapping[str, Any]) -> None:
        text, html = data.get("text/plain"), data.get("text/html")
        if _WIDGET in data:  # Its text is a repr with a random model id.
            text = html = None
        display.text = self._bounded(text, self._most_bytes) if isinstance(text, str) else None
        display.html = html if isinstance(html, str) else None
        display.image = _image(data)
        markdown = None if display.html else _markdown(data)
        display.markdown = markdown and self._bounded(markdown, self._most_bytes)
        if display.html and len(display.html) > self._most_bytes:  # Half a table is not HTML.
            display.html, self._truncated = None, True

    def _has_room_for(self, display: _Display) -> bool:
        if display.image:
            room = self._saved_images < self._most_images
            self._saved_images += room
            self._unsaved_images += not room
            return room
        self._display_room -= 1 + len(display.text or "") + len(display.html or "")
        self._display_room -= len(display.markdown or "")
        return display.is_result or self._display_room >= 0

    def _bounded(self, text: str, most_bytes: int) -> str:
        stream = BoundedText(most_bytes)
        stream.write(text)
        self._truncated |= stream.truncated
        return stream.text()


def error_text(name: str, value: str | None) -> str:
    return f"{name}: {value}" if value else name


def _display_id(content: Mapping[str, Any]) -> str | None:
    display_id: str | None = (content.get("transient") or {}).get("display_id")
    return display_id


def _markdown(data: Mapping[str, Any]) -> str | None:
    """Return a bundle's Markdown, LaTeX or JSON, as Markdown."""
    if isinstance(markdown := data.get("text/markdown"), str):
        return markdown
    if isinstance(latex := data.get("text/latex"), str):
        return latex
    if "application/json" in data:
        return f"```json\n{json.dumps(data['application/json'], indent=2, default=str)}\n```"
    return None


def _image(data: Mapping[str, Any]) -> tuple[str, bytes] | None:
    """Return the suffix and bytes of the preferred image format in a MIME bundle, if it has one."""
    for mime, suffix in IMAGE_TYPES.items():
        body = data.get(mime)
        if isinstance(body, bytes):
            return suffix, body
        if isinstance(body, str):
            try:
                return suffix, body.encode() if suffix == "svg" else base64.b64decode(body)
            except ValueError:
                continue
    return None
