"""Take in what a learner sends. Only their answers are believed, and never what they were told."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from lessonrun.authoring.update_questions import Asked, MergedQuestions
from lessonrun.course.window import Window
from lessonrun.digests import digest
from lessonrun.questions.judging import Question
from lessonrun.questions.kinds.roleplay.kind import Roleplay
from lessonrun.questions.kinds.roleplay.turns import UNSENT, after_turn, is_over, turns_in
from lessonrun.questions.marks import Broken, Unreadable, is_blank
from lessonrun.records.journal import Entry
from lessonrun.remote.protocol import is_queued
from lessonrun.server.answers.journal import ServerJournal
from lessonrun.server.answers.sitting import Sitting, moment
from lessonrun.server.answers.verdicts import is_slow, verdict
from lessonrun.server.edition import OwnLesson
from lessonrun.submission.attempts import LATE, QUEUED, WAITING, takes_best
from lessonrun.submission.own_files import latest_files
from lessonrun.submission.progress import Progress
from lessonrun.submission.submitting import repeats, unmarked

_QUEUED = unmarked(QUEUED, "Received", "The class server has it, and will check it in turn.")
_KEPT = "It is kept, and your instructor will decide whether it counts."
_LATE = unmarked(LATE, "After closing", f"This came after your time was up. {_KEPT}")
_QUEUE_IS_FULL = unmarked(
    "broken",
    "Not checked",
    "Too much is waiting to be checked. Your answer is kept, and uses no attempt. Submit it again "
    "in a minute.",
)


@dataclass
class Taking:
    """Turns the entries of one request into the server's own, within `journal.editing`."""

    journal: ServerJournal
    own: OwnLesson
    sitting: Sitting
    window: Window
    now: float
    has_room: Callable[[int], bool]
    """Whether the queue can take one more than so many."""
    cells: Sequence[dict[str, Any]] = ()
    seen: int = 0
    """The highest number that the learner's computer had seen."""
    sent: Collection[str] = ()
    """The ids of the entries in its request."""
    queued: list[str] = field(default_factory=list)

    def take(self, sent: Entry) -> None:
        """Add an entry. What was done offline gives way to what was done elsewhere since."""
        entry = Entry(**sent.model_dump(include={"id", "at", "type", "checkpoint_id", "answer"}))
        later = self._overtakes(self.journal.latest_like(entry), entry)
        if later and (entry.type != "attempt" or self._is_outranked(entry)):
            self.journal.add(_with(entry, type="file" if entry.type == "file" else "draft"))
        else:
            self._take(entry, sent.result or {})
        if later:
            again = later.model_dump(include={"at", "checkpoint_id", "answer"})
            self.journal.add(Entry(type="file" if entry.type == "file" else "draft", **again))

    def _overtakes(self, other: Entry | None, entry: Entry) -> Entry | None:
        """Return the other entry if it was made later, on another computer."""
        is_unseen = other and (other.number or 0) > self.seen and other.id not in self.sent
        return other if other and is_unseen and other.at > entry.at else None

    def _is_outranked(self, attempt: Entry) -> bool:
        """Whether a later attempt would have counted in its place, had they come in order."""
        question = self.own.questions.get(str(attempt.checkpoint_id))
        if question is None or takes_best(question.spec, self._progress.counts):
            return False
        attempts = self._progress.history.questions[question.id].attempts
        counting = (one for one in attempts if one.may_count or one.told == QUEUED)
        return any(self._overtakes(one.entry, attempt) for one in counting)

    def _take(self, entry: Entry, told: Mapping[str, Any]) -> None:
        question = self.own.questions.get(str(entry.checkpoint_id))
        if entry.type == "ran":
            self.journal.add(_with(entry, result={"ran": bool(told.get("ran"))}))
        elif entry.type == "hand-in":
            self.journal.add(_with(entry, result=self._receipt(entry, told)))
        elif entry.type == "hint":
            self.journal.add(numbered_hint(entry, self._progress))
        elif entry.type == "file" or question is None:
            self.journal.add(entry, is_work=True)
        elif isinstance(question.spec, Roleplay):
            self._converse(entry, question, question.spec, says=told.get("status") == WAITING)
        elif entry.type == "attempt":
            self._attempt(entry, question)
        else:
            self._draft(entry)

    @property
    def _progress(self) -> Progress:
        return self.journal.progress(self.own)

    @property
    def _is_closed(self) -> bool:
        return self.window.is_closed(moment(self.now))

    def _draft(self, entry: Entry) -> None:
        before = self._progress.answer(str(entry.checkpoint_id))
        is_work = entry.answer != before and not is_blank([entry.answer, before])
        self.journal.add(_with(entry, type="draft"), is_work=is_work)

    def _attempt(self, entry: Entry, question: Question) -> None:
        progress, last = self._progress, self._progress.last_attempt(question.id)
        is_same = last and last.answer == entry.answer and last.told not in ("broken", "incomplete")
        if question.spec.answer_cell and self.window.is_closed(moment(self.sitting.changed or 0)):
            is_same = False  # The cell may have held other code at closing.
        if progress.attempts_left(question.id) == 0 or (self._is_closed and is_same):
            self._draft(entry)
        elif self._is_closed:
            self.journal.add(_with(entry, result=_LATE), is_work=True)
        elif not (is_slow(question) or self._waits_for_a_verdict(question)):
            result = verdict(self.own, entry, progress.evidence(), _used(progress, entry))
            entry = _judged(entry, result, question, progress)
            self.journal.add(entry, is_work=True) if entry.type == "attempt" else self._draft(entry)
        elif self.has_room(len(self.queued)):
            self.journal.queue(_with(entry, result=_QUEUED), self.cells)
            self.queued.append(entry.id)
        else:
            self.journal.add(_with(entry, result=_QUEUE_IS_FULL), is_work=True)

    def _waits_for_a_verdict(self, question: Question) -> bool:
        history, names = self._progress.history.questions, {question.id, *question.spec.mentions()}
        asked = names & history.keys()
        return any(one.told == QUEUED for name in asked for one in history[name].attempts)

    def _converse(self, entry: Entry, question: Question, spec: Roleplay, *, says: bool) -> None:
        """Take an entry of a role-play. The transcript is the server's, so no turn is undone."""
        sent, now = entry.answer or {}, self._progress.answer(question.id)
        said = {key: value for key, value in now.items() if key != UNSENT}
        theirs, ours = (turns_in(one, spec.answer_field) for one in (sent, now))
        if entry.type == "attempt":
            whole = said if ours and not is_over(now) else sent
            ending = {} if is_over(whole) else {"endedReason": "walk-away"}
            self._attempt(_with(entry, answer=whole | ending), question)
            return
        if is_over(now) and (theirs or says):
            self._draft(_with(entry, answer=now))
            return
        typed = {UNSENT: sent[UNSENT]} if UNSENT in sent else {}
        entry = _with(entry, answer=typed if is_over(now) else said | typed)
        if not says or len(theirs) != len(ours):
            self._draft(entry)
        elif self._is_closed or self._progress.attempts_left(question.id) == 0:
            self._unheard(entry, "This question takes no more turns.")
        else:
            self._hear(entry, question, spec)

    def _hear(self, entry: Entry, question: Question, spec: Roleplay) -> None:
        sent: Any = entry.answer
        try:
            answer = after_turn(spec, sent, sent.get(UNSENT), self._progress.evidence())
        except Unreadable as error:
            self._unheard(entry, str(error))
        except Broken:
            self._unheard(entry, "There can be no reply just now. Send it again later.")
        else:
            if is_over(answer):
                self._attempt(_with(entry, type="attempt", answer=answer), question)
            else:
                self._draft(_with(entry, answer=answer))

    def _unheard(self, entry: Entry, cause: str) -> None:
        self.journal.add(_with(entry, result=unmarked("unheard", "Not sent", cause)))

    def _receipt(self, entry: Entry, told: Mapping[str, Any]) -> dict[str, Any]:
        due, remark = (
            self.window.due,
            f"The class server got it at {moment(self.now):%d %b %Y, %H:%M:%S} UTC.",
        )
        changed = self.now if self.journal.has_new_work else self.sitting.changed or 0
        if self.window.is_closed(moment(changed)):
            remark += f" Some of the work came after closing. {_KEPT}"
        elif due and moment(changed) > due:
            remark += " The work was finished after its due date."
        code = digest(self.sitting.id, entry.id, self.now)[:8].upper()
        kept = {
            key: told[key] for key in ("file", "digest", "warnings", "onlyInSession") if key in told
        }
        return kept | {"receipt": f"{code[:4]}-{code[4:]}", "remark": remark}


def judge_queued(
    journal: ServerJournal, entry_id: str, own: OwnLesson
) -> Callable[[], None] | None:
    """Work out a queued attempt's verdict. Return what settles it, for use within `editing`."""
    with journal.lock:
        progress = journal.progress(own)
        entry = next((one for one in journal.entries if one.id == entry_id), None)
        if not (entry and is_queued(entry)):
            return None
        question = own.questions.get(str(entry.checkpoint_id))
        is_allowed = question and progress.attempts_left(question.id) != 0
        evidence, used = progress.evidence(), _used(progress, entry)
        files = latest_files(journal.entries)
    if not (question and is_allowed):
        return lambda: journal.settle(_with(entry, type="draft", result=None))
    result = verdict(own, entry, evidence, used, journal.cells_for(entry_id), [*files.values()])
    return lambda: journal.settle(_judged(entry, result, question, journal.progress(own)))


def correct(journal: ServerJournal, old: OwnLesson, new: OwnLesson) -> None:
    """Bring a learner's attempts into line with a corrected lesson, as an update of a copy does."""
    # A variant's keys may have been worked out afresh. Its attempts say what they were judged by.
    judged_by = {one.checkpoint_id: one.version for one in journal.entries if one.version}
    was = {n: replace(q, version=judged_by.get(n, q.version)) for n, q in old.questions.items()}
    asked = (
        Asked.in_lesson(old.whole, was if old.unfit else old.questions),
        Asked.in_lesson(new.whole, new.questions),
    )
    for entry in MergedQuestions(new.lesson, *asked, journal.entries, False).entries:
        journal.add(numbered_hint(entry, journal.progress(new)) if entry.type == "hint" else entry)


def numbered_hint(entry: Entry, progress: Progress) -> Entry:
    taken = progress.history.questions[str(entry.checkpoint_id)].hints
    return _with(entry, answer=None, result={"hint": taken})


def _judged(entry: Entry, result: dict[str, Any], question: Question, progress: Progress) -> Entry:
    """Return an attempt with its result, or as a draft if it only repeats the last one."""
    attempts = progress.history.questions[question.id].attempts
    earlier = [one for one in attempts if one.told != QUEUED]
    if earlier and repeats(earlier[-1], entry.answer or {}, result):
        return _with(entry, type="draft", result=None)
    return _with(entry, result=result, version=question.version)


def _used(progress: Progress, entry: Entry) -> int:
    return len(progress.history.questions[str(entry.checkpoint_id)].spent)


def _with(entry: Entry, **changes: Any) -> Entry:
    return entry.model_copy(update=changes)
