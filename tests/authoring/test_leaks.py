"""Each place where something private can sit in a lesson, and each way out of it."""

import json
import zipfile
from textwrap import indent

import pytest
from classroom import text
from support import cli, code, question, write_lesson

import lessonrun
from lessonrun import LessonrunError
from lessonrun.authoring.publish.page import publish
from lessonrun.authoring.release import release
from lessonrun.lesson.ids import split_question
from lessonrun.lesson.notebook import read_notebook
from lessonrun.lesson.question_yaml.read import load

SECRET = "lantern_total = 4711 + 0 + 0"
SOLVED = f"### BEGIN SOLUTION\n{SECRET}\n### END SOLUTION"
DEFERRED = {"kind": "number", "answer": 4711, "feedback": "deferred"}


def lesson_in(folder, *cells, **settings):
    return lessonrun.load_lesson(
        write_lesson(folder / "lessons/l.ipynb", *cells, lessonrun=settings)
    )


def all_in(folder):
    """Everything that can be read in a folder, with each question unsealed."""
    found = [path.read_text(errors="replace") for path in folder.rglob("*") if path.is_file()]
    cells = (cell for path in folder.rglob("*.ipynb") for cell in read_notebook(path)["cells"])
    questions = filter(None, (split_question(cell["source"]) for cell in cells))
    return "\n".join([*found, *(repr(load(yaml)) for _, yaml in questions)])


@pytest.mark.parametrize(
    "cell",
    [
        *(
            code(f"{begin}\n{SECRET}\n{begin.replace('BEGIN', 'END')}")
            for begin in (
                "### BEGIN SOLUTIONS",
                "# --- BEGIN SOLUTION ---",
                "### BEGIN SOLUTOIN",
                "# BEGIN_SOLUTION",
                "# SOLUTION BEGIN",
                "### BEGIN HIDDEN TEST",
                "### BEGIN ANSWER",
            )
        ),
        code(f"{SECRET}  # SOLUTION (it is the sum)"),
        code(SECRET, None, "solution"),
        code(SECRET) | {"metadata": {"nbgrader": {"solution": True}}},
        text("<!-- BEGIN SOLUTION -->\n4711\n<!-- END SOLUTION -->"),
        text("How many? <!-- answer: 4711 -->"),
        text("**SOLUTION:** 4711"),
        text("```yaml\n%%question q\nkind: number\nanswer: 4711\n```"),
        code("%%quesiton q\nkind: number\nprompt: Hm?\nanswer: 4711"),
        text("=== BEGIN MARK SCHEME ===\n4711\n=== END MARK SCHEME ==="),
        question("q", "kind: number\nanswer: 1\nprompt: |\n" + indent(SOLVED, "  ")),
    ],
    ids=lambda cell: cell["source"][:24],
)
def test_what_only_looks_hidden_is_refused(tmp_path, cell):
    lesson = lesson_in(tmp_path, cell)
    for hand_out in (release, publish):
        with pytest.raises(LessonrunError, match="--allow marker:"):
            hand_out(lesson, tmp_path / "out", ())
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "cell",
    [
        code("# Print the solution of the equation\nx = 1"),
        code("# Start with a solution of 5% salt\nx = 1"),
        code("hidden = 3  # hidden layers"),
        text("## Solution chemistry\n\nWe begin with a solution of salt."),
    ],
)
def test_honest_talk_of_solutions_is_released(tmp_path, cell):
    release(lesson_in(tmp_path, cell), tmp_path / "out", ())
    assert cell["source"].split("\n")[0] in all_in(tmp_path / "out")


@pytest.mark.parametrize(
    "cells",
    [
        [code(SOLVED, "a"), code("print(lantern_total)", "b")],
        [text(f"How many?\n\n{SOLVED}")],
        [code("x = 1\n### BEGIN HIDDEN TESTS\nassert x < 4711\n### END HIDDEN TESTS")],
        [code("1") | {"outputs": [{"output_type": "stream", "name": "stdout", "text": "4711"}]}],
        [code("1") | {"metadata": {"note": "4711"}}],
        [question("q", "kind: number\nprompt: Hm?  # 4711\nanswer: 1\nsamples: {wrong: [4711]}")],
        [question("q", {"kind": "manual", "guide": "It is 4711."})],
        [question("q", DEFERRED | {"explanation": "4711", "otherwise": "4711"})],
        [question("q", DEFERRED | {"mistakes": [{"value": 47110, "feedback": "No."}]})],
        [question("q", DEFERRED | {"kind": "text", "answer": "4711", "pattern": "4711|x"})],
        [question("q", DEFERRED | {"kind": "expression", "answer": "4711 x"})],
        [
            code("counts = [4000]"),
            code("### BEGIN SOLUTION\ncounts.append(711)\n### END SOLUTION", "a"),
            code("print(sum(counts))", "b"),
        ],
        [
            code("### BEGIN SOLUTION\nopen('n', 'w').write(str(4700 + 11))\n### END SOLUTION", "a"),
            code("import os\nprint(os.path.exists('n') and open('n').read())", "b"),
        ],
    ],
    ids=lambda cells: cells[-1]["source"][-30:],
)
def test_what_is_private_is_in_neither_the_copy_nor_the_page(tmp_path, cells):
    lesson = lesson_in(tmp_path, *cells)
    release(lesson, tmp_path / "out", ())
    assert publish(lesson, tmp_path / "out/page.html").ok
    assert "4711" not in all_in(tmp_path / "out")


@pytest.mark.parametrize("name", ["notes.txt", "large.txt", "notes.zip"])
def test_a_solution_in_a_listed_file_is_refused_until_it_is_allowed(tmp_path, name):
    lesson = lesson_in(tmp_path, code(SOLVED, "a"), files=[name])
    if name.endswith(".zip"):
        with zipfile.ZipFile(lesson.path.with_name(name), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("notes.py", SECRET)
    else:
        lesson.path.with_name(name).write_text("0," * 3_000_000 * ("large" in name) + SECRET)
    releasing = "release", lesson.path, "--out", tmp_path / "out"
    assert "--allow solution:a" in cli(*releasing).stderr
    assert cli(*releasing, "--allow", "solution:a").returncode == 0


def test_the_worked_copy_has_the_answers_and_no_hidden_case(tmp_path):
    cases = [{"run": "lantern_total"}, {"run": "lantern_total % 1234", "hidden": True}]
    asked = question("c", {"kind": "code", "cell": "a", "cases": cases})
    number = question("q", DEFERRED | {"answer": 97.5, "explanation": "By halving."})
    lesson = lesson_in(tmp_path, code(SOLVED, "a"), asked, number)
    assert cli("release", lesson.path, "--solutions", "--out", tmp_path / "out").returncode == 0
    worked = json.dumps(read_notebook(tmp_path / "out/lessons/l-solutions.ipynb"))
    assert all(one in worked for one in (SECRET, "97.5", "By halving."))
    assert not any(one in worked for one in ("1234", "BEGIN SOLUTION", "%%question"))


@pytest.mark.parametrize(
    "command",
    [
        "publish lessons/l.ipynb --out lessons/l.ipynb",
        "publish lessons/l.ipynb --out lessons/../lessons/d.csv",
        "check lessons/l.ipynb --junit lessons/l.ipynb",
        "release lessons/l.ipynb --out .",
        "release lessons/l.ipynb --solutions --out .",
        "import lessons/l.ipynb --out lessons/l.ipynb",
        "new lessons/l.ipynb",
    ],
)
def test_no_command_overwrites_its_input(tmp_path, command):
    lesson_in(tmp_path, code(SOLVED, "a"), files=["d.csv"])
    (tmp_path / "lessons/d.csv").write_text("1")
    before = all_in(tmp_path / "lessons")
    assert cli(*command.split(), cwd=tmp_path).returncode == 2
    assert all_in(tmp_path / "lessons") == before
