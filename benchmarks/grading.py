"""Time `lessonrun grade` beside `nbgrader autograde`, and check every grade that it gives.

    LESSONRUN_PEERS=.peers python benchmarks/grading.py [N]   # 300 submissions; nbgrader gets N
    python benchmarks/grading.py scale                        # 300 against 3,000
    LESSONRUN_PEERS=.peers python benchmarks/grading.py opening   # set-up that costs 2 s

`.ci/run` makes the environment .peers. The class is that of tests/classroom.py.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import classroom
from handing_in import cell_with, grades_in, save
from old_tools import block, raw, shown
from peers import PEERS, nbgrader_scores, peer
from support import code, command, notebook

from lessonrun.lesson.notebook import read_notebook

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
SLOW = """
import time
until = time.process_time() + 2
while time.process_time() < until: pass"""
WITH_OTTER = """
import pathlib
from otter.api import grade_submission
bundle = str(next(pathlib.Path("dist/autograder").glob("*.zip")))
print(sum(grade_submission(str(p), bundle, quiet=True).total for p in pathlib.Path("in").iterdir()))
"""


def grade(folder: Path) -> tuple[float, float]:
    """Seconds, and the parent's peak megabytes."""
    arguments = "lessons/orders.ipynb", "in", "--roster", "roster.csv", "--out", "out", "-j", 2
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command("grade", *arguments), cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - started, peak / 1e6


def with_lessonrun(folder: Path, size: int) -> float:
    intended = classroom.write_class(classroom.write_course(folder), folder, size)
    seconds, peak = grade(folder)
    assert classroom.as_graded(grades_in(folder / "out")) == intended
    classroom.write_course(folder, total=20)
    again, _ = grade(folder)
    print(
        f"lessonrun  {size:5}  {seconds:6.1f} s  {1000 * seconds / size:5.0f} ms each  "
        f"{peak:.0f} MB  regrade after a new key {again:.1f} s",
        flush=True,
    )
    return size / seconds


def _cell(source: str, name: str, points: float | None = None, **flags: bool) -> dict:
    own = {"schema_version": 3, "grade_id": name, "grade": points is not None}
    own |= {"solution": False, "locked": False, "task": False} | flags
    return code(source) | {"metadata": {"nbgrader": own | ({"points": points} if points else {})}}


def _answer(released: Path, places: list[Path]) -> int:
    """Save one learner's answers at each place, and return the points that they should get."""
    intended = 0
    for number, place in enumerate(places):
        copy = read_notebook(released)
        sources, _, points = classroom.choices(number)
        for name, source in sources.items():
            cell_with(copy, f"def {name}(")["source"] = source
            intended += points[f"q_{name}"]
        save(place, copy)
    return intended


def with_nbgrader(folder: Path, size: int) -> float:
    """The same code exercises and answers, with none of the damage, and no forms to score."""
    cells = [_cell(classroom.SET_UP.replace("../data/", ""), "set_up", locked=True)]
    for one in classroom.EXERCISES:
        cells.append(_cell(one.solved, one.name, solution=True))
        for at, (run, value) in enumerate(one.cases):
            cells.append(_cell(f"assert {run} == {value!r}", f"{one.name}-{at}", 1, locked=True))
    classroom.write_course(folder)
    save(folder / "source/ps1/orders.ipynb", notebook(*cells, kernelspec=KERNEL))
    shutil.copy(folder / "data/orders.csv", folder / "source/ps1")
    peer("nbgrader", "generate_assignment", "ps1", cwd=folder)
    places = [folder / f"submitted/s{n}/ps1/orders.ipynb" for n in range(size)]
    intended = _answer(folder / "release/ps1/orders.ipynb", places)
    started = time.perf_counter()
    peer("nbgrader", "autograde", "ps1", cwd=folder)
    seconds = time.perf_counter() - started
    assert sum(score for *_, score, _ in nbgrader_scores(folder)) == intended
    print(f"nbgrader   {size:5}  {seconds:6.1f} s  {1000 * seconds / size:5.0f} ms each")
    return size / seconds


def with_otter(folder: Path, size: int) -> float:
    """The same again, in one process and without otter's Docker."""
    settings = "files: [orders.csv]\nexport_cell: false\ntests: {ok_format: true}"
    cells = [
        raw(f"# ASSIGNMENT CONFIG\n{settings}"),
        code(classroom.SET_UP.replace("../data/", "")),
    ]
    for one in classroom.EXERCISES:
        tests = (shown(f"{run} == {value!r}", "True") for run, value in one.cases)
        inside = *block("SOLUTION", code(one.solved.replace("###", "#"))), *block("TESTS", *tests)
        own = f"name: {one.name}\npoints: {len(one.cases)}"
        cells += block("QUESTION", classroom.text("Write it."), *inside, settings=own)
    classroom.write_course(folder)
    shutil.copy(folder / "data/orders.csv", folder)
    save(folder / "orders.ipynb", notebook(*cells, kernelspec=KERNEL))
    peer("otter", "assign", "orders.ipynb", "dist", "--no-run-tests", "--no-pdfs", cwd=folder)
    places = [folder / f"in/s{n}.ipynb" for n in range(size)]
    intended = _answer(folder / "dist/student/orders.ipynb", places)
    started = time.perf_counter()
    total = json.loads(peer("python", "-c", WITH_OTTER, cwd=folder).splitlines()[-1])
    seconds = time.perf_counter() - started
    assert total == intended
    print(f"otter      {size:5}  {seconds:6.1f} s  {1000 * seconds / size:5.0f} ms each")
    return size / seconds


def with_a_slow_opening(folder: Path) -> None:
    def seconds(name: str, size: int, set_up: str) -> float:
        classroom.SET_UP, own = set_up, folder / name
        intended = classroom.write_class(classroom.write_course(own), own, size, size + 1)
        taken, _ = grade(own)
        assert classroom.as_graded(grades_in(own / "out")) == intended
        return taken

    quick, slow = classroom.SET_UP, classroom.SET_UP + SLOW
    rounds = [(seconds(f"q{n}", 40, quick), seconds(f"s{n}", 40, slow)) for n in range(3)]
    without, within = map(statistics.median, zip(*rounds, strict=True))
    print(f"40 submissions: {without:.1f} s without the slow cell, {within:.1f} s with it")
    ours = {40: 40 / within, 300: 300 / seconds("many", 300, slow)}
    theirs = with_nbgrader(folder / "nbgrader", 10), with_otter(folder / "otter", 10)
    for size, rate in ours.items():
        ratios = ", ".join(f"{rate / one:.0f}" for one in theirs)
        print(f"lessonrun  {size:5}  {1000 / rate:5.0f} ms each: {ratios} times their throughputs")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        if sys.argv[1:] == ["scale"]:
            for count in (300, 3000):
                with_lessonrun(Path(name, str(count)), count)
        elif PEERS is None:
            sys.exit(__doc__)
        elif sys.argv[1:] == ["opening"]:
            with_a_slow_opening(Path(name))
        else:
            ours = with_lessonrun(Path(name, "ours"), 300)
            theirs = with_nbgrader(Path(name, "theirs"), int(sys.argv[1]) if sys.argv[1:] else 300)
            print(f"{ours / theirs:.1f} times nbgrader's throughput")
