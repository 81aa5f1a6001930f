"""Sharing a lesson's opening cells must change nothing but the time that grading takes."""

import logging
import os
import re
import sqlite3
import sys
from contextlib import closing

import classroom
import psutil
import pytest
from dask_cluster import dask_cluster
from support import cli, code, is_gone, question

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sharing needs Linux")
BLANK = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
ONCE = "import os; token = os.urandom(8).hex()"
"""Kernels have the same token only if they come from one run of this."""


@pytest.fixture(params=[True, False], ids=["sandbox", "no sandbox"])
def shown(request, room, caplog):
    """Grades a class that all run some code after an opening, and gives what each printed."""
    from lessonrun.grading.gradebook.store import open_gradebook

    def run(*opening, then, learners=("ash", "bo", "cy"), **settings):
        caplog.set_level(logging.INFO, "lessonrun")
        work = code(BLANK.format("pass"), "work")
        shown = question("q", {"kind": "manual", "cell": "work", "points": 1})
        room.teach(*map(code, opening), work, shown, **settings)
        for name in learners:
            room.submit(name, code={"work": f"me = {name!r}\n{then}"}, learner=name)
        room.grade(sandbox=request.param)
        with open_gradebook(room.out) as book:
            outputs = [book.grades(name)["q"].outputs for name in learners]
        return ["".join(one.data for one in own).strip() for own in outputs]

    return run


def test_it_runs_once_and_nothing_passes_between_learners(shown, monkeypatch):
    monkeypatch.setattr("lessonrun.runner.workers.default_jobs", lambda: 1)
    opening = """
        import pathlib, tempfile
        seen, log = [], pathlib.Path("made/log.txt").resolve()
        log.parent.mkdir(); log.write_text("opening"); os.link(log, "twin.txt")
        spare = pathlib.Path(tempfile.mkdtemp(), "spare"); spare.write_text("opening")
    """
    work = """
seen.append(me)
for file in (log, spare):
    file.write_text(f"{file.read_text()} {me}")
print(token, *seen, open("twin.txt").read(), spare.read_text())"""
    before = set(psutil.Process().children(recursive=True))
    tokens, rest = zip(*(one.split(" ", 1) for one in shown(ONCE, opening, then=work)), strict=True)
    assert len(set(tokens)) == 1
    assert rest == tuple(f"{me} opening {me} opening {me}" for me in ("ash", "bo", "cy"))
    templates = set(psutil.Process().children())
    left = set(psutil.Process().children(recursive=True)) - before - templates
    assert all(is_gone(one.pid) for one in left)


def test_a_kernel_cannot_tell(shown, room, monkeypatch, caplog):
    opening = [
        "%matplotlib inline\nimport logging, random, sys, numpy as np, pandas as pd",
        "import matplotlib.pyplot as plt\nlogging.basicConfig(level=20); say = sys.stdout.write",
        "random.seed(1); np.random.seed(2); rng = np.random.default_rng(3); random.random()",
        "%precision 2\nplt.rcParams['figure.dpi'] = 20; plt.plot([1], label='$x^2$'); plt.legend()",
        "!echo shell > shell.txt\nshell = get_ipython(); np.random.rand()",
    ]
    work = """
logging.info("logged"); sys.stderr.flush()
print(random.random(), np.random.rand(), rng.random(), _, len(In), open("shell.txt").read())
print(shell.kernel.execution_count, os.getcwd().endswith("lessons"), plt.get_fignums())
%who
sys.stdout.flush()
plt.plot([2], label='$y^2$'); plt.legend()
display(pd.DataFrame([[1 / 3] * 30]), 1 / 3)"""
    shared = shown(ONCE, *opening, then=work)
    assert "ran 6 opening cells once" in caplog.text
    assert re.search(r"(?s)logged.*0\.33.*[0-9a-f]{32}", shared[0])  # That is the picture.
    monkeypatch.setenv("LESSONRUN_SHARE_OPENING", "0")
    room.out = room.out.with_name("apart")
    assert shown(ONCE, *opening, then=work) == shared


def test_generators_that_were_not_seeded_differ(shown, caplog):
    as_a_library_does = "import random, numpy as np; getattr(random, 'getrandbits')(24)"
    drawn = shown(as_a_library_does, then="print(random.random(), np.random.rand())")
    assert len(set(" ".join(drawn).split())) == 6
    assert "opening cells once" in caplog.text


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("threading.Thread(target=time.sleep, args=[9], daemon=True).start()", "a thread running"),
        ("file = open('notes.txt', 'w')", "notes.txt open"),
        ("pair = socket.socketpair()", "a connection open"),
        ("child = subprocess.Popen(['sleep', '9'])", "a process running"),
        ("both = mmap.mmap(-1, 9)", "shared memory"),
        ("random.random()", "no seed"),
        ("np.random.rand()", "no seed"),
        ("rng = np.random.default_rng()", "no seed"),
        ("sys.stderr = sys.stdout", "redirects"),
        ("1 / 0", "raises ZeroDivisionError"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_forked_is_run_for_each(shown, caplog, monkeypatch, cell, reason):
    monkeypatch.setattr("lessonrun.runner.workers.default_jobs", lambda: 1)
    first = f"import mmap, random, socket, subprocess, sys, threading, time, numpy as np\n{ONCE}"
    later = f"own = os.urandom(8).hex()\n{cell}"
    printed = shown(first, later, then="print(token, own)", learners=["ash", "bo"])
    tokens, owns = zip(*map(str.split, printed), strict=True)
    assert (len(set(tokens)), len(set(owns))) == (1, 2)
    assert reason in caplog.text


def test_a_file_that_a_later_cell_closes_is_no_obstacle(shown, caplog):
    shown("file = open('notes.txt', 'w')", "file.close()", then="1", learners=["ash"])
    assert "ran 2 opening cells once" in caplog.text


def test_each_variant_has_its_own_part(shown, monkeypatch):
    monkeypatch.setattr("lessonrun.runner.workers.default_jobs", lambda: 1)
    opening = "%%variant\nsize: [1, 2]", ONCE, "own = f'{size} {os.urandom(8).hex()}'"
    printed = shown(*opening, then="print(token, size, own)", learners="abcdef")
    rows = {tuple(one.split()) for one in printed}
    assert sorted(row[1:3] for row in rows) == [("1", "1"), ("2", "2")]
    assert len({row[0] for row in rows}) == 1


def test_a_learners_module_is_never_part_of_it(shown, room, caplog):
    room.lesson.parent.mkdir()
    (room.lesson.parent / "tools.py").write_text(BLANK.format("whose = 'the solution'"))
    room.inbox.mkdir()
    for name in ("ash", "bo"):
        (room.inbox / name).mkdir()
        (room.inbox / name / "tools.py").write_text(f"whose = {name!r}")
    submit = room.submit
    room.submit = lambda name, **content: submit(f"{name}/hw.ipynb", **content)
    careful = "try:\n    from tools import whose\nexcept BaseException:\n    whose = None"
    printed = shown(ONCE, careful, then="print(whose)", learners=["ash", "bo"], submit="tools.py")
    assert printed == ["ash", "bo"]
    assert "it uses tools.py" in caplog.text


def test_no_solution_is_in_it_and_it_is_sandboxed(room):
    outside = room.folder / "secret.txt"
    outside.write_text("secret")
    opening = f"import os\ncould_see = os.path.exists({str(outside)!r})"
    case = {"run": "found", "expect": [False, False, 0, 1]}
    solution = "found = [False, False, 0, 1]  # " + "hush" * 2
    room.teach(
        code(opening),
        code(BLANK.format(solution), "work"),
        question("q", {"kind": "code", "cell": "work", "cases": [case]}),
    )
    looks = """
import re, subprocess
def holds(start, end):
    memory.seek(start)
    return re.search(b"(?:hush){2}", memory.read(end - start))
maps = [one.split() for one in open("/proc/self/maps")]
with open("/proc/self/mem", "rb", 0) as memory:
    spans = ([int(n, 16) for n in one[0].split("-")] for one in maps if one[1] == "rw-p")
    has_solution = any(holds(*span) for span in spans)
others = len([one for one in os.listdir("/proc") if one.isdigit()]) - 1
nests = subprocess.run(["unshare", "-U", "true"]).returncode
found = [could_see, has_solution, others, nests]"""
    room.submit("ash", code={"work": looks})
    assert room.grade() == {"ash": "1"}


def test_an_opening_that_varies_is_still_noticed(room):
    checked = {"kind": "code", "cell": "work", "cases": [{"run": "mine"}]}
    room.teach(code(ONCE), code(BLANK.format("mine = token"), "work"), question("q", checked))
    room.submit("ash", code={"work": "mine = token[::-1]"})
    room.grade()
    assert room.column("status") == {"ash": "needs-review"}


def test_a_class_gets_the_same_gradebook(tmp_path, monkeypatch):
    classroom.write_class(classroom.write_course(tmp_path), tmp_path, 30)
    books = []
    for shares in "10":
        monkeypatch.setenv("LESSONRUN_SHARE_OPENING", shares)
        arguments = "lessons/orders.ipynb", "in", "--roster", "roster.csv", "--out", shares
        done = cli("grade", *arguments, "--verbose", cwd=tmp_path)
        assert ("opening cells once" in done.stderr) == (shares == "1")
        with closing(sqlite3.connect(tmp_path / shares / "gradebook.sqlite")) as book:
            tables = (f"SELECT * FROM {name} ORDER BY 1, 2" for name in ("grades", "outputs"))
            books.append([book.execute(query).fetchall() for query in tables])
    assert books[0] == books[1]


def test_a_cluster_shares_it_too_and_orders_sets_as_this_machine_does(room, tmp_path):
    from lessonrun.grading.gradebook.store import open_gradebook

    shown = question("q", {"kind": "manual", "cell": "work", "points": 1})
    room.teach(code(ONCE), code(BLANK.format("pass"), "work"), shown)
    for name in ("ash", "bo"):
        room.submit(name, code={"work": f"me = {name!r}; print(token, hash('a word'))"})

    def printed(out, *flags):
        assert cli("grade", room.lesson, room.inbox, "--out", out, *flags).returncode == 0
        with open_gradebook(out) as book:
            return {book.grades(name)["q"].outputs[0].data for name in ("ash", "bo")}

    with dask_cluster(tmp_path, 1, os.environ | {"PYTHONHASHSEED": "6640"}) as (client, _):
        (there,) = printed(tmp_path / "there", "--cluster", client.scheduler.address)
    (here,) = printed(tmp_path / "here")
    assert there.split()[1] == here.split()[1]


@pytest.mark.parametrize("shown", [True], indirect=True)
def test_a_clock_that_later_code_reads_is_started_for_each(shown):
    timing = "import time; t = time.perf_counter(); took = time.perf_counter() - t"
    printed = shown(ONCE, timing, "start = time.time_ns()", then="print(token, start)")
    assert [len(set(column)) for column in zip(*map(str.split, printed), strict=True)] == [1, 3]
