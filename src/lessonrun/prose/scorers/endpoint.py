"""A client for an OpenAI-compatible chat endpoint."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from time import sleep
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from lessonrun.errors import LessonrunError
from lessonrun.files import cache_folder, write_atomic
from lessonrun.prose.scorers.endpoint_replies import explain, read_content, retry_after
from lessonrun.prose.scorers.finding import ScorerUnavailable

T = TypeVar("T", bound=BaseModel)

URL_VARIABLE = "LESSONRUN_ENDPOINT_URL"
KEY_VARIABLE = "LESSONRUN_ENDPOINT_KEY"

_RETRIED = (408, 409, 429, 500, 502, 503, 504)
_LONGEST_WAIT = 60
_MOST_TOKENS = 4000
"""A verdict is short, but a model's hidden reasoning counts against this limit too."""
_AZURE_HOSTS = (".azure.com", ".azure.us", ".azure.cn", ".api.cognitive.microsoft.com")
_AZURE_VERSION = "2024-10-21"
"""The first stable version of Azure's API that takes a JSON Schema."""

_refused: defaultdict[tuple[httpx.URL, str], set[str]] = defaultdict(set)
"""The optional parameters that each model has refused, so that it is sent them only once."""


@dataclass(frozen=True)
class Endpoint:
    """A language model behind a chat endpoint.

    The address and the key come from the environment, never from a lesson. A lesson that could name
    the address could have anyone's key sent to its author.
    """

    model: str
    timeout: float
    retries: int

    @staticmethod
    def is_configured() -> bool:
        return bool(os.environ.get(URL_VARIABLE, "").strip())

    def address(self) -> httpx.URL:
        """Return the address to post to, or raise `ScorerUnavailable` if there is none."""
        if not self.is_configured():
            raise ScorerUnavailable(
                f"The model {self.model!r} needs an endpoint, and none is configured. "
                f"Set {URL_VARIABLE}, and {KEY_VARIABLE} if it needs a key."
            )
        base = os.environ[URL_VARIABLE].strip()
        if not base.lower().startswith(("http://", "https://")):
            raise ScorerUnavailable(f"{URL_VARIABLE} must start with http:// or https://.")
        try:
            return _chat_address(httpx.URL(base))
        except (httpx.InvalidURL, UnicodeError) as error:
            raise ScorerUnavailable(f"{URL_VARIABLE} is not an address.") from error

    def ask(self, instructions: str, task: Mapping[str, Any], form: type[T]) -> T:
        """Ask the model, and parse its reply as `form`.

        Replies are cached on disk. A learner's text belongs in `task`, as data, and never in
        `instructions`.
        """
        url = self.address()
        shape = {"name": "reply", "strict": True, "schema": form.model_json_schema()}
        body = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": json.dumps(task, ensure_ascii=False)},
            ],
            "response_format": {"type": "json_schema", "json_schema": shape},
        }
        digest = hashlib.sha256(json.dumps([str(url), body], sort_keys=True).encode()).hexdigest()
        cached = cache_folder() / "endpoint" / digest
        with suppress(OSError, ValueError):
            return form.model_validate_json(cached.read_text(encoding="utf-8"))
        content = read_content(self._post(url, body), _key())
        try:
            reply = form.model_validate_json(content)
        except ValueError as error:
            raise ScorerUnavailable(
                "The endpoint's reply was not in the form asked for."
            ) from error
        with suppress(LessonrunError):  # A cache that cannot be written only costs time.
            write_atomic(cached, content.encode(errors="replace"))
        return reply

    def _post(self, url: httpx.URL, body: Mapping[str, Any]) -> httpx.Response:
        """Send a request until it succeeds, waiting and retrying where that may help."""
        for attempt in range(self.retries + 1):
            wait = 0.5 * 2**attempt
            try:
                response = self._send(url, body)
            except httpx.TimeoutException:
                problem = f"did not answer within {self.timeout:g} s"
            except (httpx.HTTPError, UnicodeError) as error:
                # Only the type: the text of such an error can quote the address or the key.
                problem = f"could not be reached ({type(error).__name__}). Check {URL_VARIABLE}"
            else:
                if response.is_success:
                    return response
                problem = f"answered {response.status_code} {response.reason_phrase}"
                problem += explain(response, _key())
                if response.status_code in (401, 403):
                    problem += f". Check {KEY_VARIABLE}"
                if response.status_code == 404:
                    problem += (
                        f". Check the model's name, and {URL_VARIABLE}, which often ends in /v1"
                    )
                if response.status_code not in _RETRIED or "insufficient_quota" in response.text:
                    break
                wait = max(wait, retry_after(response))
            if wait > _LONGEST_WAIT:
                problem += f". It asks for a pause of {wait:.0f} s"
                break
            if attempt < self.retries:
                sleep(wait)
        raise ScorerUnavailable(f"The endpoint {problem}.")

    def _send(self, url: httpx.URL, body: Mapping[str, Any]) -> httpx.Response:
        """Send a request, and send it again without each optional parameter that is refused.

        Services differ: OpenAI's reasoning models take no `temperature` or `max_tokens`, while
        Mistral and older versions of Azure take no `max_completion_tokens`.
        """
        refused = _refused[url, self.model]
        while True:
            limit = "max_tokens" if "max_completion_tokens" in refused else "max_completion_tokens"
            wanted = {"temperature": 0, limit: _MOST_TOKENS}
            optional = {name: value for name, value in wanted.items() if name not in refused}
            content = json.dumps({**body, **optional})
            response = httpx.post(url, content=content, headers=_headers(url), timeout=self.timeout)
            complaint = explain(response, "") if response.status_code in (400, 422) else ""
            if not (named := {name for name in optional if name in complaint}):
                return response
            refused |= named


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _is_azure(url: httpx.URL) -> bool:
    """Whether this is Azure OpenAI, at its own address or behind an institution's gateway."""
    return url.host.endswith(_AZURE_HOSTS) or "/openai/deployments/" in url.path


def _chat_address(base: httpx.URL) -> httpx.URL:
    """Complete a service's base address to that of its chat route, keeping any query."""
    path = base.path.rstrip("/").removesuffix("/chat/completions")
    if _is_azure(base) and path in ("", "/openai"):
        path = "/openai/v1"
    if "/openai/deployments/" in path and "api-version" not in base.params:
        base = base.copy_add_param("api-version", _AZURE_VERSION)
    return base.copy_with(path=f"{path}/chat/completions")


def _headers(url: httpx.URL) -> dict[str, str]:
    headers = {"Content-Type": "application/json"}
    if not (key := _key()):
        return headers
    # Azure takes its own keys in `api-key`, and only Entra ID's tokens, which are JWTs, as bearers.
    if _is_azure(url) and key.count(".") != 2:
        return headers | {"api-key": key}
    return headers | {"Authorization": f"Bearer {key}"}
