"""Put together a learner's files of answers, of which there may be one for each question."""

from collections.abc import Sequence
from dataclasses import replace

from lessonrun.grading.intake.candidates import Candidate
from lessonrun.grading.intake.learner_files import LearnerFiles
from lessonrun.lesson.model import Lesson
from lessonrun.submission.model import Action, Submission

_MOST_NAMED = 3


def combined(
    tried: Sequence[Candidate], uploaded: LearnerFiles, lesson: Lesson
) -> tuple[Candidate, list[Candidate]]:
    """Add to the first file the answers that only the others have. Also return those others.

    `tried` has the best file first. A question's answers all come from the best that has any.
    """
    best, *others = tried
    known = {*lesson.questions, *(cell.name for cell in lesson.checkpoints)}
    whole = best.submission or Submission()
    actions, work, used = list(whole.actions or ()), dict(whole.work), []
    for one in others:
        if not uploaded.is_from_the_same_sender(one.upload, best.upload):
            continue
        answered = {action.question for action in actions}
        if one.submission and one.is_answers:
            found = one.submission.actions or ()
            new = [action for action in found if action.question not in answered]
            is_ours = any(action.question in known for action in found)
            if new and (is_ours or one.upload.path.stem in known):
                actions, work = new + actions, one.submission.work | work
                used.append(one)
        elif one.problem == "unreadable" and _may_be_an_answer(one, known - answered):
            actions.insert(
                0, Action(type="damaged", question=one.upload.path.stem, problem=one.cause)
            )
    if len(actions) == len(whole.actions or ()):
        return best, []
    names = [one.upload.path.name for one in (best, *used)]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    is_patchwork = any(_overlaps(one, best) for one in used)
    notes = [f"The answers are from {', '.join(names[:_MOST_NAMED])}{more}."] * is_patchwork
    update = {"actions": tuple(actions), "work": work, "notes": (*whole.notes, *notes)}
    return replace(best, submission=whole.model_copy(update=update)), used


def _may_be_an_answer(one: Candidate, unanswered: set[str]) -> bool:
    is_json = one.upload.path.suffix.lower() in (".json", ".jsonl")
    return is_json and bool(unanswered) and "no object with a checkpointId" not in one.cause


def _overlaps(one: Candidate, other: Candidate) -> bool:
    first, second = (
        {action.question for action in (each.submission and each.submission.actions) or ()}
        for each in (one, other)
    )
    return not first.isdisjoint(second)
