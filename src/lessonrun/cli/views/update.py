"""Say what releasing a lesson into an existing copy changed, and what it kept."""

from textwrap import indent

from lessonrun.authoring.update import Update
from lessonrun.cli.terminal import say, warn
from lessonrun.errors import brief
from lessonrun.lesson.ids import name_of, without_marker


def show_changes(update: Update) -> None:
    if update.changes:
        say(f"Updated {update.path}")
    for change in update.changes:
        say(f"  - {change.text}")
        if change.code:
            say((indent(change.code, " " * 6), "dim"))
    if update.backup:
        say(f"  The backup is in {update.backup}")
    for path in update.other_copies if update.changes else ():
        say(f"  {path} is another copy of the lesson, and was not updated.")


def show_release(update: Update) -> None:
    if not update.changes:
        say(f"{update.path} is up to date" if update.existed else f"Wrote {update.path}")
    show_changes(update)
    kept = [
        f"cell {update.notebook['cells'].index(cell) + 1}"
        + (f" ({name})" if (name := name_of(cell)) else "")
        + f", which begins {brief(without_marker(cell['source']).strip().partition(chr(10))[0])}"
        for cell in update.kept_cells
    ]
    kept += [f"the edited file {path}" for path in update.kept_files]
    kept += [f"the file {path}, which the lesson no longer lists" for path in update.dropped_files]
    answered = (one for one in update.journal.read() if one.type in ("draft", "attempt"))
    if names := dict.fromkeys(str(entry.checkpoint_id) for entry in answered):
        kept.append(f"the answers to {', '.join(names)}")
    if kept:
        say("  Kept from the copy that was there, for whoever gets this folder to see:")
    for line in kept:
        say(f"  - {line}")
    for warning in update.warnings:
        warn(warning)
