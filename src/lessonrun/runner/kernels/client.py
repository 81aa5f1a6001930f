"""nbclient, with its output sent to a `Capture` instead of piled up in the notebook."""

import logging
from typing import Any

import nbformat
import zmq.asyncio
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import ensure_async
from nbclient import NotebookClient
from nbformat import NotebookNode

from lessonrun.records.capture import Capture

# What nbclient and jupyter_client would log, we report as a status.
QUIET = logging.getLogger("lessonrun.kernel")
QUIET.addHandler(logging.NullHandler())
QUIET.propagate = False


class CapturingClient(NotebookClient):
    def __init__(self, manager: AsyncKernelManager) -> None:
        super().__init__(
            NotebookNode(cells=[None], metadata=NotebookNode()),
            km=manager,
            log=QUIET,
            timeout=None,  # Ours is kept outside: a cell can swallow nbclient's interrupt.
            allow_errors=True,
            record_timing=False,
            on_cell_executed=self._keep_reply,
        )
        self._capture: Capture | None = None
        self._reply: dict[str, Any] = {}
        self._went_idle = False

    async def run(self, source: str, capture: Capture) -> dict[str, Any]:
        """Execute `source`, and return the content of the kernel's reply."""
        self._capture, self._went_idle = capture, False
        cell = nbformat.from_dict({"cell_type": "code", "source": source, "metadata": {}})
        await self.async_execute_cell(cell, 0)
        if not self._went_idle:  # The kernel dropped messages that came faster than we read.
            capture.mark_truncated()
        return self._reply

    async def run_silently(self, source: str) -> dict[str, Any]:
        """Execute `source` for its reply alone, which takes half the time of a cell."""
        assert self.kc
        request = self.kc.execute(source, silent=True, stop_on_error=False)
        while True:
            reply = await ensure_async(self.kc.shell_channel.get_msg())
            if reply["parent_header"].get("msg_id") == request:
                content: dict[str, Any] = reply["content"]
                return content

    def process_message(
        self, msg: dict[str, Any], cell: NotebookNode, cell_index: int
    ) -> NotebookNode | None:
        msg_type, content = msg["msg_type"], msg["content"]
        self._went_idle = msg_type == "status" and content["execution_state"] == "idle"
        in_output_widget = self.output_hook_stack.get(msg["parent_header"].get("msg_id"))
        if msg_type == "status" or msg_type.startswith("comm") or in_output_widget:
            output = super().process_message(msg, cell, cell_index)
            # nbclient answers Output widgets with a raw send on the shell socket, which swallows
            # the wake-up for a reply that has just arrived. Asking for the events re-arms it.
            if self.kc and isinstance(socket := self.kc.shell_channel.socket, zmq.asyncio.Socket):
                socket.get(zmq.EVENTS)
            return output
        if self._capture:
            self._capture.feed(msg_type, content)
        return None

    def _keep_reply(self, execute_reply: dict[str, Any], **_: Any) -> None:
        self._reply = execute_reply["content"]
