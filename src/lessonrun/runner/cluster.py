"""Execute submissions on the workers of a Dask scheduler, which share no disk with us."""

import tempfile
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.files import write_atomic
from lessonrun.questions.marks import Broken
from lessonrun.runner.execute import Stopped, execute, prove_sandbox
from lessonrun.runner.plan import Output, Stage, Step

_CONNECT_SECONDS = 15
_WORKER_SECONDS = 600
_POLL_SECONDS = 0.02
_LEAST_JOBS = 8
_MOST_JOBS = 256
_GONE = "The Dask scheduler has gone. Run the command again to resume."


class ClusterWorkers:
    """A worker that dies costs nothing: the scheduler gives its submissions to another."""

    def __init__(self, stage: Stage, address: str, jobs: int | None = None) -> None:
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
        self._stage = replace(stage, files={})
        try:
            self._require_fit_workers(address)
        except BaseException:
            self._client.close()
            raise
        threads = sum(self._client.nthreads().values())
        self.jobs = jobs or min(max(2 * threads, _LEAST_JOBS), _MOST_JOBS)
        # As a task's result, and not scattered, so that losing a worker cannot lose the only copy.
        contents = [(place, file.read_bytes()) for place, file in stage.files.items()]
        self._files = self._client.submit(_Files(contents), key=f"lessonrun-files-{stage.digest}")

    def execute(self, steps: Sequence[Step]) -> list[Output]:
        task = _Task(tuple(steps), self._stage, version("lessonrun"))
        try:
            future = self._client.submit(task, self._files, pure=False)
            # Polling with a timeout would cancel fetches halfway, which Dask does not expect.
            while not future.done():
                if self._stop.wait(_POLL_SECONDS) or self._client.status != "running":
                    raise CancelledError
            outputs: list[Output] = future.result(timeout=_WORKER_SECONDS)
        except (LessonrunError, Broken):
            raise
        except Exception as error:  # Dask's own, such as a task whose workers all died.
            if self._stop.is_set():
                raise Stopped from error
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise LessonrunError(_GONE) from error
            raise Broken(f"The cluster could not execute it: {error!r}.") from error
        return outputs

    def stop(self) -> None:
        self._stop.set()
        self._client.close()

    def _require_fit_workers(self, address: str) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            self._client.run(_check_worker, self._stage, version("lessonrun"))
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
    def __init__(self, steps: Sequence[Step], stage: Stage, wanted: str) -> None:
        self._steps, self._stage, self._wanted = steps, stage, wanted

    def __call__(self, contents: Mapping[str, bytes]) -> list[Output]:
        _check_worker(self._stage, self._wanted)  # It may have joined since the first check.
        with tempfile.TemporaryDirectory(prefix="lessonrun-") as folder:
            files = {place: Path(folder, str(at)) for at, place in enumerate(contents)}
            for place, file in files.items():
                write_atomic(file, contents[place])
            return execute(self._steps, replace(self._stage, files=files), threading.Event())


def _check_worker(stage: Stage, wanted: str) -> None:
    if (found := version("lessonrun")) != wanted:
        raise LessonrunError(f"It has lessonrun {found}, and this is {wanted}. Install the same.")
    prove_sandbox(stage)
