"""A client for an OpenAI-compatible chat endpoint."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import sleep
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from lessonrun.errors import LessonrunError
from lessonrun.files import cache_folder, write_atomic
from lessonrun.prose.scorers.finding import ScorerUnavailable

T = TypeVar("T", bound=BaseModel)

URL_VARIABLE = "LESSONRUN_ENDPOINT_URL"
KEY_VARIABLE = "LESSONRUN_ENDPOINT_KEY"

_RETRIED = (408, 409, 429, 500, 502, 503, 504)
_LONGEST_WAIT = 60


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

    def ask(self, instructions: str, task: Mapping[str, Any], form: type[T]) -> T:
        """Ask the model, and parse its reply as `form`.

        Replies are cached on disk. A learner's text belongs in `task`, as data, and never in
        `instructions`.
        """
        if not self.is_configured():
            raise ScorerUnavailable(
                f"This lesson uses the model {self.model!r} at an endpoint, and none is "
                f"configured. Set {URL_VARIABLE}, and {KEY_VARIABLE} if it needs a key."
            )
        url = os.environ[URL_VARIABLE].strip().rstrip("/").removesuffix("/chat/completions")
        shape = {"name": "reply", "strict": True, "schema": form.model_json_schema()}
        body = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": json.dumps(task, ensure_ascii=False)},
            ],
            "temperature": 0,
            "max_tokens": 600,
            "response_format": {"type": "json_schema", "json_schema": shape},
        }
        digest = hashlib.sha256(json.dumps([url, body], sort_keys=True).encode()).hexdigest()
        cached = cache_folder() / "endpoint" / digest
        with suppress(OSError, ValueError):
            return form.model_validate_json(cached.read_text(encoding="utf-8"))
        response = self._post(f"{url}/chat/completions", body)
        try:
            content = response.json()["choices"][0]["message"]["content"]
            reply = form.model_validate_json(content)
        except (ValueError, LookupError, TypeError) as error:
            raise ScorerUnavailable(
                "The endpoint's reply was not in the form asked for."
            ) from error
        with suppress(LessonrunError):  # A cache that cannot be written only costs time.
            write_atomic(cached, content.encode(errors="replace"))
        return reply

    def _post(self, url: str, body: Mapping[str, Any]) -> httpx.Response:
        headers = {"Content-Type": "application/json"}
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            headers["Authorization"] = f"Bearer {key}"
        for attempt in range(self.retries + 1):
            wait = 0.5 * 2**attempt
            try:
                response = httpx.post(
                    url, content=json.dumps(body), headers=headers, timeout=self.timeout
                )
            except httpx.TimeoutException:
                problem = f"did not answer within {self.timeout:g} s"
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                # Only the type: the text of such an error can quote the address or the key.
                problem = f"could not be reached ({type(error).__name__}). Check {URL_VARIABLE}"
            else:
                if response.is_success:
                    return response
                problem = f"answered {response.status_code} {response.reason_phrase}"
                if response.status_code in (401, 403):
                    problem += f". Check {KEY_VARIABLE}"
                if response.status_code not in _RETRIED:
                    break
                wait = max(wait, _retry_after(response))
            if wait > _LONGEST_WAIT:
                problem += f", and asks for a pause of {wait:.0f} s"
                break
            if attempt < self.retries:
                sleep(wait)
        raise ScorerUnavailable(f"The endpoint {problem}.")


def _retry_after(response: httpx.Response) -> float:
    """Read the Retry-After header as seconds to wait, whether it gives seconds or a date."""
    value = response.headers.get("Retry-After", "0")
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    return 0
