"""Significant figures."""

from decimal import ROUND_HALF_UP, Context, Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import score_one


def judged(key, typed, figures=3, **more):
    spec = {"kind": "number", "answer": key, "significant_figures": figures, "decimal": "."}
    return score_one(spec | more, typed)


@pytest.mark.parametrize(
    ("key", "typed", "points"),
    [
        (9.80665, "9.81", 1),
        (9.80665, "9.807", 0.5),
        (9.80665, "9.8", 0.5),
        (9.80665, "9.80", 0),
        (9.80665, "10", 0),
        (2.5, "2.50", 1),
        (2.5, "2.5", 0.5),
        (0.0012345, "0.00123", 1),
        (0.0012345, "1.23e-3", 1),
        (1502, "1500", 1),
        (1502, "1.50 × 10^3", 1),
        (1502, "1.5e3", 0.5),
        (0.000018, "K = 1.80×10^(-5)", 1),
        (0.000018, "1.80·10⁻⁵", 1),
        (2.675, "2.68", 1),
    ],
)
def test_the_value_and_its_figures(key, typed, points):
    assert judged(key, typed, figures_credit=0.5).points == points


def test_figures_are_counted_in_the_unit_that_was_typed():
    verdicts = [judged(1.4185, one, unit="s").passed for one in ("1420 ms", "1418.5 ms", "1.42 s")]
    assert verdicts == [True, False, True]


@given(st.integers(100_000, 999_999), st.integers(-12, 6), st.integers(1, 5))
def test_the_key_rounded_as_it_is_taught_is_right(digits, power, figures):
    key = Decimal(digits).scaleb(power)
    rounded = Context(figures, ROUND_HALF_UP).create_decimal(key)
    assert judged(float(key), f"{rounded:.{figures - 1}e}", figures).passed
    assert not judged(float(key), f"{rounded:.{figures}e}", figures).passed
