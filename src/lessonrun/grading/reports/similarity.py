"""List the pairs of learners whose answers are unusually alike, for a person to read.

An answer is cut into overlapping runs of tokens. Runs that the lesson gave, or that much of the
class has, say nothing. A pair is listed if it shares most of what is left.
"""

import builtins
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from lessonrun.files import write_atomic
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.reports.answer_text import answer_text
from lessonrun.lesson.files import starter_of
from lessonrun.questions.authored import authored_texts
from lessonrun.questions.judging import Question
from lessonrun.questions.kinds.criteria import prose_parts
from lessonrun.questions.solutions import strip_solutions
from lessonrun.render.pages import render
from lessonrun.tables import Cell, write_csv

PAGE, TABLE = "similar.html", "similar.csv"

_CODE_TOKEN = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'|\.?[^\W\d]\w*|\d[\d.]*|\S""")
_PYTHONS_OWN = {*keyword.kwlist, *dir(builtins)}
_LEAST_SHARE = 0.6
_MOST_SHOWN = 200


@dataclass(frozen=True)
class _Measure:
    is_code: bool
    length: int
    """Of a run, in tokens."""
    least: int
    """The fewest runs in common that are worth a look."""


_CODE, _PROSE = _Measure(True, 10, 20), _Measure(False, 5, 10)


@dataclass(frozen=True)
class Pair:
    question: Question
    learners: tuple[str, str]
    texts: tuple[str, str]
    shared: int
    """How many uncommon runs both have."""
    share: float
    """Of the uncommon runs in the shorter answer."""


def similar_pairs(grades: ClassGrades) -> list[Pair]:
    """Return the alike pairs, the most alike first. A group's work is under one of its members."""
    lesson = grades.lesson
    answers: dict[str, dict[str, str]] = defaultdict(dict)
    groups = set()
    for sheet in grades:
        if (group := sheet.receipt.learner.group or (sheet.key,)) not in groups:
            groups.add(group)
            for name, line in sheet.lines.items():
                if line.grade and line.grade.result.status != "unanswered":
                    answers[name][sheet.key] = answer_text(line.question.spec, line.grade.answer)
    given = [strip_solutions(cell.source).source for cell in lesson.cells if not cell.is_question]
    given += [starter_of(file).decode(errors="replace") for file in lesson.submitted().values()]
    given += lesson.texts
    pairs = [
        pair
        for name, question in lesson.questions.items()
        for pair in _pairs(question, answers[name], given)
    ]
    return sorted(pairs, key=lambda one: (-one.share * one.shared, one.learners))


def write_similar(grades: ClassGrades) -> tuple[Path, int]:
    """Write the list as a page and as CSV. Return the page, and how many pairs of learners."""
    pairs, folder = similar_pairs(grades), grades.book.folder
    rows: list[list[Cell]] = [
        [*one.learners, one.question.id, round(100 * one.share), one.shared] for one in pairs
    ]
    write_csv(folder / TABLE, [["learner", "other", "question", "percent", "runs"], *rows])
    together: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        together[pair.learners].append(pair)
    shown = sorted(together.items(), key=lambda one: -len(one[1]))[:_MOST_SHOWN]
    page = render(__package__, PAGE, title=grades.lesson.title, pairs=shown, count=len(together))
    write_atomic(folder / PAGE, page.encode())
    return folder / PAGE, len(together)


def _pairs(question: Question, texts: Mapping[str, str], given: list[str]) -> Iterator[Pair]:
    spec = question.spec
    if not (spec.answer_cell or spec.marked_by_hand or prose_parts(spec)):
        return
    measure = _CODE if spec.answer_cell else _PROSE
    starter = {run for text in (*given, spec.prompt) for run in _runs(text, measure)}
    if not measure.is_code:
        starter |= {run for text in authored_texts(spec) for run in _runs(text, measure)}
    holders = defaultdict(list)
    for key, text in texts.items():
        for run in _runs(text, measure) - starter:
            holders[run].append(key)
    most = min(40, max(5, len(texts) // 5))
    uncommon = [keys for keys in holders.values() if len(keys) <= most]
    sizes = Counter(key for keys in uncommon for key in keys)
    shared = Counter(pair for keys in uncommon for pair in combinations(keys, 2))
    for (one, other), count in shared.items():
        share = count / min(sizes[one], sizes[other])
        if count >= measure.least and share >= _LEAST_SHARE:
            yield Pair(question, (one, other), (texts[one], texts[other]), count, share)


def _runs(text: str, measure: _Measure) -> set[int]:
    tokens = list(_code_tokens(text)) if measure.is_code else re.findall(r"\w+", text.casefold())
    starts = range(len(tokens) - measure.length + 1)
    return {hash(tuple(tokens[at : at + measure.length])) for at in starts}


def _code_tokens(code: str) -> Iterator[str]:
    """Yield code's tokens without its comments, and with one name for all its variables."""
    for token in _CODE_TOKEN.findall(code):
        if not token.startswith("#"):
            is_variable = token.isidentifier() and token not in _PYTHONS_OWN
            yield "name" if is_variable else token.strip("'\"")
