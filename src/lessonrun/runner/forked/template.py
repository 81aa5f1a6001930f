"""Import what lessons need, then fork for each connection until standard input closes."""

import gc
import os
import select
import signal
import socket
import sys
import traceback

from lessonrun.runner.forked import ipykernel_start, sandbox, supervisor


def main() -> None:
    del sys.path[0]  # As ipykernel's launcher does. IPython puts the notebook's folder there later.
    listener = socket.socket(fileno=int(sys.argv[1]))
    gc.disable()  # Imports make little garbage, and collecting would take a sixth of their time.
    ipykernel_start.preload_kernel()
    ipykernel_start.preload_libraries(sys.stdin.readline().split())
    sandbox.needed_paths()
    # A collection in a child would write to every object's header, and so copy every page.
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        connection, _ = listener.accept()
        if os.fork() == 0:
            try:
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                supervisor.serve(connection)
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        connection.close()
    os._exit(0)
