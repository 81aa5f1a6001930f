from decimal import Decimal

import pytest
from rubrics import rubric
from support import score_one

from lessonrun.prose.reading.offers import read_offer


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


@pytest.mark.parametrize(
    ("said", "offer"),
    [
        ("It is €2.9m a year.", "2.9"),
        ("Say 2,9 million euros.", "2.9"),
        ("EUR 2,900,000 it is.", "2.9"),
        ("Shall we say 2.8?", "2.8"),
        ("I can move from €3.2m to €3m.", "3"),
        ("It is €3m; I will not go to €2m.", "3"),
        ("It is €10m.", "10"),
        ("It is €4m, and our rival charges €3m.", "4"),
        ("€3m, down from €4m.", "3"),
        ("It is €3.6m, but for three years I could do €3.1m.", "3.1"),
        ("I cannot go below €2.8m.", "2.8"),
        ("I will not go as low as €2.8m.", None),
        ("Sign for 3 years.", None),
        ("We reach 1.2 million fans, worth €10.3 each.", None),
        ("We earn €800m, and engagement is 80.2.", None),
        ("I can take 3% off.", None),
        ("It is $3m.", None),
    ],
)
def test_offers_are_told_from_other_numbers(said, offer):
    assert read_offer(said, "€m", Decimal("2.9")) == (offer and Decimal(offer))
