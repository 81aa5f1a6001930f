import pytest
from rubrics import rubric
from support import score_one


@pytest.mark.parametrize(
    ("figure", "answer", "cited"),
    [
        (0.27, "It is 0.27.", True),
        (0.27, "It is 27%.", True),
        (0.27, "It is 27 per cent.", True),
        (0.27, "It is 0,27.", True),
        (0.27, "It is about a quarter.", True),
        (0.24, "It misses 1 in 4.", True),
        (0.24, "It is 23.7%.", True),
        (0.39, "It is thirty-nine percent.", True),
        (0.24, "It is 0.2.", False),
        (0.27, "It is 0.72.", False),
        (0.27, "We have 27 people.", False),
        (0.27, "Send a hundred people past it, and 27 are missed.", True),
        (0.27, "We are 100% sure of 27 people.", False),
        (0.27, "It is 27%, and we aim for 90%.", True),
        (80.2, "It is about 80.", True),
        (80.2, "It is 180.2.", False),
        (847, "We had 847M views.", True),
        (847, "We had 847,000,000 views.", True),
        (4800, "We had 4,800 of them.", True),
        (4800, "We had 4.8k of them.", True),
        (2, "It is in Section 2.", False),
        (7, "It is called Model-7.", False),
        ("5.6 s", "It was 5.6 seconds early.", True),
        ("6 s", "It was six seconds early.", True),
        ("6 s", "There were 6 people.", False),
        ("43 mph", "It did 43 miles per hour.", True),
        ("43 mph", "It did 69 km/h.", True),
        ("43 mph", "It did 43 km/h.", False),
    ],
)
def test_a_figure_is_checked_as_a_number(figure, answer, cited):
    assert score_one(rubric(figures=figure), answer).passed == cited


def test_one_figure_said_twice_is_one_figure():
    spec = rubric(figures=[0.27, 0.39], figures_needed=2)
    assert not score_one(spec, "It is 0.27, that is 27%.").passed
    assert score_one(spec, "It is 0.27, or else 39%.").passed
