import csv
import io
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lessonrun import LessonrunError
from lessonrun.course.lateness import read_time
from lessonrun.course.roster import read_roster

ROWS = [["Student ID", "Name", "E-mail"], ["007", "Tree, Zoë", "z@x.org"], ["8", "Ash", "a@x.org"]]


def people(path):
    return [[one.key, one.name, one.email] for one in read_roster(path).learners.values()]


@given(
    delimiter=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    above=st.sampled_from([[], [[]], [["Class list, spring"], []], [["sep=;"]]]),
    padding=st.integers(0, 2),
    guard=st.sampled_from(["{}", '="{}"', "'{}", " {}\u00a0"]),
)
def test_a_roster_reads_the_same_however_it_was_saved(
    tmp_path_factory, delimiter, quoting, ending, encoding, above, padding, guard
):
    rows = [ROWS[0], *([guard.format(first), *rest] for first, *rest in ROWS[1:]), ["", "", ""]]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending)
    writer.writerows([*above, *(row + [""] * padding for row in rows)])
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert people(path) == ROWS[1:]


@given(st.text('id,;"\n\t name1/-:x') | st.text())
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(f"id,due,extension\n{text}", encoding="utf-8")
    try:
        found = all(key for key, *_ in people(path))
    except LessonrunError as error:
        found = str(error).startswith(str(path))
    assert found


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colour,size\nred,4", "no column that says who"),
        ("id,name\n1,Ash\n1,Elm", "lines 2 and 3"),
        ("id,name\n1,Tree, Ash", "line 2 has more cells"),
        ("id,due\n1,03/04/2027", "line 2: '03/04/2027' could have the day or the month first"),
        ("id,extension\n1,soon", "An extension is a date, or days"),
        ("id\n1.23457E+11", "has rounded the id"),
        ("id,name", "lists nobody"),
        ("", "lists nobody"),
        ("id,Extention\n1,2", "Is it 'extension'"),
    ],
)
def test_a_faulty_roster_is_refused(tmp_path, text, cause):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(LessonrunError, match=cause):
        read_roster(tmp_path / "r.csv")


def test_names_in_file_names(tmp_path):
    (tmp_path / "r.csv").write_text('id,name\n1,"Tree, Zoë"\n007,Ash Grove\n9,Ash Grove')
    roster = read_roster(tmp_path / "r.csv")
    assert roster.named("7").key == "007"
    assert roster.named_in("hw_9_zoe-tree_final")[0].key == roster.named("treezoe").key == "1"
    assert roster.named("Ash Grove") is roster.named_in("hw_1")[0] is None


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-13T16:05Z",
        "2027-03-13 17:05 +01:00",
        "2027-03-13 17:05 Europe/Paris",
        "Saturday, 13 March 2027, 4:05 PM UTC",
        "2027-03-13 18:05 UTC+2",
        "3/13/2027 16:05 UTC",
        "13.03.2027 16:05 UTC",
    ],
)
def test_times(text):
    assert read_time(text) == datetime(2027, 3, 13, 16, 5, tzinfo=UTC)


@pytest.mark.parametrize("text", ["Friday", "13 March", "2027-03-13 16:05 XYZT", "2027-03-13 A/B"])
def test_no_part_of_a_time_is_guessed(text):
    with pytest.raises(ValueError, match="is not a date"):
        read_time(text)
