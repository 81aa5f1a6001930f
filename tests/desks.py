"""Start the marking desk's server, and use its released routes."""

import re
import signal
import subprocess
from contextlib import contextmanager

import httpx
from support import command


def start(out, marker="Marker One"):
    """Return the server's process and its address."""
    arguments = command("review", out, "--no-browser", "--marker", marker)
    server = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True)
    return server, re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0]


@contextmanager
def reviewing(out, marker="Marker One"):
    server, url = start(out, marker)
    with server:
        try:
            yield url
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0


def call(url, route, body=None, **query):
    base, token = url.split("/?token=")
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=base, headers=headers, trust_env=False, timeout=60) as client:
        return client.request(
            "GET" if body is None else "POST", f"/api/{route}", params=query, json=body
        )


def group_of(url, name, learner):
    groups = call(url, "queue", question=name).json()["groups"]
    return next(g for g in groups if any(one["key"] == learner for one in g["learners"]))


def decide(url, name, learner, **decision):
    key = group_of(url, name, learner)["answerKey"]
    return call(url, "mark", {"question": name, "learners": [learner], "answerKey": key} | decision)
