"""One kernel's life: start it, run cells against a deadline, and leave nothing behind."""

import asyncio
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import Empty
from typing import Any, TypeVar

from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from lessonrun.probe import process
from lessonrun.records.capture import Capture, error_text
from lessonrun.records.cell import CellStatus
from lessonrun.runner.kernels import processes
from lessonrun.runner.kernels.channel import PrivateClient, shared_context
from lessonrun.runner.kernels.client import QUIET, CapturingClient
from lessonrun.runner.kernels.launch import COMMAND, Launch, has_local_sockets, unavailable
from lessonrun.runner.kernels.probe_call import PAYLOAD, call_source, install_source, reply_source
from lessonrun.runner.kernels.provisioner import ForkProvisioner
from lessonrun.runner.kernels.templates import ForkedProcess
from lessonrun.runner.turns import work_as_batch

T = TypeVar("T")

_START_ATTEMPTS = 3
_START_SECONDS = 60
_INTERRUPT_SECONDS = 2
_SHUTDOWN_SECONDS = 3
_POLL_SECONDS = 0.05
_OWN_PYTHON = KernelSpec(language="python", argv=[*COMMAND, "-f", "{connection_file}"])
_sandbox_works = threading.Event()

INTERRUPTED = "KeyboardInterrupt: the run was interrupted"
_LIMIT_ERRORS = {"time": "TimeoutError", "memory": "MemoryLimit", "processes": "ProcessLimit"}
_NO_INPUT = (
    "StdinNotImplementedError: input() cannot be used in a headless run, where nobody is there "
    "to type. Assign the value in the cell, or tag the cell skip-execution."
)


class KernelStartError(Exception):
    """The kernel never answered. Nothing of the lesson has run."""


@dataclass(frozen=True)
class Ending:
    status: CellStatus
    error: str | None = None


class _OneSpec(KernelSpecManager):
    spec: KernelSpec

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return self.spec


class Kernel:
    def __init__(self, launch: Launch, folder: Path, stop: threading.Event) -> None:
        self.scratch = scratch = folder / "k"
        """A private folder that lasts as long as the kernel."""
        scratch.mkdir()
        self.usable = False
        self.discard = False
        """Nothing that it wrote is wanted, so it can be killed without flushing its files."""
        self._has_probe = launch.spec is None
        self._log = folder / "log"
        self._launch = launch
        self._spec = launch.spec or _OWN_PYTHON
        self._stop = stop
        self._token = uuid.uuid4().hex
        specs = _OneSpec(kernel_dirs=[])
        specs.spec = self._spec
        self._manager = manager = AsyncKernelManager(
            kernel_spec_manager=specs,
            connection_file=str(scratch / "kernel.json"),
            context=shared_context(),
            log=QUIET,
        )
        # Sockets in a private folder cannot race for a port, as kernels started together do.
        if launch.spec is None and has_local_sockets():
            manager.transport, manager.ip = "ipc", str(scratch / "s")
            manager.client_factory = PrivateClient
        self._fork: ForkProvisioner | None = None
        if launch.is_forked:
            manager.provisioner = self._fork = ForkProvisioner(
                kernel_spec=self._spec, parent=manager
            )
            self._fork.launch, self._fork.scratch, self._fork.errors = launch, scratch, self._log
        self._client = CapturingClient(manager)
        self._channels: AsyncKernelClient | None = None

    @property
    def _forked(self) -> ForkedProcess | None:
        return self._fork.forked if self._fork else None

    async def start(self) -> None:
        environment = self._launch.environment | {processes.MARKER: self._token}
        try:
            with self._log.open("wb") as errors:
                await self._client.async_start_new_kernel(
                    cwd=self._launch.cwd, env=environment, stdout=subprocess.DEVNULL, stderr=errors
                )
        except (OSError, RuntimeError) as error:
            raise KernelStartError(str(error)) from error
        self._client.kc = self._channels = channels = self._manager.client()
        channels.start_channels(stdin=False, hb=False, control=False)
        channels.allow_stdin = False
        is_ready = await self._handshake(channels)
        if not is_ready or (self._launch.sandbox and not (self._forked and self._forked.seal())):
            last_words = self._log.read_text(errors="replace").strip().splitlines()[-1:]
            raise KernelStartError(last_words[0] if last_words else "it never answered")
        self.usable = True

    async def execute(self, source: str, capture: Capture, timeout: float) -> Ending:
        """Run one cell. Afterwards, `usable` says whether the kernel can run another."""
        if not source.strip():
            return Ending("ok")
        return await self._finish(asyncio.ensure_future(self._client.run(source, capture)), timeout)

    async def ask(
        self, timeout: float, function: Callable[..., str], *arguments: str
    ) -> tuple[Ending, str]:
        """Call a function of the probe, and give its text. That is empty if the call failed."""
        source = self._with_probe(reply_source(self._probe_call(function, arguments)))
        running = asyncio.ensure_future(self._client.run_silently(source))
        ending = await self._finish(running, timeout)
        payloads = running.result().get("payload", ()) if ending.status == "ok" else ()
        return ending, next((str(p.get("text")) for p in payloads if p["source"] == PAYLOAD), "")

    async def _finish(self, running: asyncio.Future[dict[str, Any]], timeout: float) -> Ending:
        await self._wait(running, timeout)
        if running.done() and not isinstance(running.exception(), DeadKernelError):
            return self._ending(running.result())
        if not await self._manager.is_alive():
            ending = await self._death()
        elif self._stop.is_set():
            ending = Ending("error", INTERRUPTED)
        else:
            ending = Ending("timeout", f"TimeoutError: the cell ran for more than {timeout:g} s")
            await self._manager.interrupt_kernel()
            await self._wait(running, _INTERRUPT_SECONDS)
            if running.done() and not running.exception():
                return ending
        self.usable = False
        running.cancel()
        await asyncio.gather(running, return_exceptions=True)
        return ending

    def call(self, function: Callable[..., None], *arguments: str) -> bool:
        """Queue a function of the probe, which leaves no output, history or execution count."""
        if not (self._channels and self._spec.language.lower() == "python"):
            return False
        source = self._with_probe(self._probe_call(function, arguments))
        self._channels.execute(source, silent=True, stop_on_error=False)
        return True

    def _probe_call(self, function: Callable[..., object], arguments: tuple[str, ...]) -> str:
        return call_source(function, arguments, sent=self._launch.spec is not None)

    def _with_probe(self, source: str) -> str:
        """The code, after what installs the probe if this kernel has yet to get it."""
        if self._has_probe:
            return source
        self._has_probe = True
        return f"{install_source()}\n{source}"

    async def close(self) -> None:
        provisioner = self._manager.provisioner
        pid, group = getattr(provisioner, "pid", None), getattr(provisioner, "pgid", None)
        children = processes.descendants(pid) if pid else []
        if self.usable and not (self.discard or self._stop.is_set()):
            if not self.call(process.flush_and_exit):
                await self._manager.request_shutdown()
            await self._wait_for_exit(_SHUTDOWN_SECONDS)
        if provisioner and provisioner.has_process:
            if await self._manager.is_alive():
                await provisioner.kill()
            if not self._fork:  # A forked kernel's supervisor sees to its children.
                processes.kill_all(group, self._token, children)
            await self._wait_for_exit(_SHUTDOWN_SECONDS)
            await provisioner.wait()
        if self._channels:
            self._channels.stop_channels()
        await self._manager.cleanup_resources()

    async def _handshake(self, channels: AsyncKernelClient) -> bool:
        """Wait until the kernel replies, and what it publishes reaches us."""
        deadline = time.monotonic() + _START_SECONDS
        channels.kernel_info()
        while time.monotonic() < deadline and not self._stop.is_set():
            try:
                await channels.get_shell_msg(timeout=_POLL_SECONDS)
            except Empty:
                if not await self._manager.is_alive():
                    break
                continue
            try:
                await channels.get_iopub_msg(timeout=_POLL_SECONDS)
            except Empty:
                channels.kernel_info()
            else:
                return True
        return False

    async def _wait(self, running: asyncio.Future[Any], seconds: float) -> None:
        """Wait for the cell, unless time runs out, the kernel dies or the run is stopped."""
        deadline = time.monotonic() + seconds
        while not running.done() and (left := deadline - time.monotonic()) > 0:
            alive = await self._manager.is_alive()
            # A dead kernel gets this one more turn, for its last output to arrive.
            await asyncio.wait([running], timeout=min(left, _POLL_SECONDS))
            if not alive or self._stop.is_set():
                return

    async def _wait_for_exit(self, seconds: float) -> None:
        if self._forked:
            self._forked.receive(seconds)  # Nothing else is left for this thread to do.
            return
        deadline = time.monotonic() + seconds
        while await self._manager.is_alive() and time.monotonic() < deadline:
            await asyncio.sleep(0.005)

    def _ending(self, reply: dict[str, Any]) -> Ending:
        # After exit() the kernel lingers, and its death would be blamed on the next cell.
        for payload in reply.get("payload") or ():
            if payload.get("source") == "ask_exit" and not payload.get("keepkernel"):
                self.usable = False
                return Ending("kernel-died", "KernelDied: the cell called exit()")
        if reply["status"] == "ok":
            return Ending("ok")
        name, value = reply.get("ename") or "Error", reply.get("evalue")
        if name == "StdinNotImplementedError":
            return Ending("error", _NO_INPUT)
        return Ending("error", error_text(name, value))

    async def _death(self) -> Ending:
        if self._forked and self._forked.exceeded:
            limit, _, cause = self._forked.exceeded.partition(": ")
            status: CellStatus = "timeout" if limit == "time" else "kernel-died"
            return Ending(status, f"{_LIMIT_ERRORS[limit]}: {cause}")
        code = await self._manager.provisioner.poll() if self._manager.provisioner else None
        cause = f"the kernel exited with status {code}"
        if code == -9:
            cause = "the kernel was killed, perhaps for using too much memory"
        elif code and code < 0:
            cause = f"the kernel crashed (signal {-code})"
        return Ending("kernel-died", f"KernelDied: {cause}")


@asynccontextmanager
async def running_kernel(launch: Launch, stop: threading.Event) -> AsyncIterator[Kernel]:
    """A started kernel. A start can fail by chance on a busy machine, so it is tried again."""
    prefix, folder = ("", launch.opening.parent) if launch.opening else ("lessonrun-", None)
    for attempt in range(1, _START_ATTEMPTS + 1):
        with tempfile.TemporaryDirectory("", prefix, folder, ignore_cleanup_errors=True) as scratch:
            kernel = Kernel(launch, Path(scratch), stop)
            try:
                try:
                    await kernel.start()
                except KernelStartError:
                    if attempt == _START_ATTEMPTS or stop.is_set():
                        raise
                    continue
                yield kernel
                return
            finally:
                await kernel.close()


def run_to_end(work: Coroutine[Any, Any, T], stop: threading.Event) -> T:
    """Run `work` on a thread, since the caller may be inside an event loop of its own.

    If the caller is interrupted, `stop` is set and the work is given time to end its kernel.
    """
    with ThreadPoolExecutor(1, initializer=work_as_batch) as thread:
        try:
            return thread.submit(asyncio.run, work).result()
        except KeyboardInterrupt:
            stop.set()
            raise


def require_sandbox(launch: Launch) -> None:
    """Prove, once, that a kernel starts in the sandbox, before any code is handed to one."""
    stop = threading.Event()

    async def start_and_stop() -> None:
        async with running_kernel(launch, stop) as kernel:
            kernel.discard = True
            _sandbox_works.set()

    if launch.sandbox and not _sandbox_works.is_set():
        try:
            run_to_end(start_and_stop(), stop)
        except KernelStartError as error:
            raise unavailable(str(error)) from error
