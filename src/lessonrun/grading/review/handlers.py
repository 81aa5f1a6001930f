"""The marking desk's page and routes, as Tornado handlers that a server mounts."""

import asyncio
import json
import secrets
from collections.abc import Callable
from functools import cache
from http import HTTPStatus
from importlib.resources import files
from typing import Any

from markupsafe import Markup
from pydantic import ValidationError
from pydantic_core import to_jsonable_python
from tornado.httputil import HTTPServerRequest
from tornado.web import RequestHandler

from lessonrun.errors import LessonrunError
from lessonrun.grading.marking.decisions import Conflict
from lessonrun.grading.marking.views import Stale
from lessonrun.grading.review.cards import mark
from lessonrun.grading.review.desk import Desk
from lessonrun.render.pages import render
from lessonrun.settings import first_mistake

Admit = Callable[[HTTPServerRequest], str | None]
"""Gives the name of the marker who sent a request, or None if it is a stranger's."""

_REFUSAL = "Open the address that `lessonrun review` printed, with its token."


def desk_routes(desk: Desk, admit: Admit, *, hide_names: bool = False) -> list[Any]:
    given = {"desk": desk, "admit": admit, "hide_names": hide_names}
    return [("/", _Page, given), ("/api/([a-z]+)", _Api, given), (".*", _Handler, given)]


def desk_page(nonce: str, *, hide_names: bool = False) -> str:
    """Render the page, which holds nothing of any gradebook."""
    return render(__package__, "review.html", script=_script(), nonce=nonce, hide_names=hide_names)


def refusal_of(error: LessonrunError | ValidationError) -> tuple[dict[str, Any], HTTPStatus]:
    """Return the reply and the status for a marker's request that was refused."""
    if isinstance(error, Conflict):
        conflict = {"marks": list(map(mark, error.theirs)), "seen": error.seen}
        return {"error": str(error), "conflict": conflict}, HTTPStatus.CONFLICT
    if isinstance(error, ValidationError):
        return {"error": first_mistake(error)[1]}, HTTPStatus.BAD_REQUEST
    return {"error": str(error), "isStale": isinstance(error, Stale)}, HTTPStatus.BAD_REQUEST


class GuardedHandler(RequestHandler):
    """Replies in JSON or with a page that can load nothing else, and logs no query."""

    def set_default_headers(self) -> None:
        self.nonce = secrets.token_urlsafe(16)
        allowed = f"script-src 'nonce-{self.nonce}'; style-src 'unsafe-inline'; connect-src 'self'"
        refused = "default-src 'none'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
        self.set_header("Content-Security-Policy", f"{refused}; {allowed}; img-src data:")
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("X-Content-Type-Options", "nosniff")

    async def get(self, *_: str) -> None:
        self.reply({"error": "There is no such page."}, HTTPStatus.NOT_FOUND)

    async def post(self, *parts: str) -> None:
        await GuardedHandler.get(self, *parts)

    @property
    def query(self) -> dict[str, str]:
        names = self.request.query_arguments
        return {name: self.get_query_argument(name, strip=False) for name in names}

    def reply(self, content: dict[str, Any], status: int = HTTPStatus.OK) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "application/json")
        self.finish(json.dumps(content, default=to_jsonable_python))

    def write_error(self, status_code: int, **_: Any) -> None:
        self.reply({"error": f"The server could not do that: {self._reason}."}, status_code)

    def compute_etag(self) -> None:
        return None

    def log_exception(self, typ: Any, value: Any, tb: Any) -> None:
        """Leave the query out of the log, since it may hold a token."""
        self.request.uri = self.request.path
        super().log_exception(typ, value, tb)


class _Handler(GuardedHandler):
    def initialize(self, desk: Desk, admit: Admit, hide_names: bool) -> None:
        self.desk, self.hide_names = desk, hide_names
        self.who = admit(self.request)

    def prepare(self) -> None:
        if self.who is None:
            self.reply({"error": _REFUSAL}, HTTPStatus.FORBIDDEN)


class _Page(_Handler):
    async def get(self, *_: str) -> None:
        self.finish(desk_page(self.nonce, hide_names=self.hide_names))


class _Api(_Handler):
    async def get(self, *parts: str) -> None:
        route = f"{self.request.method} {parts[0]}"
        if route not in self.desk.routes:
            return await super().get()
        asked = route, self.query, self.request.body, str(self.who)
        try:
            return self.reply(await asyncio.to_thread(self.desk.answer, *asked))
        except (LessonrunError, ValidationError) as error:
            return self.reply(*refusal_of(error))

    async def post(self, *parts: str) -> None:
        await self.get(*parts)


@cache
def _script() -> Markup:
    return Markup((files(__package__) / "bundle" / "desk.js").read_text("utf-8"))
