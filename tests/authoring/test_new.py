"""`new`, and lessons that are kept as text."""

import subprocess
import sys
import zipfile

import jupytext
import pytest
from handing_in import filled, grades_in, save
from ruamel.yaml import YAML
from support import cli

import lessonrun
from lessonrun.lesson.finding import find_notebooks
from lessonrun.lesson.notebook import read_notebook


@pytest.mark.parametrize("name", ["my weather", "weather.md", "weather.py"])
def test_a_new_lesson_works_in_every_command(tmp_path, name):
    (tmp_path / "lessons").mkdir()

    def does(*arguments):
        done = cli(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    does("new", name)
    (lesson,) = (tmp_path / "lessons").iterdir()
    assert cli("new", name, cwd=tmp_path).returncode == 2
    assert "1 passed" in does("check", "lessons")
    assert "2 records" in does("run", "lessons")
    does("publish", lesson, "--out", "page.html")
    does("start", lesson.stem, "--no-open")
    does("release", lesson, "--out", "handout")
    released, working = (tmp_path / f"{f}/lessons/{lesson.stem}.ipynb" for f in ("handout", "work"))
    assert released.read_bytes() == working.read_bytes()
    code = {"mean": "from statistics import mean"}
    handed_in = filled(read_notebook(released), code, [("spread", {"value": "7.5"})])
    assert "3 of 4 points" in does("score", lesson, save(tmp_path / "in/ash.ipynb", handed_in))
    does("grade", lesson, "in", "--out", "grades")
    assert grades_in(tmp_path / "grades")["ash"]["points"] == "3"
    tested = subprocess.run([sys.executable, "-m", "pytest", "--lessons", lesson], cwd=tmp_path)
    assert tested.returncode == 0


@pytest.mark.parametrize("form", ["md", "md:myst", "py:percent", "py:light"])
def test_a_bundled_lesson_survives_jupytext(course, form):
    path = course / "lessons/pandas-basics.ipynb"
    original, notebook = lessonrun.load_lesson(path), jupytext.read(path)
    notebook.metadata["jupytext"] = {"formats": f"ipynb,{form}", "notebook_metadata_filter": "all"}
    text = path.with_suffix(f".{form[:2]}")
    jupytext.write(notebook, text, fmt=form)
    lesson = lessonrun.load_lesson(text)
    assert (lesson.cells, lesson.questions) == (original.cells, original.questions)
    assert {text, path} & set(find_notebooks([course / "lessons"])) == {text}


def test_yaml_may_be_commented_out_and_other_text_files_are_no_lessons(tmp_path):
    question = "# %%question q\n# kind: number\n# prompt: Well?\n#\n# answer: 4\n"
    (tmp_path / "sums.py").write_text(f"# %%\n# %load_ext lessonrun\n\n# %%\n{question}")
    (tmp_path / "helper.py").write_text("# %%\ndef help(): ...\n")
    (tmp_path / "README.md").write_text("```python\n%load_ext lessonrun\n```\n")
    (found,) = find_notebooks([tmp_path])
    assert lessonrun.load_lesson(found).questions["q"].spec.answer == 4


def test_a_course_has_a_workflow_that_installs_this_lessonrun(course, tmp_path):
    workflow = YAML(typ="safe").load(course / ".github/workflows/lessons.yml")
    commands = [step["run"] for step in workflow["jobs"]["check"]["steps"] if "run" in step]
    assert commands == ["pip install -r requirements.txt", "lessonrun check lessons --cached"]
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        tmp_path / "site",
    ]
    subprocess.run([*pip, "-r", "requirements.txt"], cwd=course, check=True)
    assert (tmp_path / "site/bin/lessonrun").exists()
    assert (tmp_path / "site/lessonrun/learner/bundles/widget/index.js").exists()
    with zipfile.ZipFile(next(course.glob(".github/*.whl"))) as wheel:
        assert not [name for name in wheel.namelist() if name.endswith((".ipynb", ".pyc"))]
