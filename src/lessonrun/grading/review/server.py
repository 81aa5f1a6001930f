"""Serve the review page on loopback, to whoever has its token."""

import json
import secrets
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from pydantic import ValidationError

from lessonrun.errors import LessonrunError
from lessonrun.grading.gradebook.store import open_gradebook
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.relearn import Shift, relearn
from lessonrun.grading.review import decisions, queue, teaching
from lessonrun.render.pages import render
from lessonrun.settings import first_mistake

_LOOPBACK = "127.0.0.1"
_MOST_BYTES = 5_000_000


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, folder: Path, who: str, port: int = 0, *, hide_names: bool = False) -> None:
        self.folder, self.who, self.hide_names = folder, who, hide_names
        self.token = secrets.token_urlsafe(32)
        self._learning = threading.Lock()
        self.relearn(warn=True)
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except (OSError, OverflowError) as error:
            raise LessonrunError(f"Port {port} cannot be used: {error}. Choose another.") from error

    @property
    def url(self) -> str:
        return f"http://{_LOOPBACK}:{self.server_port}/?token={self.token}"

    def relearn(self, *, warn: bool = False) -> list[Shift]:
        """Score the answers again with what the instructor's marks teach."""
        with self._learning:
            return relearn(self.folder, warn=warn)

    def run(self) -> None:
        """Serve until Ctrl+C, and then learn from the last marks."""
        with self, suppress(KeyboardInterrupt):
            self.serve_forever()
        self.relearn()


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer

    def do_GET(self) -> None:
        self._serve()

    def do_POST(self) -> None:
        self._serve()

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since the log would repeat the token."""

    def _serve(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        # There is no cookie, so no other page in the browser can borrow the instructor's rights.
        given = self.headers.get("Authorization", "").removeprefix("Bearer ") or query.get(
            "token", ""
        )
        if not secrets.compare_digest(given.encode(errors="replace"), self.server.token.encode()):
            refusal = "Open the address that `lessonrun review` printed, with its token."
            self._send(HTTPStatus.FORBIDDEN, {"error": refusal})
            return
        try:
            found = self._route(f"{self.command} {url.path}", query)
        except LessonrunError as error:
            self._send(HTTPStatus.BAD_REQUEST, {"error": str(error)})
        except ValidationError as error:
            self._send(HTTPStatus.BAD_REQUEST, {"error": first_mistake(error)[1]})
        else:
            missing = found is None
            self._send(
                HTTPStatus.NOT_FOUND if missing else HTTPStatus.OK,
                {"error": "There is no such page."} if found is None else found,
            )

    def _route(self, route: str, query: Mapping[str, str]) -> str | dict[str, Any] | None:
        server = self.server
        if route == "GET /":
            return render(
                __package__, "review.html", nonce=self._nonce, hide_names=server.hide_names
            )
        with open_gradebook(server.folder) as book:
            grades = ClassGrades(book)
            match route:
                case "GET /api/overview":
                    return queue.overview(grades)
                case "GET /api/queue":
                    return queue.queue(
                        grades, decisions.question_of(grades, query.get("question", ""))
                    )
                case "GET /api/notebook":
                    submission = book.submission(query.get("learner", ""))
                    return {"cells": queue.notebook(submission)}
                case "POST /api/relearn":
                    return {"moves": teaching.moves(server.relearn(), grades)}
                case "GET /api/teaching":
                    return teaching.preview(grades)
                case "POST /api/teaching":
                    consent = teaching.Consent.model_validate_json(self._body())
                    marks = teaching.record_consent(book, consent)
                    return {"marks": marks, "moves": teaching.moves(server.relearn(), grades)}
                case "POST /api/mark":
                    decision = decisions.Decision.model_validate_json(self._body())
                    decisions.record(grades, decision, server.who)
                    return {}
        return None

    @cached_property
    def _nonce(self) -> str:
        return secrets.token_urlsafe(16)

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > _MOST_BYTES:
            raise LessonrunError("The request has no length, or is too long.")
        return self.rfile.read(int(length))

    def _send(self, status: HTTPStatus, content: str | dict[str, Any]) -> None:
        is_page = isinstance(content, str)
        body = (content if isinstance(content, str) else json.dumps(content)).encode()
        policy = f"script-src 'nonce-{self._nonce}'; style-src 'unsafe-inline'; connect-src 'self'"
        policy += "; img-src data:"
        self.send_response(status)
        for name, value in {
            "Content-Type": "text/html; charset=utf-8" if is_page else "application/json",
            "Content-Length": str(len(body)),
            "Content-Security-Policy": f"default-src 'none'; frame-ancestors 'none'; {policy}",
            "Cache-Control": "no-store",
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
        }.items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # The tab was closed.
            self.end_headers()
            self.wfile.write(body)
