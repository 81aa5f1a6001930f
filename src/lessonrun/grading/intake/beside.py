"""Find the files that a learner wrote, among those that they uploaded with their notebook."""

import posixpath
import re

from lessonrun.errors import LessonrunError
from lessonrun.grading.intake.collect import LearnerFiles
from lessonrun.grading.intake.uploads import Upload
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.submission.model import Submission
from lessonrun.submission.own_files import left_out, with_files

_COPY = re.compile(r"(?:[ _]?\(\d+\)|-(?:Copy)?\d+| (?:- )?[Cc]opy)*(\.\w+?)(?:\.txt)?$")
_MOST_FILES = 200


def with_uploaded_files(
    submission: Submission, notebook: Upload, uploaded: LearnerFiles, key: AnswerKey
) -> Submission:
    """Take each `submit` file from its place, or else by its name. Name the code that is left."""
    others = {
        _name(one, notebook, uploaded): one
        for one in sorted(uploaded.uploads, key=uploaded.recency)
        if one.read and one is not notebook and ".lessonrun" not in one.parts
    }
    taken = {name: one for name, one in others.items() if key.lesson.takes(name)}
    notes = []
    for wanted in key.starters:
        alike = [name for name in others if _plain(name) == _plain(wanted)]
        alike = [name for name in alike if name == wanted or name not in key.starters]
        # An LMS numbers a file that is sent again. Elsewhere the right name is the best sign.
        if alike and alike[-1] != wanted and (wanted not in taken or uploaded.named):
            taken = {name: one for name, one in taken.items() if name not in alike}
            taken[wanted] = others[alike[-1]]
            notes.append(f"{alike[-1]} was taken for {wanted}.")
    beside = {}
    for name, upload in list(taken.items())[:_MOST_FILES]:
        try:
            beside[name] = (upload.read or bytes)()
        except LessonrunError as error:
            notes.append(str(error))
    used, given = [taken[name] for name in beside], set(map(_plain, key.files))
    given -= set(map(_plain, key.starters))
    endings = (".py", *(posixpath.splitext(name)[1] or name for name in key.starters))
    if unused := [
        name
        for name, one in others.items()
        if name.endswith(endings) and one not in used and _plain(name) not in given
    ]:
        notes.append(left_out(unused))
    noted = submission.model_copy(update={"notes": (*submission.notes, *notes)})
    return with_files(noted, beside)


def _name(upload: Upload, notebook: Upload, uploaded: LearnerFiles) -> str:
    """A file's path from the notebook's folder, without what an LMS has put in its name."""
    if len(upload.parts) == 1 and (named := uploaded.lms_name(upload)):
        return named.file or upload.parts[0]
    return posixpath.relpath(f"/{upload.path}", f"/{notebook.path.parent}")


def _plain(name: str) -> str:
    return _COPY.sub(r"\1", posixpath.basename(name)).casefold()
