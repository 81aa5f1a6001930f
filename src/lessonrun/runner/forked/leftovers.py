"""Find what cells have left in this process that its forks would lack, or would have in common."""

import ctypes
import gc
import os
import random
import re
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from lessonrun.probe.fork import can_fork

_FONTS = (".ttf", ".otf", ".ttc")
"""matplotlib keeps these open. Each fork opens them again, to have its own place in them."""
_OPENMP = re.compile(r"/\S*/lib[gi]?omp[^/\s]*\.so\S*")
_OPENMP_PAUSE = 1
_SEEDS = re.compile(r"seed|setstate", re.IGNORECASE)
_USES_RANDOM = re.compile(r"(?<![\w.])(?:random\.\w+|choices?|sample|shuffle|rand\w*|uniform)\(")
_TWISTER_BITS = 624 * 32
_UNSEEDED = re.compile(r"\b(?:default_rng|RandomState|Random|SeedSequence|seed)\(\s*(?:None)?\s*\)")


class Leftovers:
    """Compares the process with how it was when this was made."""

    def __init__(self) -> None:
        self._files, self._shared = open_files().keys(), _shared_memory()

    def unforkable(self) -> str | None:
        """Name what stands in the way of a fork, if anything does."""
        import comm

        gc.collect()
        _stop_openmp_threads()
        files = [path for number, path in open_files().items() if number not in self._files]
        for path in (one for one in files if not one.endswith(_FONTS)):
            return f"{Path(path).name} open" if path.startswith("/") else "a connection open"
        found = {
            "a process running": _has_children(),
            "a thread running": not can_fork(),
            "shared memory, or a file mapped into memory": _shared_memory() - self._shared,
            "a timer running": any(signal.getitimer(signal.ITIMER_REAL)),
            "a widget": comm.get_comm_manager().comms,
        }
        return next((name for name, is_there in found.items() if is_there), None)


class Generators:
    """Watches the global random generators of Python and NumPy."""

    def __init__(self) -> None:
        self._state = random.getstate()
        self._is_seeded = False

    def has_drawn_unseeded(self, source: str) -> bool:
        """Whether the cell that has just run would give other numbers each time."""
        before, self._state = self._state, random.getstate()
        if before != self._state and not self._is_seeded:
            if not _follows(before, self._state):
                # It was seeded, or else very many were drawn. Only the code can say which.
                self._is_seeded = bool(_SEEDS.search(source))
                if not self._is_seeded:
                    return True
            elif _USES_RANDOM.search(source):  # Libraries draw a few for themselves as they load.
                return True
        return bool(_UNSEEDED.search(source)) or _numpy_has_drawn_unseeded()

    def resume(self) -> None:
        """Call this in each fork."""
        if self._is_seeded:
            random.setstate(self._state)  # Python reseeds it in every child.
        self._state = random.getstate()


def renew_numpy_generator() -> None:
    """Give NumPy new entropy unless it was seeded, or every fork would draw the same numbers."""
    if (numpy := sys.modules.get("numpy.random")) and numpy.get_bit_generator().seed_seq:
        numpy.set_bit_generator(numpy.MT19937())


def open_files() -> dict[int, str]:
    """Return the path behind each file descriptor, or the kind of thing that it is."""
    found = {}
    for link in list(Path("/proc/self/fd").iterdir()):
        with suppress(OSError):  # The listing's own has been closed.
            found[int(link.name)] = str(link.readlink())
    return found


def open_fonts() -> list[tuple[int, str, int]]:
    """List each open font's file descriptor, path and position."""
    fonts = ((number, path) for number, path in open_files().items() if path.endswith(_FONTS))
    return [(number, path, os.lseek(number, 0, os.SEEK_CUR)) for number, path in fonts]


def reopen(fonts: list[tuple[int, str, int]]) -> None:
    for number, path, position in fonts:
        if (fresh := os.open(path, os.O_RDONLY)) != number:
            os.dup2(fresh, number, inheritable=False)
            os.close(fresh)
        os.lseek(number, position, os.SEEK_SET)


def _follows(before: tuple[Any, ...], after: tuple[Any, ...]) -> bool:
    """Whether some draws, and no seed, lead from one state of Python's generator to another."""
    replay = random.Random()
    replay.setstate(before)
    for _ in range(100):
        if replay.getstate()[1][:-1] == after[1][:-1]:
            return True
        replay.getrandbits(_TWISTER_BITS)
    return False


def _numpy_has_drawn_unseeded() -> bool:
    numpy = sys.modules.get("numpy.random")
    # `seed()` discards the sequence that the generator began from.
    if not (numpy and (entropy := numpy.get_bit_generator().seed_seq)):
        return False
    now, first = numpy.get_bit_generator().state["state"], numpy.MT19937(entropy).state["state"]
    return bool(now["pos"] != first["pos"] or (now["key"] != first["key"]).any())


def _stop_openmp_threads() -> None:
    """They idle after a model is fitted, and start again when they are needed."""
    for library in set(_OPENMP.findall(Path("/proc/self/maps").read_text(errors="replace"))):
        with suppress(OSError, AttributeError):
            ctypes.CDLL(library).omp_pause_resource_all(_OPENMP_PAUSE)


def _has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _shared_memory() -> set[str]:
    lines = Path("/proc/self/maps").read_text(errors="replace").splitlines()
    shared = (line for line in lines if line.split()[1].endswith("s"))
    return {line for line in shared if not re.search(r" r--s .* /usr/", line)}
