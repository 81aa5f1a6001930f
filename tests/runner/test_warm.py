"""A warm kernel must give the records that a cold one gives."""

import subprocess
import sys
import time

import psutil
import pytest
from support import LESSONS, code, command, is_gone, write_lesson

import lessonrun
from lessonrun.runner.kernels import cold_start

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="warm kernels need Linux")
VOLATILE = dict.fromkeys(["durationMs", "ranAt", "runId"])


def outcome(path, out, **options):
    run = lessonrun.run(path, out=out, all_cells=True, keep_going=True, **options)
    images = {image.name: image.read_bytes() for image in out.glob("*/*.png")}
    return {name: record.to_json() | VOLATILE for name, record in run.records.items()}, images


def assert_alike(path, tmp_path, *, warm):
    assert (
        cold_start.reason_for_cold(lessonrun.load_lesson(path).code, path.parent) is None
    ) == warm
    found = outcome(path, tmp_path / "default")
    assert found == outcome(path, tmp_path / "cold", cold=True)
    return list(found[0].values())


@pytest.mark.parametrize("path", sorted(LESSONS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_the_bundled_lessons(path, tmp_path):
    assert all(record["status"] == "ok" for record in assert_alike(path, tmp_path, warm=True))


def test_all_that_a_template_could_have_settled_too_early(tmp_path, monkeypatch):
    for name, value in {"MPLBACKEND": "Agg", "TZ": "Asia/Tokyo", "PYTHONHASHSEED": "5"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "extra"))
    for path in (tmp_path / "extra/far.py", tmp_path / "near.py"):
        path.parent.mkdir(exist_ok=True)
        path.write_text("value = 1")
    cells = [
        "import gc, os, signal, sys, time, warnings, far, near",
        "import matplotlib.pyplot as plt, numpy as np, pandas as pd",
        "time.strftime('%Z'), hash('a'), os.getcwd()",
        "sys.argv[:2], sys.stdin.read(), gc.isenabled()",
        "print(getattr(sys, 'path'), signal.getsignal(signal.SIGCHLD))",
        "pd.options.display.max_columns, pd.options.display.width",
        "print(pd.DataFrame(np.arange(60).reshape(2, 30)))",
        "print({key: str(plt.rcParams[key]) for key in plt.rcParams})",
        "plt.plot([1, 2]);",
        "pd.Series([1, 2]).plot.bar(title='$x^2$'); plt.show()",
        "print((np.ones((300, 300)) @ np.ones((300, 300))).sum())",
        "warnings.warn('w'); np.log(0)",
        "!echo shell",
        "import multiprocessing as m\nwith m.Pool(2) as pool: print(pool.map(abs, [-1]))",
        "sorted(name for name in globals() if name[0] != '_'), len(In)",
        "os.environ['COURSE'] = os.environ.get('TZ'); os.getenv('COURSE')",
        "sys.path.append('extra')",
        "_dh, get_ipython().starting_dir, get_ipython().home_dir, os.getenv('IPYTHONDIR')",
        "import ctypes; ctypes.CDLL(None).write(1, b'from C', 6); time.sleep(0.1)",
        "%history -n 1-2",
        "input()",
        "1 / 0",
        "exit()",
    ]
    path = write_lesson(tmp_path / "l.ipynb", *map(code, cells))
    records = assert_alike(path, tmp_path, warm=True)
    assert [record["status"] for record in records] == ["ok"] * 20 + ["error"] * 2 + ["kernel-died"]
    assert sum(record["imageCount"] for record in records) == 2


@pytest.mark.parametrize(
    ("files", "source", "printed"),
    [
        (
            {"matplotlibrc": "lines.linewidth: 7"},
            "import matplotlib as m; m.rcParams['lines.linewidth']",
            "7.0",
        ),
        ({"pandas.py": "mine = 1"}, "import pandas; pandas.mine", "1"),
        (
            {"rc": "lines.linewidth: 8"},
            "import os; os.environ['MATPLOTLIBRC'] = 'rc'\n"
            "import matplotlib as m; m.rcParams['lines.linewidth']",
            "8.0",
        ),
        (
            {
                "rc": "lines.linewidth: 9",
                "prepare.py": "import os; os.environ['MATPLOTLIBRC'] = 'rc'",
            },
            "import prepare, matplotlib as m; m.rcParams['lines.linewidth']",
            "9.0",
        ),
        (
            {"src/pandas.py": "mine = 2"},
            "import sys; sys.path.insert(0, 'src')\nimport pandas; pandas.mine",
            "2",
        ),
        ({}, "import sys; before = 'numpy' in sys.modules\nimport numpy; before", "False"),
    ],
    ids=["matplotlibrc", "shadow", "environment", "environment in a module", "path", "sys.modules"],
)
def test_a_lesson_that_could_tell_gets_a_cold_kernel(tmp_path, files, source, printed):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (record,) = assert_alike(write_lesson(tmp_path / "l.ipynb", code(source)), tmp_path, warm=False)
    assert record["result"] == printed


@pytest.mark.parametrize(
    ("source", "is_cold"),
    [
        ("key = os.environ['API_KEY']; 'CI' in os.environ", False),
        ("# pip install seaborn, and set os.environ", False),
        ("if '..' not in sys.path: sys.path.insert(0, '..')", False),
        ("from sys import argv; 'google.colab' in sys.modules", False),
        ("os.environ['OMP_NUM_THREADS'] = '1'", True),
        ("os.environ[name] = '1'", True),
        ("os.environ.update(settings)", True),
        ("sys.path.insert(0, somewhere)", True),
        ("from sys import path", True),
    ],
)
def test_only_code_that_could_tell_needs_a_cold_kernel(source, is_cold):
    assert bool(cold_start.needs_cold_kernel(source)) == is_cold


def test_nothing_passes_from_one_notebook_to_the_next(tmp_path):
    source = """
        import gc, random, numpy as np, pandas as pd
        print(gc.get_freeze_count() > 10_000, hasattr(pd, 'left'))
        pd.left = 1
        random.random(), np.random.rand(), pd.Series(range(10**6)).sample().item()
    """
    path = write_lesson(tmp_path / "l.ipynb", code(source, "c"))
    first, second = (lessonrun.run(path).records["c"] for _ in range(2))
    assert first.stdout == second.stdout == "True False\n"
    assert not set(first.result.split()) & set(second.result.split())


def test_a_killed_template_costs_no_notebook(tmp_path):
    kills = "import psutil; it = psutil.Process().parent().parent(); it.kill(); it.pid"
    path = write_lesson(tmp_path / "l.ipynb", code(kills, "kills"), code("1", "next"))
    runs = [lessonrun.run(path) for _ in range(2)]
    assert [run.ok for run in runs] == [True, True]
    assert runs[0].records["kills"].result != runs[1].records["kills"].result


def test_even_a_killed_runner_leaves_no_process(tmp_path):
    waits = (
        "import subprocess; subprocess.Popen(['setsid', 'sleep', '300'], env={}); open('up', 'w')"
    )
    write_lesson(tmp_path / "l.ipynb", code(waits), code("import time; time.sleep(300)"))
    with subprocess.Popen(command("run", "l.ipynb"), cwd=tmp_path) as runner:
        while not (tmp_path / "up").exists() and runner.poll() is None:
            time.sleep(0.05)
        family = psutil.Process(runner.pid).children(recursive=True)
        runner.kill()
    assert len(family) >= 4
    assert all(is_gone(process.pid) for process in family)


def test_watch_rechecks_only_the_lesson_whose_data_was_saved(tmp_path):
    (tmp_path / "d.txt").write_text("one")
    write_lesson(
        tmp_path / "a.ipynb",
        code("assert open('d.txt').read() == 'one'"),
        lessonrun={"files": "d.txt"},
    )
    write_lesson(tmp_path / "b.ipynb", code("1"))
    with subprocess.Popen(
        command("check", ".", "--watch"), cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as watch:

        def next_round():
            return "".join(
                iter(lambda: (line := watch.stdout.readline()) * ("Watching" not in line), "")
            )

        try:
            assert "2 passed" in next_round()
            (tmp_path / "d.txt").write_text("two")
            assert "1 lesson in" in (report := next_round())
            assert "FAILED  a" in report
            write_lesson(tmp_path / "a.ipynb", code("1"))
            assert "ok      a" in next_round()
        finally:
            watch.terminate()
