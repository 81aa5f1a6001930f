"""Opening and closing times, time limits, and what of a learner's work counts."""

import math
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving import COLOUR, DOUBLE, PRICE, RIGHT, from_now
from support import cli, question

from lessonrun import LessonrunError
from lessonrun.course.course_file import read_course
from lessonrun.course.roster.read import Roster
from lessonrun.course.window import LEEWAY, Window
from lessonrun.server.answers.cutoff import Event, cutoff
from lessonrun.server.answers.sitting import Decision

DAY = 86_400


def at(seconds):
    return datetime.fromtimestamp(seconds, UTC)


def let_time_pass(served, seconds):
    """Move all that the server has recorded into the past."""
    from lessonrun.server.store import Store

    store = Store(served.out)
    columns = {
        "sittings": "begun changed touched handed_in",
        "entries": "received",
        "notebooks": "received changed",
    }
    for table, names in columns.items():
        store.sql(
            f"UPDATE {table} SET " + ", ".join(f"{n} = {n} - {seconds}" for n in names.split())
        )


def test_a_lesson_is_not_there_before_it_opens(serve):
    served = serve(
        question("secret", {"kind": "number", "answer": 1}),
        opens=from_now(days=1),
        lessonrun={"title": "Emus"},
    )
    done = cli("start", served.link("ash"), "--no-open", cwd=served.folder)
    assert (done.returncode, done.stderr) == (0, "")
    assert "hw: opens " in done.stdout
    assert not list((served.folder / "work").rglob("*.ipynb"))
    assert "Emus" not in served.request("ash", "me").text
    assert served.request("ash", "lessons/1/copy").status_code == 404
    assert served.request("ash", "begin", {"assignment": "hw"}).status_code == 404

    served.plan(opens=from_now(days=-1))
    assert (
        "Your copy is work/lessons/hw.ipynb" in cli("start", "--no-open", cwd=served.folder).stdout
    )


def test_a_time_limit_runs_from_when_each_begins_and_late_answers_go_before_staff(serve):
    roster = "learner,hw extension\nash,\nbo,15m\ncy,"
    served = serve(PRICE, COLOUR, *DOUBLE, time_limit="30m", roster=roster)
    assert (
        "start --begin hw"
        in cli("start", served.link("ash"), "--no-open", cwd=served.folder).stdout
    )
    assert served.request("ash", "lessons/1/copy").status_code == 404
    ash, bo, cy = (served.computer(name, begin="hw") for name in ("ash", "bo", "cy"))
    assert ash.answer("colour", "Teal") == cy.answer("colour", "Teal") == "correct"

    let_time_pass(served, 40 * 60)
    ash.start(begin=None)
    with pytest.raises(LessonrunError, match="open to you"):
        ash.start(begin="hw")
    assert bo.answer("price", 8317.25) == "correct"
    assert ash.answer("price", 8317.25) == ash.write("double", RIGHT).answer("doubling") == "late"
    assert "after closing" in ash.hand_in()["remark"]
    cy.book.draft("price", {"value": "idly typed"}), cy.sees()
    assert served.grade() == {
        "ash": ("1", "needs-review"),
        "bo": ("1", "graded"),
        "cy": ("1", "graded"),
    }
    assert "came after the time was up" in served.notes["ash"]

    (late,) = served.staff("lessons/1/room?names=1")["people"]["late"]
    assert late["work"][0] == "Price: 8317.25"
    for counts, points in (("on-time", "4"), ("no", "1")):
        served.staff(
            "lessons/1/late", {"person": late["person"], "until": late["until"], "counts": counts}
        )
        assert served.grade()["ash"] == (points, "graded")
    served.staff("lessons/1/late", {"person": 1, "until": late["until"], "counts": "on-time"})
    ash.answer("colour", "Red")
    (later,) = served.staff("lessons/1/room?names=1")["people"]["late"]
    assert later["work"] == ["Colour: Red"]
    served.staff("lessons/1/late", {"person": 1, "until": later["until"], "counts": "no"})
    assert served.grade()["ash"] == ("4", "graded")
    assert served.staff("lessons/1/room?names=1")["people"]["outOfTime"] == ["cy"]
    served.enrol(roster.replace("ash,", "ash,20m"))
    assert served.grade()["ash"] == ("3", "graded")


def test_a_restore_restarts_no_clock_and_makes_nobody_late_unseen(serve):
    served = serve(COLOUR, time_limit="30m", due=from_now(hours=1))
    served.course["late"] = {"penalty": "50%"}
    served.back_up()
    ash = served.computer("ash", begin="hw")
    ash.answer("colour", "Teal"), ash.hand_in()
    closes = ash.sees()["server"]["closes"]
    ash.go_offline(), served.restore(), served.plan(due=from_now(hours=-1))

    assert ash.start().updates
    assert ash.sees()["server"]["closes"] == closes
    assert served.grade()["ash"][1] == "needs-review"
    (late,) = served.staff("lessons/1/room?names=1")["people"]["late"]
    served.staff("lessons/1/late", {"person": 1, "until": late["until"], "counts": "on-time"})
    assert served.grade()["ash"] == ("1", "graded")
    forged = {"began": f"1.0 {'0' * 32}"}
    assert served.request("bo", "lessons/1/journal", forged).status_code == 404


def test_what_has_not_opened_or_closed_does_not_count_yet(serve):
    served = serve(COLOUR, opens=from_now(days=1))
    served.course["assignments"]["quiz"] = {
        "lessons": "lessons/hw.ipynb",
        "closes": from_now(days=1),
    }
    served.plan(), served.grade()
    assert not [words for words in ("counts 0", "behind") if words in served.said]
    served.plan(opens=None)
    assert "`opens` has no time" in served.staff("course")["trouble"]


def test_tinkering_after_the_due_date_costs_nothing_and_handing_in_again_is_late(serve):
    served = serve(PRICE, COLOUR, *DOUBLE, due=from_now(hours=1))
    served.course["late"] = {"penalty": "50%"}
    ash, bo = served.computer("ash"), served.computer("bo")
    for one in (ash, bo):
        one.write("double", RIGHT).hand_in()
    let_time_pass(served, 2 * 3600)
    served.plan(due=from_now(hours=-1))

    ash.hand_in()
    assert "after its due date" not in ash.hand_in()["remark"]
    bo.write("double", "spoilt = True").answer("colour", "Teal")
    assert served.grade() == {"ash": ("2", "graded"), "bo": ("2", "needs-review")}
    bo.write("double", RIGHT)
    assert "after its due date" in bo.hand_in()["remark"]
    assert served.grade()["bo"] == ("1.5", "late")


@pytest.mark.parametrize(
    ("heading", "cell", "minutes", "days_later"),
    [
        ("extension", "", 60, 0),
        ("quiz extra time", "15 min", 75, 15 / 1440),
        ("quiz extension", "2", 60, 2),
        ("quiz due", "2027-03-04 12:00", 60, 3),
        ("time limit", "150%", 90, 0),
        ("Time limit", "+25%", 75, 0),
        ("quiz time limit", "1,5x", 90, 0),
        ("Time limit (hours)", "2", 120, 0),
        ("time limit", "90", 90, 0),
    ],
)
def test_each_learner_has_their_own_times(heading, cell, minutes, days_later, tmp_path):
    (tmp_path / "r.csv").write_text(f'learner,{heading}\nash,"{cell}"')
    times = "opens: 2027-03-01, due: 2027-03-01 12:00, closes: 2027-03-02 12:00, time_limit: 1h"
    (tmp_path / "course.yml").write_text(
        f"roster: r.csv\ntimezone: UTC\nassignments:\n  quiz: {{lessons: q, {times}}}"
    )
    (quiz,) = read_course(tmp_path).assignments
    (ash,) = Roster(tmp_path / "r.csv", None, ["quiz"]).learners(UTC, None, "quiz")
    window = Window.of(quiz, ash)
    assert window.opens == datetime(2027, 3, 1, tzinfo=UTC)
    assert window.time_limit == timedelta(minutes=minutes)
    assert window.closes - quiz.closes == timedelta(days=days_later)


@pytest.mark.parametrize("cell", ["1.5", "50%", "+15m", "lots"])
def test_a_time_limit_that_could_be_misread_is_refused(cell, tmp_path):
    (tmp_path / "r.csv").write_text(f"learner,time limit\nash,{cell}")
    with pytest.raises(LessonrunError, match=r"line 2: .* is not clear as a time limit"):
        Roster(tmp_path / "r.csv").learners()


moments = st.integers(1, 5 * DAY)


@given(
    st.lists(st.tuples(moments, st.sampled_from(["attempt", "draft", "notebook", "hand-in"]))),
    st.none() | moments,
    st.none() | moments,
)
def test_an_attempt_either_counts_or_goes_before_staff(happenings, due, closes):
    events = [Event(when, kind, at(when).isoformat()) for when, kind in sorted(happenings)]
    window = Window(None, due and at(due), closes and at(closes), None)
    cut = cutoff(events, window, timedelta(0))
    closing = closes + LEEWAY.seconds if closes else math.inf
    assert min(due or math.inf, closing) <= cut.until <= closing
    assert all(
        one.received <= cut.until or one in cut.undecided for one in events if one.type == "attempt"
    )
    assert (cut.finished or 0) <= cut.until
    if cut.undecided:
        decision = Decision(until=cut.undecided[-1].received, counts="on-time", who="", at="")
        accepted = cutoff(events, window, timedelta(0), [decision])
        assert (accepted.until, accepted.undecided) == (events[-1].received, ())
        assert accepted.finished == cut.finished or not due or accepted.finished <= due
