"""Run a code question's cases in a kernel."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter

from lessonrun.probe import cases as probe
from lessonrun.questions.marks import Observation
from lessonrun.records.capture import Capture
from lessonrun.runner.kernels.kernel import Kernel, call_source

LOST: Observation = {"raised": [], "shown": "no result, as the kernel stopped"}

_OBSERVATIONS = TypeAdapter(list[Observation])
_MIME_TYPE = "text/x-lessonrun-cases"


class _Listener(Capture):
    published = ""

    def feed(self, msg_type: str, content: Mapping[str, Any]) -> None:
        if msg_type == "display_data":
            self.published = content["data"].get(_MIME_TYPE, self.published)


async def run_cases(
    kernel: Kernel, requests: Sequence[Mapping[str, Any]], most_seconds: float = math.inf
) -> list[Observation] | None:
    """What each case gave; None if the code under test ended or hung the kernel."""
    source = call_source(probe.observe_and_publish, json.dumps(requests), _MIME_TYPE)
    listener = _Listener("cases", "")
    seconds = [request["timeout"] for request in requests]
    ending = await kernel.execute(source, listener, min(sum(seconds) + max(seconds), most_seconds))
    try:
        found = _OBSERVATIONS.validate_python(json.loads(listener.published))
    except (TypeError, ValueError, RecursionError):
        return None
    return found if ending.status == "ok" and len(found) == len(requests) else None
