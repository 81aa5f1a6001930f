"""Keep template processes alive, and have them fork kernels."""

import atexit
import json
import os
import select
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

_MAIN = "from lessonrun.runner.forked.template import main; main()"
_MOST_TEMPLATES = 4

_Key = tuple[tuple[str, ...], tuple[tuple[str, str], ...]]


class _Template:
    """A process that imports libraries once, and then forks a kernel for each connection."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = environment
        self._folder = tempfile.TemporaryDirectory(prefix="lessonrun-")
        self.address = str(Path(self._folder.name, "t"))
        # We listen, so that a request can wait in the queue while the template is still importing.
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(self.address)
            listener.listen(socket.SOMAXCONN)
            self.process = subprocess.Popen(
                [sys.executable, "-c", _MAIN, str(listener.fileno())],
                cwd=self._folder.name,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )

    def load(self, modules: tuple[str, ...]) -> "_Template":
        """Tell it which libraries to import. It forks nothing before this."""
        if self.process.stdin:
            with suppress(OSError):  # It has died, and will be replaced.
                os.write(self.process.stdin.fileno(), " ".join(modules).encode() + b"\n")
        return self

    def close(self) -> None:
        """End the template. Its kernels do not depend on it, and run on."""
        with self.process:
            self.process.kill()
        self._folder.cleanup()


_templates: dict[_Key, _Template] = {}
_spares: list[_Template] = []
_lock = threading.Lock()


def start_spare(environment: Mapping[str, str]) -> None:
    """Start the next template, before it is known which libraries it will need."""
    with _lock:
        _spares.append(_Template(environment))


def template(modules: tuple[str, ...], environment: Mapping[str, str]) -> _Template:
    """Return the template for these libraries and this environment, starting it if need be.

    Each set of libraries has its own, so a lesson never finds another's imported.
    """
    key = modules, tuple(sorted(environment.items()))
    with _lock:
        found = _templates.pop(key, None)
        if found and found.process.poll() is not None:
            found.close()
            found = None
        if not found:
            has_spare = _spares and _spares[-1].environment == environment
            found = (_spares.pop() if has_spare else _Template(environment)).load(modules)
        _templates[key] = found
        if len(_templates) > _MOST_TEMPLATES:
            _templates.pop(next(iter(_templates))).close()
        return found


@atexit.register
def _close_all() -> None:
    while _templates:
        _templates.popitem()[1].close()
    while _spares:
        _spares.pop().close()


class ForkedProcess:
    """A forked kernel, with as much of `subprocess.Popen` as jupyter_client uses."""

    stdin = stdout = stderr = None

    def __init__(self, address: str, request: Mapping[str, Any]) -> None:
        self.returncode: int | None = None
        self.exceeded: str | None = None
        """The sandbox limit for which it was killed."""
        self._socket = socket.socket(socket.AF_UNIX)
        self._incoming = self._socket.makefile("rb", buffering=0)
        try:
            self._socket.connect(address)
        except OSError:
            self._close()
            raise
        self._send(request)

    def fileno(self) -> int:
        """Return a file descriptor that becomes readable once the kernel has ended."""
        return self._socket.fileno()

    def poll(self) -> int | None:
        self.receive(0)
        return self.returncode

    def wait(self) -> int:
        while self.returncode is None:
            self._receive()
        return self.returncode

    def seal(self) -> bool:
        """Have the sandbox's scratch folder made read-only, and return whether that was done."""
        self._send({"seal": True})
        return self.returncode is None and "seal" in self._receive()

    def watch(self, is_on: bool) -> None:
        """Start or stop holding its sandbox to the limits."""
        self._send({"watch": is_on})

    def receive(self, seconds: float) -> dict[str, Any] | None:
        """Return its next message, if one comes in time."""
        if self.returncode is not None:
            return {"code": self.returncode}
        watch = select.poll()
        watch.register(self._socket, select.POLLIN)
        return self._receive() if watch.poll(1000 * seconds) else None

    def send_signal(self, number: int) -> None:
        self._send({"signal": number})

    def kill(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def _send(self, message: Mapping[str, Any]) -> None:
        with suppress(OSError):  # It has ended, as the next poll will find.
            self._socket.sendall(json.dumps(message).encode() + b"\n")

    def _receive(self) -> dict[str, Any]:
        message: dict[str, Any] = {"code": -9}  # If the supervisor itself was killed.
        with suppress(OSError, ValueError):
            message = json.loads(self._incoming.readline())
        if "code" in message:
            self.returncode, self.exceeded = message["code"], message.get("exceeded")
            self._close()
        return message

    def _close(self) -> None:
        self._incoming.close()
        self._socket.close()
