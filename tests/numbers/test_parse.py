"""Typed text gives exactly its number, or a refusal."""

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessonrun.numbers.parse import UnreadableNumber, read_number, show

ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"


def spell(number):
    for size, name in ((10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            count, rest = divmod(number, size)
            tail = f" {'and ' * (rest < 100)}{spell(rest)}" if rest else ""
            return f"{spell(count)} {name}{tail}"
    if number < 20:
        return ONES.split()[number]
    return TENS.split()[number // 10 - 2] + (f"-{spell(number % 10)}" if number % 10 else "")


@given(st.integers(-(10**200), 10**200), st.sampled_from(["", ",", " ", "_", "'"]))
def test_an_integer_of_any_length_reads_back(number, gap):
    typed = read_number(f"{number:,}".replace(",", gap), ".")
    assert typed.exact == number
    assert show(typed.value) == str(number)


@given(st.integers(0, 10**60), st.integers(0, 60), st.integers(-200, 200))
def test_a_decimal_keeps_every_digit(digits, places, exponent):
    text = f"{Decimal(f'{digits}e-{places}'):f}e{exponent}"
    assert read_number(text, ".").exact == digits * Fraction(10) ** (exponent - places)


@given(st.integers(-(10**40), 10**40), st.integers(1, 10**40))
def test_a_fraction_is_exact(top, bottom):
    assert read_number(f"{top}/{bottom}").exact == Fraction(top, bottom)


@given(st.integers(0, 10**9 - 1))
def test_words_read_back(number):
    typed = read_number(spell(number))
    assert typed.value * {"": 1, "thousand": 1000, "million": 10**6}[typed.unit] == number


@given(st.text("0123456789.,-+e/ x^*!²½₂", max_size=14))
def test_no_digit_is_left_over(text):
    with suppress(UnreadableNumber):
        assert not read_number(text).unit[:1].isdigit()


@pytest.mark.parametrize(
    "text",
    [
        *("3^2", "3**40", "10^4", "4!", "2 3/4", "2 100/400", "110₂", "3e²", "½5", "1/1.000"),
        *("one twenty", "twenty twenty", "thirty twelve", "one hundred zero", "7" * 100_000),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_refused(text):
    with pytest.raises(UnreadableNumber):
        read_number(text)
