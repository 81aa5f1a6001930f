"""Reports, and the files for learning management systems."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from handing_in import grades_in, read_csv
from make_class import write_class
from support import DOUBLE, LESSONS, ROOT, cli, code, question, read_json

import lessonrun
from lessonrun.grading.gradebook.store import open_gradebook
from lessonrun.grading.gradebook.totals import ClassGrades
from lessonrun.grading.reports.pages import write_feedback
from lessonrun.grading.reports.statistics import analyse
from lessonrun.grading.review.cards import whole_queue
from lessonrun.records.result import JUDGED

NUMBER = {"kind": "number", "answer": 4}
FORMULA = "=HYPERLINK(<script>)"
SCRIPT = "<script>alert(1)</script>"


@pytest.fixture
def graded(room):
    room.teach(question("a", NUMBER | {"hints": "Four."}), question("b", NUMBER), title="+Sums")
    given = {"ash": (4, 4), "elm": (4, 4), "fir": (4, 3), "oak": ("5", 3), FORMULA: ("5,0", SCRIPT)}
    for name, (a, b) in given.items():
        first = [("a", "hint"), ("a", {"value": 1})] * (name == "ash")
        room.submit(name, answers=[*first, ("a", {"value": a}), ("b", {"value": b})])
    rows = [f"{name},{name}@x.org,{n}," for n, name in enumerate([*given][:4], 1)]
    listed = ["username,email,canvas id,excused", *rows, "yew,yew@x.org,8,yes", "bay,bay@x.org,9,"]
    room.grade(roster=room.roster("\n".join(listed)))
    return room


def test_canvas(graded):
    done = cli("export", graded.out, "--to", "canvas")
    rows = list(csv.reader((graded.out / "canvas.csv").read_text().splitlines()))
    assert rows[0] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "'+Sums"]
    assert rows[1] == ["Points Possible", "", "", "", "", "2"]
    points = {row[1]: row[5] for row in rows[2:]}
    assert points == {"1": "2", "2": "2", "3": "1", "4": "0", "8": "EX"}
    assert f"{FORMULA} is left out" in done.stderr
    assert "bay is left out: missing" in done.stderr


def test_moodle(graded):
    assert cli("export", graded.out, "--to", "moodle").returncode == 0
    points = {
        row["Email address"][:3]: row["'+Sums"] for row in read_csv(graded.out / "moodle.csv")
    }
    assert points == {"ash": "2", "elm": "2", "fir": "1", "oak": "0"}


def test_canvas_is_never_given_our_own_ids(graded):
    graded.grade(roster="none")
    done = cli("export", graded.out, "--to", "canvas")
    assert (done.returncode, "--roster" in done.stderr) == (2, True)


def test_text_stays_text(graded):
    assert f"'{FORMULA}" in graded.rows
    assert f"'{FORMULA}" in graded.notes
    assert cli("report", graded.out).returncode == 0
    pages = [path.read_text() for path in graded.out.rglob("*.html")]
    assert len(pages) == 8
    assert sum("&lt;script&gt;" in page for page in pages) == 2
    assert not any("<script" in page for page in pages)
    assert (graded.out / "report.html").read_text().count("data:image/png") == 3


def test_statistics(graded):
    with open_gradebook(graded.out) as book:
        a, b = analyse(ClassGrades(book).lesson.questions.values(), ClassGrades(book))
    assert (a.difficulty, b.difficulty) == (0.6, 0.4)
    assert a.discrimination == b.discrimination == pytest.approx(2 / 3)
    assert (a.mean_attempts, a.hinted_share, b.hinted_share) == (1.2, 0.2, None)
    assert [count for _, count in a.common_wrong] == [2]


def test_gradescope(room):
    cases = [
        {"run": "double(2)", "expect": 4},
        {"run": "double(-71)", "expect": -142, "hidden": True},
    ]
    (room.folder / "data").mkdir()
    (room.folder / "data/four.txt").write_text("4")
    room.teach(
        code("print(open('../data/four.txt').read())", "four", "read-only"),
        code(DOUBLE, "double"),
        question("q", {"kind": "code", "cell": "double", "cases": cases, "points": 2}),
        question("a", NUMBER | {"answer": {"from": "four"}}),
        question("essay", {"kind": "manual"}),
        files=["../data/four.txt"],
    )
    assert cli("check", "--update", room.lesson).returncode == 0
    answers = [("a", {"value": 4}), ("essay", {"answer": "Well."})]
    handed_in = room.submit("ash", code={"double": "double = lambda x: 4"}, answers=answers)
    room.grade()
    assert cli("export", room.out, "--to", "gradescope").returncode == 0

    root = room.folder / "autograder"
    with zipfile.ZipFile(room.out / "autograder.zip") as bundle:
        bundle.extractall(root / "source")
        assert all(
            bundle.getinfo(n).external_attr >> 16 & 1 for n in ("setup.sh", "run_autograder")
        )
    for folder in ("lessons", "data", "checkpoints"):
        shutil.rmtree(room.folder / folder)
    shutil.copy(root / "source/run_autograder", root)
    (root / "submission").mkdir()
    (root / "submission_metadata.json").write_text(json.dumps({"users": [{"email": "a@x.org"}]}))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def results():
        subprocess.run(
            ["bash", root / "run_autograder"], env=os.environ | {"PATH": path}, check=True
        )
        return read_json(root / "results/results.json")

    assert "folder is empty" in results()["output"]
    shutil.copy(handed_in, root / "submission/hw-hand-in.ipynb")
    found = results()
    tests = [(t["name"], t["score"], t["max_score"], t["visibility"]) for t in found["tests"]]
    assert tests == [("q", 1, 2, "after_published"), ("a", 1, 1, "visible")]
    assert (found["score"], found["output"]) == (2, "Marked by hand: Essay.")
    assert "-71" not in json.dumps(found)


def test_the_bundled_class(course, tmp_path):
    arguments = (
        "submissions/pandas-basics.zip",
        "--roster",
        "submissions/roster.csv",
        "--out",
        "grades",
    )
    assert cli("grade", "lessons/pandas-basics.ipynb", *arguments, cwd=course).returncode == 0
    rows = grades_in(course / "grades")
    assert (rows["alder"]["points"], rows["larch"]["write_with_revenue"]) == ("12", "2")
    statuses = {row["status"] for row in rows.values()}
    assert statuses == {"graded", "needs-review", "unreadable", "missing", "excused"}
    write_class(tmp_path / "again")
    made, kept = (
        zipfile.Path(f / "pandas-basics.zip") for f in (tmp_path / "again", ROOT / "submissions")
    )
    for file in made.iterdir():
        as_kept = (kept / file.name).read_text()
        assert _unsealed(file.read_text()) == _unsealed(as_kept), "run tests/make_class.py"


def _unsealed(text):
    """Another zlib may pack a question differently."""
    return [line for line in text.splitlines() if not re.search("sealed:|_original", line)]


@pytest.mark.parametrize("lesson", sorted(LESSONS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_grade_agrees_with_score_on_the_bundled_lessons(room, lesson):
    answers = ROOT / "answers" / f"{lesson.stem}.jsonl"
    judged = (one for one in lessonrun.score(lesson, answers) if one.status in JUDGED)
    scored = {result.checkpoint_id: result.points for result in judged}
    room.lesson = lesson
    room.grade(answers)
    graded = {name: float(room.rows[lesson.stem][name]) for name in scored}
    # A file of answers has no proof that it is the common variant's.
    assert graded == scored | dict.fromkeys({"cafe_bill", "my_period"} & {*scored}, 0)
    with open_gradebook(room.out) as book:
        marks = ClassGrades(book)
        assert all(
            whole_queue(marks, one)["groups"][0]["text"] for one in marks.lesson.questions.values()
        )
        assert write_feedback(marks)[0].read_text().count('class="answer') == len(scored)
