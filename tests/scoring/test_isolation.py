"""Cases leave no trace, and a timeout counts only once it has happened alone."""

import json
import sys
import threading

import pytest
from support import DOUBLE, cli, code, question, said, score_one, write_lesson

from lessonrun.probe import fork
from lessonrun.probe.cases import observe
from lessonrun.records.observation import Request
from lessonrun.runner.turns import Turns

SET_UP = """
import collections, itertools, os, random, sqlite3
from pathlib import Path
import numpy as np, pandas as pd
random.seed(1); np.random.seed(1); rng = np.random.default_rng(1)
items, nested, table = [3, 1], {"a": [{1}]}, pd.DataFrame({"a": [2, 1]})
array, queue, counter = np.arange(3), collections.deque([1]), itertools.count()
class Tally:
    made = []
    def __init__(self): self.count = 0
tally = Tally()
def remember(x, seen=[]):
    seen.append(x)
    return len(seen)
Path("notes.txt").write_text("one\\ntwo\\n"); Path("old.txt").write_text("old")
notes = open("notes.txt", "rb", buffering=0)
db = sqlite3.connect("data.db"); db.execute("create table t (a)"); db.commit()
"""
TRACES = {
    "items.sort()": "items",
    "nested['a'][0].add(2)": "len(nested['a'][0])",
    "table.loc[0, 'a'] = 7; table['b'] = 1": "table",
    "array[0] = 9": "array",
    "queue.pop()": "queue",
    "random.random()": "random.random()",
    "np.random.rand()": "np.random.rand()",
    "rng.random()": "rng.random()",
    "tally.count += 1; Tally.made.append(1)": "tally.count, Tally.made",
    "remember(1)": "remember(2)",
    "open('notes.txt', 'a').write('three')": "Path('notes.txt').read_text()",
    "os.mkdir('new'); Path('new/a').touch(); os.remove('old.txt')": "sorted(os.listdir())",
    "notes.read(2)": "notes.read(2)",
}
ONLY_A_FORK_UNDOES = {
    "next(counter)": "next(counter)",
    "pd.options.display.max_rows = 3": "pd.options.display.max_rows",
    "db.execute('insert into t values (1)'); db.commit()": "[*db.execute('select * from t')]",
}


def case(run, keep=False, timeout=5):
    return Request(run, "value", keep, timeout)


def test_no_question_changes_what_a_later_one_sees(room):
    traces = TRACES | ONLY_A_FORK_UNDOES
    spec = {"kind": "code", "cell": "double"}
    spoiling = [{"assert": f"{run}\nassert double(1) == 2", "hidden": True} for run in traces]
    room.teach(
        code(SET_UP, None, "read-only"),
        code(DOUBLE, "double"),
        question("first", spec | {"cases": spoiling}),
        code("### BEGIN SOLUTION\nlast = 1\n### END SOLUTION", "last"),
        question(
            "second",
            spec
            | {"cell": "last", "cases": [{"run": f"last, ({run})"} for run in traces.values()]},
        ),
    )
    room.submit("both", code={"double": "double = lambda x: 2 * x", "last": "last = 1"})
    room.submit("skipped", code={"last": "last = 1"})
    assert room.grade() == {"both": "2", "skipped": "1"}


@pytest.mark.parametrize(("change", "look"), TRACES.items())
def test_where_there_is_no_fork_the_data_is_put_back(change, look, tmp_path, monkeypatch):
    monkeypatch.setattr(fork, "can_fork", lambda: False)
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    exec(SET_UP, namespace)
    before, changed, after = (observe([case(run)], namespace)[0] for run in (look, change, look))
    assert (changed["outcome"], before["outcome"], after) == ("value", "value", before)
    assert observe([case(change), case(look)], namespace)[1] != before
    namespace["notes"].close()
    namespace["db"].close()


def test_code_that_needs_its_threads_is_not_forked():
    pool = "from concurrent.futures import ThreadPoolExecutor as P\npool = P(1); pool.submit(int)"
    cases = [{"run": "double(2)", "expect": 4}, {"assert": "True", "keep": True}]
    spec = {"kind": "code", "cell": "double", "cases": cases, "timeout": 2}
    assert score_one(spec, f"{pool}\ndouble = lambda x: pool.submit(sum, [x, x]).result()").passed


def test_a_case_that_says_keep_leaves_its_trace(room):
    spec = {"kind": "code", "cell": "double"}
    room.teach(
        code("items = []"),
        code(DOUBLE, "double"),
        question("first", spec | {"cases": [{"assert": "items.append(1); n = 2", "keep": True}]}),
        question("second", spec | {"cases": [{"run": "items + [double(n)]", "expect": [1, 4]}]}),
    )
    room.submit("ash", code={"double": "double = lambda x: 2 * x"})
    assert room.grade() == {"ash": "2"}


def test_a_loop_is_stopped_on_any_thread(monkeypatch):
    monkeypatch.setattr(fork, "can_fork", lambda: False)
    found = []
    cases = [case("while True: pass", timeout=0.2), case("1")]
    thread = threading.Thread(target=lambda: found.extend(observe(cases, {})))
    thread.start()
    thread.join()
    assert [one["outcome"] for one in found] == ["timeout"]


@pytest.mark.parametrize("where", ["case", "cell"])
def test_a_timeout_is_tried_again_before_it_counts(room, where):
    flag = room.folder / "was-busy"
    slow = f"os.path.exists({str(flag)!r}) or os.system('touch {flag}') or time.sleep(60)"
    body = f"def double(x):\n    {slow}\n" if where == "case" else f"{slow}\ndef double(x):\n"
    spec = {"kind": "code", "cell": "double", "cases": [{"run": "double(2)", "expect": 4}]}
    room.teach(code(DOUBLE, "double"), question("q", spec | {"timeout": 1}), timeout=2)
    room.submit("ash", code={"double": f"import os, time\n{body}    return 2 * x"})
    assert room.grade(sandbox=False) == {"ash": "1"}
    assert flag.exists()


def test_a_turn_alone_overlaps_with_no_other():
    turns, running, seen = Turns(), [], []

    def work(alone):
        for _ in range(30):
            with turns.take(alone=alone):
                running.append(alone)
                threading.Event().wait(0.001)
                seen.append(list(running))
                running.remove(alone)

    threads = [threading.Thread(target=work, args=[at < 2]) for at in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all(one == [True] for one in seen if True in one)
    assert len(seen) == 180


@pytest.mark.parametrize(
    ("value", "outcome", "message"),
    [
        ("__import__('random').random()", 1, "another value each time"),
        ("__import__('time').time_ns()", 1, "another value each time"),
        ("list(set('abcdefghij'))", 1, "another value each time"),
        ("lambda: x", 0, "cannot be compared"),
    ],
)
def test_check_says_when_a_solutions_value_is_no_key(tmp_path, value, outcome, message):
    spec = {"kind": "code", "cell": "double", "cases": [{"run": "double(2)"}]}
    solution = code(DOUBLE.replace("sum([x, x, 0])", value), "double")
    done = cli(
        "check", "--update", write_lesson(tmp_path / "l.ipynb", solution, question("q", spec))
    )
    assert (done.returncode, message in done.stdout) == (outcome, True)


def test_what_cannot_be_compared_goes_to_review(room):
    spec = {"kind": "code", "cell": "double", "cases": [{"run": "double(2)"}]}
    room.teach(code(DOUBLE.replace("sum([x, x, 0])", "lambda: x"), "double"), question("q", spec))
    room.submit("ash", code={"double": "double = lambda x: lambda: x"})
    room.submit("elm", code={"double": "double = abs"})
    room.grade()
    assert (room.column("q"), room.column("status")["ash"]) == (
        {"ash": "", "elm": "0"},
        "needs-review",
    )


def test_feedback_speaks_of_the_learners_own_code():
    spec = {"kind": "code", "cell": "double", "cases": [{"run": "double(2)", "expect": 4}]}
    assert "Use return" in said(score_one(spec, "def double(x):\n    print(2 * x)"))
    failed = said(score_one(spec, "import json\ndef double(x):\n    return json.loads('{')"))
    assert "line 3, in double: return json.loads" in failed
    assert ".py" not in failed + said(score_one(spec, "def double(x)"))


def test_the_kernel_that_the_lesson_names(room, monkeypatch):
    folder = room.folder / "jupyter/kernels/course-env"
    folder.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = {"argv": argv, "language": "python", "display_name": "Course", "env": {"TWO": "2"}}
    (folder / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(room.folder / "jupyter"))
    cases = [{"run": "double(2)", "expect": 4}]
    cells = (
        code(DOUBLE, "double"),
        *(question(n, {"kind": "code", "cell": "double", "cases": cases}) for n in "ab"),
    )
    write_lesson(room.lesson, *cells, kernelspec={"name": "course-env", "language": "python"})
    room.submit(
        "ash", code={"double": "import os\ndouble = lambda x: x * int(os.getenv('TWO', 0))"}
    )
    assert room.grade(sandbox=False) == {"ash": "2"}
    assert room.summary.warnings == []
    assert room.grade() == {"ash": "0"}
    assert "'course-env', but the sandbox" in room.summary.warnings[0]

    spec["language"] = "R"
    (folder / "kernel.json").write_text(json.dumps(spec))
    write_lesson(room.lesson, *cells, kernelspec={"name": "course-env", "language": "R"})
    assert "only in Python" in cli("check", "--update", room.lesson).stdout
    assert "only in Python" in cli("release", room.lesson, "--out", room.folder / "copy").stderr
