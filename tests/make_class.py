"""Write the synthetic class in submissions/. Run it again after a change to pandas-basics."""

import json
import sys
from pathlib import Path

from handing_in import cell_with, filled

from lessonrun import load_lesson
from lessonrun.authoring.release import learner_copy
from lessonrun.authoring.wheel import zipped
from lessonrun.files import write_atomic

ROOT = Path(__file__).parents[1]
GUARD = "    if not 0 <= percent <= 100:\n        raise ValueError(percent)\n"
DISCOUNT = "def discounted(price, percent):\n{}    return price - {}"
REVENUE = (
    'def with_revenue(table):\n{}    table["revenue"] = table.units * table.price\n    return table'
)
PLOT = (
    "def plot_revenue(table):\n"
    '    totals = with_revenue(table.copy()).groupby("product")["revenue"].sum()\n'
    '    totals{}.plot.bar(ylabel="Euros")'
)
RIGHT = {
    "discounted": DISCOUNT.format(GUARD, "price * percent / 100"),
    "with_revenue": REVENUE.format("    table = table.copy()\n"),
    "plot_revenue": PLOT.format(".sort_values(ascending=False)"),
}
SLIPS = {
    "unguarded": {"discounted": DISCOUNT.format("", "price * percent / 100")},
    "subtracts": {"discounted": DISCOUNT.format(GUARD, "percent")},
    "in place": {"with_revenue": REVENUE.format("")},
    "unsorted": {"plot_revenue": PLOT.format("")},
    "crashes": {"discounted": "import os\nos._exit(1)"},
}
CLASS = {
    "alder": ([], "The original table stays intact for the other cells that use it."),
    "birch": (["unsorted"], "So nobody gets a surprise column in their data."),
    "cedar": (["in place", "full price"], "A copy is faster."),
    "elm": (["unguarded", "retry"], "so nobody gets a surprise column in their data"),
    "fir": (["subtracts", "unsorted", "in place", "full price", "units"], "A copy is faster"),
    "hazel": (["stripped"], "It avoids side effects on the caller's table."),
    "larch": (
        ["crashes", "retry", "units"],
        "Mutating an argument can bite you later in the notebook.",
    ),
    "maple": (["cut off"], ""),
    "oak": (["units", "late"], "You might want the old data back, and it would be gone."),
}


def submission(learner, slips, reason):
    lesson = load_lesson(ROOT / "lessons/pandas-basics.ipynb", learner=learner)
    values = lesson.variant.values
    bill = values["cakes"] * values["cake_price"]
    bill *= 1 if "full price" in slips else 1 - values["percent_off"] / 100
    retries = [("one_column", {"value": "A Python list"}, "wrong"), ("which_rows", "hint")]
    answers = [
        *(retries if "retry" in slips else []),
        ("one_column", {"value": "A Series"}),
        ("cafe_bill", {"value": f"{bill:.2f}"}),
        ("which_rows", {"value": ["mask"] if "in place" in slips else ["mask", "query"]}),
        ("why_copy", {"answer": reason}),
        ("best_earner", {"value": "croissant" if "units" in slips else "bread"}),
    ]
    code = RIGHT | {name: text for slip in slips for name, text in SLIPS.get(slip, {}).items()}
    notebook = filled(learner_copy(lesson), code, answers)
    if "stripped" in slips:
        cell_with(notebook, "def with_revenue")["source"] = code["with_revenue"]
        notebook["cells"] = [cell | {"metadata": {}} for cell in notebook["cells"]]
    return notebook


def write_class(folder):
    """As Canvas would pack it."""
    files = {}
    for at, (learner, (slips, reason)) in enumerate(CLASS.items()):
        late = "LATE_" if "late" in slips else ""
        name = f"{learner}_{late}{101 + at}_{9001 + at}_pandas-basics-hand-in.ipynb"
        content = json.dumps(submission(learner, slips, reason), indent=1).encode()
        files[name] = content[:2000] if "cut off" in slips else content
    write_atomic(folder / "pandas-basics.zip", zipped(files))
    rows = [
        f"{name},{name}@example.org,{101 + at},{'yes' * (name == 'yew')}"
        for at, name in enumerate([*CLASS, "willow", "yew"])
    ]
    (folder / "roster.csv").write_text("\n".join(["username,email,canvas id,excused", *rows, ""]))


if __name__ == "__main__":
    write_class(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "submissions")
