"""Keep the files that a learner writes the same on each of their computers."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from lessonrun.files import read_bytes, write_atomic
from lessonrun.lesson.files import is_listed
from lessonrun.records.cell import timestamp
from lessonrun.records.journal import Entry
from lessonrun.submission.own_files import (
    carried_files,
    file_entry,
    files_in,
    is_as_released,
    latest_files,
    read_files,
)

_OTHER = ".other"


@dataclass(frozen=True)
class OwnFiles:
    folder: Path
    submit: Sequence[str]
    """Their globs."""
    released: Mapping[str, str]
    """The digest of each file as it came."""

    def edits(self, journal: Sequence[Entry]) -> Iterator[Entry]:
        """Yield an entry for each edit that the journal lacks, dated when it was made."""
        kept = carried_files(journal) if self.submit else {}
        for name, data in read_files(self.folder, self.submit).items():
            is_kept = name in kept and kept[name].data == data
            if not (is_kept or is_as_released(data, self.released.get(name))):
                with suppress(OSError):  # It has just gone.
                    when = datetime.fromtimestamp((self.folder / name).stat().st_mtime, UTC)
                    yield file_entry(name, data).model_copy(update={"at": timestamp(when)})

    def clashes(self) -> Iterator[str]:
        """Yield a warning for each file that has another version beside it."""
        for name in files_in(self.folder, self.submit):
            if Path(self.folder, name + _OTHER).exists():
                yield (
                    f"You changed {name} on two computers, and the earlier is {name}{_OTHER}. Take "
                    "from it what you need, and delete it."
                )

    def write(
        self, arrived: Sequence[Entry], sent: Sequence[Entry], journal: Sequence[Entry]
    ) -> None:
        """Bring in the files from another computer. Of two edits, the other is kept beside it."""
        kept = {file.data for one in journal for file in carried_files([one]).values()}
        for name, file in carried_files(arrived).items():
            if not is_listed(name, self.submit):
                continue
            place = Path(os.path.normpath(self.folder / name))
            here = read_bytes(place) if place.is_file() else file.data
            is_spare = here in kept or is_as_released(here, self.released.get(name))
            if not (is_spare and latest_files(journal)[name] in arrived):
                write_atomic(Path(f"{place}{_OTHER}"), file.data)
                continue
            if name in latest_files(sent) and here != file.data:
                write_atomic(Path(f"{place}{_OTHER}"), here)
            write_atomic(place, file.data)
