"""What a gradebook remembers, and who may read it."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from handing_in import grades_in
from support import ROOT, cli, question

from lessonrun import syntax

NUMBER = {"kind": "number", "answer": 4}


def test_a_verdict_is_made_again_by_other_code(room, tmp_path):
    room.teach(question("a", NUMBER)).submit("ash", answers=[("a", {"value": 4})])
    assert room.grade() == {"ash": "1"}
    package = shutil.copytree(ROOT / "src/lessonrun", tmp_path / "site/lessonrun")
    kind = package / "questions/kinds/number.py"
    kind.write_text(kind.read_text().replace('Mark("correct", 1,', 'Mark("partial", 0.5,'))
    other = {"PYTHONPATH": str(package.parent)}
    assert "another version of lessonrun" in cli("report", room.out, env=other).stderr
    cli("grade", room.lesson, room.inbox, "--out", room.out, env=other)
    assert grades_in(room.out)["ash"]["points"] == "0.5"


def test_only_its_owner_can_read_it_unless_a_group_shares_it(room):
    room.teach(question("a", NUMBER)).submit("ash")
    path = room.out / "gradebook.sqlite"
    for before, after in ((None, 0o600), (0o644, 0o600), (0o660, 0o660)):
        if before:
            path.chmod(before)
        room.grade()
        assert path.stat().st_mode & 0o777 == after


def test_a_folder_that_can_be_listed_and_not_entered(room):
    room.teach(question("a", NUMBER)).submit("ash/hw.ipynb", answers=[("a", {"value": 4})])
    room.submit("elm/hw.ipynb")
    # Without this capability, root is refused as anyone else is.
    plain = (
        ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    )

    def grade():
        arguments = "-m", "lessonrun", "grade", room.lesson, room.inbox, "--out", room.out
        return subprocess.run([*plain, sys.executable, *arguments], capture_output=True, text=True)

    (room.inbox / "elm").chmod(0o444)
    assert grade().returncode == 0
    assert [row["status"] for row in grades_in(room.out).values()] == ["graded", "unreadable"]
    room.inbox.chmod(0o444)
    done = grade()
    room.inbox.chmod(0o755)
    assert (done.returncode, "Permission denied" in done.stderr, "Traceback" in done.stderr) == (
        2,
        True,
        False,
    )


def test_python_is_parsed_safely_on_many_threads():
    class Litter:
        """Its finalizer lets another thread in while a tree is being built."""

        def __init__(self):
            self.cycle = self

        def __del__(self):
            os.sched_yield()

    def parse(depth):
        if depth % 7:
            return parse(depth - 1)
        Litter()
        return len(syntax.parse("x = [" + "(a + b) * c, " * 200 + "]").body)

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(parse, range(300))) == {1}


def test_verbose_logs_each_step(room):
    room.teach(question("a", NUMBER)).submit("ash")
    arguments = "grade", room.lesson, room.inbox, "--out", room.out
    assert cli(*arguments).stderr == ""
    for words in ((*arguments, "--verbose"), ("--verbose", *arguments)):
        assert "ash: ash.ipynb" in cli(*words).stderr
