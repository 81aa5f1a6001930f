"""Time `lessonrun grade` beside `nbgrader autograde`, and check every grade that it gives.

    LESSONRUN_PEERS=.peers python benchmarks/grading.py [N]   # 300 submissions; nbgrader gets N
    python benchmarks/grading.py scale                        # 300 against 3,000

`.ci/run` makes the environment .peers. The class is that of tests/classroom.py.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import classroom
from handing_in import cell_with, grades_in, save
from peers import PEERS, nbgrader_scores, peer
from support import code, command, notebook

from lessonrun.lesson.notebook import read_notebook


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


def with_nbgrader(folder: Path, size: int) -> float:
    """The same code exercises and answers, with none of the damage, and no forms to score."""
    cells = [_cell(classroom.SET_UP.replace("../data/", ""), "set_up", locked=True)]
    for one in classroom.EXERCISES:
        cells.append(_cell(one.solved, one.name, solution=True))
        for at, (run, value) in enumerate(one.cases):
            cells.append(_cell(f"assert {run} == {value!r}", f"{one.name}-{at}", 1, locked=True))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    classroom.write_course(folder)
    save(folder / "source/ps1/orders.ipynb", notebook(*cells, kernelspec=kernel))
    shutil.copy(folder / "data/orders.csv", folder / "source/ps1")
    peer("nbgrader", "generate_assignment", "ps1", cwd=folder)
    intended = 0
    for number in range(size):
        copy = read_notebook(folder / "release/ps1/orders.ipynb")
        sources, _, points = classroom.choices(number)
        for name, source in sources.items():
            cell_with(copy, f"def {name}(")["source"] = source
            intended += points[f"q_{name}"]
        save(folder / f"submitted/s{number}/ps1/orders.ipynb", copy)
    started = time.perf_counter()
    peer("nbgrader", "autograde", "ps1", cwd=folder)
    seconds = time.perf_counter() - started
    assert sum(score for *_, score, _ in nbgrader_scores(folder)) == intended
    print(f"nbgrader   {size:5}  {seconds:6.1f} s  {1000 * seconds / size:5.0f} ms each")
    return size / seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        if sys.argv[1:] == ["scale"]:
            for count in (300, 3000):
                with_lessonrun(Path(name, str(count)), count)
        elif PEERS is None:
            sys.exit(__doc__)
        else:
            ours = with_lessonrun(Path(name, "ours"), 300)
            theirs = with_nbgrader(Path(name, "theirs"), int(sys.argv[1]) if sys.argv[1:] else 300)
            print(f"{ours / theirs:.1f} times nbgrader's throughput")
