"""Take one learner from their files to their grades, unless nothing has changed since last time."""

import logging
import os

from lessonrun.digests import digest
from lessonrun.grading.assess import Assessor
from lessonrun.grading.gradebook.rows import Receipt
from lessonrun.grading.gradebook.store import Gradebook
from lessonrun.grading.group_copies import GroupCopies
from lessonrun.grading.intake.choose import Chooser
from lessonrun.grading.intake.learner_files import LearnerFiles
from lessonrun.grading.intake.transfers import keep_what_is_displaced, newer
from lessonrun.records.grade import Grade
from lessonrun.scoring.answer_key import judging_code
from lessonrun.submission.model import Submission

Graded = tuple[Receipt, Submission | None, dict[str, Grade]]

_log = logging.getLogger(__name__)


class LearnerGrader:
    def __init__(self, book: Gradebook, chooser: Chooser, assessor: Assessor, edition: str) -> None:
        self._book, self._chooser, self._assessor = book, chooser, assessor
        self._copies = GroupCopies(book, chooser, assessor)
        questions = chooser.key.lesson.questions.items()
        self._shared = digest(
            edition,
            [(judging_code(q.spec), assessor.examples.latest(n, q.spec)) for n, q in questions],
            [
                chooser.source,
                str(chooser.zone),
                [one.id for one in chooser.siblings],
                chooser.other_work,
            ],
            {name: value for name, value in os.environ.items() if name.startswith("LESSONRUN_MAX")},
        )

    def is_done(self, files: LearnerFiles) -> bool:
        known = self._book.receipt(files.learner.key)
        if known is None or known.inputs != self._inputs(files):
            return False
        _log.info("%s: %s, as before", known.learner.key, known.problem or known.file)
        return True

    def grade(self, files: LearnerFiles) -> Graded:
        key = files.learner.key
        settled, comparison = self._copies.settle(files)
        receipt, submission = self._chooser.choose(settled)
        if not self._had_another_groups_work(files):
            receipt, submission = newer(self._book, receipt, submission)
        keep_what_is_displaced(self._book, receipt)
        update: dict[str, object] = {"queries": tuple(files.queries), "inputs": self._inputs(files)}
        update |= {"listed_time": files.learner.submitted}
        update |= {"comparison": comparison if receipt.author else None}
        if files.is_held or (files.may_own_held and not receipt.file):
            update |= {"problem": "held", "remarks": ()}
        elif receipt.problem == "held" and submission is None:
            update["problem"] = "unreadable"
        receipt = receipt.model_copy(update=update)
        _log.info("%s: %s", key, receipt.problem or receipt.file)
        if submission is None or files.is_held:
            return receipt, submission, {}
        earlier = self._book.grades(key)
        receipt, grades = self._assessor.assess(receipt, submission, earlier, files.teammates)
        return receipt, submission, grades

    def _had_another_groups_work(self, files: LearnerFiles) -> bool:
        """Whether their stored work is the copy of a classmate who is no longer their teammate."""
        known, team = self._book.receipt(files.learner.key), (files.learner, *files.teammates)
        if not (known and known.author) or known.author in (one.key for one in team):
            return False
        theirs = self._book.receipt(known.author)
        return bool(theirs and theirs.learner.on_roster)

    def _inputs(self, files: LearnerFiles) -> str:
        return digest(
            self._shared,
            [(one.parts, one.modified, one.stamp) for one in files.uploads],
            [one.aliases() for one in (files.learner, *files.teammates)],
            [files.queries, files.is_held, str(files.learner.submitted)],
            *self._copies.choices_for(files),
        )
