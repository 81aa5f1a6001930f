"""The sandbox, tried only against files, listeners and processes that these tests make."""

import os
import site
import socket
import subprocess
import sys

import psutil
import pytest
from support import DOUBLE, cli, code, command, needs, question, read_json, write_lesson

import lessonrun
from examples import EXAMPLES

UNSHARE = ["unshare", "--user", "--map-root-user"]


@pytest.fixture(autouse=True, scope="module")
def namespaces():
    try:
        works = (
            subprocess.run([*UNSHARE, "--pid", "--fork", "--mount-proc", "true"]).returncode == 0
        )
    except OSError:
        works = False
    needs(works, "Linux user namespaces")


@pytest.fixture
def run(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/d.txt").write_text("data")

    def run(*sources, sandbox=True, **options):
        cells = [code(source, f"c{n}") for n, source in enumerate(sources)]
        path = write_lesson(
            tmp_path / "lessons/l.ipynb", *cells, lessonrun={"files": ["../data/*", "*.ipynb"]}
        )
        return list(
            lessonrun.run(path, sandbox=sandbox, keep_going=True, **options).records.values()
        )

    return run


@pytest.mark.parametrize("cold", [False, True])
def test_ordinary_work_runs_on_a_scratch_copy(run, tmp_path, cold):
    records = run(
        "print(open('../data/d.txt').read()); open('../data/d.txt', 'w').write('changed');",
        "!echo shell && python -c 'print(1)'",
        "import matplotlib.pyplot as plt; plt.plot([1]);",
        "import multiprocessing as m\nwith m.Pool(2) as pool: print(pool.map(abs, [-1]))",
        "%load_ext lessonrun",
        cold=cold,
    )
    assert [record.stdout for record in records] == ["data\n", "shell\n1\n", "", "[1]\n", ""]
    assert [(record.error, record.image_count) for record in records] == [
        (None, n == 2) for n in range(5)
    ]
    assert (tmp_path / "data/d.txt").read_text() == "data"


@pytest.mark.parametrize("cold", [False, True])
def test_what_works_outside_fails_inside(run, tmp_path, monkeypatch, cold):
    monkeypatch.setenv("COURSE_TOKEN", "hunter2")
    secret = tmp_path / "other-submission.txt"
    secret.write_text("theirs")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(f"\0lessonrun-test-{os.getpid()}", family=socket.AF_UNIX) as local,
    ):
        reaches = [
            f"open({str(secret)!r}).read()",
            f"open({str(tmp_path / 'lessons/l.ipynb')!r}).read()",
            "open('l.ipynb').read()",
            f"import os; os.chmod({str(secret)!r}, 0o600)",
            f"import socket; socket.create_connection({tcp.getsockname()}).close()",
            f"socket.socket(socket.AF_UNIX).connect({local.getsockname()!r})",
            f"os.kill({os.getpid()}, 0)",
            "assert os.getenv('COURSE_TOKEN')",
            "assert b'hunter2' in open('/proc/self/envir' + 'on', 'rb').read()",
            "import ipykernel; open(ipykernel.get_connection_file() + '.mine', 'w').close()",
            "assert os.access(ipykernel.__file__, os.W_OK)",
        ]
        assert [record.error for record in run(*reaches, sandbox=False)] == [None] * len(reaches)
        inside = run(*reaches, cold=cold)
    assert [record.code for record in inside if record.status != "error"] == []


def test_it_has_no_privileges_and_its_children_end_with_it(run):
    marker = f"300.{os.getpid()}"
    status, _ = run(
        "print(open('/proc/self/status').read())",
        f"import subprocess; subprocess.Popen(['setsid', 'sleep', '{marker}'])",
    )
    assert "CapEff:\t0000000000000000" in status.stdout
    assert "NoNewPrivs:\t1" in status.stdout
    assert [
        p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or ())
    ] == []


@pytest.mark.parametrize(
    ("source", "status", "error"),
    [
        ("while True: pass", "timeout", "TimeoutError: the whole notebook"),
        (
            "import time; kept = [b'x' * 10**7 for _ in range(60)]; time.sleep(9)",
            "kernel-died",
            "MemoryLimit",
        ),
        (
            "import subprocess as s; [s.Popen(['sleep', '9']) for _ in range(100)][0].wait()",
            "kernel-died",
            "ProcessLimit",
        ),
        (
            "for n in range(50): open(f'/tmp/{n}', 'wb').write(bytes(10**6))",
            "error",
            "No space left",
        ),
    ],
    ids=["loop", "memory", "processes", "disk"],
)
def test_a_hog_costs_one_notebook_and_is_named(run, monkeypatch, source, status, error):
    limits = {
        "SECONDS": 2 if status == "timeout" else 60,
        "MEMORY_MB": 400,
        "PROCESSES": 60,
        "DISK_MB": 20,
    }
    for name, value in limits.items():
        monkeypatch.setenv(f"LESSONRUN_SANDBOX_{name}", str(value))
    (record,) = run(source)
    assert (record.status, error in record.error) == (status, True), record
    assert run("1")[0].ran


def test_code_answers_are_sandboxed_and_without_a_sandbox_nothing_runs(tmp_path):
    write_lesson(tmp_path / "l.ipynb", code(DOUBLE, "double"), question("q", EXAMPLES["code"].spec))
    trace = tmp_path / "trace"
    answer = f"def double(x): return 4\\ntry: open('{trace}', 'w')\\nexcept OSError: pass"
    (tmp_path / "a.json").write_text(f'{{"checkpointId": "q", "code": "{answer}"}}')
    arguments = "score", "l.ipynb", "a.json"
    assert cli(*arguments, cwd=tmp_path).stdout.startswith("correct")

    # In a namespace of our own, we can forbid further ones, as some systems do.
    forbid = [*UNSHARE, "sh", "-c", 'echo 0 > /proc/sys/user/max_user_namespaces; exec "$@"', "-"]
    done = subprocess.run(
        [*forbid, *command(*arguments)], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, trace.exists()) == (2, "", False)
    assert "--no-sandbox" in done.stderr
    subprocess.run([*forbid, *command(*arguments, "--no-sandbox")], cwd=tmp_path, check=True)
    assert trace.exists()


def test_it_needs_no_privileges(tmp_path):
    write_lesson(tmp_path / "l.ipynb", code("import os; assert os.getpid() == 1", "c"))
    unprivileged = ["unshare", "--user", "--map-user=1234", "--map-group=1234"]
    done = subprocess.run([*unprivileged, *command("run", "l.ipynb", "--sandbox")], cwd=tmp_path)
    assert done.returncode == 0


def test_a_course_that_is_itself_the_virtual_environment(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    own = next(tmp_path.glob("lib/*/site-packages"))
    (own / "outer.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")
    lesson = tmp_path / "lessons/l.ipynb"
    write_lesson(lesson, code(f"import os; print(os.path.exists({str(lesson)!r}))", "sees"))
    arguments = "run", "--sandbox", lesson, "--out", tmp_path / "out"
    subprocess.run([tmp_path / "bin/python", "-m", "lessonrun", *arguments], check=True)
    assert read_json(tmp_path / "out/l/sees.json")["stdout"] == "False\n"


def test_a_course_in_a_folder_that_others_cannot_enter(tmp_path):
    course = tmp_path / "home/course"
    cells = [code("print(open('d.txt').read())", "reads")]
    lesson = write_lesson(course / "l.ipynb", *cells, lessonrun={"files": ["d.txt"]})
    (course / "d.txt").write_text("data")
    course.parent.chmod(0o744)
    if os.geteuid() == 0:  # Root in a user namespace has no rights over another user's folder.
        os.chown(course.parent, 12345, 12345)
    assert lessonrun.run(lesson, sandbox=True).records["reads"].stdout == "data\n"
