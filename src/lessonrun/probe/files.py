"""Undo what cases do to the files around the notebook.

Each file is copied just before Python first changes it. The copies and their list are on disk, so
they outlast a forked process that is killed. What a subprocess or a C library writes is not seen.
"""

from __future__ import annotations

import contextlib
import filecmp
import json
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR
_CHANGES = {"open", "sqlite3.connect", "os.mkdir", "os.truncate"}
_REMOVALS = {"os.remove", "os.rename", "os.rmdir", "shutil.rmtree"}
_NOT_DATA = {"__pycache__", "site-packages", "history.sqlite"}

_watching: list[Backup] = []
_is_hooked = False


class Backup:
    """The first state of each file that changes in or beside the working folder."""

    def __init__(self) -> None:
        self._root = Path.cwd().parent
        self._folder = Path(tempfile.gettempdir(), f"lessonrun-{secrets.token_hex(8)}")
        self._saved: set[Path] = set()
        self._offsets: dict[int, int] = {}
        self._save_open_files()

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        global _is_hooked
        if not _is_hooked:  # A hook cannot be removed, so there is only ever one.
            sys.addaudithook(_hear)
            _is_hooked = True
        _watching.append(self)
        try:
            yield
        finally:
            _watching.clear()

    def save(self, name: Any, *, may_be_folder: bool) -> None:
        path = Path(os.fsdecode(name)).resolve()
        if path in self._saved or not self._covers(path):
            return
        if path.exists() and not (path.is_file() or (may_be_folder and path.is_dir())):
            return
        self._saved.add(path)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        copy = self._folder / str(len(self._saved))
        if path.exists():
            shutil.copytree(path, copy) if path.is_dir() else shutil.copy(path, copy)
        with (self._folder / "list").open("a") as listing:
            print(json.dumps([str(path), copy.name]), file=listing)

    def restore(self) -> None:
        listing = self._folder / "list"
        for line in reversed(listing.read_text().splitlines()) if listing.exists() else ():
            with contextlib.suppress(OSError, ValueError):
                path, copy = json.loads(line)
                _put_back(Path(path), self._folder / copy)
        shutil.rmtree(self._folder, ignore_errors=True)
        for descriptor, offset in self._offsets.items():
            with contextlib.suppress(OSError):
                os.lseek(descriptor, offset, os.SEEK_SET)

    def _covers(self, path: Path) -> bool:
        return self._root in path.parents and not any(
            part.startswith(".") or part in _NOT_DATA for part in path.relative_to(self._root).parts
        )

    def _save_open_files(self) -> None:
        """A fork shares each open file's position, and a database is written with no new `open`."""
        if sys.platform != "linux":
            return
        import fcntl

        for name in os.listdir("/proc/self/fd"):  # noqa: PTH208
            with contextlib.suppress(OSError):
                target = os.readlink(f"/proc/self/fd/{name}")  # noqa: PTH115
                if target[0] != "/" or not self._covers(Path(target)):
                    continue
                access = fcntl.fcntl(int(name), fcntl.F_GETFL) & _WRITING
                if access != os.O_WRONLY:
                    self._offsets[int(name)] = os.lseek(int(name), 0, os.SEEK_CUR)
                if access == os.O_RDWR:
                    self.save(target, may_be_folder=False)


def _hear(event: str, args: tuple[Any, ...]) -> None:
    if not (_watching and (event in _CHANGES or event in _REMOVALS)):
        return
    is_relative_to_descriptor = event in ("os.remove", "os.rmdir") and args[1] not in (None, -1)
    if is_relative_to_descriptor or (event == "open" and not args[2] & _WRITING):
        return
    backup = _watching.pop()  # Saving raises these events too.
    try:
        for name in args[: 2 if event == "os.rename" else 1]:
            with contextlib.suppress(OSError, TypeError, ValueError):
                backup.save(name, may_be_folder=event in _REMOVALS)
    finally:
        _watching.append(backup)


def _put_back(path: Path, copy: Path) -> None:
    if copy.is_dir():
        shutil.copytree(copy, path, dirs_exist_ok=True)
    elif not copy.exists():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    elif not (path.exists() and filecmp.cmp(copy, path, shallow=False)):
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(copy, path)
