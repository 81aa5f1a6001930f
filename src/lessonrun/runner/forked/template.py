"""Import what lessons need, then fork for each connection until standard input closes."""

import gc
import socket
import sys

from lessonrun.runner.forked import ipykernel_start, sandbox, supervisor
from lessonrun.runner.turns import work_as_batch


def main() -> None:
    del sys.path[0]  # As ipykernel's launcher does. IPython puts the notebook's folder there later.
    listener = socket.socket(fileno=int(sys.argv[1]))
    gc.disable()  # Imports make little garbage, and collecting would take a sixth of their time.
    work_as_batch()
    ipykernel_start.preload_kernel()
    ipykernel_start.preload_libraries(sys.stdin.readline().split())
    ipykernel_start.make_shell()
    sandbox.needed_paths()
    gc.freeze()
    gc.enable()
    supervisor.fork_for_each(listener, until=sys.stdin)
