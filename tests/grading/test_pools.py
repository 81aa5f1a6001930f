"""Pools of questions, and extra credit."""

import json

import pytest
from classroom import text
from support import cli, lesson_of, question

import lessonrun
from lessonrun import LessonrunError

LEARNERS = ("ash", "birch", "cedar", "elm", "fir", "oak")


def asked(number, **more):
    return question(f"q{number}", {"kind": "number", "answer": number, "pool": "sums"} | more)


def test_each_learner_is_marked_on_what_they_drew(room):
    aside = text("For the third alone.") | {"metadata": {"tags": ["with:q3"]}}
    room.teach(asked(1, pool={"name": "sums", "draw": 2}), asked(2), aside, asked(3), asked(4))
    assert cli("check", "--strict", room.lesson).returncode == 0
    hands = set()
    for learner in LEARNERS:
        drawn = tuple(lessonrun.load_lesson(room.lesson, learner=learner).questions)
        everything = [(f"q{n}", {"value": n}) for n in range(1, 5)]
        copy = room.notebook(answers=everything, learner=learner)
        cells = json.dumps(copy["cells"])
        assert (cells.count("%%question"), "third alone" in cells) == (2, "q3" in drawn)
        room.submit(learner, copy)
        hands.add(drawn)
    assert len(hands) > 2
    assert set(room.grade().values()) == set(room.column("max_points").values()) == {"2"}
    assert set(room.column("status").values()) == {"graded"}
    assert cli("report", room.out).returncode == 0


def test_check_tries_the_questions_that_the_common_copy_lacks(room):
    room.teach(*(asked(n, samples={"right": [0]}) for n in range(1, 5)))
    assert cli("check", room.lesson).stdout.count("should pass") >= 4


@pytest.mark.parametrize(
    ("second", "cause"),
    [({"points": 2}, "differ in `points`"), ({"pool": {"name": "sums", "draw": 3}}, "draws 3")],
)
def test_an_unfair_pool_is_refused(second, cause):
    with pytest.raises(LessonrunError, match=cause):
        lesson_of(asked(1), asked(2, **second))


def test_extra_credit_adds_to_the_points_and_not_to_the_maximum(room):
    room.teach(asked(1, pool=None, points=4), asked(2, pool=None, extra_credit=True))
    room.submit("ash", answers=[("q1", {"value": 1}), ("q2", {"value": 2})])
    room.submit("elm", answers=[("q1", {"value": 1})])
    assert room.grade() == {"ash": "5", "elm": "4"}
    assert set(room.column("max_points").values()) == {"4"}
