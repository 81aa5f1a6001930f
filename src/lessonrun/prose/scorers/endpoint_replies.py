"""Read what a chat endpoint sends back: a reply, or the reason why there is none."""

import re
import textwrap
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from lessonrun.prose.scorers.finding import ScorerUnavailable

_FINISHED = (None, "stop", "eos", "eos_token", "stop_sequence", "end_turn")
_CUT_SHORT = {
    "length": "ran out of tokens",
    "model_length": "ran out of tokens",
    "content_filter": "was stopped by the service's content filter",
}
_LONGEST_QUOTE = 400


def read_content(response: httpx.Response, key: str) -> str:
    """Return the text of a finished reply. A refusal, or a reply cut short, is no verdict."""
    try:
        choice = response.json()["choices"][0]
        reason, message = choice.get("finish_reason"), choice.get("message") or {}
        refusal, content = message.get("refusal"), message.get("content")
        if isinstance(content, list):  # Some models send their reasoning as a further part.
            content = "".join(part["text"] for part in content if part["type"] == "text")
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ScorerUnavailable(
            f"The endpoint sent no chat reply{explain(response, key)}."
        ) from error
    if refusal:
        raise ScorerUnavailable(f"The endpoint's model refused: {_quote(str(refusal), key)}.")
    if reason not in _FINISHED:
        cause = _CUT_SHORT.get(str(reason), "was cut short")
        raise ScorerUnavailable(f"The endpoint's reply {cause} (finish_reason: {reason}).")
    return str(content or "")


def explain(response: httpx.Response, key: str) -> str:
    """Return a colon and what an error's body says is wrong, or nothing if it is empty."""
    try:
        said = _message(response.json())
    except ValueError:
        said = re.sub(r"<[^<>]*>", " ", response.text)
    return f": {_quote(said, key)}" if said.strip() else ""


def retry_after(response: httpx.Response) -> float:
    """Return the seconds that a service asks us to wait, from either header that it may use."""
    with suppress(KeyError, ValueError):
        return float(response.headers["retry-after-ms"]) / 1000
    value = response.headers.get("Retry-After", "0")
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    return 0


def _message(body: Any) -> str:
    """Find the message in an error's body, which each service nests in its own way."""
    if isinstance(body, list) and body:
        return _message(body[0])
    if isinstance(body, dict):
        for name in ("error", "message", "detail"):
            if body.get(name):
                return _message(body[name])
    return str(body or "")


def _quote(text: str, key: str) -> str:
    """Shorten a service's words, and take out the key, which it may repeat whole or starred."""
    hidden = re.sub(r"\S*\*{3}\S*", "[key]", text.replace(key, "[key]") if key else text)
    return textwrap.shorten(hidden, _LONGEST_QUOTE, placeholder="…").rstrip(".")
