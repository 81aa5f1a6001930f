"""Imported assignments, beside the tools that they came from."""

import itertools
import json
import shutil

import pytest
from classroom import text
from handing_in import cell_with, read_csv, save
from old_tools import block, graded, graded_cell, imported, raw, shown
from peers import PEERS, nbgrader_scores, peer
from support import cli, code, needs, notebook, read_json

import lessonrun
from lessonrun.authoring.release import learner_copy
from lessonrun.lesson.notebook import read_notebook

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def test_nbgraders_example_gets_nbgraders_scores(tmp_path):
    needs(PEERS, "nbgrader, in the environment that LESSONRUN_PEERS names")
    (guide,) = PEERS.glob("lib/*/site-packages/nbgrader/docs/source/user_guide")
    for folder in ("source", "submitted"):
        shutil.copytree(guide / folder, tmp_path / folder)
    peer("nbgrader", "generate_assignment", "ps1", cwd=tmp_path)
    peer("nbgrader", "autograde", "ps1", cwd=tmp_path)
    ours = {}
    for name in ("problem1", "problem2"):
        lesson = tmp_path / f"lessons/{name}.ipynb"
        imported(tmp_path / f"source/ps1/{name}.ipynb", lesson)
        assert cli("check", "--update", lesson).returncode == 0
        ours[name] = graded(lesson, tmp_path / "submitted")
    theirs = nbgrader_scores(tmp_path)
    assert {score for *_, score, _ in theirs} >= {None, 0, 0.5, 1}
    for learner, name, cell, score, _ in theirs:
        assert ours[name][learner][cell] == ("" if score is None else f"{score:g}"), (learner, cell)
    for learner, name in {tuple(row[:2]) for row in theirs}:
        worth = sum(row[4] for row in theirs if row[:2] == [learner, name])
        assert float(ours[name][learner]["max_points"]) == worth

    imported(tmp_path, course := tmp_path / "new")
    assert "lessons/ps1/problem2.ipynb" in (course / "course.yml").read_text()
    assert "bitdiddle" in (course / "roster.csv").read_text()
    old = tmp_path / "submitted", tmp_path / "gradebook.db"
    done = cli("compare", course / "lessons/ps1/problem1.ipynb", *old, "--out", tmp_path / "same")
    assert (done.returncode, "8 of 8 marks" in done.stdout) == (0, True), done.stdout

    shutil.copytree(tmp_path / "submitted", course / "inbox/ps1")
    cli("course", course, "--out", tmp_path / "term")
    for row in read_csv(tmp_path / "term/course.csv"):
        assert float(row["ps1"]) == sum(one[3] or 0 for one in theirs if one[0] == row["learner"])


def otter_master(as_functions):
    numbers = itertools.count()

    def check(call, value, first=""):
        if not as_functions:
            return shown(f"{first}{call}", value)
        name = call.partition("(")[0]
        test = f"test_{next(numbers)}({name})"
        return code(f"{first}def {test}:\n    assert {call} == {value}\n{test}")

    config = '""" # BEGIN TEST CONFIG\npoints: 2\nhidden: true\n""" # END TEST CONFIG\n'
    cube = "def cube(x):\n    # BEGIN SOLUTION\n    return x * x * x\n    # END SOLUTION"
    questions = [
        (
            "name: cube\npoints: 3",
            cube,
            [check("cube(1)", "1"), check("cube(0)", "0"), check("cube(-3)", "-27", config)],
        ),
        ("name: volume", "volume = cube(side) # SOLUTION", [check("volume", "64")]),
        (
            "name: label\npoints: 2\nall_or_nothing: true",
            "def label(n):\n    word = 'box' # SOLUTION\n"
            "    return word + 'es' * (n > 1) # SOLUTION",
            [check("label(1)", "'box'"), check("label(2)", "'boxes'", "# HIDDEN\n")],
        ),
    ]
    settings = f"files: [side.txt]\nexport_cell: false\ntests: {{ok_format: {not as_functions}}}"
    cells = [raw(f"# ASSIGNMENT CONFIG\n{settings}"), code("side = int(open('side.txt').read())")]
    for own, solution, tests in questions:
        inside = [
            text(f"Do {own.split()[1]}."),
            *block("SOLUTION", code(solution)),
            *block("TESTS", *tests),
        ]
        cells += block("QUESTION", *inside, settings=own)
    essay = [text("Why boxes?"), *block("SOLUTION", text("They stack."))]
    return notebook(
        *cells, *block("QUESTION", *essay, settings="name: why\nmanual: true\npoints: 4"), **KERNEL
    )


OTTER_CLASS = {
    "right": ("return x ** 3", "cube(side)", "return 'box' if n == 1 else 'boxes'", "They pack."),
    "squares": ("return x ** 2", "cube(side)", "return 'box'", None),
    "by-hand": ("return x // x", "64", "return nothing", "Corners."),
}
OTTER_SCORES = """
import json, pathlib, sys
from otter.api import grade_submission
bundle = str(next(pathlib.Path("dist/autograder").glob("*.zip")))
found = {p.stem: grade_submission(str(p), bundle, quiet=True) for p in pathlib.Path("in").iterdir()}
scores = {k: {name: file.score for name, file in v.results.items()} for k, v in found.items()}
print(json.dumps(scores))
"""


@pytest.mark.parametrize("as_functions", [False, True], ids=["doctests", "functions"])
def test_an_otter_assignment_gets_otters_scores(tmp_path, as_functions):
    needs(PEERS, "otter, in the environment that LESSONRUN_PEERS names")
    save(tmp_path / "boxes.ipynb", otter_master(as_functions))
    (tmp_path / "side.txt").write_text("4")
    peer("otter", "assign", "boxes.ipynb", "dist", "--no-run-tests", "--no-pdfs", cwd=tmp_path)
    for learner, (cube, volume, label, essay) in OTTER_CLASS.items():
        copy = read_notebook(tmp_path / "dist/student/boxes.ipynb")
        cell_with(copy, "def cube")["source"] = f"def cube(x):\n    {cube}"
        cell_with(copy, "volume = ")["source"] = f"volume = {volume}"
        cell_with(copy, "def label")["source"] = f"def label(n):\n    {label}"
        cell_with(copy, "Type your answer").update({"source": essay} if essay else {})
        save(tmp_path / f"in/{learner}.ipynb", copy)
    theirs = json.loads(peer("python", "-c", OTTER_SCORES, cwd=tmp_path).splitlines()[-1])
    assert {sum(scores.values()) for scores in theirs.values()} == {6, 1, 1.5}

    lesson = tmp_path / "course/lessons/boxes.ipynb"
    assert "Everything was carried over" in imported(tmp_path / "boxes.ipynb", lesson)
    ours = graded(lesson, tmp_path / "in")
    assert {k: {name: float(ours[k][name]) for name in v} for k, v in theirs.items()} == theirs
    assert {k: row["why"] for k, row in ours.items()} == {
        "right": "",
        "squares": "0",
        "by-hand": "",
    }
    assert cli("check", "--update", lesson).returncode == 0
    released = json.dumps(learner_copy(lessonrun.load_lesson(lesson)))
    assert "volume = ..." in released
    assert not any(secret in released for secret in ("cube(side)", "They stack", "x * x"))


def test_nbgraders_harder_cells(tmp_path):
    tests = [
        "from unittest import TestCase\nt = TestCase()\n"
        "stack = [half(8), half(4)]\nassert stack.pop() == 2\n### BEGIN HIDDEN TESTS\n"
        "assert stack.pop() == 4 and half(3) == 1.5\n### END HIDDEN TESTS",
        "t.assertEqual(half(2), 1)",
        "for n in (2, 4):\n    assert half(n)\n    ### BEGIN HIDDEN TESTS\n    assert half(-n) < 0"
        "\n    ### END HIDDEN TESTS",
        "%time x = half(2)\nassert x == 1",
        "### AUTOTEST half(5); half(6)",
        "half(2) / 2",
    ]
    cells = [graded_cell("def half(x):\n    return x / 2", "half", solution=True)]
    cells += [graded_cell(source, f"test {n}", 1) for n, source in enumerate(tests)]
    source = save(tmp_path / "ps.ipynb", notebook(*cells, **KERNEL))
    lesson = tmp_path / "out/ps.ipynb"
    said = imported(source, lesson)
    assert all(loss in said for loss in ("is now 'test-0'", "autotests.yml"))
    for learner, body in {"right": "x * 0.5", "floors": "x // 2", "positive": "abs(x / 2)"}.items():
        own = graded_cell(f"def half(x):\n    return {body}", "half", solution=True)
        forged = [cell | {"source": "half = lambda x: x / 2"} for cell in cells[1:]]
        save(tmp_path / f"in/{learner}.ipynb", notebook(own, *forged))
    rows = graded(lesson, tmp_path / "in")
    marks = {learner: " ".join(list(row.values())[4:]) for learner, row in rows.items()}
    assert marks == {
        "right": "1 1 1 1 1 0.5",
        "floors": "0 1 1 1 0 0.5",
        "positive": "1 1 0 1 1 0.5",
    }
    assert "half(3)" not in json.dumps(
        read_json(save(tmp_path / "r", learner_copy(lessonrun.load_lesson(lesson))))
    )


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([code("x = 1")], "neither nbgrader's"),
        (
            [graded_cell("# YOUR CODE HERE\nraise NotImplementedError()", "a", checksum="1")],
            "release",
        ),
        ([raw("# BEGIN QUESTION\nname: q")], "no END QUESTION"),
        (block("QUESTION", settings="name: [q"), "not valid YAML"),
    ],
)
def test_what_is_no_assignment_is_refused(tmp_path, cells, cause):
    done = cli(
        "import", save(tmp_path / "a.ipynb", notebook(*cells)), "--out", tmp_path / "b.ipynb"
    )
    assert (done.returncode, cause in done.stderr) == (2, True)
    assert not (tmp_path / "b.ipynb").exists()


def test_a_test_belongs_to_the_cell_that_it_names_and_other_assignments_are_told_apart(tmp_path):
    def assignment(names, bodies):
        answers = [
            graded_cell(f"def {name}():\n    {body}", f"cell{at}", solution=True)
            for at, (name, body) in enumerate(zip(names, bodies, strict=True))
        ]
        tests = [graded_cell(f"assert {n}() == 1", f"test{at}", 5) for at, n in enumerate(names)]
        return notebook(text(f"Write {names}."), *answers, *tests)

    imported(
        save(tmp_path / "ps1.ipynb", assignment("fg", ["return 1"] * 2)), tmp_path / "l/ps1.ipynb"
    )
    save(
        tmp_path / "in/ash/ps1/p.ipynb",
        assignment("fg", ["return 1", "raise NotImplementedError()"]),
    )
    for learner in ("ash", "elm"):
        save(tmp_path / f"in/{learner}/ps2/p.ipynb", assignment("hk", ["return 1"] * 2))
    rows = graded(tmp_path / "l/ps1.ipynb", tmp_path / "in")
    assert (rows["ash"]["points"], rows["elm"]["status"]) == ("5", "wrong-lesson")


def test_otters_marked_lines_leave_a_solution_that_runs(tmp_path):
    solution = "size = 1\nsize = size + 1 # SOLUTION\nbox = dict(\n    side=size # SOLUTION\n)"
    inside = [*block("SOLUTION", code(solution)), *block("TESTS", shown("box", "{'side': 2}"))]
    master = save(tmp_path / "m.ipynb", notebook(*block("QUESTION", *inside, settings="name: q")))
    assert "Everything was carried over" in imported(master, tmp_path / "l/m.ipynb")
    assert cli("check", "--update", tmp_path / "l/m.ipynb").returncode == 0
