"""Make notebooks and call the command line, as a user would."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest
from warm_cli import SECONDS, WarmCli

import lessonrun
from lessonrun.lesson.load import lesson_from
from lessonrun.scoring.answer_key import AnswerKey
from lessonrun.scoring.local import LocalExecutor
from lessonrun.scoring.samples import try_samples

ROOT = Path(__file__).parents[1]
LESSONS = ROOT / "lessons"
_WARM = WarmCli()


def shared(name):
    """A path in the reference material, which is not part of the project."""
    if not os.environ.get("LESSONRUN_SHARED"):
        pytest.skip("LESSONRUN_SHARED does not name the folder of reference material")
    return Path(os.environ["LESSONRUN_SHARED"], name)


def needs(available, what):
    """Skip for want of something optional. CI installs everything, and allows no such skip."""
    if not available:
        (pytest.fail if os.environ.get("LESSONRUN_NO_SKIPS") else pytest.skip)(f"needs {what}")


def code(source, checkpoint=None, *tags, **settings):
    metadata = {"tags": [*([f"checkpoint:{checkpoint}"] if checkpoint else []), *tags]}
    return {
        "cell_type": "code",
        "source": textwrap.dedent(source).strip("\n"),
        "metadata": metadata | ({"lessonrun": settings} if settings else {}),
        "outputs": [],
        "execution_count": None,
    }


def question(name, spec):
    """A question cell, from YAML text or from a dict (JSON is YAML)."""
    if isinstance(spec, dict):
        spec = json.dumps({"prompt": "Well?"} | spec)
    return code(f"%%question {name}\n{textwrap.dedent(spec).strip()}")


def notebook(*cells, **metadata):
    return {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": list(cells)}


def write_lesson(path, *cells, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook(*cells, **metadata)), encoding="utf-8")
    return path


def lesson_of(*cells, **metadata):
    return lesson_from(notebook(*cells, **metadata), Path(__file__).with_name("unit.ipynb"))


DOUBLE = """
    def double(x):
        ### BEGIN SOLUTION
        return sum([x, x, 0])
        ### END SOLUTION
"""


def lesson_with(spec):
    """A lesson with one question, `q`, and a cell for it if it is a code question."""
    return lesson_of(code(DOUBLE, "double"), question("q", spec))


def score_one(spec, value):
    lesson = lesson_with(spec)
    answer = lesson.questions["q"].spec.answer_from(value)
    (result,) = lessonrun.score(lesson, [{"checkpointId": "q", **answer}], sandbox=False)
    return result


def trials_of(lesson):
    """By question, how each of its samples scores."""
    execute = LocalExecutor(lesson, sandbox=False)
    return try_samples(AnswerKey(lesson, execute), execute)


def said(result):
    return " ".join(f"{remark.title}: {remark.text}" for remark in result.ai_feedback)


def command(*args):
    return [sys.executable, "-m", "lessonrun", *map(str, args)]


def cli(*args, cwd=None, env=None):
    """Run a command. It gets a Python of its own if the environment could change its imports."""
    whole = os.environ | (env or {})
    if _WARM.can_run(whole):
        return _without_traceback(_WARM.run(list(map(str, args)), cwd, whole))
    return cold_cli(*args, cwd=cwd, env=env)


def cold_cli(*args, cwd=None, env=None):
    """Run a command in a new Python, as a shell does."""
    done = subprocess.run(
        command(*args),
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=SECONDS,
    )
    return _without_traceback(done)


def _without_traceback(done):
    assert "Traceback (most recent call last):" not in done.stderr, done.stderr
    return done


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def read_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def is_gone(pid):
    try:
        process = psutil.Process(int(pid))
        psutil.wait_procs([process], timeout=2)
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
