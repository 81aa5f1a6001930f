"""Who executes a class's plans: this machine, or a cluster."""

import threading
from typing import Protocol

from lessonrun.runner.openings import Openings
from lessonrun.runner.plan import Observations, Plan
from lessonrun.runner.pool import default_jobs
from lessonrun.runner.workspace import Workspace


class Workers(Protocol):
    jobs: int
    """How many submissions to have under way."""

    def execute(self, plan: Plan) -> Observations:
        """Raises `Broken` if the machinery fails, and `LessonrunError` if there is no sandbox."""

    def stop(self) -> None: ...


class LocalWorkers:
    def __init__(self, workspace: Workspace, jobs: int | None = None) -> None:
        self.jobs = jobs or default_jobs()
        self.workspace, self._openings = workspace, Openings(workspace)
        self._stop = threading.Event()

    def execute(self, plan: Plan) -> Observations:
        # nbclient takes half a second to import, and a regrade may execute nothing.
        from lessonrun.runner.execute import execute

        return execute(plan, self.workspace, self._openings, self._stop)

    def stop(self) -> None:
        self._stop.set()
        self._openings.close()
