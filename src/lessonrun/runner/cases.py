"""Call the probe in a kernel: to run a question's cases, or to resume a cell."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict

from pydantic import TypeAdapter, ValidationError

from lessonrun.probe.cases import Isolate, observe_json
from lessonrun.probe.cells import resume_last_cell
from lessonrun.probe.deadline import MOST_STRETCH
from lessonrun.probe.keyboard import type_into_next_cell
from lessonrun.records.observation import Observation, Request
from lessonrun.runner.kernels.kernel import Ending, Kernel

_OBSERVATIONS = TypeAdapter(list[Observation])
_ERRORS = TypeAdapter(tuple[str, ...])
_SPARE_SECONDS = 5


async def run_cases(
    kernel: Kernel,
    requests: Sequence[Request],
    most_seconds: float = math.inf,
    isolate: Isolate = "usual",
) -> list[Observation] | Ending:
    """What the cases gave, up to the first that did not finish; or how the kernel failed to say."""
    limits = [request.timeout for request in requests]
    seconds = min(sum(limits) + MOST_STRETCH * max(limits) + _SPARE_SECONDS, most_seconds)
    asked = json.dumps([asdict(request) for request in requests])
    ending, answer = await kernel.ask(seconds, observe_json, asked, isolate)
    try:
        found = _OBSERVATIONS.validate_python(json.loads(answer))
    except (ValueError, RecursionError):
        return ending
    return found if 0 < len(found) <= len(requests) else ending


def script_input(kernel: Kernel, lines: Sequence[str] | None) -> None:
    """Have the next cell's `input()` read these lines, if there are any."""
    if lines is not None:
        kernel.call(type_into_next_cell, json.dumps(lines))


async def resume_cell(kernel: Kernel, seconds: float) -> tuple[Ending, tuple[str, ...]]:
    """Run the rest of a cell that has just met an obstacle. Gives the errors passed over."""
    ending, answer = await kernel.ask(seconds, resume_last_cell)
    try:
        return ending, _ERRORS.validate_json(answer)
    except ValidationError:
        return ending, ()
