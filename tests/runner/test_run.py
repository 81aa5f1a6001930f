"""Every test here runs a real kernel."""

import asyncio
import gzip
import json
import signal
import subprocess
import sys
import time

import pytest
from support import cli, code, command, is_gone, question, read_json, write_lesson

import lessonrun


@pytest.fixture(params=["warm", "cold"])
def run(tmp_path, request):
    def run(*cells, metadata=None, **options):
        path = write_lesson(tmp_path / "lessons" / "l.ipynb", *cells, **(metadata or {}))
        return lessonrun.run(path, out=tmp_path / "out", cold=request.param == "cold", **options)

    return run


def statuses(run):
    return [record.status for record in run.records.values()]


def test_what_a_record_holds(run, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "Agg")
    done = run(
        code("import os, warnings, matplotlib.pyplot as plt, pandas as pd"),
        code("print('é', os.path.basename(os.getcwd())); warnings.warn('hm'); 6 * 7", "text"),
        code("plt.plot([1, 2]); plt.show()", "plot"),
        code("pd.DataFrame({'a': [1]})", "table"),
        code("!echo hi", "shell"),
        code("os.system('echo below');", "system"),
        code("", "empty"),
        question("q", {"kind": "number", "answer": 1}),
    )
    assert done.ok
    text, plot, table, shell, system, _ = done.records.values()
    assert (text.stdout, text.result, text.error) == ("é lessons\n", "42", None)
    assert text.stderr.startswith("<cell>:1: UserWarning: hm")
    assert (plot.image_count, plot.stderr) == (1, "")
    assert (tmp_path / "out/l" / plot.images[0]).read_bytes().startswith(b"\x89PNG")
    assert "<table" in table.html[0]
    assert shell.stdout == "hi\n"
    assert system.stdout in ("below\n", "")  # It races with the end of the cell.
    assert read_json(tmp_path / "out/l/text.json") == text.to_json()
    assert not (tmp_path / "out/l/q.json").exists()


def test_after_a_failure_the_rest_are_not_run_and_no_old_record_survives(run, tmp_path):
    run(code("1", "a"), code("2", "b"), code("3", "renamed"))
    done = run(code("print(1); 1 / 0", "a"), code("2", "b"))
    assert statuses(done) == ["error", "not-run"]
    assert done.records["a"].error == "ZeroDivisionError: division by zero"
    assert done.records["a"].stdout == "1\n"
    assert read_json(tmp_path / "out/l/b.json")["error"] == "NotRun: a failed"
    assert not (tmp_path / "out/l/renamed.json").exists()


def test_all_cells_keep_going_and_tags(run):
    done = run(
        question("q", {"kind": "number", "answer": 1}),
        code("input('name?')"),
        code("get_ipython().showtraceback = lambda *a, **k: None; 1 / 0"),
        code("%nosuchmagic"),
        code("1 / 0", "meant", "raises-exception"),
        code("1 / 0", "skipped", "skip-execution"),
        code("print('end')"),
        all_cells=True,
        keep_going=True,
    )
    assert list(done.records) == [
        "cell-002",
        "cell-003",
        "cell-004",
        "meant",
        "skipped",
        "cell-007",
    ]
    assert statuses(done) == ["error", "error", "error", "error", "not-run", "ok"]
    assert [record.checkpoint_id for record in done.failures] == [
        "cell-002",
        "cell-003",
        "cell-004",
    ]
    assert "input() cannot be used" in done.failures[0].error


SWALLOWS = "import time\ntry: time.sleep(60)\nexcept KeyboardInterrupt: pass"
IGNORES = "import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(60)"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("while True: pass", ["timeout", "ok"]),
        (SWALLOWS, ["timeout", "ok"]),
        (IGNORES, ["timeout", "not-run"]),
        ("exit()", ["kernel-died", "not-run"]),
        ("import os; os._exit(3)", ["kernel-died", "not-run"]),
        ("import ctypes; ctypes.string_at(0)", ["kernel-died", "not-run"]),
        ("import sys; sys.exit(3)", ["error", "ok"]),
    ],
)
def test_the_cell_at_fault_gets_the_status(run, source, expected):
    done = run(
        code("print('kept')", "a"), code(source, "b"), code("1", "c"), keep_going=True, timeout=2
    )
    assert statuses(done) == ["ok", *expected]
    assert done.records["a"].stdout == "kept\n"
    assert done.records["b"].error


def test_a_flood_keeps_its_head_and_tail(run):
    done = run(code("print('head')\nfor _ in range(5000): print('x' * 999)\nprint('tail')", "a"))
    record = done.records["a"]
    assert (record.status, record.truncated) == ("ok", True)
    assert (record.stdout[:5], record.stdout[-5:]) == ("head\n", "tail\n")
    assert len(record.stdout) < 1_000_100


def test_an_endless_flood_times_out(run):
    assert statuses(run(code("while True: print('x', flush=True)", "a"), timeout=1)) == ["timeout"]


def test_output_widgets_do_not_hang_the_run(run):
    source = """
        import ipywidgets, matplotlib.pyplot as plt
        ipywidgets.interact(lambda n=2: (plt.plot(range(n)), plt.show()));
    """
    assert run(*[code(source, f"c{n}") for n in range(4)], timeout=30).ok


SPAWNS = """
    import os, subprocess
    child = subprocess.Popen(['sleep', '300'], env={})
    orphan = subprocess.check_output('sleep 300 >&- & echo $!', shell=True, start_new_session=True)
    unflushed = open('pids', 'w')
    unflushed.write(f'{os.getpid()} {child.pid} {int(orphan)}')
"""


def test_files_are_flushed_and_no_process_is_left(run, tmp_path):
    assert run(code(SPAWNS)).ok
    assert [is_gone(pid) for pid in (tmp_path / "lessons/pids").read_text().split()] == [True] * 3


def test_exit_handlers_run_and_open_archives_are_completed(run, tmp_path):
    source = """
        import atexit, gzip
        atexit.register(lambda: open('handled', 'w').close())
        packed = gzip.open('data.gz', 'wt')
        packed.write('whole')
    """
    assert run(code(source)).ok
    assert (tmp_path / "lessons/handled").exists()
    assert gzip.decompress((tmp_path / "lessons/data.gz").read_bytes()) == b"whole"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_keeps_the_records_so_far(tmp_path, number):
    waits = "import time; unflushed.close(); open('waiting', 'w'); time.sleep(300)"
    write_lesson(tmp_path / "a.ipynb", code(SPAWNS, "done"), code(waits, "cut"), code("1", "later"))
    write_lesson(tmp_path / "b.ipynb", code("1", "queued"))
    arguments = command("run", ".", "--jobs", "1", "--out", "out")
    with subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "waiting").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(number)
        assert "Interrupted" in process.communicate(timeout=60)[0]
    assert process.returncode == 130
    found = {path.stem: read_json(path)["status"] for path in tmp_path.glob("out/*/*.json")}
    assert found == {"done": "ok", "cut": "error", "later": "not-run", "queued": "not-run"}
    assert all(map(is_gone, (tmp_path / "pids").read_text().split()))


def test_lessons_run_at_once(tmp_path):
    for mine, other in ("ab", "ba"):
        meet = f"import os; open('{mine}', 'w')\nwhile not os.path.exists('{other}'): pass"
        write_lesson(tmp_path / f"{mine}.ipynb", code(meet, "met"))
    done = cli("run", ".", "--jobs", "2", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "2 lessons" in done.stdout


@pytest.mark.parametrize(
    "kernelspec",
    [{"name": "python2"}, {"name": "conda-env-ml-py", "language": "python"}, "nonsense"],
)
def test_a_missing_python_kernel_falls_back_to_ours(run, kernelspec):
    done = run(code("import sys; print(sys.prefix)", "a"), metadata={"kernelspec": kernelspec})
    assert done.records["a"].stdout == f"{sys.prefix}\n"


def test_format_3_runs(tmp_path):
    cell = {"cell_type": "code", "input": ["print(3)"], "outputs": [], "language": "python"}
    old = {"nbformat": 3, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    (tmp_path / "old.ipynb").write_text(json.dumps(old))
    assert lessonrun.run(tmp_path / "old.ipynb", all_cells=True).records["cell-001"].stdout == "3\n"


@pytest.fixture
def install_kernel(tmp_path, monkeypatch):
    def install(prelude):
        launch = f"{prelude}\nfrom ipykernel.kernelapp import launch_new_instance as go; go()"
        argv = [sys.executable, "-c", launch, "-f", "{connection_file}"]
        spec = {"argv": argv, "display_name": "Other", "language": "other", "env": {"WHO": "other"}}
        (tmp_path / "kernels/other").mkdir(parents=True)
        (tmp_path / "kernels/other/kernel.json").write_text(json.dumps(spec))
        monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
        return {"kernelspec": {"name": "other"}}

    return install


def test_another_installed_kernel_is_used_and_a_failed_start_is_retried(run, install_kernel):
    flaky = "import os\nif not os.path.exists('tried'): open('tried', 'w'); raise SystemExit(1)"
    done = run(code("import os; print(os.environ['WHO'])", "a"), metadata=install_kernel(flaky))
    assert done.records["a"].stdout == "other\n"


def test_a_kernel_that_never_starts_says_why(run, install_kernel):
    done = run(code("1", "a"), metadata=install_kernel("raise SystemExit('no licence')"))
    assert (statuses(done), done.problem) == (["not-run"], "the kernel did not start: no licence")


def test_a_language_without_a_kernel_is_refused(run):
    with pytest.raises(lessonrun.LessonrunError, match="needs a kernel for cobol"):
        run(code("1"), metadata={"kernelspec": {"name": "c", "language": "COBOL"}})


def test_the_api_works_inside_a_running_event_loop(run):
    async def as_in_jupyter():
        return run(code("1", "a"))

    assert asyncio.run(as_in_jupyter()).ok
