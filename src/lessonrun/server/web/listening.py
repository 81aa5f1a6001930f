"""Start the class server, and keep it running until it is stopped."""

import asyncio
import gc
import logging
import socket
import sys
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock, Timeout
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from lessonrun.course.course_file import read_course
from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.store import FILE
from lessonrun.remote.connection import is_on_this_machine
from lessonrun.remote.sign_in import Link, is_link
from lessonrun.server.edition import Execution
from lessonrun.server.people import write_links
from lessonrun.server.service import Service
from lessonrun.server.store import Store
from lessonrun.server.web.handlers import application
from lessonrun.server.web.hub import Hub

LOOPBACK = "127.0.0.1"
_KEEP_UP_SECONDS = 1
_IDLE_SECONDS = 120
_LARGEST_ELSEWHERE = 2**16

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Place:
    """Where to listen, and what the links are to say."""

    host: str | None = None
    port: int | None = None
    url: str | None = None


class ClassServer:
    def __init__(
        self, course: Path, encoding: str | None, out: Path, place: Place, where: Execution
    ) -> None:
        read_course(course)  # A mistyped name must not leave a folder behind.
        if (out / FILE).exists():
            raise LessonrunError(f"{out}: is the gradebook of one lesson. Choose another --out.")
        self._stack, self.hub = ExitStack(), Hub.from_environment()
        self._hold(out)
        store = Store(out)
        self._sockets = self._bind(store, place)
        self.service = Service(course, encoding, store, where)
        self.warnings = [*self.service.classroom.warnings]
        self.address = self._settle_address(store, place)
        write_links(store)

    def run(self) -> None:
        """Serve until Ctrl+C."""
        # A quick verdict then waits less for a thread that is making a copy or the live page.
        sys.setswitchinterval(0.001)
        _allow_many_connections()
        gc.collect()
        gc.freeze()  # Each search for garbage stalls every request, so make them small and rare.
        gc.set_threshold(50_000, 20, 100)
        stop = threading.Event()
        threading.Thread(target=self._keep_up, args=[stop], daemon=True).start()
        with self._stack, suppress(KeyboardInterrupt):
            self._stack.callback(self.service.stop)
            self._stack.callback(stop.set)
            asyncio.run(self._serve())

    async def _serve(self) -> None:
        patience = {"idle_connection_timeout": _IDLE_SECONDS, "body_timeout": _IDLE_SECONDS}
        app = application(self.service, self.hub)
        HTTPServer(app, max_body_size=_LARGEST_ELSEWHERE, **patience).add_sockets(self._sockets)
        await asyncio.Event().wait()

    def _keep_up(self, stop: threading.Event) -> None:
        while not stop.wait(_KEEP_UP_SECONDS):
            try:
                self.service.keep_up()
            except Exception as error:  # The class goes on with the course as it was.
                _log.warning("The course could not be read again: %r", error)

    def _hold(self, out: Path) -> None:
        try:
            out.mkdir(parents=True, exist_ok=True)
            self._stack.enter_context(FileLock(out / ".serving").acquire(timeout=2))
        except Timeout as error:
            raise LessonrunError(f"{out}: another class server is using it.") from error
        except OSError as error:
            raise LessonrunError(f"{out}: cannot be written: {error.strerror}.") from error

    def _bind(self, store: Store, place: Place) -> list[socket.socket]:
        """Listen where we did before, unless told otherwise, so that the links stay good."""
        given = urlsplit(self.hub.settings["SERVICE_URL"] if self.hub else "")
        host = place.host or given.hostname or store.setting("host") or LOOPBACK
        port = place.port or given.port or store.setting("port") or 0
        try:
            if not 0 <= port < 2**16:
                raise OverflowError("there is no such port")
            sockets = bind_sockets(port, host, backlog=socket.SOMAXCONN)
        except (OSError, OverflowError) as error:
            raise LessonrunError(
                f"Port {port} of {host} cannot be used: {error}. Free it, or give another --port."
            ) from error
        self._host, self._port = host, sockets[0].getsockname()[1]
        return sockets

    def _settle_address(self, store: Store, place: Place) -> str:
        url = None if place.url == "none" else place.url or store.setting("url")
        if url and not is_link(url):
            raise LessonrunError("--url: write the whole address, as in https://example.edu/class.")
        host = socket.getfqdn() if self._host in ("0.0.0.0", "::") else self._host
        own = f"http://{f'[{host}]' if ':' in host else host}:{self._port}"
        address = Link.read(url or own + (self.hub.prefix if self.hub else "")).address
        if store.setting("address") not in (None, address):
            self.warnings.append("The address has changed, so send everyone their new link.")
        if not (self.hub or address.startswith("https:") or is_on_this_machine(address)):
            self.warnings.append(
                "Links and answers cross the network unencrypted. Put the server behind TLS, and "
                "give its --url."
            )
        with store.transaction():
            store.set(
                host=self._host, port=self._port, url=url, address=address, hub=bool(self.hub)
            )
        return address


def _allow_many_connections() -> None:
    """Raise the limit on open files, which is often below the size of a large class."""
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(most, 2**16) if most > 0 else 10_240, most)
            )
