"""Where submissions are executed, and the memory that spares executing one twice."""

import threading
from collections.abc import Sequence
from typing import Protocol

from lessonrun.grading.gradebook.store import Gradebook
from lessonrun.questions.marks import Broken
from lessonrun.runner.plan import MISHAPS, Output, Stage, Step, step_keys
from lessonrun.runner.pool import default_jobs


class Workers(Protocol):
    jobs: int
    """How many submissions to have under way."""

    def execute(self, steps: Sequence[Step]) -> list[Output]:
        """Raises `Broken` if the machinery fails, and `LessonrunError` if there is no sandbox."""

    def stop(self) -> None: ...


class LocalWorkers:
    def __init__(self, stage: Stage, jobs: int | None = None) -> None:
        self.jobs = jobs or default_jobs()
        self._stage = stage
        self._stop = threading.Event()

    def execute(self, steps: Sequence[Step]) -> list[Output]:
        # nbclient takes half a second to import, and a regrade may execute nothing.
        from lessonrun.runner.execute import execute

        return execute(steps, self._stage, self._stop)

    def stop(self) -> None:
        self._stop.set()


class Outputs:
    """Gives the outputs of steps from the gradebook, or else from the workers."""

    def __init__(self, book: Gradebook, stage_digest: str, workers: Workers | None) -> None:
        self.executions = 0
        self._book, self._stage_digest, self._workers = book, stage_digest, workers

    def __call__(self, steps: Sequence[Step]) -> list[Output]:
        keys = step_keys(self._stage_digest, steps)
        known = self._book.outputs(keys)
        if known.keys() >= set(keys):
            return [known[key] for key in keys]
        if self._workers is None:
            raise Broken("The code has not been executed. Run `lessonrun grade` again.")
        found = dict(zip(keys, outputs := self._workers.execute(steps), strict=True))
        for key, before in known.items():
            if before.get("status") == "ok" and found[key]["status"] in MISHAPS:
                raise Broken(
                    f"A cell that has run before did not finish ({found[key]['error']}). "
                    "The machine may be overloaded: grade again."
                )
        with self._book.transaction():
            self._book.save_outputs(found)
            self.executions += 1
        return outputs
