"""A real class server on loopback, and learners' computers that use it."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import httpx
from handing_in import cell_with, read_csv
from lab import cut_power, wait_until
from support import cli, code, command, question, write_lesson

from lessonrun.authoring.join import fetch_copy, sign_in
from lessonrun.learner.answer_cells import AnswerCells
from lessonrun.learner.handing_in import hand_in, last_hand_in
from lessonrun.learner.notebook import read_saved
from lessonrun.learner.overview import overview
from lessonrun.learner.served import open_workbook
from lessonrun.remote.connection import Unreachable
from lessonrun.remote.sign_in import Link

PRICE = question(
    "price",
    {"kind": "number", "answer": 8317.25, "attempts": 2, "hints": ["Think of **zebras**.", "Add."]},
)
COLOUR = question("colour", {"kind": "choice", "options": ["Red", "Teal"], "answer": "Teal"})
ESSAY = question("essay", {"kind": "manual", "points": 2, "guide": "Must mention otters."})
DOUBLE = [
    code(
        "def double(x):\n    ### BEGIN SOLUTION\n    return x + x + 0 * 9137\n    ### END SOLUTION",
        "double",
    ),
    question(
        "doubling",
        {"kind": "code", "cell": "double", "points": 2, "timeout": 2}
        | {"cases": [{"run": "double(21)"}, {"run": "double(-70707)", "hidden": True}]},
    ),
]
RIGHT = "def double(x):\n    return 2 * x"


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def from_now(**delta):
    return f"{datetime.now(UTC) + timedelta(**delta):%Y-%m-%d %H:%M:%S} UTC"


class Served:
    """A course with one assignment, `hw`, and its server. That can be killed, and started again."""

    def __init__(
        self,
        folder,
        *cells,
        roster="ash bo",
        options=("--verbose",),
        env=None,
        lessonrun=None,
        **hw,
    ):
        self.folder, self.out, self._options = folder, folder / "out", options
        self.env = env or {}
        self.course = {"roster": "roster.csv", "timezone": "UTC", "staff": ["Marker"]}
        self.course["assignments"] = {"hw": {"lessons": ["lessons/hw.ipynb"], **hw}}
        self._process = None
        self.teach(*cells, **lessonrun or {})
        self.enrol(roster if "\n" in roster else "\n".join(["learner", *roster.split()]))
        self.plan()

    def teach(self, *cells, name="hw", **settings):
        write_lesson(self.folder / f"lessons/{name}.ipynb", *cells, lessonrun=settings)
        self._wait_for_reading()

    def enrol(self, text):
        (self.folder / "roster.csv").write_text(text, encoding="utf-8")
        self._wait_for_reading()

    def plan(self, **hw):
        self.course["assignments"].get("hw", {}).update(hw)
        (self.folder / "course.yml").write_text(json.dumps(self.course))
        self._wait_for_reading()

    def _wait_for_reading(self):
        def readings():
            return self.log.count("read again") + self.log.count("as it was before")

        if self._process and self._process.poll() is None:
            before = readings()
            wait_until(lambda: readings() > before)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def __enter__(self):
        arguments = command("serve", "course.yml", "--out", "out", *self._options)
        with (self.folder / "log").open("a") as log:
            before = self.log.count("Ctrl+C stops")
            self._process = subprocess.Popen(
                arguments, cwd=self.folder, env=os.environ | self.env, stdout=log, stderr=log
            )
        while self.log.count("Ctrl+C stops") == before:
            assert self._process.poll() is None, self.log
            time.sleep(0.02)
        return self

    start = __enter__

    def __exit__(self, *error):
        self.kill()
        assert "Traceback" not in self.log, self.log

    def kill(self):
        cut_power(self._process)

    def back_up(self):
        with closing(sqlite3.connect(self.out / "class.sqlite")) as live:
            live.execute("VACUUM INTO ?", [str(self.folder / "backup")])

    def restore(self):
        self.kill()
        for file in self.out.glob("class.sqlite*"):
            file.unlink()
        shutil.copy(self.folder / "backup", self.out / "class.sqlite")
        self.start()

    @property
    def pid(self):
        return self._process.pid

    def link(self, who):
        rows = [*read_csv(self.out / "links.csv"), *read_csv(self.out / "staff-links.csv")]
        return next(row["link"] for row in rows if row.get("learner", row.get("staff")) == who)

    def request(self, who, route, body=None, method=None, **more):
        """Make a request as a learner, as `Marker`, or with any other text as a token."""
        address, _, token = self.link("Marker").partition("#")
        with suppress(StopIteration):
            token, who = self.link(who).partition("#")[2], None
        headers = {"Authorization": f"Bearer {who or token}"} if who != "" else {}
        method = method or ("GET" if body is None and "content" not in more else "POST")
        return httpx.request(
            method,
            f"{address}v1/{route}",
            json=body,
            headers=headers,
            trust_env=False,
            timeout=60,
            **more,
        )

    def staff(self, route, body=None):
        reply = self.request("Marker", route, body)
        assert reply.is_success, reply.text
        return reply.json()

    def computer(self, who, name="work", **more):
        return Computer(self.link(who), self.folder / f"{name}-{who}", **more)

    def grade(self):
        """Run `course`, and return each learner's points and status for the first lesson."""
        done = cli("course", "course.yml", "--out", "out", cwd=self.folder)
        assert done.returncode == 0, done.stderr
        self.said = done.stdout + done.stderr
        self.notes = {}
        for row in read_csv(self.out / "notes.csv"):
            self.notes[row["learner"]] = f"{self.notes.get(row['learner'], '')} {row['note']}"
        rows = read_csv(self.out / next(iter(self.course["assignments"])) / "hw/grades.csv")
        return {row["learner"]: (row["points"], row["status"]) for row in rows}


class _AsSaved(AnswerCells):
    """Takes code from the saved notebook, as the kernel takes it from the cell that has run."""

    def code_to_submit(self, question):
        return self.current(question.spec.answer_cell)[-1]


class Computer:
    """A learner's work folder, with the workbook that JupyterLab's server has for its notebook."""

    def __init__(self, link, work, begin=None):
        self.link, self.work = Link.read(link), work
        self.start(begin)

    def start(self, begin=None):
        welcome = sign_in(self.link, self.work, begin)
        listed = [one for assignment in welcome.assignments for one in assignment.lessons]
        self.updates = [fetch_copy(self.link, welcome, one, self.work) for one in listed]
        if self.updates:
            self.path = self.updates[0].path
            self.book = open_workbook(read_saved(self.path), _AsSaved)
        return self

    def go_offline(self):
        """Lose the network until the next `start`, while other computers keep theirs."""

        def fail(*entries, **how):
            raise Unreachable("There is no network.")

        self.book.courier.deliver, self.book.courier.deliver_soon = fail, lambda: None

    @property
    def notebook(self):
        return json.loads(self.path.read_text(encoding="utf-8"))

    def cell(self, checkpoint):
        return cell_with(self.notebook, f"# checkpoint: {checkpoint}\n")["source"].partition("\n")[
            2
        ]

    def write(self, checkpoint, source):
        notebook, marker = self.notebook, f"# checkpoint: {checkpoint}\n"
        cell_with(notebook, marker)["source"] = marker + source
        self.path.write_text(json.dumps(notebook), encoding="utf-8")
        self.book.take(read_saved(self.path))
        return self

    def answer(self, name, value=None):
        """Press Submit, and return the status that the form shows."""
        spec = self.book.question(name).spec
        self.result = self.book.submit(name, {} if value is None else spec.answer_from(value))
        return self.result["status"]

    def hand_in(self):
        hand_in(self.book, self.path.name)
        return last_hand_in(self.book)

    def sees(self, name=None):
        """Hear from the server, and return what a question's form, or else the panel, shows."""
        self.book.take(read_saved(self.path))
        self.book.deliver()
        shown = overview(self.book)
        return shown["questions"][name] if name else shown["progress"]

    def everything(self):
        """All the text in the work folder, with whatever is sealed in the notebook opened."""
        from lessonrun.lesson.ids import split_question
        from lessonrun.lesson.question_yaml.read import load

        files = (
            one.read_bytes().decode(errors="replace")
            for one in self.work.rglob("*")
            if one.is_file()
        )
        sealed = filter(None, (split_question(cell["source"]) for cell in self.notebook["cells"]))
        return "\n".join([*files, *(repr(load(text)) for _, text in sealed)])
