"""Many made-up learners at once, who speak to a class server as their computers would."""

import asyncio
import json
import random
import time
import uuid
from contextlib import suppress
from urllib.parse import urlsplit

from handing_in import cell_with, grades_in, read_csv, save
from serving import DOUBLE, RIGHT, Served
from support import cli, code, question

from lessonrun import LessonrunError, load_lesson
from lessonrun.authoring.release import learner_copy
from lessonrun.learner.answer_cells import AnswerCells
from lessonrun.learner.notebook import read_saved
from lessonrun.learner.workbook import Workbook
from lessonrun.records.cell import timestamp
from lessonrun.submission.carried import with_answers

WHY = "Larger samples vary less, because chance errors cancel out."
LESSON = [
    code("%%variant\nn: {between: [2, 9]}"),
    question(
        "times", "kind: number\nprompt: What is {{ n }} times 7?\nanswer: {{ 7 * n }}\nattempts: 3"
    ),
    question("metres", {"kind": "number", "answer": 1500, "unit": "m", "attempts": 2}),
    question("colour", {"kind": "choice", "options": ["Red", "Teal", "Blue"], "answer": "Teal"}),
    question("city", {"kind": "text", "answer": "Lisbon"}),
    question("square", {"kind": "expression", "answer": "(x + 1)^2", "variables": ["x"]}),
    question("why", {"kind": "written", "criteria": [{"id": "chance", "examples": [WHY]}]}),
    *DOUBLE,
]
ANSWERS = {
    "times": [str(7 * n) for n in range(2, 10)],
    "metres": ["1500", "1.5 km", "15", "far"],
    "colour": ["Red", "Teal", "Blue"],
    "city": ["Lisbon", "lisbon", "Porto"],
    "square": ["x^2 + 2x + 1", "x^2 + 1", "(1 + x)(x + 1)"],
    "why": [WHY, "With more people the chance errors tend to cancel out.", "It is just bigger."],
}
CODE = [RIGHT, "double = lambda x: 42", "double = abs"]


def crowded_course(folder, enrolled):
    roster = " ".join(f"l{n:04}" for n in range(enrolled))
    return Served(folder, *LESSON, roster=roster, options=())


class Learner:
    def __init__(self, name, link):
        self.name, self._rng = name, random.Random(name)
        self._address, self._streams = urlsplit(link), None
        self.given, self.acknowledged, self.waits = [], {}, []
        self.notebook, self._revision, self._last = None, 0, {}

    async def ask(self, route, body=None):
        """Make a request, again and again until the server answers."""
        data = json.dumps(body).encode() if body is not None else b""
        head = (
            f"{'POST' if data else 'GET'} /v1/lessons/1/{route} HTTP/1.1\r\nHost: class\r\n"
            f"Authorization: Bearer {self._address.fragment}\r\nContent-Length: {len(data)}\r\n\r\n"
        )
        while True:
            try:
                place = self._address.hostname, self._address.port
                self._streams = reader, writer = self._streams or await asyncio.open_connection(
                    *place
                )
                writer.write(head.encode() + data)
                headers = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
                reply = await reader.readexactly(
                    int(headers.split("content-length:")[1].split()[0])
                )
            except (OSError, asyncio.IncompleteReadError):
                self.leave()
                await asyncio.sleep(0.2 + 0.3 * random.random())
            else:
                assert headers.startswith("http/1.1 200"), reply
                return json.loads(reply)

    def leave(self):
        if self._streams:
            self._streams[1].close()
        self._streams = None

    async def start(self):
        self.notebook = (await self.ask("copy"))["notebook"]
        await self._save()

    async def _save(self):
        saved = {"notebook": self.notebook, "revision": self._revision, "writer": "own"}
        self._revision = (await self.ask("notebook", saved | {"savedAt": timestamp()}))["revision"]

    async def send(self, kind, name=None, answer=None, cells=()):
        entry = {
            "id": uuid.uuid4().hex,
            "at": timestamp(),
            "type": kind,
            "checkpointId": name,
            "answer": answer,
        }
        while True:
            after = {"after": self._last.get("number", 0), "afterId": self._last.get("id", "")}
            reply = await self.ask(
                "journal", after | {"entries": [entry], "cells": cells, "wait": True}
            )
            self._last = reply["entries"][-1]
            if (self._last["result"] or {}).get("status") != "queued":
                self.acknowledged[entry["id"]] = self._last
                return

    async def work(self, seconds, every, share_of_code):
        """Type an answer and submit it, at a steady pace. A wait counts from when it was due."""
        rng, started = self._rng, time.monotonic()
        due = started + rng.uniform(0, every)
        while due < started + seconds:
            await asyncio.sleep(due - 0.1 * every - time.monotonic())
            if rng.random() < share_of_code:
                cell = cell_with(self.notebook, "# checkpoint: double")
                cell["source"] = source = f"# checkpoint: double\n{rng.choice(CODE)}"
                await self._save()
                await self.send("attempt", "doubling", {"code": source}, self.notebook["cells"])
                due = max(due, time.monotonic() - 0.9 * every)
            else:
                name = rng.choice(list(ANSWERS))
                answer = {"answer" if name == "why" else "value": rng.choice(ANSWERS[name])}
                await self.send("draft", name, answer)
                await asyncio.sleep(due - time.monotonic())
                await self.send("attempt", name, answer)
                self.waits.append(time.monotonic() - due)
                self.given.append((name, answer))
            due += every

    def hand_in_as_a_file(self, lesson, folder):
        """Give the same answers in a copy that has its keys, with no server."""
        copy = learner_copy(load_lesson(lesson, learner=self.name))
        source = cell_with(self.notebook, "# checkpoint: double")["source"]
        cell_with(copy, "# checkpoint: double")["source"] = source
        book = Workbook(
            read_saved(save(folder / "own" / self.name / "hw.ipynb", copy)), AnswerCells
        )
        for name, answer in self.given:
            with suppress(LessonrunError):  # No attempts are left.
                book.submit(name, answer)
        save(folder / "in" / f"{self.name}.ipynb", with_answers(copy, book.journal))
        return [one.result["status"] for one in book.entries() if one.type == "attempt"]


def crowd_of(served, size):
    return [
        Learner(row["learner"], row["link"]) for row in read_csv(served.out / "links.csv")[:size]
    ]


async def kill_now_and_then(served, times, within):
    for _ in range(times):
        await asyncio.sleep(random.uniform(0.2, within))
        served.kill()
        await asyncio.to_thread(served.start)


async def require_nothing_lost_or_doubled(served, crowd):
    """Hold the store against what each was told, and against the same work with no server."""
    for learner in crowd:
        stored = await learner.ask("journal", {})
        attempts = [one for one in stored["entries"] if one["type"] == "attempt"]
        assert attempts == [
            one for one in learner.acknowledged.values() if one["type"] == "attempt"
        ]
        told = [one["result"]["status"] for one in attempts if one["checkpointId"] != "doubling"]
        assert told == learner.hand_in_as_a_file(served.folder / "lessons/hw.ipynb", served.folder)
        learner.leave()
    served.grade()
    assert (
        cli("grade", "lessons/hw.ipynb", "in", "--out", "files", cwd=served.folder).returncode == 0
    )
    by_server, by_file = grades_in(served.out / "hw/hw"), grades_in(served.folder / "files")
    for learner in crowd:
        for column in ("points", "status", *ANSWERS, "doubling"):
            assert by_server[learner.name][column] == by_file[learner.name][column], (
                learner.name,
                column,
            )
