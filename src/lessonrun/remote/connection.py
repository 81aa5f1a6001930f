"""Make requests of the class server, and say in a learner's words why one failed."""

import json
import time
from functools import cache
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import urlsplit

import httpx
from pydantic_core import to_jsonable_python

from lessonrun.errors import LessonrunError
from lessonrun.records.formats import Document
from lessonrun.remote.protocol import VERSION
from lessonrun.remote.sign_in import Link

Reply = TypeVar("Reply", bound=Document)

_TIMEOUT = httpx.Timeout(45, connect=4)
_TRIES_IF_TOO_FAST = 3


class Unreachable(LessonrunError):
    """The class server did not answer. It may or may not have heard."""


class Refused(LessonrunError):
    """The class server said no."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def ask(link: Link, route: str, reply: type[Reply], body: Document | None = None) -> Reply:
    """POST a document, or else GET, and read the reply."""
    try:
        return reply.model_validate(json.loads(fetch(link, route, body)))
    except ValueError as error:  # A network's sign-in page answers for every address.
        raise _unreachable(link) from error


def fetch(link: Link, route: str, body: Document | None = None) -> bytes:
    for _ in range(_TRIES_IF_TOO_FAST):
        response = _send(link, route, body)
        if response.status_code != HTTPStatus.TOO_MANY_REQUESTS:
            break
        time.sleep(1)
    if response.is_success:
        return response.content
    try:
        said = str(response.json()["error"])
    except (ValueError, KeyError, TypeError) as error:  # A proxy is speaking for it.
        if response.status_code != HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            raise _unreachable(link) from error
        said = "That is more than the class server's proxy lets through."
    if response.is_server_error or response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        raise Unreachable(said)
    raise Refused(said, response.status_code)


def as_json(document: Document) -> bytes:
    """Write a document as ASCII, since a learner's text may hold what UTF-8 cannot."""
    return json.dumps(document.model_dump(by_alias=True), default=to_jsonable_python).encode()


def is_on_this_machine(address: str) -> bool:
    return urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")


def _send(link: Link, route: str, body: Document | None) -> httpx.Response:
    try:
        return _client(uses_proxies=not is_on_this_machine(link.address)).request(
            "GET" if body is None else "POST",
            f"{link.address}{VERSION}/{route}",
            content=as_json(body) if body else None,
            headers={"Authorization": f"Bearer {link.token}"},
        )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _unreachable(link, "CERTIFICATE" in str(error)) from None


def _unreachable(link: Link, is_untrusted: bool = False) -> Unreachable:
    cause = "has a certificate that is not trusted" if is_untrusted else "cannot be reached"
    return Unreachable(f"The class server at {link.address} {cause}.")


@cache
def _client(*, uses_proxies: bool) -> httpx.Client:
    try:
        return httpx.Client(timeout=_TIMEOUT, trust_env=uses_proxies)
    except (OSError, ValueError, ImportError) as error:
        raise Unreachable(
            "The class server cannot be reached with this computer's settings. Check "
            f"SSL_CERT_FILE, and any proxy such as HTTPS_PROXY: {error}"
        ) from error
