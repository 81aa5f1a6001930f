"""Listen to what the kernel publishes for one cell, without getting in its way."""

import sys
from collections.abc import Mapping
from typing import Any

from lessonrun.records.capture import Capture


class Tap:
    """Streams, displays, results and errors all leave through the kernel's `session.send`."""

    def __init__(self, session: Any) -> None:
        self._capture: Capture | None = None
        self._request: str | None = None
        self._output_widgets: set[str] = set()
        send = session.send

        def sending(*args: Any, **kwargs: Any) -> Any:
            message = send(*args, **kwargs)
            if message and self._capture:
                self._hear(message, self._capture)
            return message

        session.send = sending

    def start(self, capture: Capture, request: str | None) -> None:
        self._capture, self._request, self._output_widgets = capture, request, set()

    def stop(self) -> None:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        self._capture = None

    def _hear(self, message: Mapping[str, Any], capture: Capture) -> None:
        if message["parent_header"].get("msg_id") != self._request:
            return
        msg_type, content = message["header"]["msg_type"], message["content"]
        state = content.get("data", {}).get("state", {}) if msg_type == "comm_msg" else {}
        # As in a headless run, what an Output widget takes is not the cell's.
        if state.get("msg_id"):
            self._output_widgets.add(content["comm_id"])
        elif "msg_id" in state:
            self._output_widgets.discard(content["comm_id"])
        elif not self._output_widgets:
            capture.feed(msg_type, content)
