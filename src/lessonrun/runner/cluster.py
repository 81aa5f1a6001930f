"""Execute submissions on the workers of a Dask scheduler, which share no disk with us."""

import tempfile
import threading
import uuid
import weakref
from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path

from lessonrun.digests import code_digest
from lessonrun.errors import LessonrunError
from lessonrun.files import write_atomic
from lessonrun.questions.marks import Broken
from lessonrun.runner.execute import Stopped, prove_sandbox
from lessonrun.runner.plan import Observations, Plan
from lessonrun.runner.workers import LocalWorkers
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
        files = _Files(contents, self._workspace)
        self._files = self._client.submit(files.itself, key=f"lessonrun-{uuid.uuid4().hex}")

    def execute(self, plan: Plan) -> Observations:
        task = _Task(plan, code_digest())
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
    """The lesson's files. While a worker holds them, it keeps them on disk, and their openings."""

    def __init__(self, contents: Sequence[tuple[str, bytes]], workspace: Workspace) -> None:
        self._contents, self.workspace = contents, workspace
        self._lock = threading.Lock()
        self._workers: LocalWorkers | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return _Files, (self._contents, self.workspace)

    def itself(self) -> "_Files":
        return self

    def workers(self) -> LocalWorkers:
        with self._lock:
            if self._workers is None:
                folder = tempfile.TemporaryDirectory(prefix="lessonrun-")
                weakref.finalize(self, folder.cleanup)
                files = {}
                for at, (place, content) in enumerate(self._contents):
                    files[place] = Path(folder.name, str(at))
                    write_atomic(files[place], content)
                self._workers = LocalWorkers(replace(self.workspace, files=files))
            return self._workers


class _Task:
    def __init__(self, plan: Plan, wanted: str) -> None:
        self._plan, self._wanted = plan, wanted

    def __call__(self, files: _Files) -> Observations:
        _check_worker(files.workspace, self._wanted)  # It may have joined since the first check.
        return files.workers().execute(self._plan)


def _check_worker(workspace: Workspace, wanted: str) -> None:
    if code_digest() != wanted:
        raise LessonrunError("Its lessonrun differs from this one. Install the same.")
    prove_sandbox(workspace)
