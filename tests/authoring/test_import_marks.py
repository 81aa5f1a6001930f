"""What an import must keep private, keep for learners, and leave worth the same."""

import json

import pytest
from classroom import text
from handing_in import cell_with, read_csv, save
from old_tools import block, graded, graded_cell, imported, raw, shown
from support import cli, code, notebook

import lessonrun
from lessonrun.authoring.release import learner_copy

TOLL = "def toll(n):\n    ### BEGIN SOLUTION\n    return 3 * n\n    ### END SOLUTION"
ANSWER = graded_cell(TOLL, "toll", solution=True)
TEST = graded_cell("assert toll(1) == 3", "t", 2)


def brought(folder, *cells, **files):
    for name, content in files.items():
        (folder / "old" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "old" / name).write_text(content)
    said = imported(save(folder / "old/a.ipynb", notebook(*cells)), folder / "lessons/a.ipynb")
    return lessonrun.load_lesson(folder / "lessons/a.ipynb"), " ".join(said.split())


def handed_out(lesson):
    out = lesson.path.parents[1] / "out"
    for command in (["check", "--update"], ["release", "--out", out]):
        done = cli(*command, lesson.path)
        assert done.returncode == 0, done.stdout + done.stderr
    page = out / "page.html"
    cli("publish", lesson.path, "--out", page)
    return "\n".join(path.read_text() for path in out.rglob("*") if path.is_file())


def asked(solution, *tests, settings="name: q"):
    return block(
        "QUESTION", *block("SOLUTION", *solution), *block("TESTS", *tests), settings=settings
    )


def test_nothing_that_nbgrader_hides_is_handed_out(tmp_path):
    scheme = "Explain.\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="
    hidden = "# -- BEGIN HIDDEN TESTS --\nimport oracle\nassert toll(oracle.N) == 9, 'SECRET'\n"
    cells = [
        ANSWER,
        graded_cell(f"assert toll(1)\n{hidden}# -- END HIDDEN TESTS --", "t", 2),
        graded_cell("import model\nx = model.SECRET", "whole", 1, solution=True),
        graded_cell("SECRET", "essay", 1, solution=True) | {"cell_type": "markdown"},
        graded_cell(scheme, "task", 1, task=True) | {"cell_type": "markdown"},
    ]
    for cell in cells[-2:]:
        del cell["outputs"], cell["execution_count"]
    files = {"oracle.py": "N = 3  # SECRET", "model.py": "SECRET = 1", "key.txt": "SECRET"}
    lesson, said = brought(tmp_path, *cells, **files)
    assert "SECRET" not in handed_out(lesson)
    assert all(name in said for name in files)


def test_nothing_that_otter_hides_is_handed_out(tmp_path):
    hint = text("Use a loop.") | {"metadata": {"tags": ["otter_include"]}}
    cells = [
        raw("# ASSIGNMENT CONFIG\nname: a\nname: b\nautograder_files: [key.txt]"),
        code("import otter\ngrader = otter.Notebook()"),
        code("## Ignore ##\n'SECRET'"),
        code("# IGNORE\n'SECRET'"),
        text("# ignore: for staff\nSECRET"),
        *asked(
            [code("x = len('SECRET') # SOLUTION")], shown("# HIDDEN\nx, 'SECRET'", "(6, 'SECRET')")
        ),
        *asked([hint, text("SECRET")], settings="name: why\nmanual: yes"),
    ]
    lesson, _ = brought(tmp_path, *cells, **{"key.txt": "SECRET", "otter/__init__.py": ""})
    public = handed_out(lesson)
    assert ("SECRET" in public, "Use a loop." in public) == (False, True)
    assert (lesson.max_points, list(tmp_path.glob("lessons/otter"))) == (2, [])


@pytest.mark.parametrize(
    ("solved", "stub"),
    [
        ("a, b = 1, 2 # SOLUTION", "a, b = ..."),
        ("d = {}\nd['k'] = 1 # SOLUTION", "d = {}\nd['k'] = ..."),
        ("def f():\n    return 1 # SOLUTION", "def f():\n    ..."),
        (
            '# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\n""" # BEGIN PROMPT\n'
            'x = _ + _\n"""; # END PROMPT',
            "x = _ + _",
        ),
    ],
)
def test_learners_get_otters_stub(tmp_path, solved, stub):
    lesson, _ = brought(tmp_path, *asked([code(solved)], shown("1", "1")))
    assert cell_with(learner_copy(lesson), "# checkpoint")["source"].partition("\n")[2] == stub


def test_an_unwritten_function_raises_as_in_nbgrader(tmp_path):
    lesson, said = brought(tmp_path, ANSWER, graded_cell("assert toll(1) != 0", "t", 2))
    copy = learner_copy(lesson)
    cell_with(copy, "def toll")["source"] += "\nstarted = True"
    save(tmp_path / "in/ash.ipynb", copy)
    assert graded(lesson.path, tmp_path / "in")["ash"]["points"] == "0"
    assert "partial" not in said


def test_otters_older_format_with_its_seed(tmp_path):
    cells = [
        text("```\nBEGIN ASSIGNMENT\ngenerate:\n  seed: 42\n```"),
        code("import random"),
        text("Draw one.\n\n```\nBEGIN QUESTION\nname: draw\npoints: 3\n```"),
        code("random.seed(42) # SEED\nx = random.randrange(10**6) # SOLUTION"),
        shown("# HIDDEN TEST\nx", "670487"),
    ]
    lesson, _ = brought(tmp_path, *cells)
    copy = learner_copy(lesson)
    cell_with(copy, "x = ...")["source"] += "\nx = random.randrange(1000000)"
    save(tmp_path / "in/ash.ipynb", copy)
    assert graded(lesson.path, tmp_path / "in")["ash"]["points"] == "3"
    assert "670487" not in json.dumps(copy)


def test_a_cell_that_raises_and_a_file_found_by_running(tmp_path):
    cells = code("1 / 0"), code("rate = open('rates/' + 'a' + '.txt').read()"), ANSWER, TEST
    lesson, said = brought(tmp_path, *cells, **{"rates/a.txt": "three groats"})
    assert "ZeroDivisionError" in said
    assert "three groats" in handed_out(lesson)


def test_tests_that_fail_without_raising(tmp_path):
    tests = [
        "%run -i check.py",
        "%%capture\nassert toll(1) == 3",
        "import sys\nif toll(1) != 3:\n    print('Wrong!', file=sys.stderr)",
        "import traceback\ntry:\n    assert toll(1) == 3\nexcept:\n    traceback.print_exc()",
    ]
    cells = [graded_cell(source, f"t{at}", 1) for at, source in enumerate(tests)]
    lesson, _ = brought(tmp_path, ANSWER, *cells, **{"check.py": "assert toll(1) == 3"})
    for learner, body in {"ash": "n * 3", "elm": "0"}.items():
        own = graded_cell(f"def toll(n):\n    return {body}", "toll", solution=True)
        save(tmp_path / f"in/{learner}.ipynb", notebook(own, *cells))
    assert [row["points"] for row in graded(lesson.path, tmp_path / "in").values()] == ["4", "0"]


def test_check_warns_of_a_test_that_cannot_fail(tmp_path):
    lesson, _ = brought(tmp_path, ANSWER, TEST, graded_cell("assert toll", "free", 1))
    said = cli("check", "--update", lesson.path).stdout
    assert ("free: warning" in said, "t: warning" in said) == (True, False)


def test_nbgraders_configuration_keeps_things_private(tmp_path):
    files = {
        "nbgrader_config.py": "c.CourseDirectory.ignore = ['staff*']\n"
        "c.ClearHiddenTests.begin_test_delimeter = f'BEGIN {word}'",
        "data/a.csv": "1",
        "data/staff.csv": "SECRET",
    }
    test = "assert toll(1)\n# BEGIN PRIVATE\nassert toll(2) == 6, 'SECRET'\n# END PRIVATE"
    cells = code("open('data/' + 'a' + '.csv');"), ANSWER, graded_cell(test, "t", 1)
    lesson, said = brought(tmp_path, *cells, **files)
    assert ("SECRET" in handed_out(lesson), "no literal" in said) == (False, True)


def test_otters_unlisted_files_go_only_if_learners_need_them(tmp_path):
    cells = [
        raw("# ASSIGNMENT CONFIG\nfiles: [otter]"),
        text("You do not get `full.csv`."),
        code("open('sample.csv');  # made by make.py"),
        *asked([code("x = len(open('truth.csv').read()) # SOLUTION")], shown("x", "6")),
    ]
    private = dict.fromkeys(["full.csv", "make.py", "truth.csv", "otter/a.py"], "SECRET")
    lesson, said = brought(tmp_path, *cells, **private, **{"sample.csv": "1"})
    assert ("SECRET" in handed_out(lesson), "also get sample.csv" in said) == (False, True)


def test_otters_seed_variable_is_set_before_each_cell(tmp_path):
    config = "seed: {variable: seed, autograder_value: 42, student_value: 713}"
    cells = raw(f"# ASSIGNMENT CONFIG\n{config}"), code("seed = 7")
    _, said = brought(tmp_path, *cells, *asked([code("x = seed # SOLUTION")], shown("x", "42")))
    assert ("the seed 42" in said, "fails `check`" in said) == (True, False)


def test_what_the_text_names_in_passing_goes_to_learners(tmp_path):
    answer = graded_cell("from rates import RATE", "rate", solution=True)
    cells = text("Import RATE from the module `rates`, and pick one of the scans."), answer
    files = {"rates.py": "RATE = 'groats'", "scans/a.txt": "parchment", "drafts/a.txt": "SECRET"}
    lesson, said = brought(tmp_path, *cells, **files)
    public = handed_out(lesson)
    assert [one in public for one in ("groats", "parchment", "SECRET")] == [True, True, False]
    assert "drafts/" in said


def test_a_test_that_the_solution_fails_is_named(tmp_path):
    _, said = brought(tmp_path, ANSWER, graded_cell("assert toll(1) == 4", "stale", 2))
    assert "stale fails `check`" in said


@pytest.mark.parametrize(
    "saved", [str, lambda text: "Marks\n" + text.replace(",t", ",T").replace(",", ";")]
)
def test_compare_shows_each_mark_that_moves(tmp_path, saved):
    lesson, _ = brought(tmp_path, ANSWER, TEST)
    for learner, body in {"ash": "n * 3", "elm": "n"}.items():
        own = graded_cell(f"def toll(n):\n    return {body}", "toll", solution=True)
        save(tmp_path / f"in/{learner}.ipynb", notebook(own, TEST))
    marks = tmp_path / "final_grades.csv"
    marks.write_text(
        saved("file,t\npoints-per-question,2\nash.ipynb,2.0\nelm.ipynb,2\nfir.zip,0\n")
    )
    done = cli("compare", lesson.path, tmp_path / "in", marks, "--out", tmp_path / "c")
    rows = read_csv(tmp_path / "c/comparison.csv")
    assert done.returncode == 1
    assert [(row["learner"], row["old"], row["new"], row["same"]) for row in rows] == [
        ("elm", "2", "0", "no"),
        ("fir", "0", "", "no"),
        ("ash", "2", "2", "yes"),
    ]
