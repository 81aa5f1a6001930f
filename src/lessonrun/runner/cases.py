"""Run a code question's cases in a kernel."""

import json

from pydantic import TypeAdapter

from lessonrun.questions import probe
from lessonrun.questions.code import Code
from lessonrun.questions.marks import Observation
from lessonrun.records.capture import Capture
from lessonrun.runner.kernel import Kernel, call_source

_OBSERVATIONS = TypeAdapter(list[Observation])


async def run_cases(kernel: Kernel, spec: Code) -> list[Observation] | None:
    """What each case gave; None if the code under test ended or hung the kernel."""
    path = kernel.scratch / "cases.json"
    path.unlink(missing_ok=True)
    source = call_source(probe.observe_to_file, json.dumps(spec.requests()), str(path))
    ending = await kernel.execute(
        source, Capture("cases", ""), spec.timeout * (len(spec.cases) + 1)
    )
    try:
        found = _OBSERVATIONS.validate_python(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return None
    return found if ending.status == "ok" and len(found) == len(spec.cases) else None
