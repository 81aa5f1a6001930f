import json
import subprocess
import sys
import zipfile

import pytest
from support import LESSONS, ROOT, code, question, read_lines, write_lesson
from support import cold_cli as cli


@pytest.fixture
def folder(tmp_path):
    write_lesson(tmp_path / "good.ipynb", question("q", {"kind": "number", "answer": 4}))
    write_lesson(tmp_path / "yaml.ipynb", question("q", "kind: [number"))
    write_lesson(tmp_path / "twice.ipynb", code("1", "a"), code("2", "a"))
    (tmp_path / "corrupt.ipynb").write_text('{"cells": ')
    (tmp_path / "answers.jsonl").write_text('{"checkpointId": "q", "value": 5}\n')
    with (tmp_path / "huge.ipynb").open("wb") as file:
        file.truncate(100_000_001)
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run corrupt.ipynb", "corrupt.ipynb: cannot be read as a notebook"),
        ("run huge.ipynb", "limit of 100 MB"),
        ("run god.ipynb", "Did you mean 'good.ipynb'"),
        ("check yaml.ipynb", "yaml.ipynb: question 'q', line 2"),
        ("score twice.ipynb answers.jsonl", "duplicate"),
        ("score good.ipynb corrupt.ipynb", "holds no answers"),
        ("score good.ipynb missing.json", "missing.json: cannot be read"),
        ("schema results", "Did you mean 'result'"),
    ],
)
def test_unusable_input_gets_exit_2_and_one_message(folder, arguments, cause):
    done = cli(*arguments.split(), cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    (message,) = done.stderr.splitlines()
    assert cause in message


def test_one_refused_lesson_does_not_stop_the_others(tmp_path):
    for name in ("a/same", "b/same", "other"):
        write_lesson(tmp_path / f"{name}.ipynb", code("1", "c"))
    done = cli("run", ".", cwd=tmp_path)
    assert done.returncode == 2
    assert "duplicate lesson id" in done.stderr
    assert len(list(tmp_path.glob("checkpoints/latest/*/c.json"))) == 2


def test_an_unwritable_folder_is_named(tmp_path):
    write_lesson(tmp_path / "l.ipynb", code("1", "c"))
    (tmp_path / "file").touch()
    done = cli("run", "l.ipynb", "--out", "file", cwd=tmp_path)
    assert done.returncode == 2
    assert "cannot be written" in done.stderr


def test_a_failed_lesson_exits_1_and_shows_the_cell(tmp_path):
    write_lesson(tmp_path / "l.ipynb", code("total = 1\ntotal / 0", "ratio"))
    done = cli("run", "l.ipynb", cwd=tmp_path)
    assert done.returncode == 1
    for expected in ("l.ipynb, ratio", "ZeroDivisionError", "total / 0"):
        assert expected in done.stdout


def test_a_wrong_answer_is_a_result_not_a_failure(folder):
    done = cli("score", "good.ipynb", "answers.jsonl", "--json", cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    assert [result["status"] for result in read_lines(done.stdout)] == ["wrong"]


def test_a_learners_text_cannot_drive_the_terminal(folder):
    (folder / "answers.jsonl").write_text(json.dumps({"checkpointId": "\x1b[2J[/bold]"}))
    shown = cli("score", "good.ipynb", "answers.jsonl", cwd=folder).stdout
    assert "\\x1b[2J[/bold]" in shown
    assert "\x1b" not in shown


def test_init_never_overwrites(course):
    lesson = course / "lessons/precision-recall.ipynb"
    lesson.write_text("mine")
    assert cli("init", course).returncode == 2
    assert lesson.read_text() == "mine"


def test_the_wheel_carries_a_course_that_checks(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site/lessonrun/starter/lessons").is_dir()
    unpacked = {"PYTHONPATH": str(tmp_path / "site")}
    assert cli("init", "c", cwd=tmp_path, env=unpacked).returncode == 0
    copied = {path.name for path in (tmp_path / "c/lessons").iterdir()}
    assert copied == {path.name for path in LESSONS.glob("[!.]*")}
    done = cli("check", "lessons", cwd=tmp_path / "c", env=unpacked)
    assert done.returncode == 0, done.stdout
