"""Modules that learners write beside the notebook."""

import os
import shutil
from importlib.util import find_spec
from unittest.mock import patch

import pytest
from handing_in import grades_in, save
from sitting import sitting
from support import cli, code, needs, question, read_json

import lessonrun
from lessonrun.authoring.release import release

MODULE = "def toll(n):\n    ### BEGIN SOLUTION\n    return 3 * n + sum([0])\n    ### END SOLUTION\n"
RIGHT, WRONG = "def toll(n):\n    return n * 3\n", "def toll(n):\n    return 6\n"
CASES = [{"run": "tolls.toll(2)", "expect": 6}, {"run": "tolls.toll(-5)", "hidden": True}]
SPEC = {"kind": "code", "cell": "load", "cases": CASES, "points": 2}
CELLS = code("import tolls", "load"), question("q", SPEC)


@pytest.fixture
def room(room):
    room.teach(*CELLS, submit=["tolls.py"])
    (room.lesson.parent / "tolls.py").write_text(MODULE)
    return room


def put(room, **files):
    for name, text in files.items():
        (room.inbox / name).parent.mkdir(parents=True, exist_ok=True)
        (room.inbox / name).write_text(text)


def released(room):
    release(lessonrun.load_lesson(room.lesson), room.folder / "work", ())
    return room.folder / "work/lessons/hw.ipynb"


def test_it_is_checked_and_released_without_its_solution(room):
    assert cli("check", "--update", "--strict", room.lesson).returncode == 0
    starter = released(room).with_name("tolls.py").read_text()
    assert ("def toll" in starter, "3 * n" in starter) == (True, False)
    cli("release", room.lesson, "--solutions", "--out", room.folder / "worked")
    worked = (room.folder / "worked/lessons/tolls.py").read_text()
    assert ("3 * n" in worked, "BEGIN" in worked) == (True, False)


def test_it_lies_beside_the_notebook(room):
    for learner in ("ash", "elm", "fir", "oak", "yew"):
        room.submit(f"{learner}/hw.ipynb")
    put(room, **{"ash/tolls.py": RIGHT, "elm/tolls.py": WRONG, "oak/tolls (1).py": RIGHT})
    put(room, **{"yew/tolls.py": "from mine import toll", "yew/mine.py": RIGHT})
    shutil.make_archive(room.inbox / "ash", "zip", room.inbox / "ash")
    shutil.rmtree(room.inbox / "ash")
    points = room.grade()
    assert (points["ash"], points["elm"], points["oak"]) == ("2", "1", "2")
    assert "tolls.py did not come with it" in room.notes["fir"]
    assert "mine.py" in room.notes["yew"]
    assert {points["fir"], points["yew"]} <= {"0", ""}


def test_their_work_may_lie_beside_the_untouched_starter(room):
    starter = released(room).with_name("tolls.py").read_text()
    for learner, name in {"ash": "tolls-Copy1.py", "elm": "tolls_final.py"}.items():
        room.submit(f"{learner}/hw.ipynb")
        put(room, **{f"{learner}/tolls.py": starter, f"{learner}/{name}": RIGHT})
    assert room.grade()["ash"] == "2"
    assert room.column("status") == {"ash": "graded", "elm": "needs-review"}
    assert "tolls_final.py" in room.notes["elm"]


def test_it_comes_in_a_download_from_canvas(room):
    room.submit("treeash_111_901_hw.ipynb")
    put(room, **{"treeash_111_902_tolls.py": WRONG, "treeash_111_903_tolls-1.py": RIGHT})
    room.submit("treeelm_112_904_hw.ipynb")
    put(room, **{"treeelm_112_905_tolls.py": WRONG})
    assert room.grade() == {"treeash": "2", "treeelm": "1"}


def test_it_travels_in_the_hand_in(room):
    copy = released(room)
    with sitting(copy) as learner:
        learner.run_all()
        copy.with_name("tolls.py").write_text(WRONG.replace("6", "7"))
        assert "Your files have changed" in learner.submit("q")
        learner.run_all()
        assert "7" in learner.submit("q")
        copy.with_name("tolls.py").write_text(RIGHT)
        learner.run_all()
        assert "Expected" not in learner.submit("q")
        path, _ = learner.hand_in()
    save(room.inbox / "ash.ipynb", read_json(path))
    assert room.grade() == {"ash": "2"}


def test_an_update_leaves_the_learners_file_alone(room):
    own = released(room).with_name("tolls.py")
    own.write_text(RIGHT)
    (room.lesson.parent / "tolls.py").write_text(f"RATE = 3\n{MODULE}")
    release(lessonrun.load_lesson(room.lesson), room.folder / "work", ())
    assert own.read_text() == RIGHT
    assert "RATE" in next(own.parent.glob("tolls*new*")).read_text()


def test_a_changed_file_is_graded_again(room):
    room.submit("ash/hw.ipynb")
    for text, points in ((WRONG, "1"), (RIGHT, "2")):
        put(room, **{"ash/tolls.py": text})
        assert room.grade() == {"ash": points}


def test_a_file_for_grading_alone(room):
    case = {"run": "double(2) == __import__('oracle').FOUR", "expect": True, "hidden": True}
    source = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    spec = {"kind": "code", "cell": "double", "cases": [case]}
    room.teach(code(source, "double"), question("q", spec), grading_files=["oracle.py"])
    (room.lesson.parent / "oracle.py").write_text("FOUR = 4")
    assert not released(room).with_name("oracle.py").exists()
    room.submit("ash", code={"double": "def double(x): return x + x"})
    assert room.grade() == {"ash": "1"}


def test_it_reaches_a_cluster(room):
    needs(find_spec("distributed"), "the cluster extra")
    from distributed import LocalCluster

    for learner, text in {"ash": RIGHT, "elm": WRONG}.items():
        room.submit(f"{learner}/hw.ipynb")
        put(room, **{f"{learner}/tolls.py": text})
    with (
        patch.dict(os.environ),  # Dask sets its workers' variables here too, for every later test.
        LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster,
    ):
        on_it = "--cluster", cluster.scheduler_address
        cli("grade", room.lesson, room.inbox, "--out", room.out, *on_it)
    assert [row["points"] for row in grades_in(room.out).values()] == ["2", "1"]
