from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessonrun.course.lateness import days_late
from lessonrun.course.times import read_duration, read_time, read_zone

PARIS = read_zone("Europe/Paris")


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-13T16:05Z",
        "2027-03-13 17:05",
        "2027-03-13 17:05 +01:00",
        "2027-03-13 11:05 America/New_York",
        "Saturday, 13 March 2027, 4:05 PM UTC",
        "2027-03-13 18:05 UTC+2",
        "3/13/2027 16:05 UTC",
        "13.03.2027 17.05 Uhr",
        "2027-03-13 17h05",
        "13 mars 2027 à 17 h 05",
        "sábado, 13 de marzo de 2027, 17:05",
        "суббота, 13 марта 2027, 17:05",
        "2027年03月13日 星期六 下午5:05",
        "2027-03-13 17:05:00.000000 CET",
        "2027-03-13 11:05:00.000000 EST",
        "2027-03-13 21:50:00.000000 +0545",
    ],
)
def test_times(text):
    assert read_time(text, PARIS) == datetime(2027, 3, 13, 16, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Friday", "is not a date"),
        ("13 March", "is not a date"),
        ("2027-03-13 5", "is not a date"),
        ("2027-03-13 midnight", "is not a date"),
        ("46447", "is not a date"),
        ("27-03-13", "year first or last"),
        ("03/04/2027", "day or the month first"),
        ("2027-03-13 10:00 - 12:00", "two times"),
        ("2027-03-13 16:05 IST", "several time zones"),
        ("2027-03-13 16:05 XYZT", "not a time zone"),
        ("2027-03-13 Europe/Pariss", "Did you mean 'Europe/Paris'"),
    ],
)
def test_no_part_of_a_time_is_guessed(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_time(text, PARIS)


def test_an_abbreviation_is_that_of_the_courses_zone():
    found = read_time("2027-03-13 16:05 IST", read_zone("Asia/Kolkata"))
    assert found == datetime(2027, 3, 13, 10, 35, tzinfo=UTC)


@given(
    st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y", "%a %d %b %Y,", "%Y/%m/%d"]),
    st.sampled_from(["%H:%M", "%Hh%M", "%H.%M", "%I:%M %p", "%I:%M%p", "at %H:%M", "%H:%M:00"]),
)
def test_a_time_reads_back_however_it_is_written(moment, date, clock):
    expected = moment.replace(second=0, microsecond=0, tzinfo=UTC)
    assert read_time(f"{moment:{date} {clock}}", UTC) == expected


@given(st.text("0123456789 -:./hTZ+apmUC") | st.text())
def test_any_text_is_a_time_or_is_refused(text):
    try:
        is_handled = read_time(text, PARIS).tzinfo is UTC
    except ValueError as error:
        is_handled = bool(str(error))
    assert is_handled


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("10m", 10),
        ("1h30", 90),
        ("1d 12h", 2160),
        ("1,5 hours", 90),
        ("10", None),
        ("2 months", None),
    ],
)
def test_durations(text, minutes):
    assert read_duration(text) == (minutes and timedelta(minutes=minutes))


@pytest.mark.parametrize(("minutes", "days"), [(-5, 0), (10, 0), (11, 1), (1440, 1), (1445, 2)])
def test_grace_forgives_only_work_within_it(minutes, days):
    due = datetime(2027, 3, 1, tzinfo=UTC)
    assert days_late(due + timedelta(minutes=minutes), due, timedelta(minutes=10)) == days
