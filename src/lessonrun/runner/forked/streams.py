"""A forked kernel's stdout and stderr. ipykernel imports these by name."""

import codecs
import os
import select
import threading
import time

from ipykernel.iostream import OutStream

_CHUNK = 2**16
_CATCH_UP_SECONDS = 0.1


class QuietStream(OutStream):
    """Does nothing to flush when nothing was written, which is so for most of a cell's flushes.

    ipykernel's own waits for its sending thread each time. That also gives what a subprocess or a
    C library wrote time to arrive, so this one waits for exactly that.
    """

    _is_reading = False
    _has_written = False

    def write(self, string: str) -> int | None:  # type: ignore[override]
        try:
            return super().write(string)
        finally:
            self._has_written = True

    def flush(self) -> None:
        if (
            os.getpid() == self._master_pid
            and threading.current_thread() is threading.main_thread()
        ):
            deadline = time.monotonic() + _CATCH_UP_SECONDS
            while self._is_behind() and time.monotonic() < deadline:
                time.sleep(0.0002)
            if not self._has_written:
                return
            self._has_written = False
        super().flush()  # type: ignore[no-untyped-call]

    def _is_behind(self) -> bool:
        return self._should_watch and (self._has_input(0) or self._is_reading)

    def _has_input(self, milliseconds: int | None) -> bool:
        watch = select.poll()
        watch.register(self._fid or -1, select.POLLIN)
        return any(event & select.POLLIN for _, event in watch.poll(milliseconds))

    def _watch_pipe_fd(self) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        try:
            while self._fid and self._has_input(None) and self._should_watch:
                self._is_reading = True
                data = os.read(self._fid, _CHUNK)
                self.write(decoder.decode(data))
                self._is_reading = False
                os.write(self._original_stdstream_copy, data)
        finally:
            self._is_reading = False
