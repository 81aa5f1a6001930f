"""Bring a learner's attempts into line with a question that has been corrected."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from lessonrun.questions.judging import Question, judge_answer
from lessonrun.questions.marks import note
from lessonrun.questions.respelling import Respelling, labels_of, texts_in
from lessonrun.records.journal import Entry
from lessonrun.records.result import JUDGED
from lessonrun.submission.attempts import (
    MOVED,
    REWORDED,
    SUBMITTED,
    UNSURE,
    Attempt,
    QuestionHistory,
    takes_best,
)
from lessonrun.submission.progress import Progress, shown_result
from lessonrun.submission.read import credit_of, told_status

GIVEN_BACK = "given-back"
"""The status, in a journal, of a draft that stands for attempts which a correction voided."""

_Kept = tuple[dict[str, Any], dict[str, Any]]
"""An attempt's answer, and its new result."""

_RESTORED = note("success", "Question corrected", "Your answer has been checked again.")


def corrections(question: Question, progress: Progress, labels: Collection[str]) -> list[Entry]:
    """The entries that judge the attempts afresh. `labels` are the question's old options.

    An answer that was right all along gets its verdict, and the attempts after it are given back.
    So is any attempt that now does worse than the learner was told, or cannot be judged here.
    """
    own = progress.history.questions[question.id]
    respelling = Respelling(labels, labels_of(question.spec))
    kept = _within_limit(question, progress, [*_judged_again(question, progress, respelling)])
    entries = []
    if [(one.answer, _outcome(shown_result(one))) for one in own.judged] != [
        (answer, _outcome(result)) for answer, result in kept
    ]:
        entries.append(giving_back(question, progress, own.answer))
        entries += [_entry(question, "attempt", answer, result) for answer, result in kept]
    typed = own.answer if respelling.guesses(own.answer) else respelling.apply(own.answer)
    is_settled = (
        len(kept) == len(own.judged)
        or len(_spent(kept)) == question.spec.attempts
        or (bool(kept) and kept[-1][1].get("passed"))
    )
    was_submitted = any(one.answer == own.answer for one in own.judged[-1:])
    shown = entries[-1].answer if entries else own.answer
    if typed != shown and not (was_submitted and is_settled):
        status = {"status": GIVEN_BACK} if was_submitted else None
        entries.append(_entry(question, "draft", typed, status))
    return entries


def giving_back(question: Question, progress: Progress, answer: dict[str, Any]) -> Entry:
    """The entry that gives back every attempt, and leaves this answer in the form."""
    attempts = progress.history.questions[question.id].attempts
    voids = tuple(one.entry.id for one in attempts if one.entry)
    return _entry(question, "draft", answer, {"status": GIVEN_BACK}, voids or None)


def rewording(question: Question, progress: Progress) -> Entry:
    """The entry that has a person look, since the attempts were spent on an earlier wording."""
    return _entry(question, "draft", progress.answer(question.id), {"status": REWORDED})


def moving(renames: Mapping[str, str], progress: Progress) -> Iterator[Entry]:
    """The entries that take what was done under each old id to its new one."""
    for name in dict.fromkeys([*renames, *renames.values()]):
        if progress.history.questions[name] != QuestionHistory():
            yield Entry(type="draft", checkpoint_id=name, answer={}, result={"status": MOVED})
    for old, new in renames.items():
        own = progress.history.questions[old]
        yield from (Entry(type="hint", checkpoint_id=new) for _ in range(own.hints))
        done = [*(one.entry for one in own.attempts), own.latest.entry if own.latest else None]
        for one in {one.id: one for one in done if one}.values():
            kept = one.model_dump(include={"type", "answer", "result", "version"})
            yield Entry(checkpoint_id=new, **kept)


def _within_limit(question: Question, progress: Progress, kept: list[_Kept]) -> list[_Kept]:
    """If the limit was lowered, the attempts that stay spent include the one that counted."""
    limit = question.spec.attempts
    if not limit or len(_spent(kept)) <= limit:
        return kept
    if takes_best(question.spec, progress.counts):
        kept = sorted(kept, key=lambda one: credit_of(one[1]) or 0)
    return kept[-limit:]


def _spent(kept: list[_Kept]) -> list[_Kept]:
    return [one for one in kept if told_status(one[1]) != UNSURE]


def _judged_again(
    question: Question, progress: Progress, respelling: Respelling
) -> Iterator[_Kept]:
    """The answer and result of each attempt that stays spent."""
    if question.spec.case_suite:  # Only a kernel could tell.
        return
    own = progress.history.questions[question.id]
    # A correction may be undone. What it took away is then right again.
    spent = [one.answer for one in own.judged]
    taken = [one for one in own.voided if one.told == "correct" and one.answer not in spent]
    used = 0
    for attempt in [*own.judged, *taken[-1:]]:
        answer, told = respelling.apply(attempt.answer), shown_result(attempt)
        if question.spec.feedback == "deferred":
            is_lost = respelling.gone.intersection(texts_in(answer))
            if not (is_lost or respelling.guesses(attempt.answer)):
                yield answer, {"status": SUBMITTED, "aiFeedback": []} | told
            continue
        result = judge_answer(question, answer, progress.evidence(), used).to_json()
        used += attempt.was_spent
        if attempt.told == UNSURE and not result["passed"]:  # It stays free.
            yield answer, told
            continue
        if not _stands(attempt, result, is_guess=bool(respelling.guesses(attempt.answer))):
            continue
        if result["passed"] and (attempt.told in ("wrong", "partial") or attempt in taken):
            yield answer, result | {"aiFeedback": [_RESTORED.model_dump(), *result["aiFeedback"]]}
            return
        yield answer, result


def _stands(attempt: Attempt, result: dict[str, Any], *, is_guess: bool) -> bool:
    if result["status"] not in JUDGED or (is_guess and result["status"] != attempt.told):
        return False
    return round(credit_of(result) or 0, 3) >= round(attempt.told_credit or 0, 3)


def _outcome(result: dict[str, Any]) -> tuple[Any, Any]:
    return told_status(result), result.get("points")


def _entry(question: Question, kind: Any, answer: Any, result: Any, voids: Any = None) -> Entry:
    return Entry(
        type=kind,
        checkpoint_id=question.id,
        answer=answer,
        result=result,
        version=question.version,
        voids=voids,
    )
