"""Time lessonrun beside a pool of stock nbclient, nbmake and the bare code, in one run.

    pip install nbmake
    python benchmarks/speed.py [ROUNDS]     # 40 lessons, and one lesson
    python benchmarks/speed.py scale        # 40 against 400: time, memory, leftovers
    python benchmarks/speed.py cached       # `check --cached`, twice

Every figure is a whole command on two workers, start-up included. The rounds are interleaved.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from lessons import write_course

LESSONRUN = [sys.executable, "-m", "lessonrun"]
RUN = [*LESSONRUN, "run", "lessons", "--jobs", "2"]
BASELINES = [sys.executable, str(Path(__file__).with_name("baselines.py"))]
ONE = "lessons/lesson000.ipynb"
MANY = {
    "stock nbclient pool": [*BASELINES, "pool"],
    "nbmake -n2": [sys.executable, "-m", "pytest", "--nbmake", "-n2", "-q", "lessons"],
    "lessonrun": RUN,
    "lessonrun --sandbox": [*RUN, "--sandbox"],
    "bare code": [*BASELINES, "floor"],
}
SINGLE = {
    "jupyter execute": [str(Path(sys.executable).with_name("jupyter-execute")), ONE],
    "lessonrun --cold": [*LESSONRUN, "run", ONE, "--cold"],
    "lessonrun": [*LESSONRUN, "run", ONE],
    "lessonrun --help": [*LESSONRUN, "--help"],
}


def seconds_for(command: list[str], course: Path) -> float:
    """Stock kernels that start together can race for a port, so a peer gets a second try."""
    for is_last in (True,) if "lessonrun" in command else (False, True):
        started = time.perf_counter()
        done = subprocess.run(command, cwd=course, capture_output=True, text=True)
        if done.returncode == 0:
            break
        print(f"{command} failed: {done.stderr.strip().splitlines()[-1:]}", flush=True)
        if is_last:
            sys.exit(1)
    return time.perf_counter() - started


def compare(commands: dict[str, list[str]], course: Path, rounds: int) -> None:
    times = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            times[name].append(seconds_for(command, course))
    medians = {name: statistics.median(own) for name, own in times.items()}
    peer = next(iter(medians.values()))
    print(f"\n{'':22} median s  times as fast as the first")
    for name, seconds in medians.items():
        print(f"{name:22} {seconds:8.2f}  {peer / seconds:5.1f}", flush=True)


def scale(folder: Path) -> None:
    print("lessons  seconds  ms each  parent's peak MB  processes left  files left")
    for count in (40, 400):
        course, scratch = folder / str(count), folder / f"tmp{count}"
        write_course(course, count)
        scratch.mkdir()
        started, peak = time.perf_counter(), 0
        environment = os.environ | {"TMPDIR": str(scratch)}
        process = psutil.Popen(RUN, cwd=course, env=environment, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.1)
        seconds = time.perf_counter() - started
        assert process.returncode == 0
        others = (one.info["environ"] or {} for one in psutil.process_iter(["environ"]))
        left = sum(found.get("TMPDIR") == str(scratch) for found in others)
        print(
            f"{count:7}  {seconds:7.1f}  {1000 * seconds / count:7.0f}  {peak / 1e6:16.0f}"
            f"  {left:14}  {len(list(scratch.iterdir())):10}"
        )


def cached(folder: Path) -> None:
    os.environ["LESSONRUN_CACHE"] = str(folder / "cache")
    for count in (1, 40):
        write_course(course := folder / str(count), count)
        check = [*LESSONRUN, "check", "lessons", "--jobs", "2"]
        seconds_for([*check, "--update"], course)
        first, second = (seconds_for([*check, "--cached"], course) for _ in range(2))
        print(f"{count:2} lessons: {first:.2f} s, then {second:.2f} s ({second / first:.0%})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        if sys.argv[1:] == ["scale"]:
            scale(Path(name))
        elif sys.argv[1:] == ["cached"]:
            cached(Path(name))
        else:
            rounds = int(sys.argv[1]) if sys.argv[1:] else 3
            write_course(Path(name), 40)
            compare(SINGLE, Path(name), max(3, rounds))
            compare(MANY, Path(name), rounds)
            assert len(list(Path(name).glob("checkpoints/latest/*/*.png"))) == 40
