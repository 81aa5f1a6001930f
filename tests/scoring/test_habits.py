"""Work that is plainly right gets its marks, and a doubt goes to a person with both outcomes."""

import json

import pytest
from classroom import text
from handing_in import cell_with
from support import cli, code, question, read_lines

import lessonrun

RIGHT = "def area(r):\n    return SCALE * r * r"
WRONG = "def area(r):\n    return r"
CASES = [{"run": "area(3)", "expect": 18}, {"run": "area(-71)", "expect": 10082, "hidden": True}]


def cells(cases=CASES, **settings):
    return [
        code("SCALE = 2\nsizes = [3, 1, 2]", "given", "read-only"),
        code(f"### BEGIN SOLUTION\n{RIGHT}\n### END SOLUTION", "area"),
        question("q", {"kind": "code", "cell": "area", "cases": cases, "points": 2, **settings}),
        code("import math", "later", "read-only"),
    ]


def hand_in(room, name, source, told=None, below=(), bottom=(), given=None, checked=None):
    """`told` is the verdict that the journal has for `checked`, or else for `source`."""
    attempts = [("q", {"code": f"# checkpoint: area\n{checked or source}"}, told)] if told else []
    notebook = room.notebook({"area": source} | ({"given": given} if given else {}), attempts)
    at = notebook["cells"].index(cell_with(notebook, "# checkpoint: area")) + 1
    notebook["cells"][at:at] = map(code, below)
    notebook["cells"] += map(code, bottom)
    return room.submit(name, notebook)


def outcomes(room, **options):
    """Each learner's points and status, after seeing that `score` gives the same."""
    room.grade(**options)
    for name, row in room.rows.items():
        result = lessonrun.score(room.lesson, room.inbox / f"{name}.ipynb")[-1]
        assert result.points == (float(row["q"]) if row["q"] else None), name
        assert result.needs_review == (row["status"] == "needs-review"), name
    return {name: (row["q"], row["status"]) for name, row in room.rows.items()}


def test_what_cannot_work_on_the_grader_does_not_cost_the_function_below_it(room):
    room.teach(*cells())
    for at, above in enumerate(
        [
            "r = float(input('Radius? '))\nprint(r * 2)",
            "%matplotlib qt\nimport matplotlib.pyplot as plt",
            "from google.colab import drive\ndrive.mount('/content/drive')",
            "import os\nos.chdir('C:/Users/me')",
            "%load_ext nothing_here",
            "if __name__ == '__main__':\n    name = input()",
        ]
    ):
        hand_in(room, f"s{at}", f"{above}\n{RIGHT}")
    assert set(outcomes(room).values()) == {("2", "graded")}
    assert "No module named 'google" in room.notes["s2"]


def test_an_ordinary_error_still_stops_the_cell(room):
    hand_in(room.teach(*cells()), "ash", f"1 / 0\n{RIGHT}")
    assert outcomes(room) == {"ash": ("0", "graded")}


def test_helpers_work_wherever_they_lie(room):
    room.teach(*cells())
    uses = "def area(r):\n    return {}".format
    module = "%%writefile shapes.py\ndef area(r):\n    return 2 * r * r"
    hand_in(room, "star", uses("floor(SCALE * r * r)"), bottom=["from math import *"])
    hand_in(room, "lent", uses("math.prod([SCALE, r, r])"))
    hand_in(room, "module", "from shapes import area", bottom=[module])
    hand_in(room, "wrapped", f"import shapes\n{uses('shapes.area(r)')}", bottom=[module])
    for name, line in {"added": "from math import prod", "starred": "from math import *"}.items():
        given = f"{line}\nSCALE = 2\nsizes = [3, 1, 2]"
        hand_in(room, name, uses("prod([SCALE, r, r])"), given=given)
    assert set(outcomes(room).values()) == {("2", "graded")}


def test_an_older_try_below_the_right_one(room):
    room.teach(*cells())
    hand_in(room, "checked", RIGHT, "correct", below=[WRONG])
    hand_in(room, "copied", RIGHT, "correct", bottom=[f"# checkpoint: area\n{WRONG}"])
    hand_in(room, "unchecked", RIGHT, below=[WRONG])
    hand_in(room, "newer", WRONG, below=[RIGHT])
    assert outcomes(room) == dict.fromkeys(["checked", "copied", "newer"], ("2", "graded")) | {
        "unchecked": ("2", "needs-review")
    }


def test_a_correction_below_the_question(room):
    room.teach(*cells())
    nearly = "def area(r):\n    return 18"
    hand_in(room, "checked", nearly, "correct", bottom=[WRONG, RIGHT])
    hand_in(room, "unchecked", WRONG, bottom=[RIGHT])
    hand_in(room, "worse", RIGHT, bottom=[WRONG])
    hand_in(room, "no-better", WRONG, bottom=["for area in sizes: print(area)"])
    assert outcomes(room) == {
        **dict.fromkeys(["checked", "worse"], ("2", "graded")),
        "unchecked": ("2", "needs-review"),
        "no-better": ("0", "graded"),
    }


def test_scratch_work_that_redefines_the_lessons_data(room):
    room.teach(*cells())
    hand_in(room, "checked", RIGHT, "correct", below=["SCALE = 5; area(1)"])
    hand_in(room, "unchecked", RIGHT, below=["SCALE = 5\narea(1)"])
    assert outcomes(room) == {"checked": ("2", "graded"), "unchecked": ("2", "needs-review")}


def test_scratch_work_above_the_answer_that_changes_the_lessons_data(room):
    room.teach(*cells([{"run": "area(sizes[0])", "expect": 18}]))
    scratch = ["SCALE = 7", "sizes.sort()", "sizes[0] += 1", "del sizes[0]", "print(sizes[0] == 1)"]
    for at, source in enumerate(scratch):
        notebook = room.notebook({"area": RIGHT})
        place = notebook["cells"].index(cell_with(notebook, "# checkpoint: area"))
        notebook["cells"].insert(place, code(source))
        room.submit(f"s{at}", notebook)
    assert list(outcomes(room).values()) == [*[("2", "needs-review")] * 4, ("2", "graded")]


def test_an_import_in_another_cell_does_not_answer_for_the_learner(room):
    solved = "### BEGIN SOLUTION\ndef area(r):\n    return r**0.5\n### END SOLUTION"
    spec = {"kind": "code", "cell": "area", "cases": [{"run": "sqrt(9)", "expect": 3}]}
    room.teach(cells()[0], code(solved.replace("area", "sqrt"), "area"), question("q", spec))
    right, wrong, misspelt = "sqrt = lambda x: x**0.5", "sqrt = abs", "sqtr = abs"
    hand_in(room, "own", "from math import sqrt")
    hand_in(room, "harmless", right, below=["from math import *"])
    hand_in(room, "later", misspelt, bottom=["from math import *"])
    hand_in(room, "later-named", misspelt, bottom=["from math import sqrt\nsqrt(4)"])
    hand_in(room, "replaced", wrong, below=["from math import sqrt; sqrt(4)"])
    hand_in(room, "starred", misspelt, below=["from math import *"])
    hand_in(room, "above", misspelt, given="from math import *\nSCALE = 2\nsizes = [3, 1, 2]")
    assert outcomes(room) == {
        **dict.fromkeys(["own", "harmless"], ("1", "graded")),
        **dict.fromkeys(["later", "later-named"], ("0", "graded")),
        **dict.fromkeys(["replaced", "starred", "above"], ("0", "needs-review")),
    }
    assert "With the import it earns 1 of 1" in room.notes["replaced"]


def test_a_star_import_lends_only_the_name_that_is_missing(room):
    seeded = code("import random\nrandom.seed(7)\nSCALE = 2", "given", "read-only")
    room.teach(seeded, *cells([{"run": "area(3) + random.randrange(99)"}])[1:])
    source = "def area(r):\n    return choice([SCALE]) * r * r if r > 9 else 18"
    hand_in(room, "ash", source, bottom=["from random import *"])
    assert outcomes(room) == {"ash": ("2", "graded")}


def test_a_script_that_ends_with_exit(room):
    hand_in(room.teach(*cells()), "ash", f"{RIGHT}\nexit()")
    assert outcomes(room) == {"ash": ("2", "graded")}


def test_going_back_to_code_that_failed_is_still_an_edit_after_a_pass(room):
    attempts = [("q", {"code": WRONG}, "wrong"), ("q", {"code": RIGHT}, "correct")]
    room.teach(*cells()).submit("ash", room.notebook({"area": WRONG}, attempts))
    assert outcomes(room) == {"ash": ("0", "needs-review")}


def test_a_grade_that_contradicts_the_journal_goes_to_review_and_earns_nothing_by_it(room):
    room.teach(*cells())
    hand_in(room, "deleted", "def area(r):\n    return gone(r)", "correct")
    hand_in(room, "forged", WRONG, "correct")
    hand_in(room, "edited", WRONG, "correct", checked=RIGHT)
    hand_in(room, "lucky", RIGHT, "wrong")
    hand_in(room, "knew", WRONG, "wrong")
    hand_in(room, "hidden", "def area(r):\n    return 18", "correct")
    hand_in(room, "mended", RIGHT, "wrong", checked=WRONG)
    assert outcomes(room) == {
        **dict.fromkeys(["deleted", "forged", "edited"], ("0", "needs-review")),
        "lucky": ("2", "needs-review"),
        "knew": ("0", "graded"),
        "hidden": ("1", "graded"),
        "mended": ("2", "graded"),
    }
    assert "It passed in their session. Run from the top, it earns 0 of 2." in room.notes["deleted"]
    assert "has changed since" in room.notes["edited"]


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ([{"run": "area(3)", "expect": 18}, {"run": "area(1)", "expect": 2}], "1"),
        ([{"run": "area(1)", "expect": 2}], "0"),
    ],
)
def test_a_changed_lesson_explains_a_lower_grade(room, cases, expected):
    hand_in(room.teach(*cells(CASES[:1])), "ash", "def area(r):\n    return 18", "correct")
    assert outcomes(room.teach(*cells(cases))) == {"ash": (expected, "graded")}


def test_a_corrected_key_explains_a_higher_grade(room):
    hand_in(room.teach(*cells([{"run": "area(3)", "expect": 81}])), "ash", RIGHT, "wrong")
    assert outcomes(room.teach(*cells())) == {"ash": ("2", "graded")}


def test_what_fails_for_want_of_an_edit_or_a_library_goes_to_review_without_a_journal(room):
    room.teach(*cells())
    hand_in(room, "edit", "def area(r):\n    return SCALE * r * r * 2", given="SCALE = 1")
    hand_in(room, "library", "import nothing_here as n\ndef area(r):\n    return n.area(r)")
    hand_in(room, "inside", "def area(r):\n    import nothing_here")
    hand_in(room, "unrelated", f"import nothing_here\n{WRONG}", given="SCALE = 1")
    assert outcomes(room) == {
        **dict.fromkeys(["edit", "library", "inside"], ("0", "needs-review")),
        "unrelated": ("0", "graded"),
    }
    assert "With their edit to a read-only cell it earns 2 of 2" in room.notes["edit"]


def test_a_cell_that_is_repeated_runs_each_time(room):
    spec = {"kind": "code", "cell": "got", "cases": [{"run": "got", "expect": [3, 1, 2, 0, 0]}]}
    room.teach(
        cells()[0],
        code("### BEGIN SOLUTION\ngot = sizes + [0, 0]\n### END SOLUTION", "got"),
        question("q", spec),
    )
    for name, own in {
        "twice": ["got.append(0)", "got.append(0)"],
        "reloaded": [
            "sizes.clear()",
            "# checkpoint: given\nSCALE = 2\nsizes = [3, 1, 2]",
            "got = sizes + [0, 0]",
        ],
    }.items():
        notebook = room.notebook({"got": "got = sizes"})
        at = notebook["cells"].index(cell_with(notebook, "# checkpoint: got")) + 1
        notebook["cells"][at:at] = map(code, own)
        room.submit(name, notebook)
    assert set(outcomes(room).values()) == {("1", "graded")}


def test_where_the_best_counts_guessing_earns_nothing_unseen(room):
    secret = [{"run": "area(3)", "expect": 18, "hidden": True}]
    attempts = [("q", {"code": source}, "correct") for source in (RIGHT, "area = lambda r: 18")]
    room.teach(*cells(secret), counts="best")
    room.submit("ash", answers=[("q", {"code": RIGHT}), ("q", {"code": WRONG})])
    assert outcomes(room) == {"ash": ("0", "graded")}
    room.teach(*cells(), counts="best").submit("ash", answers=attempts)
    assert outcomes(room) == {"ash": ("2", "needs-review")}


def test_the_best_attempt_is_not_lost_among_many_later_ones(room):
    room.teach(question("q", {"kind": "number", "answer": 4}), counts="best")
    room.submit("ash", answers=[("q", {"value": n}, "wrong") for n in range(4, 60)])
    assert outcomes(room) == {"ash": ("1", "graded")}


@pytest.mark.parametrize(
    ("source", "below", "is_answered"),
    [
        ("# Each call copies the list.", [], True),
        ("...  # It copies the list.", [], True),
        ("...  # Your code here", [code("# It copies the list.")], True),
        ("...  # Your code here", [text("It copies the list.")], True),
        ("...  # Your code here", [], False),
        ("...", [], False),
        ("", [], False),
    ],
)
def test_a_manual_answer_may_be_words(room, source, below, is_answered):
    solved = code("### BEGIN SOLUTION\nprint(1)\n### END SOLUTION", "why")
    notebook = room.teach(solved, question("q", {"kind": "manual", "cell": "why"})).notebook(
        {"why": source}
    )
    at = notebook["cells"].index(cell_with(notebook, "# checkpoint: why")) + 1
    notebook["cells"][at:at] = below
    room.submit("ash", notebook)
    room.grade()
    assert room.column("status") == {"ash": "needs-review" if is_answered else "graded"}


def test_housekeeping_under_a_text_box_is_no_answer(room):
    room.teach(question("q", {"kind": "manual"}))
    for name, source in {
        "tidy": "import lessonrun\nlessonrun.hand_in()",
        "wrote": "'Hard'",
    }.items():
        notebook = room.notebook()
        at = notebook["cells"].index(cell_with(notebook, "%%question q")) + 1
        notebook["cells"].insert(at, code(source))
        room.submit(name, notebook)
    room.grade()
    assert room.column("status") == {"tidy": "graded", "wrote": "needs-review"}


def test_damaged_entries_and_unknown_ids_are_named(room):
    number = {"kind": "number", "answer": 4}
    room.teach(question("q", number), question("old", number))
    notebook = room.notebook(
        answers=[("q", {"value": 5}), ("q", {"value": 4}), ("old", {"value": 4})]
    )
    room.submit("renamed", notebook)
    notebook["metadata"]["lessonrun"]["journal"][1]["answer"] = "mangled"
    room.submit("damaged", notebook)
    journal = room.inbox / "torn/.lessonrun/hw/journal.jsonl"
    room.submit("torn/hw.ipynb", journal=False)
    journal.parent.mkdir(parents=True)
    journal.write_text(json.dumps(notebook["metadata"]["lessonrun"]["journal"][0])[:-20] + "\n")

    room.teach(question("q", number), question("new", number)).grade()
    assert room.column("q") == {"damaged": "0", "renamed": "1", "torn": "0"}
    assert set(room.column("status").values()) == {"needs-review"}
    assert "no such question: 'old'" in room.notes["renamed"]
    assert all(
        "q: An entry of the journal is damaged" in room.notes[n] for n in ("damaged", "torn")
    )
    scored = read_lines(cli("score", room.lesson, room.inbox / "damaged.ipynb", "--json").stdout)
    assert [one["status"] for one in scored][:3] == ["wrong", "unreadable", "unreadable"]


def test_the_total_of_score_is_that_of_grade(room):
    number = {"kind": "number", "answer": 4}
    room.teach(question("once", number | {"attempts": 1}), question("best", number), counts="best")
    values = [("once", 5), ("once", 4), ("best", 4), ("best", 5)]
    room.inbox.mkdir()
    file = room.inbox / "ash.jsonl"
    file.write_text("\n".join(json.dumps({"checkpointId": q, "value": v}) for q, v in values))
    assert room.grade() == {"ash": "1"}
    assert "1 of 2 points" in cli("score", room.lesson, file).stdout
