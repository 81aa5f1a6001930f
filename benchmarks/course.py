"""Time a term's grading and the marking desk, and check what they give.

    python benchmarks/course.py term   # 300 learners and ten assignments; then the same again
    python benchmarks/course.py desk   # from Save to the next answer, for 30 and 3,000 learners

The term is that of tests/term.py. The desk needs Chromium.
"""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from desks import reviewing
from handing_in import grades_in, read_csv
from lab import CHROMIUM, QUIET
from room import Room
from support import cold_cli as cli
from support import question
from term import Term

MARKS = 25
WORDS = [
    "sales",
    "rose",
    "fell",
    "in",
    "winter",
    "summer",
    "because",
    "the",
    "price",
    "of",
    "heating",
    "was",
    "high",
    "low",
]
SAVE_AND_WAIT = """async () => {
  const shown = () => document.querySelector("#answer .answer")?.textContent;
  const [before, started] = [shown(), performance.now()];
  document.querySelector("#save").click();
  do await new Promise(requestAnimationFrame); while (shown() === before);
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - started;
}"""


def time_a_term(folder: Path) -> None:
    term, out, seconds = Term(folder, 300), folder / "out", []
    for _ in range(2):
        started = time.perf_counter()
        cli("course", term.course, "--out", out).check_returncode()
        seconds.append(time.perf_counter() - started)
        totals = {row["learner"]: float(row["percent"]) for row in read_csv(out / "course.csv")}
        assert all(abs(totals[key] - right) < 1e-3 for key, right in term.intended().items())
    first, again = seconds
    print(f"{term.files} notebooks in {first:.1f} s; again in {again:.1f} s ({again / first:.0%})")


def time_the_desk(folder: Path, size: int) -> float:
    """Return the median milliseconds from Save to the next answer. No two answers are alike."""
    room, rng = Room(folder), random.Random(size)
    room.teach(question("essay", {"kind": "manual", "points": 5}))
    for number in range(size):
        essay = f"{number}: {' '.join(rng.choices(WORDS, k=80))}"
        room.submit(f"s{number}", answers=[("essay", {"answer": essay})])
    room.grade()
    with reviewing(room.out) as url, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        started, waits = time.perf_counter(), []
        page.goto(url)
        page.wait_for_selector("#answer .answer")
        opening = time.perf_counter() - started
        for _ in range(MARKS):
            page.fill("#points", "3")
            time.sleep(rng.random())  # So that some saves meet the desk's look for others' marks.
            waits.append(page.evaluate(SAVE_AND_WAIT))
    assert sum(row["essay"] == "3" for row in grades_in(room.out).values()) == MARKS
    median = statistics.median(waits)
    print(
        f"{size:5}  opens in {opening:.1f} s  median {median:.0f} ms  slowest {max(waits):.0f} ms"
    )
    return median


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        if sys.argv[1:] == ["term"]:
            time_a_term(Path(name))
        elif sys.argv[1:] == ["desk"]:
            few, many = (time_the_desk(Path(name, str(size)), size) for size in (30, 3000))
            print(f"A hundred times the learners take {many / few:.1f} times as long")
        else:
            sys.exit(__doc__)
