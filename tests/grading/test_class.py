"""A generated class, from its files to its grades: locally, resumed, and on a cluster."""

import random
import re
import shutil
import sqlite3
import subprocess
import time
from contextlib import ExitStack, closing, suppress

import pytest
from classroom import DAMAGES, as_graded, write_class, write_course
from dask_cluster import dask_cluster
from handing_in import dump, grades_in, notes_in, read_csv
from support import cli, command, read_json, write_lesson


class Class:
    def __init__(self, folder):
        self.folder, self.lesson = folder, write_course(folder)
        self.intended = write_class(self.lesson, folder, 2 * len(DAMAGES), damaged_every=2)

    def arguments(self, out, *more):
        roster = self.folder / "roster.csv"
        return "grade", self.lesson, self.folder / "in", "--roster", roster, "--out", out, *more

    def grade(self, out, *more):
        done = cli(*self.arguments(out, *more))
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    room = Class(tmp_path_factory.mktemp("class"))
    room.said = room.grade(room.folder / "out")
    return room


def rows_in(out, table):
    with suppress(sqlite3.Error):
        address = f"file:{out}/gradebook.sqlite?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as connection:
            return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]
    return 0


def wait_for_rows(process, out, count):
    while rows_in(out, "submissions") < count and process.poll() is None:
        time.sleep(0.02)


def test_everyone_gets_the_grade_that_was_intended(unbroken):
    rows = grades_in(unbroken.folder / "out")
    assert as_graded(rows) == unbroken.intended
    assert list(rows["s0001"])[:5] == ["learner", "status", "points", "max_points", "q_gross"]
    notes = notes_in(unbroken.folder / "out")
    for damage, cause in {
        "unreadable": "not valid JSON",
        "wrong-lesson": "is the lesson 'another'",
        "missing": "No file",
        "tampered": "read-only",
        "endless": "more than 3 s",
        "killing": "KernelDied",
        "resubmitted": "(1).ipynb was graded",
    }.items():
        assert cause in notes[f"s{2 * DAMAGES.index(damage):04}"]
        assert cause in unbroken.said


def test_a_killed_run_resumes_to_the_same_gradebook(unbroken, tmp_path):
    rng, out = random.Random(6), tmp_path / "out"
    for count in sorted(rng.sample(range(1, len(unbroken.intended) - 8), 3)):
        with subprocess.Popen(command(*unbroken.arguments(out))) as process:
            wait_for_rows(process, out, count)
            time.sleep(rng.random() / 4)
            process.kill()
    assert "has not finished" in cli("report", out).stderr
    said = unbroken.grade(out)
    assert int(re.search(r"(\d+) executed", said)[1]) < len(unbroken.intended) - 3
    assert dump(out) == dump(unbroken.folder / "out")


def test_a_regrade_executes_only_what_changed(unbroken, tmp_path):
    out = shutil.copytree(unbroken.folder / "out", tmp_path / "out")
    lesson = write_course(tmp_path, total=20)
    arguments = "grade", lesson, unbroken.folder / "in", "--out", out

    def regrade(change=lambda cells: cells):
        notebook = read_json(lesson)
        write_lesson(lesson, *change(notebook["cells"]), **notebook["metadata"])
        said = cli(*arguments).stdout
        moved = {(row["learner"], row["question"]) for row in read_csv(out / "changes.csv")}
        return int(re.search(r"(\d+) executed", said)[1]), moved, said

    def replaced(old, new):
        return lambda cells: [c | {"source": c["source"].replace(old, new)} for c in cells]

    before = grades_in(out)
    executed, moved, said = regrade()
    changed = {name for name, row in grades_in(out).items() if row != before[name]}
    assert executed == 0
    assert moved == {(name, column) for name in changed for column in ("total", "(total)")}
    assert f"The marks of {len(changed)} learners moved" in said
    assert regrade()[:2] == (0, set())

    executed, moved, _ = regrade(replaced('"expect": 10,', '"expect": 2,'))
    assert (executed, {question for _, question in moved}) == (0, {"q_gross", "(total)"})
    assert regrade(lambda cells: [c for c in cells if "q_clip" not in c["source"]])[0] == 0
    assert "q_clip" not in grades_in(out)["s0001"]
    assert regrade(lambda c: [*c, *replaced("question total", "question more")(c[-2:-1])])[0] == 0
    assert grades_in(out)["s0001"]["more"] == "0"
    (tmp_path / "data/orders.csv").write_text("shop,net\nnorth,1\nsouth,5\n")
    assert regrade()[0] > 20


def test_a_cluster_that_loses_a_worker_gives_the_same_grades(unbroken, tmp_path):
    out = tmp_path / "out"
    with dask_cluster(tmp_path) as (client, workers), ExitStack() as stack:
        arguments = unbroken.arguments(out, "--cluster", client.scheduler.address)
        grading = stack.enter_context(subprocess.Popen(command(*arguments), cwd=tmp_path))
        stack.callback(grading.kill)
        wait_for_rows(grading, out, 6)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
        assert grading.poll() is None
        workers[0].kill()
        assert grading.wait(300) == 0
    assert grades_in(out) == grades_in(unbroken.folder / "out")
