"""One pass through what people install lessonrun for. CI repeats it on the oldest dependencies."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from desks import call, reviewing
from handing_in import grades_in, read_csv
from support import ROOT, code, question
from support import cold_cli as cli

import lessonrun


def succeeds(*arguments, cwd):
    done = cli(*arguments, cwd=cwd)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stdout + done.stderr
    return done.stdout


def test_the_sample_class_is_graded_marked_and_reported(course):
    succeeds("course", ".", "--out", "grades", cwd=course)
    totals = {row["learner"]: row["percent"] for row in read_csv(course / "grades/course.csv")}
    assert (totals["alder"], totals["willow"]) == ("100", "0")
    with reviewing(course / "grades/pandas-basics") as url:
        assert any(one["waiting"] for one in call(url, "overview").json()["questions"])
    for verb, *more in (["report"], ["similar"], ["export", "--to", "canvas"]):
        assert "Wrote" in succeeds(verb, "grades", *more, cwd=course)


def test_a_lesson_is_written_checked_and_released(tmp_path):
    succeeds("new", "weather", cwd=tmp_path)
    (lesson,) = tmp_path.rglob("weather.*")
    assert "1 passed" in succeeds("check", lesson, "--update", "--pictures", cwd=tmp_path)
    succeeds("release", lesson, "--out", "handout", cwd=tmp_path)
    succeeds("publish", lesson, "--out", "weather.html", cwd=tmp_path)
    assert "Wettest" in (tmp_path / "weather.html").read_text()
    assert "sum(values)" not in (tmp_path / "handout/weather.ipynb").read_text()


def test_charts_forms_units_and_algebra(room):
    room.teach(
        code("%load_ext lessonrun"),
        code("import pandas as pd; pd.Series([1, 2]).plot();", "chart"),
        question("far", {"kind": "number", "answer": 1.5, "unit": "km"}),
        question("sum", {"kind": "expression", "answer": "2*x"}),
        question("word", {"kind": "text", "answer": "Canberra"}),
    )
    assert lessonrun.run(room.lesson).records["chart"].image_count == 1
    answers = {"far": "1500 m", "sum": "x + x", "word": "canberra"}
    room.submit("ash", answers=[(name, {"value": value}) for name, value in answers.items()])
    room.grade(roster=room.roster("name;due\nAsh;5 mars 2099"))
    assert grades_in(room.out)["Ash"]["points"] == "3"


def test_all_that_is_imported_is_declared():
    def normal(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = (project["optional-dependencies"][name] for name in ("semantic", "cluster"))
    declared = {normal(one) for own in (project["dependencies"], *extras) for one in own}
    declared |= {"lessonrun", "pydantic-core"}  # Pydantic fixes that one's version.
    providers = packages_distributions()
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):  # noqa: TID251
            names = [one.name for one in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            for name in {one.partition(".")[0] for one in names} - sys.stdlib_module_names:
                assert declared & set(map(normal, providers.get(name, [name]))), (path, name)
