import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support import cli, code, lesson_of, question, trials_of, write_lesson

from lessonrun.authoring.check.compare import differences
from lessonrun.records.capture import Capture


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_a_changed_figure_fails_and_update_moves_only_that_record_and_the_key(course):
    lesson = "lessons/club-sponsorship.ipynb"
    data = course / "data/fcb_commercial.csv"
    data.write_text(data.read_text().replace("140", "150"))
    done = cli("check", lesson, "--junit", "out/junit.xml", cwd=course)
    assert done.returncode == 1
    for expected in (
        "revenue_mix",
        "stdout, line 6",
        "- Total revenue: €800m",
        "+ Total revenue: €810m",
    ):
        assert expected in done.stdout
    failed = ElementTree.parse(course / "out/junit.xml").findall(".//failure/..")
    assert [case.get("name") for case in failed] == ["revenue_mix"]

    before = snapshot(course)
    assert cli("check", lesson, "--update", cwd=course).returncode == 0
    changed = {path.name for path, time in snapshot(course).items() if before.get(path) != time}
    assert changed == {"revenue_mix.json", "revenue_mix.1.png"}


def test_a_key_follows_the_data(tmp_path):
    spec = {"kind": "number", "answer": {"from": "size"}, "samples": {"right": [3]}}
    cells = code("len(open('../data/d.txt').read())", "size"), question("q", spec)
    write_lesson(tmp_path / "lessons/l.ipynb", *cells, lessonrun={"files": ["../data/*.txt"]})
    (tmp_path / "data").mkdir()
    (tmp_path / "data/d.txt").write_text("abc")
    assert "no reference record" in cli("check", tmp_path).stdout
    assert cli("check", tmp_path, "--update").returncode == 0
    (tmp_path / "data/d.txt").write_text("abcd")
    done = cli("check", tmp_path, "--update")
    assert done.returncode == 1
    assert "right sample 1 should pass, but is wrong" in done.stdout


def test_files_that_are_read_but_not_listed(tmp_path):
    for name in ("listed.csv", "unlisted.csv", "helper.py"):
        (tmp_path / name).write_text("")
    source = """
        import helper
        open('made.txt', 'w').close()
        [open(name).read() for name in ('listed.csv', 'unlisted.csv', 'made.txt')]
    """
    write_lesson(tmp_path / "l.ipynb", code(source), lessonrun={"files": ["listed.*", "gone.csv"]})
    done = cli("check", tmp_path)
    assert done.returncode == 1
    for expected in ("reads unlisted.csv", "reads helper.py", "'gone.csv', which matches no file"):
        assert expected in done.stdout
    assert done.stdout.count("The lesson reads") == 2


def test_a_failed_run_never_becomes_the_reference_and_stale_records_go(tmp_path):
    path = write_lesson(tmp_path / "l.ipynb", code("1", "a"), code("2", "old"))
    cli("check", path, "--update")
    before = snapshot(tmp_path / "checkpoints")
    write_lesson(path, code("5", "a"), code("1 / 0"))
    done = cli("check", path, "--update")
    assert (done.returncode, snapshot(tmp_path / "checkpoints")) == (1, before)
    assert "cell-002: ZeroDivisionError" in done.stdout
    assert "old has a reference" in done.stdout
    write_lesson(path, code("1", "a"))
    assert cli("check", path, "--update").returncode == 0
    assert [path.name for path in snapshot(tmp_path / "checkpoints")] == ["a.json"]


@pytest.mark.parametrize(
    ("then", "now", "cell", "same"),
    [
        ("a 1", "a 2", code("", "c"), False),
        ("a\nb", "a", code("", "c"), False),
        ("<x at 0x7f01>", "<x at 0x7fab>", code("", "c"), True),
        ("a 1", "b 2", code("", "c", "volatile"), True),
        ("on 2026-01-02", "on 2027-03-04", code("", "c", masks=["date"]), True),
        ("id=ab n=1", "id=cd n=1", code("", "c", masks=[r"id=\w+"]), True),
        ("id=ab n=1", "id=cd n=2", code("", "c", masks=[r"id=\w+"]), False),
        ("loss  0.5", "loss 0.504", code("", "c", tolerance="1%"), True),
        ("loss 0.5", "loss 0.51", code("", "c", tolerance="1%"), False),
        ("loss 0.5", "gain 0.5", code("", "c", tolerance=1), False),
    ],
)
def test_volatile_output(then, now, cell, same):
    def record(text):
        capture = Capture("c", "")
        capture.feed("stream", {"name": "stdout", "text": text})
        return capture.finish("ok").record

    lesson = lesson_of(cell)
    assert (not differences(lesson, lesson.cells[0], record(then), record(now))) == same


def test_samples_catch_a_key_that_is_too_kind_or_a_sample_that_proves_nothing():
    samples = {"right": [4, 9], "wrong": [5, 7, "oops"]}
    lesson = lesson_of(
        question("q", {"kind": "number", "answer": 4, "tolerance": 1, "samples": samples})
    )
    failed = [trial.name for trial in trials_of(lesson)["q"] if trial.problem]
    assert failed == ["right sample 2", "wrong sample 1", "wrong sample 3"]


@pytest.mark.parametrize("workers", ["0", "2"])
def test_the_pytest_plugin_has_a_test_for_each_checkpoint_and_runs_a_lesson_once(tmp_path, workers):
    def lesson(printed):
        counts = code("print(file=open('../runs', 'a'))", "a")
        cells = counts, code(printed, "b"), question("q", {"kind": "number", "answer": 1})
        return write_lesson(tmp_path / "lessons/l.ipynb", *cells)

    cli("check", lesson("1"), "--update")
    lesson("2")
    (tmp_path / "lessons/broken.ipynb").write_text("{")
    arguments = [sys.executable, "-m", "pytest", "--lessons", "lessons/", "-n", workers]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert "2 failed, 4 passed" in done.stdout
    assert "FAILED lessons/l.ipynb::b" in done.stdout
    assert "not valid JSON" in done.stdout
    assert (tmp_path / "runs").read_text() == "\n\n"
