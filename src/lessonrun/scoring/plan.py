"""Plan what must be executed to judge a submission.

One plan usually serves every question: the notebook from the top. Another is made for each earlier
attempt that may count, and for each other way in which the notebook could fairly be read.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from lessonrun.questions.judging import Question
from lessonrun.runner.plan import Plan
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.scoring.answers import Answers
from lessonrun.scoring.options import ScoringOptions
from lessonrun.scoring.readings import FROM_THE_TOP, WITH_EDITS, Reading, Rearrangements
from lessonrun.scoring.steps import submission_steps
from lessonrun.submission.attempts import Attempt, contenders
from lessonrun.submission.candidates import code_of
from lessonrun.submission.cells.align import Layout, PlacedCell


def plan_submission(
    key: AnswerKey, answers: Answers, options: ScoringOptions
) -> dict[Reading, Plan]:
    return _Planner(key, answers, options).plans()


def reading_of(answers: Answers, question: Question, attempt: Attempt) -> Reading | None:
    """The reading that shows how an attempt does. None if it needs nothing executed."""
    spec = question.spec
    if question.fault or not spec.case_suite or (code := code_of(spec, attempt)) is None:
        return None
    newest = answers.newest_code.get(str(spec.answer_cell))
    if newest and (attempt.in_notebook or code in newest.answer.values()):
        return FROM_THE_TOP
    return Reading("from the top", spec.answer_cell, code)


class _Planner:
    def __init__(self, key: AnswerKey, answers: Answers, options: ScoringOptions) -> None:
        self._key, self._answers, self._options = key, answers, options
        self._questions = key.lesson.questions
        self._cells = {one.name: one for one in key.outline if one.role == "answer"}
        self._layout: Layout = dict(answers.alignment.code)
        self._filled = set(answers.alignment.filled)
        self._to_show = {
            cell
            for name, question in self._questions.items()
            if options.for_markers and question.spec.marked_by_hand
            if (cell := question.spec.answer_cell) and answers.candidates[name].attempts
        }

    def plans(self) -> dict[Reading, Plan]:
        asked: dict[Reading, set[str]] = {}
        for name, question in self._questions.items():
            for attempt in self._to_judge(question):
                if reading := reading_of(self._answers, question, attempt):
                    asked.setdefault(reading, set()).add(name)
        if self._options.all_answer_cells or self._to_show:
            asked.setdefault(FROM_THE_TOP, set())
        if not asked:
            return {}
        self._fill_from_the_journal()
        plans = {}
        for reading, names in asked.items():
            instead = {reading.cell: reading.code} if reading.cell and reading.code else {}
            plans[reading] = self._plan(self._layout, names, instead)
        if (top := plans.get(FROM_THE_TOP)) and (names := asked[FROM_THE_TOP]):
            layouts = Rearrangements(self._key.outline, self._answers, names).of(self._layout)
            others = {reading: self._plan(layout, names) for reading, layout in layouts.items()}
            if self._answers.alignment.edits:
                others[WITH_EDITS] = self._with_edits(names)
            plans |= {reading: plan for reading, plan in others.items() if plan != top}
        return plans

    def _to_judge(self, question: Question) -> Sequence[Attempt]:
        if not question.spec.case_suite or self._options.only not in (None, question.id):
            return ()
        candidates = self._answers.candidates[question.id].attempts
        found = contenders(candidates, question.spec, self._key.lesson.settings.counts)
        if self._options.every_attempt:
            replaced = {one.position for one in candidates if one.in_notebook}
            made = self._answers.history.questions[question.id].attempts
            return found + [one for one in made if one.position not in replaced]
        # With no journal to say so, only judging shows whether an attempt unlocked a question.
        is_gate = any(question.id in one.spec.requires for one in self._questions.values())
        return found + [one for one in candidates if is_gate and one.told is None]

    def _fill_from_the_journal(self) -> None:
        """Put the newest attempt in each answer cell that is missing, or is back as it came."""
        for question in self._questions.values():
            cell = str(question.spec.answer_cell)
            newest = self._answers.newest_code.get(cell)
            if newest and not newest.in_notebook and (code := code_of(question.spec, newest)):
                self._layout = self._replaced(self._layout, {cell: code})
                self._filled.add(self._cells[cell].position)

    def _replaced(self, layout: Layout, instead: Mapping[str, str]) -> Layout:
        """The layout with other code for some answer cells. Their helpers run first."""
        changed = dict(layout)
        for cell, code in instead.items():
            position = self._cells[cell].position
            helpers = [one for one in layout.get(position, ()) if one.is_helper]
            changed[position] = [*helpers, PlacedCell(code, is_helper=False)]
        return changed

    def _plan(
        self,
        layout: Layout,
        asked: Collection[str],
        instead: Mapping[str, str] | None = None,
        also_filled: Collection[int] = (),
    ) -> Plan:
        instead = instead or {}
        filled = {*self._filled, *also_filled, *(self._cells[cell].position for cell in instead)}
        outline = self._key.outline
        if self._options.lend_solutions:
            outline = [replace(one, source=one.solved) for one in outline]
        recorded = [str(name) for name in self._cells] if self._options.all_answer_cells else ()
        layout = self._replaced(layout, instead)
        shown = () if instead else self._to_show
        steps = submission_steps(self._key.lesson, outline, layout, filled, asked, recorded, shown)
        return Plan(
            steps, files=self._answers.work.files if self._key.lesson.settings.submit else None
        )

    def _with_edits(self, asked: Collection[str]) -> Plan:
        edits = self._answers.alignment.edits
        layout = self._layout | {
            position: [PlacedCell(source, is_helper=False), *self._layout.get(position, ())]
            for position, source in edits.items()
        }
        return self._plan(layout, asked, also_filled=edits)
