"""Execute submissions on the workers of a Dask scheduler, which share no disk with us."""

import tempfile
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path

from lessonrun.digests import code_digest
from lessonrun.errors import LessonrunError
from lessonrun.files import write_atomic
from lessonrun.questions.marks import Broken
from lessonrun.runner.execute import Stopped, execute, prove_sandbox
from lessonrun.runner.plan import Observations, Plan
from lessonrun.runner.workspace import Workspace

_CONNECT_SECONDS = 15
_WORKER_SECONDS = 600
_POLL_SECONDS = 0.02
_LEAST_JOBS = 8
_MOST_JOBS = 256
_GONE = "The Dask scheduler has gone. Run the command again to resume."


class ClusterWorkers:
    """Executes plans on a Dask cluster.

    If a worker dies, the scheduler gives its plans to another.
    """

    def __init__(self, workspace: Workspace, address: str, jobs: int | None = None) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise LessonrunError(
                "--cluster needs Dask. In lessonrun's folder, run: pip install '.[cluster]'"
            ) from error
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise LessonrunError(f"{address}: no Dask scheduler answers there: {error}") from error
        self._stop = threading.Event()
        self._workspace = replace(workspace, files={})
        try:
            self._require_fit_workers(address)
        except BaseException:
            self._client.close()
            raise
        threads = sum(self._client.nthreads().values())
        self.jobs = jobs or min(max(2 * threads, _LEAST_JOBS), _MOST_JOBS)
        # As a task's result, and not scattered, so that losing a worker cannot lose the only copy.
        contents = [(place, file.read_bytes()) for place, file in workspace.files.items()]
        self._files = self._client.submit(_Files(contents), key=f"lessonrun-{workspace.digest()}")

    def execute(self, plan: Plan) -> Observations:
        task = _Task(plan, self._workspace, code_digest())
        try:
            future = self._client.submit(task, self._files, pure=False)
            # Polling with a timeout would cancel fetches halfway, which Dask does not expect.
            while not future.done():
                if self._stop.wait(_POLL_SECONDS) or self._client.status != "running":
                    raise CancelledError
            observations: Observations = future.result(timeout=_WORKER_SECONDS)
        except (LessonrunError, Broken):
            raise
        except Exception as error:  # Dask's own, such as a task whose workers all died.
            if self._stop.is_set():
                raise Stopped from error
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise LessonrunError(_GONE) from error
            raise Broken(f"The cluster could not execute it: {error!r}.") from error
        return observations

    def stop(self) -> None:
        self._stop.set()
        self._client.close()

    def _require_fit_workers(self, address: str) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            self._client.run(_check_worker, self._workspace, code_digest())
        except TimeoutError as error:
            raise LessonrunError(f"{address}: no worker joined in {_WORKER_SECONDS} s.") from error
        except (LessonrunError, ImportError) as error:
            raise LessonrunError(f"{address}: a worker cannot grade. {error}") from error


# These are classes so that Dask sends what they hold as it is, without searching it for tasks.
class _Files:
    def __init__(self, contents: Sequence[tuple[str, bytes]]) -> None:
        self._contents = contents

    def __call__(self) -> dict[str, bytes]:
        return dict(self._contents)


class _Task:
    def __init__(self, plan: Plan, workspace: Workspace, wanted: str) -> None:
        self._plan, self._workspace, self._wanted = plan, workspace, wanted

    def __call__(self, contents: Mapping[str, bytes]) -> Observations:
        _check_worker(self._workspace, self._wanted)  # It may have joined since the first check.
        with tempfile.TemporaryDirectory(prefix="lessonrun-") as folder:
            files = {place: Path(folder, str(at)) for at, place in enumerate(contents)}
            for place, file in files.items():
                write_atomic(file, contents[place])
            return execute(self._plan, replace(self._workspace, files=files))


def _check_worker(workspace: Workspace, wanted: str) -> None:
    if code_digest() != wanted:
        raise LessonrunError("Its lessonrun differs from this one. Install the same.")
    prove_sandbox(workspace)
