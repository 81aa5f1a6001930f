"""Make a SQLite file of one of our formats, or bring one of an earlier version up to date."""

import logging
import secrets
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.files import PRIVATE
from lessonrun.records.formats import require_version

_BUSY_SECONDS = 60

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Database:
    """A kind of SQLite file."""

    what: str
    holds: str
    """What would be lost with it."""
    application: int
    """The number in its header that tells it from other databases."""
    migrations: tuple[str, ...]
    """Each takes it from one version to the next. A new file goes through them all."""

    @contextmanager
    def connected(self, path: Path) -> Iterator[sqlite3.Connection]:
        """Open a file in today's format, making it first if there is none."""
        if not path.exists():
            with _whole(path) as connection, connection:
                connection.execute("BEGIN")
                self._migrate(connection, 0)
        with suppress(OSError):  # It holds keys. A group that shares it keeps its rights.
            if path.stat().st_mode & stat.S_IRWXO:
                path.chmod(PRIVATE)
        with closing(connect(path)) as connection:
            if self._version(connection, path) < len(self.migrations):
                self._upgrade(connection, path)
            yield connection

    def _version(self, connection: sqlite3.Connection, path: Path) -> int:
        application, version, pages, page_size = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_count", "page_size")
        )
        if (pages <= 1 and not application) or path.stat().st_size % page_size:
            raise LessonrunError(
                f"{path}: has been emptied or cut short, and any {self.holds} in it are gone. Put "
                "back a copy, or delete it to start again. Nothing was changed."
            )
        if application != self.application:
            raise LessonrunError(f"{path}: is a database, but not {self.what} of lessonrun's.")
        require_version(version, len(self.migrations), path)
        return int(version)

    def _upgrade(self, connection: sqlite3.Connection, path: Path) -> None:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            version = self._version(connection, path)
            if version == len(self.migrations):  # Another got here first.
                return
            names = (f"{path.stem}.v{version}{f'-{n}' * (n > 1)}{path.suffix}" for n in count(1))
            backup = next(one for one in map(path.with_name, names) if not one.exists())
            with _whole(backup) as copy, closing(connect(path)) as original:
                original.backup(copy)
            self._migrate(connection, version)
        _log.warning("%s: is now in a newer format. The old file is kept as %s.", path, backup.name)

    def _migrate(self, connection: sqlite3.Connection, version: int) -> None:
        script = ";".join(self.migrations[version:])
        for statement in script.split(";"):  # executescript would commit.
            connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {self.application}")
        connection.execute(f"PRAGMA user_version = {len(self.migrations)}")


def connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(
        path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


@contextmanager
def _whole(path: Path) -> Iterator[sqlite3.Connection]:
    """Write a database under another name first, so that an empty one is always a damaged one."""
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        draft.touch(PRIVATE)
        with closing(connect(draft)) as connection:
            yield connection
        draft.replace(path)
    except OSError as error:
        raise LessonrunError(f"{path}: cannot be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
