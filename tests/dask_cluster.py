"""A real Dask scheduler with two workers, on loopback."""

import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec

from support import needs, read_json

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask_cluster(folder, workers=2, env=None):
    """Gives a client of the scheduler, and the workers' processes."""
    needs(find_spec("distributed"), "the cluster extra")
    from distributed import Client

    written = folder / "scheduler.json"
    with ExitStack() as stack:

        def dask(role, *more):
            arguments = [sys.executable, "-m", "dask", role, *LOCAL, "--scheduler-file", written]
            process = subprocess.Popen([*arguments, *more], cwd=folder, env=env)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        processes = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(workers)]
        while not (written.exists() and written.read_text().endswith("}")):
            time.sleep(0.1)
        with Client(read_json(written)["address"], set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
            yield client, processes
