"""Run `lessonrun` commands in forks of a process that has already done their imports.

The tests run hundreds of commands, most of which would spend longer importing than working.
"""

import gc
import importlib
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

SECONDS = 300
READ_EARLY = ("PYTHON", "MPL", "LANG", "LC_", "TZ", "TMP")
"""How the names begin of the variables that Python, or an import, reads only once."""
IMPORTS = """
    lessonrun.api lessonrun.authoring.check.lessons lessonrun.authoring.join
    lessonrun.authoring.start lessonrun.grading.term.run lessonrun.server.answers.collect
    matplotlib.figure matplotlib.backends.backend_svg nbclient rich.console typer
"""


class WarmCli:
    def __init__(self):
        self._env, self._server = dict(os.environ), None

    def can_run(self, env):
        """Whether a fork would do as a new Python does, and no other command is running."""
        changed = {name for name, _ in env.items() ^ self._env.items()}
        is_main = threading.current_thread() is threading.main_thread()
        return is_main and not any(name.startswith(READ_EARLY) for name in changed)

    def run(self, args, cwd, env):
        """Like `subprocess.run`, with the output captured."""
        server, self._server = self._server or self._start(), None  # A failure leaves it unused.
        with tempfile.TemporaryDirectory() as folder:
            out, err = Path(folder, "out"), Path(folder, "err")
            job = [args, Path(cwd or ".").resolve(), env, out, err]
            print(json.dumps(job, default=str), file=server.stdin, flush=True)
            status, self._server = int(server.stdout.readline()), server
            assert status != -signal.SIGALRM, f"{args} ran for more than {SECONDS} s."
            return subprocess.CompletedProcess(
                args, status, out.read_text("utf-8"), err.read_text("utf-8")
            )

    def _start(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-P", __file__], env=self._env, **pipes)


def serve():
    sys.modules["rfc3987_syntax"] = None  # As the command does.
    for name in IMPORTS.split():
        importlib.import_module(name)
    gc.freeze()
    for line in sys.stdin:
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        else:
            return become_the_command(*json.loads(line))
    return None


def become_the_command(args, cwd, env, out, err):
    signal.alarm(SECONDS)
    for number, file in enumerate([os.devnull, out, err]):
        os.dup2(os.open(file, os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:], sys.path[:0] = args, [cwd]
    runpy.run_module("lessonrun", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    serve()
