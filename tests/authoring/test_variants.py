import json

import pytest
from classroom import text
from handing_in import cell_with, filled, grades_in, notes_in, save
from hypothesis import given
from hypothesis import strategies as st
from support import LESSONS, cli, code, lesson_of, question, read_json, write_lesson

import lessonrun
from lessonrun import LessonrunError
from lessonrun.lesson.variants import Variant

VARIANT = code("%%variant\nn: {between: [2, 9999]}\nfruit: [{name: figs}, {name: limes}]")
CELLS = [
    code("%load_ext lessonrun"),
    VARIANT,
    text("You have {{ n }} {{ fruit.name }}, and $\\frac{{a}}{b}$."),
    code("print(n + 1)", "next", "read-only"),
    question("twice", "kind: number\nprompt: Twice {{ n }}?\nanswer: {{ 2 * n }}"),
    question("after", {"kind": "number", "answer": {"from": "next"}}),
    code("### BEGIN SOLUTION\nthrice = 3 * n\n### END SOLUTION", "thrice"),
    question("coded", {"kind": "code", "cell": "thrice", "cases": [{"run": "thrice"}]}),
    question("pick", {"kind": "choice", "options": [*"abcdefgh"], "answer": "a", "shuffle": True}),
]


def answered(copy, n):
    answers = [("twice", {"value": 2 * n}), ("after", {"value": n + 1})]
    return filled(copy, {"thrice": f"thrice = {3 * n}"}, answers)


def test_release_and_grading_agree_and_a_borrowed_variant_gains_nothing(tmp_path):
    lesson = write_lesson(tmp_path / "lessons/fruit.ipynb", *CELLS)
    assert cli("check", "--update", lesson).returncode == 0
    names = ["ash", "elm", "fir", "oak", "yew"]
    (tmp_path / "roster.csv").write_text("\n".join(["id", *names, "bay"]))
    cli("release", lesson, "--roster", tmp_path / "roster.csv", "--out", tmp_path / "handout")
    cli("release", lesson, "--out", tmp_path / "handout/bay")
    paths = {name: tmp_path / f"handout/{name}/lessons/fruit.ipynb" for name in [*names, "bay"]}
    copies = {name: read_json(path) for name, path in paths.items()}
    n = {
        name: int(cell_with(copy, "You have")["source"].split()[2]) for name, copy in copies.items()
    }
    assert len(set(n.values())) == len(n)
    assert f"n = {n['ash']}\n" in cell_with(copies["ash"], "Your own values")["source"]
    assert "\\frac{{a}}{b}" in cell_with(copies["ash"], "You have")["source"]
    assert "between" not in json.dumps(copies["ash"])

    for name, other in (("ash", "elm"), ("elm", "ash")):
        tried = [{"checkpointId": "after", "value": n[one] + 1} for one in (name, other)]
        for source in (paths[name], lessonrun.load_lesson(lesson, learner=name.upper())):
            assert [result.passed for result in lessonrun.score(source, tried)] == [True, False]
    orders = [
        [
            lessonrun.load_lesson(path, learner=name).questions["pick"].spec.view()
            for path in (lesson, paths[name])
        ]
        for name in ("ash", "elm")
    ]
    assert orders[0][0] == orders[0][1] != orders[1][0] == orders[1][1]

    unstamped = answered(copies["yew"], n["bay"])
    unstamped["metadata"]["lessonrun"] |= {"learner": None, "variant": None}
    unstamped["cells"].remove(cell_with(unstamped, "Your own values"))
    for name, notebook in {
        "ash": answered(copies["ash"], n["ash"]),
        "elm": answered(copies["elm"], n["elm"]),
        "fir": answered(copies["fir"], n["ash"]),
        "oak": answered(copies["ash"], n["ash"]),
        "yew": unstamped,
        "bay": answered(copies["bay"], n["bay"]),
    }.items():
        save(tmp_path / f"in/{name}.ipynb", notebook)
    assert all(result.passed for result in lessonrun.score(lesson, tmp_path / "in/elm.ipynb"))
    cli("grade", lesson, tmp_path / "in", "--out", tmp_path / "out")
    points = {name: row["points"] for name, row in grades_in(tmp_path / "out").items()}
    assert points == {"ash": "3", "elm": "3", "bay": "3", "fir": "0", "oak": "0", "yew": "0"}
    assert "the copy of 'ash'" in notes_in(tmp_path / "out")["oak"]
    again = cli("grade", lesson, tmp_path / "in", "--out", tmp_path / "out").stdout
    assert "0 executed" in again


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (
            question(
                "q", "kind: number\nprompt: Well?\nanswer: {{ n }}\nsamples: {right: [COMMON]}"
            ),
            "should pass",
        ),
        (code("assert n == COMMON"), "AssertionError"),
        (
            question("q", "kind: number\nprompt: Well?\nanswer: {{ 1 / (n == COMMON) }}"),
            "division by zero",
        ),
    ],
)
def test_check_tries_other_variants(tmp_path, cell, cause):
    path = write_lesson(tmp_path / "v.ipynb", VARIANT)
    common = str(lessonrun.load_lesson(path).variant.values["n"])
    write_lesson(path, VARIANT, cell | {"source": cell["source"].replace("COMMON", common)})
    done = cli("check", path)
    assert done.returncode == 1
    assert all(part in done.stdout for part in ("(variants): failed", "--learner learner-1", cause))


@given(st.text(), st.integers(-50, 50), st.integers(1, 20), st.sampled_from([1, 5, 0.1, 0.25]))
def test_a_drawn_number_is_on_its_grid(learner, least, steps, step):
    most = round(least + steps * step, 2)
    declared = f"x: {{between: [{least}, {most}], step: {step}}}"
    value = Variant.draw(declared, "lesson", learner).values["x"]
    assert value in [round(least + n * step, 2) for n in range(steps + 1)]
    assert Variant.draw(f"new: [1, 2]\n{declared}", "lesson", learner).values["x"] == value


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([VARIANT, text("a\n{{ m }}")], "cell 2: line 2: {{ m }}: unknown name 'm'"),
        ([VARIANT, VARIANT], "one %%variant cell"),
        ([code("%%variant\nn: 4")], "give a list to pick from"),
        ([code("%%variant\nn: {between: [4, 2]}")], "at least one `step` above"),
        ([code("%%variant\nmy n: [1]")], "cannot be the name"),
    ],
)
def test_mistakes(cells, cause):
    with pytest.raises(LessonrunError) as caught:
        lesson_of(*cells)
    assert cause in str(caught.value)


def test_pandas_basics_gives_two_learners_different_bills():
    lessons = [lessonrun.load_lesson(LESSONS / "pandas-basics.ipynb", learner=x) for x in "ab"]
    bills = [
        v["cakes"] * v["cake_price"] * (100 - v["percent_off"]) / 100
        for v in (x.variant.values for x in lessons)
    ]
    answers = [{"checkpointId": "cafe_bill", "value": bill} for bill in bills]
    verdicts = [[result.passed for result in lessonrun.score(x, answers)] for x in lessons]
    assert verdicts == [[True, False], [False, True]]
