"""Code that asks with `input()`, and tests that give a mark."""

import pytest
from support import cli, code, question, said

import lessonrun

ASKS = "### BEGIN SOLUTION\nname = input('Name? ')\nprint('Hello,', name)\n### END SOLUTION"
ADDS = """
    def add():
        ### BEGIN SOLUTION
        return int(input()) + int(input())
        ### END SOLUTION
"""


def scored(room, source):
    (result,) = lessonrun.score(room.lesson, [{"checkpointId": "q", "code": source}], sandbox=False)
    return result


def test_a_function_reads_the_lines_of_its_case(room):
    cases = [{"run": "add()", "input": [2, 3], "expect": 5}, {"run": "add()", "input": [7, -7]}]
    room.teach(code(ADDS, "add"), question("q", {"kind": "code", "cell": "add", "cases": cases}))
    assert scored(room, "def add(): return sum(int(input('n: ')) for _ in 'ab')").passed
    assert scored(room, "def add(): return 5").points == 0.5
    assert "input" in said(scored(room, "def add(): return input() + input() + input()"))


@pytest.mark.parametrize(
    ("source", "points"),
    [
        ("print('Hello, ' + input('Who are you? '))", 1),
        ("input()\nprint('Hello, Ada')", 0.5),
        ("print('Hello,', input())\ninput('Press Enter to quit')", 1),
        ("print('Hello')", 0),
    ],
)
def test_a_case_with_only_input_runs_the_cell(room, source, points):
    cases = [{"input": "Ada", "prints": "Hello, Ada"}, {"input": "007", "hidden": True}]
    room.teach(code(ASKS, "hi"), question("q", {"kind": "code", "cell": "hi", "cases": cases}))
    assert scored(room, source).points == points


def test_prompts_that_are_printed_go_to_a_person(room):
    cases = [{"input": "Ada", "prints": "Hello, Ada"}]
    room.teach(code(ASKS, "hi"), question("q", {"kind": "code", "cell": "hi", "cases": cases}))
    assert scored(room, "print('Name?')\nprint('Hello,', input())").needs_review
    assert not scored(room, "print('Name?')\nprint('Bye,', input())").needs_review


def test_such_a_lesson_is_checked_released_and_published(room):
    cases = [{"input": "Ada", "prints": "Hello, Ada"}]
    room.teach(code(ASKS, "hi"), question("q", {"kind": "code", "cell": "hi", "cases": cases}))
    for command in (
        ["check", "--update", "--strict"],
        ["release", "--out", room.folder / "handout"],
        ["publish", "--out", room.folder / "page.html"],
    ):
        done = cli(*command, room.lesson)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("value", "points"), [(0, 0), (3, 1.5), (4, 2)])
def test_a_case_may_give_a_mark(room, value, points):
    spec = {"kind": "code", "cell": "x", "points": 2, "cases": [{"assert": "x", "out_of": 4}]}
    room.teach(code("### BEGIN SOLUTION\nx = 4\n### END SOLUTION", "x"), question("q", spec))
    assert scored(room, f"x = {value}").points == points
