"""Mount the class server's routes and pages in Tornado."""

import asyncio
import logging
import re
import secrets
import sqlite3
import time
from collections import defaultdict
from contextlib import suppress
from functools import cache, partial
from http import HTTPStatus
from importlib.resources import files
from pathlib import Path
from typing import Any

from markupsafe import Markup
from pydantic import ValidationError
from tornado.iostream import StreamClosedError
from tornado.web import Application, RedirectHandler, RequestHandler, stream_request_body

from lessonrun import limits
from lessonrun.errors import LessonrunError
from lessonrun.grading.review.handlers import GuardedHandler, desk_page, refusal_of
from lessonrun.records.formats import Document
from lessonrun.remote.protocol import VERSION
from lessonrun.render.pages import render
from lessonrun.server.errors import Refusal
from lessonrun.server.service import Service
from lessonrun.server.web import learner_routes, staff_routes
from lessonrun.server.web.call import Call, Later, Route
from lessonrun.server.web.door import Door
from lessonrun.server.web.hub import Hub
from lessonrun.server.web.threads import Threads

ROUTES = [*learner_routes.ROUTES, *staff_routes.ROUTES]

_WAIT_SECONDS = 20
_CHUNK = 2**20
_STATE = "lessonrun-sign-in"
_OUR_FAULT = (
    "The class server could not do that. Nothing is lost. If it goes on, tell your instructor."
)

_log = logging.getLogger(__name__)


class _Shared:
    """What the handlers have in common."""

    def __init__(self, service: Service, hub: Hub | None) -> None:
        self.service, self.door = service, Door(service, hub)
        self.most_bytes = int(limits.request_mb() * limits.MB)
        self.threads = Threads()


def application(service: Service, hub: Hub | None) -> Application:
    shared, prefix = _Shared(service, hub), re.escape(hub.prefix if hub else "/")
    by_path: dict[str, dict[str, Route]] = defaultdict(dict)
    for route in ROUTES:
        by_path[route.path][route.method] = route
    rules: list[Any] = [
        (prefix, _ClassPage, {"is_on_a_hub": bool(hub)}),
        (rf"{prefix}{VERSION}/desk/\d+/", _DeskPage),
        *(
            (f"{prefix}{VERSION}/{path}", _Api, {"shared": shared, "routes": routes})
            for path, routes in by_path.items()
        ),
        (rf"{prefix}(?!{VERSION}/)v\d+/.*", _OtherVersion),
    ]
    if hub:
        rules += [
            (prefix.removesuffix("/"), RedirectHandler, {"url": hub.prefix}),
            (f"{prefix}(?:sign-in|oauth_callback)", _SignIn, {"shared": shared}),
        ]
    return Application([*rules, (".*", GuardedHandler)], log_function=_log_request)


def _log_request(handler: RequestHandler) -> None:
    request = handler.request
    _log.debug(
        "%s %s: %d, %.0f ms",
        request.method,
        request.path,
        handler.get_status(),
        1000 * request.request_time(),
    )


@stream_request_body
class _Api(GuardedHandler):
    """Checks who is asking, and how much they are sending, before it keeps any of that."""

    def initialize(self, shared: _Shared, routes: dict[str, Route]) -> None:
        self._shared, self._routes = shared, routes
        self._body = bytearray()
        self._refusal: Refusal | None = None

    async def prepare(self) -> None:
        try:
            self._require_small_enough()
        except Refusal as refusal:
            self.set_header("Connection", "close")
            self._refuse(refusal)
            return
        try:
            await self._admit()
        except (
            Refusal
        ) as refusal:  # It waits for the request's end, or the client might not hear it.
            self._refusal = refusal

    def data_received(self, chunk: bytes) -> None:
        if self._refusal is None:
            self._body += chunk

    def _require_small_enough(self) -> None:
        headers, most = self.request.headers, self._shared.most_bytes
        length = headers.get("Content-Length", "0")
        if "Transfer-Encoding" in headers or not (length.isascii() and length.isdecimal()):
            raise Refusal("A request must say how long it is.", HTTPStatus.LENGTH_REQUIRED)
        if len(length) > len(str(most)) or int(length) > most:
            said = f"A request may have {most / limits.MB:g} MB at most"
            raise Refusal(
                f"{said} ({limits.request_mb.variable}).", HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            )
        self.request.connection.set_max_body_size(most)  # type: ignore[union-attr]

    async def _admit(self) -> None:
        token = self.request.headers.get("Authorization", "").removeprefix("Bearer ")
        self._person = await self._shared.door.admit(token)
        if (route := self._routes.get(str(self.request.method))) is None:
            raise Refusal("That method is not for this route.", HTTPStatus.METHOD_NOT_ALLOWED)
        if route.who not in ("anyone signed in", "staff" if self._person.is_staff else "learners"):
            raise Refusal(f"That is only for {route.who}.", HTTPStatus.FORBIDDEN)
        self._route = route

    async def get(self, *parts: str) -> None:
        if self._refusal:
            return self._refuse(self._refusal)
        shared, person, method = self._shared, self._person, str(self.request.method)
        charge = shared.door.allowance(person).charge
        call = Call(
            shared.service,
            person,
            method,
            parts,
            self.query,
            bytes(self._body),
            time.time(),
            charge,
        )
        try:
            reply = await shared.threads.run(partial(self._route.answer, call), call, self._route)
            if isinstance(reply, Later):
                await asyncio.wait([asyncio.wrap_future(reply.ready)], timeout=_WAIT_SECONDS)
                reply = await shared.threads.run(reply.reply, call, self._route)
            await self._send(reply)
        except Refusal as refusal:
            self._refuse(refusal)
        except (LessonrunError, ValidationError, sqlite3.Error, OSError) as error:
            if person.is_staff and isinstance(error, LessonrunError | ValidationError):
                return self.reply(*refusal_of(error))
            _log.warning("%s, for %s: %s", self.request.path, person.learner.key, error)
            self.reply({"error": _OUR_FAULT}, HTTPStatus.INTERNAL_SERVER_ERROR)

    async def post(self, *parts: str) -> None:
        await self.get(*parts)

    async def _send(self, reply: Document | dict[str, Any] | Path) -> None:
        if isinstance(reply, Document | dict):
            self.reply(reply if isinstance(reply, dict) else reply.model_dump(by_alias=True))
            return
        self.set_header("Content-Type", "application/octet-stream")
        with reply.open("rb") as file, suppress(StreamClosedError):
            while chunk := file.read(_CHUNK):
                self.write(chunk)
                await self.flush()

    def _refuse(self, refusal: Refusal) -> None:
        if refusal.status == HTTPStatus.TOO_MANY_REQUESTS:
            self.set_header("Retry-After", "1")
        self.reply({"error": str(refusal)}, refusal.status)


class _ClassPage(GuardedHandler):
    """The same for everyone. Its script asks for what they may see."""

    def initialize(self, is_on_a_hub: bool) -> None:
        self._is_on_a_hub = is_on_a_hub

    async def get(self, *_: str) -> None:
        values = {"script": _script(), "nonce": self.nonce, "is_on_a_hub": self._is_on_a_hub}
        self.finish(render(__package__, "class.html", **values))


class _DeskPage(GuardedHandler):
    async def get(self, *_: str) -> None:
        self.finish(desk_page(self.nonce))


class _OtherVersion(GuardedHandler):
    def prepare(self) -> None:
        said = f"This class server speaks {VERSION}. Install the same lessonrun as your instructor."
        self.reply({"error": said}, HTTPStatus.NOT_FOUND)


class _SignIn(GuardedHandler):
    """Sends a browser to the hub, and takes it back with a token that only the page sees."""

    def initialize(self, shared: _Shared) -> None:
        self._door = shared.door

    async def get(self, *_: str) -> None:
        hub, query = self._door.hub, self.query
        assert hub
        if self.request.path.endswith("sign-in"):
            self.set_cookie(
                _STATE, state := secrets.token_hex(16), path=hub.prefix, max_age=600, httponly=True
            )
            return self.redirect(hub.sign_in_address(state))
        try:
            if not (state := self.get_cookie(_STATE, "")) or query.get("state") != state:
                raise Refusal("That sign-in was not begun here. Open the class's page again.")
            self._door.allowance(None).require_some()
            self._door.allowance(None).charge(1)
            token = await hub.token_for(query.get("code", ""))
        except Refusal as refusal:
            return self.reply({"error": str(refusal)}, refusal.status)
        self.clear_cookie(_STATE, path=hub.prefix)
        return self.redirect(f"{hub.prefix}#{token}")


@cache
def _script() -> Markup:
    return Markup((files(__package__) / "bundle" / "class.js").read_text("utf-8"))
