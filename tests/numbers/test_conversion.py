"""Units convert exactly, by their case, or not at all."""

from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessonrun.numbers.conversion import find_conversion
from lessonrun.numbers.units import convert


@pytest.mark.parametrize(
    ("source", "target", "one_is"),
    [
        ("Gb/s", "GB/s", "1/8"),
        ("gbps", "Mb/s", "1000"),
        ("KiB", "kB", "1.024"),
        ("KB", "kB", "1"),
        ("mWh", "MWh", "1e-9"),
        ("Mm", "mm", "1e9"),
        ("Mg/L", "mg/L", "1e9"),
        ("KG", "g", "1000"),
        ("Km", "mile", "15625/25146"),
        ("Minutes", "s", "60"),
        ("KM/H", "m/s", "5/18"),
        ("m m", "cm^2", "10000"),
        ("square feet", "in2", "144"),
        ("Nm", "J", "1"),
        ("J/g °C", "J/(kg K)", "1000"),
        ("rpm", "Hz", "1/60"),
        ("rev/s", "rpm", "60"),
        ("rpm", "deg/s", "6"),
        ("turn", "°", "360"),
        ("degrees Celsius", "°F", "33.8"),
        ("°F", "Δ°C", "5/9"),
        ("Requests/s", "request/min", "60"),
    ],
)
def test_what_converts(source, target, one_is):
    assert find_conversion(source, target).apply(Fraction(1)) == Fraction(one_is)


@pytest.mark.parametrize(
    "pair",
    [
        *("pA Pa", "mm mM", "k K", "mw kW", "mb/s MB/s", "KB B", "kib KiB", "MIU mIU"),
        *("Hz rad/s", "rad/s Hz", "degree percent", "sr rad", "bit rad", "Bd Hz", "dB percent"),
        *("Δ°C °F", "Calories J", "m/ m", "9**9**9 m"),
    ],
)
def test_what_does_not(pair):
    assert find_conversion(*pair.split()) is None


@given(st.fractions(), st.permutations(["°C", "°F", "K", "°R"]))
def test_a_conversion_can_be_undone(value, units):
    conversion = find_conversion(*units[:2])
    assert conversion.undo(conversion.apply(value)) == value


@given(st.text("mkKsbBd°CΔ/^-12() ·μ_", max_size=10), st.sampled_from(["m", "°C", "dBm", "MB/s"]))
def test_any_unit_is_converted_or_refused(source, target):
    conversion = find_conversion(source, target)
    assert conversion is None or conversion.factor > 0


def test_prose_is_read_in_lower_case():
    assert convert(Decimal(7), "mb/s", "MB/s") == 7
    assert str(convert(Decimal(5600), "ms", "s")) == "5.6"
