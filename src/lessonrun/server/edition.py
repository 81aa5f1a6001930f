"""One version of a lesson on the class server: each learner's copy of it, and its keys."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from lessonrun import limits
from lessonrun.authoring.leaks import leaks_in_copy, refuse
from lessonrun.authoring.release import deferred_form, learner_copy, without_keys
from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.lesson.ids import HAND_IN, SET_UP, without_marker
from lessonrun.lesson.load import dealt, variant_of
from lessonrun.lesson.model import Lesson
from lessonrun.lesson.notebook import Notebook
from lessonrun.lesson.variants import split_variant
from lessonrun.questions.judging import Question
from lessonrun.questions.kinds.deferred import Deferred
from lessonrun.questions.kinds.roleplay.kind import Roleplay
from lessonrun.questions.source import offers_in
from lessonrun.render.markdown import RichText
from lessonrun.runner.places import workers_for
from lessonrun.runner.plan import Execute, Observations, Plan
from lessonrun.runner.workers import Workers
from lessonrun.runner.workspace import Workspace
from lessonrun.scoring.answer_key import AnswerKey, variant_with_keys, with_fresh_keys

_MOST_VARIANTS = 1000
_IDLE_SECONDS = 900
_NOT_JUDGED_BY = {
    "title",
    "prompt",
    "hints",
    "explanation",
    "attempts",
    "samples",
    "cell",
    "starter",
}


@dataclass(frozen=True)
class Execution:
    """Where learners' code runs."""

    sandbox: bool = True
    jobs: int | None = None
    cluster: str | None = None


class Executor:
    """Executes a lesson's plans, with none of the files that only grading has."""

    def __init__(self, lesson: Lesson, where: Execution, timeout: float | None, out: Path) -> None:
        whole = Workspace.of(lesson, sandbox=where.sandbox, timeout=timeout, hidden=[out])
        private = set(lesson.grading_files())
        self.workspace = replace(
            whole,
            files={place: file for place, file in whole.files.items() if file not in private},
            most=whole.most._replace(seconds=limits.check_seconds()),
            second_tries=False,  # One would hold up the whole class.
        )
        self._where, self._lock = where, threading.Lock()
        self._workers: Workers | None = None
        self._used = 0.0

    def __call__(self, plan: Plan) -> Observations:
        return self.workers().execute(plan)

    def workers(self) -> Workers:
        with self._lock:
            self._used, where = time.monotonic(), self._where
            self._workers = self._workers or workers_for(self.workspace, where.jobs, where.cluster)
            return self._workers

    def stop(self, *, only_if_idle: bool = False) -> None:
        """End the processes that it keeps. It starts others when it is next used."""
        with self._lock:
            if self._workers and (
                not only_if_idle or time.monotonic() > self._used + _IDLE_SECONDS
            ):
                self._workers.stop()
                self._workers = None


class OwnLesson:
    """A learner's variant as it is judged before grading. It has no hidden case to give away."""

    def __init__(
        self,
        whole: Lesson,
        execute: Execute,
        common: "OwnLesson | None" = None,
        unfit: Collection[str] = (),
    ) -> None:
        self.whole, self.execute = whole, execute
        self.unfit = unfit
        """The questions whose keys come from newer files than the learner has."""
        self.questions = {name: _as_judged(one, whole) for name, one in whole.questions.items()}
        self.lesson = replace(whole, questions=self.questions)
        self.key: AnswerKey = AnswerKey(self.lesson, execute, common.key if common else None)

    @cached_property
    def rich(self) -> RichText:
        return RichText(self.lesson.pictures, loads_from_the_web=True)

    @cached_property
    def offered(self) -> dict[str | None, set[str]]:
        """By question, the fields of its result from which a later form takes its options."""
        fields = defaultdict(set)
        for question in self.questions.values():
            for source in offers_in(question.spec.view()):
                fields[source.question].add(source.field.partition(".")[0])
        return fields

    @cached_property
    def given(self) -> set[str]:
        """What the cells of their copy hold, before they write anything."""
        return {
            "",
            SET_UP,
            HAND_IN,
            *(without_marker(one.source).strip() for one in self.key.outline),
        }


class Edition:
    def __init__(
        self, lesson: Lesson, name: str, form: str, execute: Execute, *, has_old_files: bool = False
    ) -> None:
        self.lesson, self.name = lesson, name
        self.form = form
        """A digest of what learners get. A new key alone does not change it."""
        common = OwnLesson(lesson, execute)
        unfit = [name for name, one in lesson.questions.items() if one.sources and has_old_files]

        @lru_cache(maxsize=_MOST_VARIANTS)
        def personal(seed: str) -> OwnLesson:
            return OwnLesson(variant_with_keys(lesson, seed, execute), execute, common, unfit)

        self.own: Callable[[str], OwnLesson] = personal if lesson.variant else lambda seed: common

    @cached_property
    def may_keep_waiting(self) -> bool:
        """Whether a request may wait for a kernel to work out keys, or for a model to reply."""
        specs = (one.spec for one in self.lesson.questions.values())
        talks = (one for one in specs if isinstance(one, Roleplay))
        has_a_model = any(one.voice or one.scorer.name != "default" for one in talks)
        return has_a_model or bool(self.lesson.variant and self.lesson.sources)

    def keyless(self, seed: str) -> Lesson:
        """Return the lesson that a learner's copy is made of."""
        own = self.own(seed).whole if self.lesson.variant else variant_of(self.lesson, seed)
        return without_keys(own)


def served_copy(
    keyless: Lesson, notebook: Notebook, digests: Mapping[str, str] | None = None
) -> Notebook:
    copy = learner_copy(keyless, notebook, digests)
    copy["metadata"]["lessonrun"].pop("scorer", None)
    return copy


def form_of(lesson: Lesson, notebook: Notebook) -> str:
    """Return a digest of what learners get, after searching that for leaks."""
    copy = served_copy(without_keys(lesson), notebook)
    refuse(dealt(lesson), leaks_in_copy(lesson, copy), None, "serve")
    return digest(copy, [split_variant(one["source"]) for one in notebook["cells"]])[:16]


def require_current_keys(lesson: Lesson, executor: Executor) -> None:
    """Refuse a lesson whose files no longer give the keys that its reference records have."""

    def keys(one: Lesson) -> dict[str, str]:
        return {n: _as_judged(q, one).version for n, q in one.questions.items() if q.sources}

    stored, stale = keys(lesson), []
    with suppress(LessonrunError):  # It cannot be run here, and `check` is for that.
        fresh = with_fresh_keys(lesson, executor)
        if keys(fresh) != stored and not any(one.fault for one in fresh.questions.values()):
            again = keys(with_fresh_keys(lesson, executor))  # A key may be left to chance.
            stale = [
                name for name, key in keys(fresh).items() if stored[name] != key == again[name]
            ]
    if stale:
        executor.stop()
        raise LessonrunError(
            f"{lesson.path.name}: running it gives another key for {', '.join(stale)} than its "
            "reference records have. Run `lessonrun check --update`."
        )


def _as_judged(question: Question, lesson: Lesson) -> Question:
    """Leave out its hidden cases, and give it a version that follows its key, wherever that is."""
    spec = question.spec.without_hidden_cases()
    if question.spec.withholds_verdict:
        spec = Deferred.model_validate(deferred_form(question.spec))
    solution = [
        one.source for one in lesson.cells if spec.case_suite and one.name == spec.answer_cell
    ]
    version = digest(repr(spec.model_dump(exclude=_NOT_JUDGED_BY)), solution)[:12]
    return replace(question, spec=spec, version=version, key_is_secret=True)
