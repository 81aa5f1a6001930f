"""nbgrader and otter, in an environment of their own: lessonrun must do without them."""

import json
import os
import subprocess
from pathlib import Path

PEERS = (
    Path(os.environ["LESSONRUN_PEERS"]).absolute() if os.environ.get("LESSONRUN_PEERS") else None
)

_SCORES = """
import json
from nbgrader.api import Gradebook
with Gradebook("sqlite:///gradebook.db") as book:
    print(json.dumps([
        (s.student_id, n.name, g.name, g.auto_score, g.max_score)
        for s in book.assignment_submissions("ps1") for n in s.notebooks for g in n.grades
    ]))
"""


def peer(program, *arguments, cwd):
    home = Path(cwd) / ".home"
    environment = os.environ | {"HOME": str(home), "PATH": f"{PEERS}/bin:{os.environ['PATH']}"}
    done = subprocess.run(
        [PEERS / "bin" / program, *arguments],
        cwd=cwd,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def nbgrader_scores(course):
    """For each graded cell of ps1: the learner, notebook, cell, automatic score and full marks."""
    return json.loads(peer("python", "-c", _SCORES, cwd=course))
