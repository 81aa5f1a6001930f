"""Make up learners' histories, play each in a real kernel, and see that all the verdicts agree.

python tests/histories.py 1000 [FIRST_SEED]
"""

import json
import random
import shutil
import sys
import tempfile
import zipfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from sitting import sitting
from support import code, question, read_json, write_lesson

import lessonrun
from lessonrun.authoring.release import release
from lessonrun.grading.export.gradescope import autograde, write_bundle
from lessonrun.grading.grade import GradeOptions, grade
from lessonrun.grading.gradebook.store import open_gradebook

GIVEN = "RATE = 3\nreadings = [5, 1, 3]"
SOLVED = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
TOLL = "def toll(n):\n    return n * RATE + 1"
BILL = "def bill(loads):\n    return sum(toll(n) for n in loads)"
CASES = {
    "toll": [
        {"run": "toll(2)", "expect": 7},
        {"run": "toll(0)"},
        {"run": "toll(-4051)", "expect": -12152, "hidden": True},
    ],
    "bill": [{"run": "bill(readings)"}, {"run": "bill([])", "expect": 0}],
    "first": [{"run": "first", "expect": 5}],
}

ENDLESS = f"while True: pass\n{TOLL}"
WRITTEN = {
    "toll": [
        *[TOLL] * 3,
        *(
            f"{line}\n{TOLL}"
            for line in ("axles = input('Axles? ')", "%matplotlib widget", "import only_at_home")
        ),
        "import only_at_home\ndef toll(n):\n    return only_at_home.triple(n) + 1",
        "def toll(n):\n    return scaled(n) + 1",
        "def toll(n):\n    return floor(n * RATE + 1.5)",
        "import helper\ndef toll(n):\n    return helper.triple(n) + 1",
        "def toll(n):\n    return n * RATE + FEE",
        f"{TOLL}\nprint(toll('two'))",
        "def toll(n):\n    return abs(n) * RATE + 1",
        "def toll(n):\n    return n * RATE",
        "def toll(n):\n    return n * 2 + 3",
        "def toll(n):\n    print(n * RATE + 1)",
        "def tol(n):\n    return n * RATE + 1",
        "def toll(n:\n    return n * RATE + 1",
        f"1 / 0\n{TOLL}",
    ],
    "bill": [
        *[BILL] * 2,
        "def bill(loads):\n    loads.sort()\n    return sum(map(toll, loads))",
        "def bill(loads):\n    return sum(3 * loads.pop() + 1 for _ in list(loads))",
        "def bill(loads):\n    return sum(loads)",
        "def bill(loads)",
    ],
    "first": [
        *["first = readings[0]"] * 2,
        "first = readings.pop(0)",
        "first = max(readings)",
        "first = min(readings)",
        "frist = readings[0]",
    ],
}
EXTRA = [
    "def scaled(n):\n    return n * RATE",
    "def scaled(n):\n    return n",
    "from math import *",
    "%%writefile helper.py\ndef triple(n):\n    return 3 * n",
    "FEE = 1",
    "RATE = 2",
    "def toll(n):\n    return 0",
    TOLL,
    "readings.sort()",
    "readings = [5, 1, 3]",
    "first = 1",
    "print(toll(2), first)",
    "oops(",
]
EDITS = [
    f"{GIVEN}\nfrom math import floor",
    f"{GIVEN}\nFEE = 1",
    GIVEN.replace("3\n", "2\n"),
    GIVEN,
]


class Course:
    def __init__(self, folder):
        self.folder = folder
        cells = [code(GIVEN, "given", "read-only")]
        for name, solution in {"toll": TOLL, "bill": BILL, "first": "first = readings[0]"}.items():
            spec = {"kind": "code", "cell": name, "cases": CASES[name], "points": 6, "timeout": 5}
            cells += [code(SOLVED.format(solution), name), question(f"q_{name}", spec)]
        cells.append(question("q_number", {"kind": "number", "answer": 4, "attempts": 2}))
        self.lesson = write_lesson(folder / "lessons/mill.ipynb", *cells, lessonrun={"timeout": 2})
        release(lessonrun.load_lesson(self.lesson), folder / "released")
        write_bundle(self.lesson, folder / "autograder.zip", sandbox=True)
        with zipfile.ZipFile(folder / "autograder.zip") as bundle:
            bundle.extractall(folder / "source")
        (folder / "library").mkdir()
        (folder / "library/only_at_home.py").write_text("def triple(n):\n    return 3 * n")

    def play(self, seed):
        """Returns the hand-in, its warnings, and what was done."""
        rng, home = random.Random(seed), self.folder / f"home-{seed}"
        shutil.copytree(self.folder / "released", home)
        # What a learner's own machine has, and the grader's has not.
        at_home = (
            f"import sys; sys.path.append({str(self.folder / 'library')!r})\n"
            "input = lambda prompt: '2'\n"
            "get_ipython().register_magic_function(lambda line: None, 'line', 'matplotlib')"
        )
        with sitting(home / "lessons/mill.ipynb", with_ids=seed % 4, at_start=at_home) as learner:
            done = _Learner(learner, rng).work()
            return *learner.hand_in(), done

    def check(self, seed):
        """Returns how each question came out. Raises AssertionError if the verdicts disagree."""
        hand_in, warnings, done = self.play(seed)
        story = f"seed {seed}:\n" + "\n".join(done) + f"\n{warnings}"
        root = self.folder / f"graded-{seed}"
        (root / "submission").mkdir(parents=True)
        hand_in = Path(shutil.copy(hand_in, root / "submission/ash.ipynb"))

        grade(self.lesson, root / "submission", root / "out", GradeOptions(jobs=1))
        with open_gradebook(root / "out") as book:
            graded = {name: one.result for name, one in book.grades("ash").items()}
        scored = {one.checkpoint_id: one for one in lessonrun.score(self.lesson, hand_in)}
        tests = {one["name"]: one for one in autograde(root, self.folder / "source")["tests"]}
        journal = read_json(hand_in)["metadata"]["lessonrun"]["journal"]
        outcomes = []
        for name, result in graded.items():
            mine = result.points, result.needs_review
            theirs = (
                (scored[name].points, scored[name].needs_review) if name in scored else (0, False)
            )
            assert theirs == mine, f"score differs on {name}, {story}"
            theirs = tests[name]["score"], "provisional" in tests[name]["output"]
            assert theirs == mine, f"Gradescope differs on {name}, {story}"
            attempts = [e for e in journal if e["type"] == "attempt" and e["checkpointId"] == name]
            is_warned = f"“{name.replace('_', ' ').capitalize()}”" in warnings
            outcomes.append(_against_live(attempts, result, is_warned))
            assert outcomes[-1], f"{name} was told otherwise than {result.to_json()}, {story}"
        shutil.rmtree(root)
        shutil.rmtree(self.folder / f"home-{seed}")
        return outcomes


def _against_live(attempts, result, is_warned):
    """How a grade stands to the last verdict that the learner saw. None if it may not stand so."""
    told = [
        e["result"] for e in attempts if e["result"]["status"] in ("correct", "partial", "wrong")
    ]
    if not told:
        return "never checked"
    failed = {remark.title for remark in result.ai_feedback if remark.type == "error"}
    passes_what_they_saw = result.passed or failed == {"Hidden cases"}
    if told[-1]["passed"] == passes_what_they_saw:
        return "agrees"
    if is_warned and result.needs_review:
        return "warned, and in review"
    is_mended = (
        passes_what_they_saw and f"{told[-1]['code']}\n\n" not in f"{result.fields['code']}\n\n"
    )
    return "warned, and mended without Submit" if is_warned and is_mended else None


class _Learner:
    def __init__(self, learner, rng):
        self._learner, self._rng, self._own, self._done = learner, rng, [], []

    def work(self):
        habits = {
            self._answer: 8,
            self._edit: 2,
            self._add: 5,
            self._rerun: 3,
            self._submit: 3,
            self._delete: 1,
            self._copy: 1,
            self._edit_read_only: 1,
            self._restart: 1,
            self._run_all: 1,
            self._number: 1,
            self._learner.save: 1,
        }
        self._run_all()
        for name in WRITTEN if self._rng.random() < 0.7 else ():  # A good start, to spoil later.
            self._run(self._learner.write(name, WRITTEN[name][0]))
            self._submit(name)
        for habit in self._rng.choices([*habits], [*habits.values()], k=self._rng.randint(3, 14)):
            habit()
        return self._done

    def _note(self, verb, what=""):
        self._done.append(f"  {verb} {json.dumps(what)}")

    def _run(self, cell):
        self._note("run", cell["source"][:80])
        self._learner.run(cell, seconds=0.3 if ENDLESS in cell["source"] else 120)

    def _run_all(self):
        done = len(self._done)
        for cell in self._learner.cells:
            self._run(cell)
        self._done[done:] = ["  run all"]

    def _edit(self):
        name = self._rng.choice(["toll", *WRITTEN])
        is_endless = name == "toll" and self._rng.random() < 0.02
        cell = self._learner.write(name, ENDLESS if is_endless else self._rng.choice(WRITTEN[name]))
        self._note("write", cell["source"])
        return name, cell

    def _answer(self):
        name, cell = self._edit()
        self._run(cell)
        self._submit(name)

    def _submit(self, name=None):
        name = name or self._rng.choice([*WRITTEN])
        self._note(f"submit {name}", self._learner.submit(f"q_{name}")[:100])

    def _number(self):
        self._note("number", self._learner.submit("q_number", self._rng.choice([4, 5, "?"]))[:30])

    def _place(self, source, **more):
        at = self._rng.randrange(len(self._learner.cells))
        self._own.append(self._learner.add(source, self._learner.cells[at]))
        self._own[-1] |= more
        self._note(f"add below cell {at}", source)
        if self._rng.random() < 0.85:
            self._run(self._own[-1])

    def _add(self):
        self._place(self._rng.choice(EXTRA))

    def _copy(self):
        cell = self._learner.cell(f"# checkpoint: {self._rng.choice(['given', *WRITTEN])}\n")
        self._place(cell["source"], metadata=cell["metadata"])

    def _rerun(self):
        self._run(self._rng.choice(self._learner.cells))

    def _delete(self):
        if self._own:
            cell = self._own.pop(self._rng.randrange(len(self._own)))
            self._learner.cells.remove(cell)
            self._note("delete", cell["source"])

    def _edit_read_only(self):
        self._run(self._learner.write("given", self._rng.choice(EDITS)))

    def _restart(self):
        self._note("restart")
        self._learner.restart()
        self._run_all()


def _check_some(seeds):
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        course = Course(Path(folder))
        for seed in seeds:
            try:
                tally.update(course.check(seed))
            except AssertionError as error:
                tally["FAILED"] += 1
                print(error, flush=True)
    return tally


if __name__ == "__main__":
    count, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    seeds = range(first, first + count)
    with ProcessPoolExecutor(3) as pool:
        total = sum(pool.map(_check_some, [seeds[at::3] for at in range(3)]), Counter())
    print(f"{count} histories, by question: {dict(total.most_common())}")
    sys.exit(total["FAILED"] > 0)
