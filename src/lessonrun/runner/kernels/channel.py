"""Receive a kernel's messages with less work than jupyter_client's own channel does."""

import asyncio
import json
import os
from functools import cache
from queue import Empty
from typing import Any

import zmq
import zmq.asyncio
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.channels import ZMQSocketChannel
from jupyter_client.session import DELIM, Session
from traitlets import Instance

_PARTS = ("header", "parent_header", "metadata", "content")
_EVENTS, _POLLIN = int(zmq.EVENTS), int(zmq.POLLIN)
_RECONNECT_MS = 5
"""ZeroMQ's own 100 ms between attempts to connect is longer than a warm kernel takes to start."""


class PrivateChannel(ZMQSocketChannel):
    """A channel whose socket is in a private folder, so that no signature needs checking."""

    def __init__(self, socket: zmq.Socket[bytes], session: Session, loop: object = None) -> None:
        super().__init__(socket, session)
        self._socket, self._descriptor = socket, socket.FD
        self._stirred = asyncio.Event()

    async def get_msg(self, timeout: float | None = None) -> dict[str, Any]:  # type: ignore[override]
        if self._has_message():
            await asyncio.sleep(0)  # Or a flood of output would keep the deadline from being seen.
        else:
            await self._wait(timeout)
        frames = self._socket.recv_multipart()
        first = frames.index(DELIM) + 2
        texts = (frame.decode(errors="replace") for frame in frames[first : first + len(_PARTS)])
        message = dict(zip(_PARTS, map(json.loads, texts), strict=True))
        buffers = frames[first + len(_PARTS) :]
        return message | {"msg_type": message["header"]["msg_type"], "buffers": buffers}

    def send(self, msg: dict[str, Any]) -> None:
        super().send(msg)
        self._stirred.set()  # Sending swallows the sign that a message has come.

    async def _wait(self, seconds: float | None) -> None:
        loop = asyncio.get_running_loop()
        loop.add_reader(self._descriptor, self._stirred.set)
        try:
            async with asyncio.timeout(seconds):
                while not self._has_message():
                    self._stirred.clear()
                    await self._stirred.wait()
        except TimeoutError:
            raise Empty from None
        finally:
            loop.remove_reader(self._descriptor)

    def _has_message(self) -> bool:
        return bool(int(self._socket.get(_EVENTS)) & _POLLIN)


def shared_context() -> zmq.asyncio.Context:
    """Return this process's ZeroMQ context. One for each kernel would start two threads each."""
    return _context(os.getpid())


@cache
def _context(pid: int) -> zmq.asyncio.Context:
    context = zmq.asyncio.Context()
    context.setsockopt(zmq.RECONNECT_IVL, _RECONNECT_MS)
    return context


class PrivateClient(AsyncKernelClient):
    context = Instance(zmq.Context)  # type: ignore[assignment]
    shell_channel_class = iopub_channel_class = PrivateChannel  # type: ignore[assignment]

    def stop_channels(self) -> None:
        """Close the two that are used. The usual way would first open the others."""
        self.shell_channel.stop()
        self.iopub_channel.stop()

    def _context_default(self) -> Any:
        context: zmq.Context[Any] = zmq.Context.shadow(shared_context().underlying)
        context.setsockopt(zmq.RECONNECT_IVL, _RECONNECT_MS)
        return context
