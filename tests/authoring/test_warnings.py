"""What `check` sees besides printed text."""

import jupytext
import pytest
from classroom import text
from support import cli, code, question, read_json, write_lesson

import lessonrun
from examples import EXAMPLES
from lessonrun.authoring.check.source import source_warnings

DRAWS = "import matplotlib.pyplot as plt\nplt.bar(['a', 'b'], [1, int(open('n').read())]);"


def checked(folder, *options):
    done = cli("check", "l.ipynb", *options, cwd=folder)
    return done.returncode, " ".join(done.stdout.split())


def test_displayed_output_is_compared(tmp_path):
    shown = {
        "html": "HTML(f'<b>{n}</b>')",
        "prose": "Markdown(f'**{n}**')",
        "maths": "Math(f'x = {n}')",
        "styled": "pandas.DataFrame({'a': [n]}).style.set_caption('A')",
    }
    first = code("import pandas\nfrom IPython.display import *\nn = open('n').read()")
    cells = (code(source, name) for name, source in shown.items())
    write_lesson(tmp_path / "l.ipynb", first, *cells, lessonrun={"files": ["n"]})
    (tmp_path / "n").write_text("800")
    assert checked(tmp_path, "--update")[0] == checked(tmp_path, "--strict")[0] == 0
    (tmp_path / "n").write_text("810")
    assert all(f"{name}: failed" in checked(tmp_path)[1] for name in shown)


def test_pictures_are_compared_if_asked(tmp_path):
    write_lesson(tmp_path / "l.ipynb", code(DRAWS, "chart"), lessonrun={"files": ["n"]})
    (tmp_path / "n").write_text("2")
    assert checked(tmp_path, "--update")[0] == checked(tmp_path, "--pictures")[0] == 0
    (tmp_path / "n").write_text("3")
    assert (checked(tmp_path)[0], checked(tmp_path, "--pictures")[0]) == (0, 1)
    assert (tmp_path / "checkpoints/latest/pictures.html").read_text().count("<img") == 3
    assert checked(tmp_path, "--pictures", "--update")[0] == checked(tmp_path, "--pictures")[0] == 0


def test_a_figure_that_cannot_be_drawn_fails(tmp_path):
    source = "import matplotlib.pyplot as plt\nplt.title(r'$\\nosuch$');"
    write_lesson(tmp_path / "l.ipynb", code(source, "chart"))
    status, said = checked(tmp_path, "--update")
    assert (status, "cannot be drawn" in said) == (1, True)


@pytest.mark.parametrize("command", ["!exit {status}", "!exit $status"])
def test_a_command_that_fails_is_a_warning_and_under_strict_a_failure(tmp_path, command):
    write_lesson(tmp_path / "l.ipynb", code(f"status = 3\n{command}"), code("!true"))
    status, said = checked(tmp_path)
    assert (status, said.count("ended with status 3"), "`true`" in said) == (0, 1, False)
    assert checked(tmp_path, "--strict")[0] == 1


@pytest.mark.parametrize(
    ("cell", "settings", "warning"),
    [
        (code("1", None, "readonly"), {}, "Did you mean 'read-only'?"),
        (code("1", None, "volatile"), {}, "only a checkpoint's output is compared"),
        (code("1", None, masks=["date"]), {}, "only a checkpoint's output is compared"),
        (code("# Checkpoint: one\n1"), {}, "makes no checkpoint"),
        (text("A") | {"metadata": {"tags": ["skip-execution"]}}, {}, "on a text or question cell"),
        (code("1"), {"synonyms": [["a", "b"]]}, "no question has prose"),
        (question("q", {"kind": "number", "answer": 1, "figures_credit": 0.5}), {}, "needs"),
        (
            question("q", EXAMPLES["roleplay"].spec | {"opening": "Hi, {name}."}),
            {},
            "{name} is left",
        ),
        (code("1", None, "hide-input"), {"other_tags": ["hide-input"]}, None),
    ],
)
def test_what_has_no_effect(tmp_path, cell, settings, warning):
    path = write_lesson(tmp_path / "l.ipynb", cell, lessonrun=settings)
    found = " ".join(source_warnings(lessonrun.load_lesson(path)))
    assert warning in found if warning else not found


def test_a_new_lesson_can_be_paired_and_a_stale_half_is_named(tmp_path):
    assert cli("new", "lessons/tides.ipynb", cwd=tmp_path).returncode == 0
    notebook = jupytext.read(path := tmp_path / "lessons/tides.ipynb")
    notebook.metadata.jupytext.formats = "ipynb,md"
    for half in (path, path.with_suffix(".md")):
        jupytext.write(notebook, half)
    assert "lessonrun" in jupytext.read(path.with_suffix(".md")).metadata
    assert cli("check", "--strict", "lessons", cwd=tmp_path).returncode == 0
    edited = read_json(path)
    edited["cells"][0]["source"] = "# Another title"
    write_lesson(path, *edited["cells"], **edited["metadata"])
    done = cli("check", "--strict", "lessons", cwd=tmp_path)
    assert (done.returncode, "jupytext --sync" in " ".join(done.stdout.split())) == (1, True)
