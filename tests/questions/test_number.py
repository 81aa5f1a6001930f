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


@pytest.mark.parametrize(
    ("prompt", "answer", "typed", "expected"),
    [
        ("What percentage fails?", 0.8, "0.8%", "correct"),
        ("What percentage fails?", 0.8, "8‰", "correct"),
        ("What percentage fails?", 0.8, "80%", "unreadable"),
        ("What percentage fails?", 0.8, "3%", "wrong"),
        ("What percentage fails?", 12, "12 pp", "unreadable"),
        ("What is the chance, in %?", 0.8, "0.8%", "correct"),
        ("By how many percentage points?", 4, "4 percentage points", "correct"),
        ("By how many percentage points?", 4, "4%", "unreadable"),
        ("30% are red. What is the probability of blue?", 0.7, "70%", "correct"),
        ("30% are red. What is the probability of blue?", 0.7, "0.7%", "unreadable"),
        ("The percentage of red is 30. What is the chance of blue?", 0.7, "0.7%", "unreadable"),
        ("Give a fraction or a percentage.", 0.7, "70%", "correct"),
        ("A fee of 1.6% is halved. What is it now?", 0.8, "80%", "unreadable"),
        ("What is 10% of 70?", 7, "7%", "unreadable"),
        ("It gains 10% twice. What is the growth?", 21, "21%", "correct"),
        ("How many, in thousands?", 4000, "4 thousand", "unreadable"),
        ("How many, in thousands?", 4000, "4 million", "correct"),
        ("Sales of €30m double. What do they reach?", 60, "€60m", "correct"),
        ("Sales of €30m double. What do they reach?", 60, "$60m", "unreadable"),
        ("Choose k.", 4, "4k", "unreadable"),
        ("A 2 m pole doubles. How many metres is it?", 4, "4 m", "correct"),
        ("Name one.", 40, "forty one", "wrong"),
        ("Name one.", 41, "forty-one", "correct"),
        ("Name one.", 1, "one hundred", "wrong"),
        ("A thousand or a million?", 3000, "3 thousand million", "unreadable"),
        ("How many minutes are in 3 hours?", 180, "180 Minutes", "correct"),
        ("How many minutes are in 3 hours?", 180, "180 min", "correct"),
        ("How many minutes are in 3 hours?", 180, "180 hours", "unreadable"),
        ("How many legs do 2 cats have?", 8, "8 cats", "unreadable"),
        ("How many times does it run?", 6, "6 times", "correct"),
        ("How many more pears has Ann?", 6, "6 more pears", "correct"),
        ("Count the false positives.", 6, "6 false positives", "correct"),
        ("They score 2 points, then 4. What is the total?", 6, "6 points", "correct"),
        ("What is the profit or loss?", 6, "6 loss", "unreadable"),
        ("How fast, in miles per hour?", 6, "6 miles per hour", "correct"),
        ("How fast, in GB/s?", 6, "6 Gb/s", "unreadable"),
    ],
)
def test_without_a_unit_the_prompt_says_what_the_key_counts(prompt, answer, typed, expected):
    assert status(typed, answer, prompt=prompt) == expected


@pytest.mark.parametrize(
    "words", ["less", "not", "squared", "times", "dozen", "thirds", "half", "and more", "pi"]
)
def test_a_word_that_changes_the_number_is_not_excused_by_the_prompt(words):
    assert status(f"6 {words}", 6, prompt=f"It is 2 {words}. Give the total.") == "unreadable"


@pytest.mark.parametrize(
    ("unit", "typed", "expected"),
    [
        ("N", "4000 mN", "correct"),
        ("mN", "4 MN", "wrong"),
        ("kg", "4 kg kg", "unreadable"),
        ("mm", "4 mil", "unreadable"),
        ("€", "€4 euros", "correct"),
        ("%", "400%", "wrong"),
        ("%", "400 basis points", "correct"),
        ("%", "4 degrees", "unreadable"),
        ("%", "0.04 turns", "unreadable"),
        ("ppm", "4 mg/kg", "correct"),
        ("mg/kg", "4 ppm", "correct"),
        ("km/h", "4%", "unreadable"),
        ("per thousand", "4000", "wrong"),
    ],
)
def test_every_word_of_a_unit_is_read(unit, typed, expected):
    assert status(typed, 4, unit=unit) == expected


def test_a_rise_in_degrees_is_not_called_wrong_for_want_of_a_delta():
    assert status("4 °C", 4, unit="K", prompt="What is the rise?") == "unreadable"


def test_a_listed_mistake_is_not_taken_for_the_key_written_in_full():
    mistakes = [{"value": 4000, "feedback": "That is in euros."}]
    assert status("4000", 4, unit="€k") == "correct"
    assert status("4000", 4, unit="€k", mistakes=mistakes) == "wrong"
