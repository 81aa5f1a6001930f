from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import said, score_one

from lessonrun.numbers.parse import UnreadableNumber, read_number


def status(value, answer, **settings):
    return score_one({"kind": "number", "answer": answer, **settings}, value).status


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("1.250,5", "1250.5"),
        ("1,250.5", "1250.5"),
        ("1 250,5", "1250.5"),
        ("1\u202f250", "1250"),
        ("1'250.50", "1250.5"),
        ("1,250,000", "1250000"),
        ("1.250.000", "1250000"),
        ("12,34,567", "1234567"),
        ("12,5", "12.5"),
        ("0,111", "0.111"),
        (".5", "0.5"),
        ("12.", "12"),
        ("−3", "-3"),
        ("-€3", "-3"),
        ("€-3", "-3"),
        ("1.2e3", "1200"),
        ("1.2 × 10³", "1200"),
        ("5 x 10^-2", "0.05"),
        ("3/4", "0.75"),
        ("½", "0.5"),
        ("about 7", "7"),
        ("≈ 7", "7"),
        ("Three", "3"),
        ("１２", "12"),
        ("١٢", "12"),
    ],
)
def test_numbers_as_people_type_them(typed, value):
    assert read_number(typed).value == Decimal(value)


@pytest.mark.parametrize(
    "typed",
    [
        "1,250",
        "not 1250",
        "<1250",
        "12 or 13",
        "10-12",
        "1.2.3",
        "1,23,4",
        "1/0",
        "1½",
        "--3",
        "NaN",
        "9" * 999,
    ],
)
def test_what_is_not_one_clear_number(typed):
    assert status(typed, 1250) == "unreadable"


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from([",.", ".,", " ,", "'."]))
def test_every_convention_reads_back(number, marks):
    typed = f"{number:,.2f}".translate(str.maketrans(",.", marks))
    assert read_number(typed).value == number


@given(st.text("0123456789.,-+e/%€ mk'x^²", max_size=12) | st.text(max_size=8))
def test_any_text_is_read_or_refused(typed):
    try:
        assert read_number(typed).value.is_finite()
    except UnreadableNumber:
        assert status(typed, 1) in ("unreadable", "unanswered")
    assert status(typed, 1, unit="km") != "broken"


@pytest.mark.parametrize(
    ("value", "answer", "settings", "expected"),
    [
        (12.55, 12.5, {"tolerance": 0.05}, "correct"),
        (12.56, 12.5, {"tolerance": 0.05}, "wrong"),
        (102, 100, {"tolerance": "2%"}, "correct"),
        (103, 100, {"tolerance": "2%"}, "wrong"),
        (0.1 + 0.2, 0.3, {}, "correct"),
        (0, 0, {}, "correct"),
        (True, 1, {}, "unreadable"),
        (10**400, 1, {}, "unreadable"),
        ("€336m", 336, {"unit": "€m"}, "correct"),
        ("336 million euros", 336, {"unit": "€m"}, "correct"),
        ("EUR 0.336bn", 336, {"unit": "€m"}, "correct"),
        ("€336,000,000", 336, {"unit": "€m"}, "correct"),
        ("336k", 336, {"unit": "€m"}, "wrong"),
        ("$336m", 336, {"unit": "€m"}, "unreadable"),
        ("336%", 336, {"unit": "€m"}, "unreadable"),
        ("24%", 0.24, {}, "correct"),
        ("24 per cent", 24, {"unit": "%"}, "correct"),
        ("24%", 24, {"prompt": "What percentage is missed?"}, "correct"),
        ("24%", 24, {"prompt": "How many are missed?"}, "unreadable"),
        ("3 boxes", 3, {"prompt": "How many boxes?"}, "correct"),
        ("3 dozen", 3, {"prompt": "How many boxes?"}, "unreadable"),
        ("5600 ms", 5.6, {"unit": "s"}, "correct"),
        ("5.6 seconds", 5.6, {"unit": "s"}, "correct"),
        ("1.5 km", 1500, {"unit": "m"}, "correct"),
        ("1500m", 1500, {"unit": "m"}, "correct"),
        ("9.8 m/s²", 9.8, {"unit": "m/s^2"}, "correct"),
        ("5.6 kg", 5.6, {"unit": "s"}, "unreadable"),
        ("3.142", 3.142, {}, "correct"),
        ("1.250", 1250, {}, "unreadable"),
        ("1.250", 1250, {"decimal": ","}, "correct"),
        ("1,250", 1250, {"decimal": "."}, "correct"),
    ],
)
def test_verdicts(value, answer, settings, expected):
    assert status(value, answer, **settings) == expected


def test_an_ambiguous_number_gives_both_readings_and_costs_no_attempt():
    result = score_one({"kind": "number", "answer": 7}, "1,250")
    assert "1250 or 1.25" in said(result)
    assert result.attempt == 0


def test_a_common_mistake_gets_its_own_feedback_and_the_key_stays_hidden():
    mistakes = [{"value": 36, "feedback": "That is the increase.", "credit": 0.5}]
    spec = {"kind": "number", "answer": 336, "points": 2, "mistakes": mistakes}
    result = score_one(spec, "36")
    assert (result.status, result.points, result.passed) == ("partial", 1, False)
    assert "increase" in said(result)
    assert "336" not in said(result) + said(score_one(spec, 1))


@pytest.mark.parametrize(
    ("unit", "typed", "status"),
    [
        *(("mol/L", f"7.5 {unit}", "correct") for unit in ("mol L-1", "mol·L⁻¹", "mol dm^-3")),
        ("m/s^2", "750 cm s-2", "correct"),
        ("mol/L", "7.5 mol L-2", "unreadable"),
        ("mol/L", "7.5 mol/L-8.5", "unreadable"),
        ("°C", "7.5 C", "correct"),
        ("°C", "280.65 K", "correct"),
        *(("Δ°C", typed, "correct") for typed in ("7.5 K", "7.5 °C", "13.5 °F", "7.5 degrees")),
        ("Δ°C", "280.65 K", "wrong"),
    ],
)
def test_units_as_scientists_write_them(unit, typed, status):
    assert score_one({"kind": "number", "answer": 7.5, "unit": unit}, typed).status == status
