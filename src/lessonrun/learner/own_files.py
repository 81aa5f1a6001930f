"""Keep the files that a learner writes in their journal, so that the notebook carries them."""

from collections.abc import Iterator

from lessonrun.digests import digest
from lessonrun.learner.notebook import OpenNotebook
from lessonrun.lesson.original import released_files
from lessonrun.records.journal import Journal
from lessonrun.remote.own_files import OwnFiles
from lessonrun.remote.protocol import Seat
from lessonrun.submission.own_files import (
    carried_files,
    file_entry,
    files_in,
    is_as_released,
    read_files,
    too_large,
)


def on_disk(opened: OpenNotebook) -> dict[str, bytes]:
    folder = opened.path.parent
    found = read_files(folder, opened.settings.submit).items()
    return {
        name: data for name, data in found if (folder / name).resolve() != opened.path.resolve()
    }


def edited(opened: OpenNotebook) -> dict[str, bytes]:
    released = released_files(opened.notebook)
    found = on_disk(opened).items()
    return {name: data for name, data in found if not is_as_released(data, released.get(name))}


def keep_files(opened: OpenNotebook, journal: Journal) -> None:
    """Log each file that has changed. A fresh starter, as on another machine, replaces no work."""
    if opened.is_authors or not opened.settings.submit:
        return
    if Seat.of(opened.notebook):  # Its courier sees to that.
        return
    kept, changed = carried_files(entries := journal.read()), edited(opened)
    starters = {
        n: data for n, data in on_disk(opened).items() if n not in kept and (entries or changed)
    }
    if new := [
        file_entry(name, data)
        for name, data in (starters | changed).items()
        if name not in kept or kept[name].data != data
    ]:
        journal.append(*new)


def files_digest(journal: Journal) -> str:
    kept = carried_files(journal.read())
    return digest({name: one.data for name, one in kept.items()}) if kept else ""


def file_warnings(opened: OpenNotebook, journal: Journal) -> Iterator[str]:
    """Name each file that is not handed in as the learner has it here."""
    yield from OwnFiles(opened.path.parent, opened.settings.submit, {}).clashes()
    kept, here = carried_files(journal.read()), on_disk(opened)
    for name, file in files_in(opened.path.parent, opened.settings.submit).items():
        yield from filter(None, [too_large(name, file.stat().st_size)])
    for name in (name for name, one in kept.items() if here.get(name) != one.data):
        yield (
            f"{name} is handed in as you last edited it, and the one in this folder is missing or "
            f"back as it came. `lessonrun start {opened.lesson_id}` brings yours back."
        )
