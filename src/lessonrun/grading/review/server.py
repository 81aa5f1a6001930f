"""Serve the marking desk on loopback, to whoever has its token."""

import asyncio
import json
import secrets
import socket
import sys
from contextlib import suppress
from pathlib import Path

from tornado.httpserver import HTTPServer
from tornado.httputil import HTTPServerRequest
from tornado.netutil import bind_sockets
from tornado.web import Application

from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.files import PRIVATE, write_atomic
from lessonrun.grading.review.desk import Desk
from lessonrun.grading.review.handlers import desk_routes

_LOOPBACK = "127.0.0.1"
_MOST_BYTES = 5_000_000


class ReviewServer:
    """A server that was killed comes back at the same address, so that its open tabs go on."""

    def __init__(self, folder: Path, who: str, port: int = 0, *, hide_names: bool = False) -> None:
        self._who, self._hide_names = who, hide_names
        self._desk = Desk(folder)
        self._desk.relearn(warn=True)
        self._address = folder / f".review-{digest(who, socket.gethostname())[:12]}.json"
        self._sockets, self._token = self._resume(port) or (_bind(port), secrets.token_urlsafe(32))
        self._port = self._sockets[0].getsockname()[1]
        write_atomic(self._address, json.dumps([self._port, self._token]).encode(), PRIVATE)

    @property
    def url(self) -> str:
        return f"http://{_LOOPBACK}:{self._port}/?token={self._token}"

    def run(self) -> None:
        """Serve until Ctrl+C, and then learn from the last marks."""
        # A marker's quick requests then wait less for the thread that rescores a large class.
        sys.setswitchinterval(0.0005)
        with suppress(KeyboardInterrupt):
            asyncio.run(self._serve())
        self._address.unlink(missing_ok=True)
        self._desk.relearn()

    def _resume(self, wanted: int) -> tuple[list[socket.socket], str] | None:
        with suppress(OSError, ValueError, TypeError, LessonrunError):
            port, token = json.loads(self._address.read_bytes())
            if wanted in (0, port):
                return _bind(port), token
        return None

    async def _serve(self) -> None:
        routes = desk_routes(self._desk, self._admit, hide_names=self._hide_names)
        application = Application(routes, log_function=lambda handler: None)
        HTTPServer(application, max_body_size=_MOST_BYTES).add_sockets(self._sockets)
        await asyncio.Event().wait()

    def _admit(self, request: HTTPServerRequest) -> str | None:
        # There is no cookie, so no other page in the browser can borrow the marker's rights.
        header = request.headers.get("Authorization", "").removeprefix("Bearer ")
        given = header.encode(errors="replace") or request.query_arguments.get("token", [b""])[0]
        return self._who if secrets.compare_digest(given, self._token.encode()) else None


def _bind(port: int) -> list[socket.socket]:
    try:
        if not 0 <= port < 2**16:
            raise OverflowError("there is no such port")
        return bind_sockets(port, _LOOPBACK)
    except (OSError, OverflowError) as error:
        raise LessonrunError(f"Port {port} cannot be used: {error}. Choose another.") from error
