"""However a notebook is edited, the same code runs for each question."""

import random
from contextlib import suppress

import pytest
from classroom import text
from handing_in import cell_with, filled
from hypothesis import given
from hypothesis import strategies as st
from support import code, notebook, question

from lessonrun.authoring.release import learner_copy
from lessonrun.lesson.load import lesson_from
from lessonrun.lesson.notebook import write_notebook
from lessonrun.runner.plan import CaseStep
from lessonrun.scoring.steps import submission_steps
from lessonrun.submission.cells.align import Alignment
from lessonrun.submission.cells.outline import outline
from lessonrun.submission.read import read_submission

SOLVED = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
ANSWERS = {
    "one": "def one():\n    own = base\n    return own + 1",
    "two": "two = one() * 2",
    "three": "answer = two + 3",
    "four": "answer = 4",
}
RIGHT = [11, 22, 25, 4]


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    cells = [text("# Sums"), code("base = 5\nbase *= 2", None, "read-only")]
    for (name, source), run in zip(
        ANSWERS.items(), ["one()", "two", "answer", "answer"], strict=True
    ):
        spec = {"kind": "code", "cell": name, "cases": [{"run": run, "expect": 0}]}
        cells += [
            text(f"Now {name}."),
            code(SOLVED.format(source), name),
            question(f"q{name}", spec),
        ]
    path = tmp_path_factory.mktemp("align") / "sums.ipynb"
    write_notebook(path, notebook(*cells))
    return lesson_from(notebook(*cells), path)


def values(lesson, cells):
    """What each question's case gives. The code is this file's own, so it can run here."""
    path = lesson.path.with_name("submitted.ipynb")
    write_notebook(path, notebook(*cells))
    given = outline(lesson)
    submission = read_submission(path.read_bytes(), path, lesson.questions)
    aligned = Alignment(given, submission.cells, lesson)
    namespace, found = {}, []
    for step in submission_steps(lesson, given, aligned.code, aligned.filled, lesson.questions):
        with suppress(Exception):
            if isinstance(step, CaseStep):
                found.append(None)
                found[-1] = eval(step.source, namespace)
            else:
                exec(step.source, namespace)
    return found


@pytest.fixture
def cells(lesson):
    return filled(learner_copy(lesson), ANSWERS)["cells"]


def at(cells, source):
    return cells.index(cell_with({"cells": cells}, source))


def stripped(cells):
    unmarked = ([x for x in c["source"].split("\n") if "# checkpoint" not in x] for c in cells)
    return [
        c | {"metadata": {}, "source": "\n".join(x)} for c, x in zip(cells, unmarked, strict=True)
    ]


@given(seed=st.integers(), strip=st.booleans())
def test_any_mixture_of_harmless_edits(lesson, seed, strip):
    rng, cells = random.Random(seed), filled(learner_copy(lesson), ANSWERS)["cells"]
    for _ in range(rng.randint(1, 5)):
        where = rng.randrange(len(cells))
        cell, lines = cells[where], cells[where]["source"].split("\n")
        match rng.choice(["copy", "move", "delete", "scratch", "split"]):
            case "copy" if (
                len(lines) > 1 and lines[0].startswith(("#", "base")) and "one" not in lines[0]
            ):
                cells.insert(where, dict(cell))
            case "move" if not strip and cell["source"] in [
                c["source"] for c in learner_answers(cells)
            ]:
                cells.insert(rng.choice([0, len(cells)]), cells.pop(where))
            case "delete" if cell["source"].startswith(("%", "base = 5\n")):
                del cells[where]
            case "scratch":
                cells.insert(
                    at(cells, "# Sums"), code(rng.choice(["print(base)", "# note", "oops("]))
                )
            case "split" if cell["cell_type"] == "code" and len(lines) > 1:
                cut = rng.randrange(1, len(lines))
                cells[where : where + 1] = [
                    cell | {"source": "\n".join(part)} for part in (lines[:cut], lines[cut:])
                ]
    assert values(lesson, stripped(cells) if strip else cells) == RIGHT


def learner_answers(cells):
    return [c for c in cells if c["source"].partition("\n")[2] in ANSWERS.values()]


def test_stripped_of_markers_and_of_text(lesson, cells):
    assert values(lesson, [c for c in stripped(cells) if c["cell_type"] == "code"]) == RIGHT


def test_stripped_and_moved(lesson, cells):
    cells = stripped(cells)
    cells.append(cells.pop(at(cells, "def one")))
    assert values(lesson, cells) == RIGHT


def test_an_untouched_copy_below_does_not_undo_the_work(lesson, cells):
    where = at(cells, "two = ")
    cells.insert(where + 1, cells[where] | {"source": "# checkpoint: two\n...  # Your code here"})
    assert values(lesson, cells) == RIGHT


def test_the_answer_may_be_in_a_new_cell(lesson, cells):
    cells[at(cells, "def one")]["source"] = "# checkpoint: one\n...  # Your code here"
    assert values(lesson, [*cells, code(ANSWERS["one"])]) == RIGHT


@pytest.mark.parametrize("strip", [False, True])
def test_merged_cells(lesson, cells, strip):
    second = cells.pop(at(cells, "two = "))
    cells[at(cells, "def one")]["source"] += "\n\n" + second["source"]
    assert values(lesson, stripped(cells) if strip else cells) == RIGHT


def test_a_cell_that_was_turned_into_text(lesson, cells):
    cells[at(cells, "def one")]["cell_type"] = "markdown"
    assert values(lesson, cells) == RIGHT


@pytest.mark.parametrize(
    "edit", ["base = 0", "base = 5\nbase *= 2\nbase = 0", "base = 6\nbase *= 2"]
)
def test_a_read_only_cell_is_the_instructors(lesson, cells, edit):
    cells[at(cells, "base = 5")]["source"] = edit
    assert values(lesson, stripped(cells)) == RIGHT


def test_a_helper_in_a_read_only_cell_still_runs(lesson, cells):
    cells[at(cells, "base = 5")]["source"] += "\nfrom operator import mul"
    cells[at(cells, "two = ")]["source"] = "two = mul(one(), 2)"
    assert values(lesson, cells) == RIGHT


def test_a_deleted_answer_never_gets_the_solution(lesson, cells):
    del cells[at(cells, "two = ")]
    assert values(lesson, cells) == [11, None, None, 4]


def test_a_function_may_name_what_a_later_cell_builds_from_it(lesson, cells):
    cells[at(cells, "def one")]["source"] = "def one(n=0):\n    return two if n else 11"
    assert values(lesson, cells) == RIGHT


def test_a_scratch_cell_moves_nothing(lesson, cells):
    assert values(lesson, [code("print(two, answer, base)"), *cells]) == RIGHT


def test_given_cells_run_once_when_merged_or_split(tmp_path):
    spec = {"kind": "code", "cell": "got", "cases": [{"run": "got", "expect": 0}]}
    given = [code("x = 3", None, "read-only"), code("x *= 2\nx += 1")]
    source = notebook(*given, code(SOLVED.format("got = x"), "got"), question("q", spec))
    write_notebook(tmp_path / "l.ipynb", source)
    lesson = lesson_from(source, tmp_path / "l.ipynb")
    for sources in (
        ["x = 3", "x *= 2\nx += 1\n\n# checkpoint: got\ngot = x"],
        ["x = 3\nx *= 2\nx += 1\ngot = x"],
        ["x = 3", "x *= 2", "x += 1", "got = x"],
    ):
        assert values(lesson, map(code, sources)) == [7]
