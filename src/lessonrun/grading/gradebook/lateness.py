"""Work out how late a submission is, and whether that is sure enough to cost anything."""

from dataclasses import dataclass

from lessonrun.course.lateness import days_late
from lessonrun.grading.gradebook.rows import LateRuling, Policy, Receipt


@dataclass(frozen=True)
class Lateness:
    days: int = 0
    basis: str = ""
    """What that rests on, if it is worth saying."""
    doubt: str | None = None
    """Why a person must decide. Until they do, `days` is 0."""
    suspected: int | None = None
    """The days that it may be late by, if there is a figure."""


def lateness_of(receipt: Receipt, policy: Policy, ruling: LateRuling | None) -> Lateness:
    found = _by_the_times(receipt, policy)
    if not ruling or ruling.work != receipt.work:
        return found
    if not ruling.days or ruling.due == receipt.learner.deadline(policy.due):
        return Lateness(ruling.days, f", as {ruling.who} decided")
    if not (found.days or found.doubt):
        return found
    doubt = f"{ruling.who} made it {counted(ruling.days)} late, and its due date has changed since."
    return Lateness(0, found.basis, doubt, found.days or found.suspected)


def _by_the_times(receipt: Receipt, policy: Policy) -> Lateness:
    learner = receipt.learner
    due = learner.deadline(policy.due)
    if due is None or not receipt.file:
        return Lateness()
    days = days_late(learner.submitted or receipt.submitted or due, due, policy.grace)
    found = Lateness(days) if learner.submitted else _by_the_file(receipt, policy, days)
    if learner.submitted and learner.submitted == receipt.outdated_time:
        by_the_file = days_late(receipt.submitted or due, due, policy.grace)
        if by_the_file > days:
            doubt = "Their file has changed and is late, and its time in the roster has not."
            found = Lateness(0, "", doubt, by_the_file)
    if found.days and policy.due and due < policy.due:
        doubt = f"It is {counted(days)} late by their own due date, which is before the class's."
        found = Lateness(0, found.basis, doubt, days)
    if found.doubt and not (policy.late_penalty or policy.has_slip_days):  # Nothing is at stake.
        return Lateness(found.suspected or 0, found.basis)
    return found


def counted(days: int) -> str:
    return f"{days} day{'s' * (days != 1)}"


def _by_the_file(receipt: Receipt, policy: Policy, days: int) -> Lateness:
    learner = receipt.learner
    match receipt.timed_by:
        case "unread":
            return Lateness(doubt="Its timestamp could not be read, so it may be late.")
        case "canvas-late":
            basis, doubt = (
                " or more, going by Canvas",
                "Canvas says that it is late, and not by how much.",
            )
            if learner.due or learner.extension:
                return Lateness(doubt=f"{doubt} They have an extension.")
            return Lateness(0, basis, doubt, 1) if policy.grace else Lateness(1, basis)
        case "file" if days:
            basis = ", going by the file's time"
            doubt = f"It is {counted(days)} late{basis}, which copying a file changes."
            is_trusted = policy.trusts_file_times
            return Lateness(days, basis) if is_trusted else Lateness(0, basis, doubt, days)
    return Lateness(days)
