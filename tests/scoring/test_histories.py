"""A quick sample of made-up learners. `python tests/histories.py 1000` plays more."""

import pytest
from histories import Course


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return Course(tmp_path_factory.mktemp("histories"))


@pytest.mark.parametrize("seed", range(12))
def test_every_way_of_scoring_agrees_with_the_others_and_with_the_forms(course, seed):
    assert len(course.check(seed)) == 4
