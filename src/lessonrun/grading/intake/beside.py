"""Find the files that a learner wrote, among those that they uploaded with their notebook."""

import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress

from lessonrun.errors import LessonrunError
from lessonrun.grading.intake.learner_files import LearnerFiles
from lessonrun.grading.intake.uploads import Upload
from lessonrun.records.shown import Shown
from lessonrun.render.pictures import data_uri, pictures_named
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.submission.model import Submission, SubmittedCell
from lessonrun.submission.own_files import with_files

_COPY = re.compile(r"(?:[ _]?\(\d+\)|-(?:Copy)?\d+| (?:- )?[Cc]opy)*(\.\w+?)(?:\.txt)?$")
_MOST_STRAYS = 20


def with_uploaded_files(
    submission: Submission, notebook: Upload, uploaded: LearnerFiles, key: AnswerKey
) -> Submission:
    """Take each `submit` file from its place, or else by its name. Name the code that is left."""
    others = {
        _name(one, notebook, uploaded): one
        for one in sorted(uploaded.uploads, key=uploaded.recency)
        if one.read and one is not notebook and ".lessonrun" not in one.parts
        if uploaded.is_from_the_same_sender(one, notebook)
    }
    taken = {name: one for name, one in others.items() if key.lesson.takes(name)}
    notes = []
    for wanted in key.starters:
        alike = [name for name in others if _plain(name) == _plain(wanted)]
        alike = [name for name in alike if name == wanted or name not in key.starters]
        alike = [n for n in alike if not _holds(others[n], key.starters[wanted])] or alike
        # An LMS numbers a file that is sent again. Elsewhere the right name is the best sign.
        if alike and alike[-1] != wanted and (wanted not in alike or uploaded.named):
            taken = {name: one for name, one in taken.items() if name not in alike}
            taken[wanted] = others[alike[-1]]
            notes.append(f"{alike[-1]} was taken for {wanted}.")
    unused = {name: one for name, one in others.items() if one not in taken.values()}
    strays = {name: one for name, one in unused.items() if _is_their_code(name, one, key)}
    beside = {}
    for name, upload in [*taken.items(), *list(strays.items())[:_MOST_STRAYS]]:
        try:
            beside[name] = (upload.read or bytes)()
        except LessonrunError as error:
            notes.append(str(error))
    cells = submission.cells and tuple(_with_pictures(cell, others) for cell in submission.cells)
    noted = submission.model_copy(update={"notes": (*submission.notes, *notes), "cells": cells})
    return with_files(noted, beside)


def _with_pictures(cell: SubmittedCell, others: Mapping[str, Upload]) -> SubmittedCell:
    """Add to a text cell the pictures that it shows from files that came with the notebook."""
    found = []
    for name in map(posixpath.normpath, pictures_named(cell.source) if cell.kind == "text" else ()):
        with suppress(LessonrunError, KeyError):
            picture = Shown(kind="picture", data=data_uri(name, (others[name].read or bytes)()))
            found += [picture] if picture.data.startswith("data:image/") else []
    return cell.model_copy(update={"shown": (*cell.shown, *found)}) if found else cell


def _is_their_code(name: str, upload: Upload, key: AnswerKey) -> bool:
    """Whether a file that `submit` does not list may still be part of an answer."""
    endings = (".py", *(posixpath.splitext(one)[1] or one for one in key.starters))
    if not name.endswith(endings) or _plain(name) in map(_plain, key.starters):
        return False
    # It may be as it was given, if only with another notebook of the assignment.
    ours = [*key.lesson.layout(), *key.lesson.path.parent.glob("*.py")]
    alike = (file for file in ours if _plain(file.name) == _plain(name) and file.is_file())
    return not any(_holds(upload, file.read_bytes()) for file in alike)


def _holds(upload: Upload, data: bytes) -> bool:
    with suppress(LessonrunError):
        return (upload.read or bytes)().splitlines() == data.splitlines()
    return False


def _name(upload: Upload, notebook: Upload, uploaded: LearnerFiles) -> str:
    """A file's path from the notebook's folder, without what an LMS has put in its name."""
    if len(upload.parts) == 1 and (named := uploaded.lms_name(upload)):
        return named.file or upload.parts[0]
    return posixpath.relpath(f"/{upload.path}", f"/{notebook.path.parent}")


def _plain(name: str) -> str:
    return _COPY.sub(r"\1", posixpath.basename(name)).casefold()
