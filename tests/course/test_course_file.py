import re
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from lessonrun import LessonrunError
from lessonrun.course.course_file import Category, read_course
from lessonrun.course.totals import Score, total

LEAST = "roster: r.csv\nassignments:\n  hw1: {lessons: a.ipynb}\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "course.yml").write_bytes(text.encode(encoding))
    return read_course(tmp_path / "course.yml")


def test_the_example_in_the_docs(tmp_path):
    course = read(
        tmp_path, re.search(r"```yaml\n(.*?)```", (ROOT / "docs/course.md").read_text(), re.S)[1]
    )
    first, _, last = course.assignments
    assert (first.due, last.groups, course.warnings) == (
        datetime(2027, 3, 1, 16, tzinfo=UTC),
        "team",
        (),
    )
    assert (course.late.grace, last.submissions) == (
        timedelta(minutes=10),
        tmp_path / "inbox/final",
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_as_people_type_it(tmp_path, encoding):
    text = (
        "roster: r.csv\r\ntimezone: europe/paris\r\nlate:\r\n  "
        "penalty: 10 % per day\r\n  grace:\r\n"
        "categories:\r\n  hw: 60%\r\n  exam: {weight: 40}\r\nassignments:\r\n"
        "  1:\r\n    lessons: lessons\\a.ipynb\r\n    due: “1 March "
        "2027 17h00”\r\n    category: hw\r\n"
        "  no:\r\n    lessons: [b.ipynb]\r\n    due: 2027-03-01\r\n    category: exam\r\n"
    )
    course = read(tmp_path, text, encoding)
    assert [(one.name, f"{one.due:%d %H:%M}") for one in course.assignments] == [
        ("1", "01 16:00"),
        ("no", "01 22:59"),
    ]
    assert (course.categories["hw"].weight, course.assignments[0].lessons) == (
        60,
        (tmp_path / "lessons/a.ipynb",),
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not a course"),
        ("roster: r.csv", "'assignments' is missing"),
        (LEAST + "late: {slipdays: 1}", "Did you mean 'slip_days'"),
        (LEAST + "late: {grace: 10}", "Write one like 10m"),
        (LEAST + "late: {penalty: ten}", "is no penalty"),
        (LEAST + "late: {slip_days: yes}", "late.slip_days"),
        (LEAST + "late: {slip_days: 1.5}", "late.slip_days"),
        (LEAST + "timezone: EST", "not a time zone"),
        (LEAST + "categories: {hw: 60}", "hw1: give it a category"),
        (LEAST + "  hw1: {lessons: b.ipynb}", "duplicate key"),
        (LEAST + "  HW1: {lessons: b.ipynb}", "that name is taken"),
        (LEAST + "  percent: {lessons: b.ipynb}", "that name is taken"),
        (
            LEAST + "  hw2: {lessons: b.ipynb, due: 03/04/2027}",
            "hw2.due: .* day or the month first",
        ),
        (LEAST + "  hw2: {lessons: b.ipynb, due: March 1, 2027}", "unknown key 2027"),
        (LEAST + "  hw2:\n  lessons: b.ipynb", "assignments.hw2"),
        (LEAST + "\thw2: {lessons: b.ipynb}", "line 4: .* tab"),
    ],
)
def test_a_slip_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(LessonrunError, match=cause):
        read(tmp_path, text)


def test_what_may_be_a_slip_is_said(tmp_path):
    text = (
        "roster: r.csv\nlate: {penalty: 0.1}\ncategories: {hw: {weight: "
        "60, drop_lowest: 1}, exam: 30}\n"
        "assignments: {hw1: {lessons: a.ipynb, category: hw, due: 2027-03-01}}"
    )
    said = " ".join(read(tmp_path, text).warnings)
    for part in ("add up to 90", "category 'exam'", "drop all", "no `timezone`", "write 10%"):
        assert part in said


def test_a_category_is_points_over_points_after_its_lowest_percentage():
    scores = [
        Score("a", "hw", 1, 2),
        Score("b", "hw", 6, 10),
        Score("c", "hw", 10, 20),
        Score("e", "exam", 3, 4),
    ]
    categories = {
        "hw": Category(weight=60, drop_lowest=1),
        "exam": Category(weight=20),
        "later": Category(weight=20),
    }
    found = total(scores, categories)
    assert (found.is_dropped("c"), found.percent) == (True, 62.5)
    assert total([], categories).percent is None


@given(
    st.lists(st.tuples(st.integers(0, 10), st.integers(0, 10)), min_size=1, max_size=6),
    st.integers(0, 7),
)
def test_dropping_never_lowers_a_total(pairs, drops):
    scores = [Score(str(n), "", got, got + lost + 1) for n, (got, lost) in enumerate(pairs)]
    plain, dropped = (total(scores, {"": Category(drop_lowest=n)}).percent for n in (0, drops))
    assert 0 <= plain <= dropped <= 100
