"""Generate a lesson, and a class whose grades are known beforehand. The benchmark uses it too."""

import json
import random
from dataclasses import dataclass

from handing_in import cell_with, filled, save
from support import code, question, write_lesson

import lessonrun
from lessonrun.authoring.release import learner_copy

SET_UP = """\
import pandas as pd

orders = pd.read_csv("../data/orders.csv")
VAT = 0.25"""


@dataclass(frozen=True)
class Exercise:
    name: str
    head: str
    cases: list
    """Each is worth a point, and the last is hidden."""
    bodies: dict
    """Each with the number of cases that it passes. The first is the solution."""

    def source(self, body):
        return f"{self.head}\n    {body}"

    @property
    def solved(self):
        solution = next(iter(self.bodies))
        return self.source(f"### BEGIN SOLUTION\n    {solution}\n    ### END SOLUTION")


EXERCISES = [
    Exercise(
        "gross",
        "def gross(net):",
        [("gross(8)", 10), ("gross(0)", 0), ("gross(-4036)", -5045)],
        {
            "return net * (1 + VAT)": 3,
            "tax = net * VAT\n    return net + tax": 3,
            "return abs(net) * (1 + VAT)": 2,
            "return net * VAT": 1,
            "print(net * (1 + VAT))": 0,
        },
    ),
    Exercise(
        "clip",
        "def clip(x, low, high):",
        [("clip(5, 0, 3)", 3), ("clip(2, 0, 3)", 2), ("clip(-7193, 0, 3)", 0)],
        {
            "return max(low, min(x, high))": 3,
            "return sorted([low, x, high])[1]": 3,
            "return min(x, high)": 2,
            "return x": 1,
            "return min(x, high": 0,
        },
    ),
    Exercise(
        "top_shop",
        "def top_shop(table):",
        [("top_shop(orders)", "south"), ("top_shop(orders.head(1))", "north")],
        {
            'return table.groupby("shop")["net"].sum().idxmax()': 2,
            'sums = table.groupby("shop").net.sum()\n    return sums.sort_values().index[-1]': 2,
            'return table.sort_values("net")["shop"].iloc[-1]': 1,
            'return table["shops"].max()': 0,
        },
    ),
]
FORMS = {"total": {"21": 1, "21,0": 1, "20": 0, "": 0}, "kind": {"Series": 1, "list": 0}}


def text(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def write_course(folder, total=21):
    """Returns the lesson's path."""
    (folder / "data").mkdir(parents=True, exist_ok=True)
    (folder / "data/orders.csv").write_text("shop,net\nnorth,9\nsouth,5\nsouth,7\n")
    cells = [text("# Orders"), code(SET_UP, None, "read-only")]
    for one in EXERCISES:
        cases = [
            {"run": run, "expect": value, "hidden": (run, value) == one.cases[-1]}
            for run, value in one.cases
        ]
        spec = {"kind": "code", "cell": one.name, "points": len(cases), "timeout": 3}
        cells += [text(f"Write `{one.name}`."), code(one.solved, one.name)]
        cells.append(question(f"q_{one.name}", spec | {"cases": cases}))
    cells.append(question("total", {"kind": "number", "answer": total}))
    cells.append(
        question("kind", {"kind": "choice", "options": ["Series", "list"], "answer": "Series"})
    )
    settings = {"files": ["../data/orders.csv"], "timeout": 3}
    return write_lesson(folder / "lessons/orders.ipynb", *cells, lessonrun=settings)


def _at(notebook, name):
    return notebook["cells"].index(cell_with(notebook, f"def {name}("))


def _stripped(notebook):
    for cell in notebook["cells"]:
        cell["metadata"] = {}
        lines = cell["source"].split("\n")
        cell["source"] = "\n".join(line for line in lines if not line.startswith("# checkpoint"))


def _copied(notebook):
    cells, at = notebook["cells"], _at(notebook, "clip")
    cells.insert(at + 1, dict(cells[at]))


def _split(notebook):
    cells, at = notebook["cells"], _at(notebook, "gross")
    head, _, body = cells[at]["source"].partition("):\n")
    cells[at : at + 1] = [cells[at] | {"source": head + "):"}, cells[at] | {"source": body}]


def _moved(notebook):
    notebook["cells"].append(notebook["cells"].pop(_at(notebook, "gross")))


def _deleted(notebook):
    del notebook["cells"][_at(notebook, "clip")]
    return {"q_clip": 0}


def _helped(notebook):
    notebook["cells"][_at(notebook, "gross")]["source"] = "def gross(net):\n    return taxed(net)"
    notebook["cells"].append(code("def taxed(x):\n    return x + x * VAT"))
    return {"q_gross": 3}


def _tampered(notebook):
    cell_with(notebook, "VAT = ")["source"] = SET_UP.replace("0.25", "0")


def _inserted(source):
    return lambda notebook: notebook["cells"].insert(_at(notebook, "clip"), code(source))


def _ruined(body):
    def damage(notebook):
        notebook["cells"][_at(notebook, "clip")]["source"] = body
        return {"q_clip": 0}

    return damage


EDITS = {
    "stripped": _stripped,
    "copied": _copied,
    "split": _split,
    "moved": _moved,
    "deleted": _deleted,
    "helped": _helped,
    "tampered": _tampered,
    "failing": _inserted("1 / 0"),
    "endless": _inserted("while True: pass"),
    "killing": _inserted("import os; os._exit(1)"),
    "killing answer": _ruined("def clip(x, low, high):\n    import os; os._exit(1)"),
}
MISHAPS = ("renamed", "resubmitted", "wrong-lesson", "missing", "unreadable")
DAMAGES = [*EDITS, *MISHAPS]


def choices(number):
    """What one learner writes. Each cell has a line of their own, so that no two are the same."""
    rng = random.Random(number)
    bodies = {one.name: rng.choice([*one.bodies]) for one in EXERCISES}
    sources = {one.name: f"{one.source(bodies[one.name])}\nseat = {number}" for one in EXERCISES}
    values = {name: rng.choice([*options]) for name, options in FORMS.items()}
    points = {f"q_{one.name}": one.bodies[bodies[one.name]] for one in EXERCISES}
    return sources, values, points | {name: FORMS[name][value] for name, value in values.items()}


def write_class(lesson, folder, size, damaged_every=10):
    """Returns each learner's points by question, or the status that leaves them blank."""
    released = learner_copy(lessonrun.load_lesson(lesson))
    intended = {}
    for number in range(size):
        learner, (sources, values, points) = f"s{number:04}", choices(number)
        notebook = filled(released, sources, [(name, {"value": v}) for name, v in values.items()])
        turn, rest = divmod(number, damaged_every)
        damage = None if rest else DAMAGES[turn % len(DAMAGES)]
        path = folder / "in" / f"{learner}.ipynb"
        if damage in EDITS:
            points |= EDITS[damage](notebook) or {}
        elif damage == "renamed":
            path = path.with_name(f"Homework 1 - {learner.upper()} FINAL.ipynb")
        elif damage == "resubmitted":
            save(path, filled(released, at="2027-02-01T12:00:00.000Z"))
            path = path.with_name(f"{learner} (1).ipynb")
        elif damage == "wrong-lesson":
            notebook["metadata"]["lessonrun"]["id"] = "another"
        save(path, notebook)
        if damage == "unreadable":
            path.write_text(json.dumps(notebook)[:500])
        elif damage == "missing":
            path.unlink()
        intended[learner] = damage if damage in MISHAPS[2:] else points
    (folder / "roster.csv").write_text("\n".join(["id", *intended]))
    return intended


def as_graded(rows):
    """The rows of grades.csv, in the shape that `write_class` gives."""
    return {
        learner: {name: round(float(row[name]), 3) for name in list(row)[4:]}
        if row["points"]
        else row["status"]
        for learner, row in rows.items()
    }
