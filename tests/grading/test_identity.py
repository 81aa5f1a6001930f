"""Work and marks stay with the right person, whatever happens to the roster and the folders."""

import json
import os
import shutil

import pytest
from support import cli, code, question

from lessonrun import LessonrunError

NUMBER = {"kind": "number", "answer": 4, "points": 10}


@pytest.fixture
def room(room):
    room.teach(question("a", NUMBER))
    room.send = lambda name, value=4: room.submit(name, answers=[("a", {"value": value})])
    room.do = lambda verb, *more: cli(verb, room.out, *more)
    return room


def test_a_doubtful_file_is_held_until_a_person_says_whose_it_is(room):
    room.send("Jen Lee HW1")
    room.send("Bo Reed")
    roster = room.roster("username,name\nlee,Sam Lee\njl9,Jennifer Lee\nbo,Bo Reed")
    done = cli("grade", room.lesson, room.inbox, "--out", room.out, "--roster", roster)
    assert (done.returncode, "'Jen Lee HW1' LEARNER" in done.stdout) == (0, True)
    assert room.grade() == {"bo": "10", "Jen Lee HW1": "", "jl9": "", "lee": ""}
    assert "jl9 (Jennifer Lee) or lee (Sam Lee)" in room.notes["Jen Lee HW1"]
    assert "could be" in room.do("confirm", "Jen Lee HW1", "Lee").stderr
    room.do("confirm", "Jen Lee HW1", "lee")
    assert room.grade() == {"bo": "10", "jl9": "", "lee": "10"}
    room.do("mark", "lee", "a", "7")
    room.do("confirm", "Jen Lee HW1.ipynb", "Jennifer Lee")
    room.send("Jen Lee HW1 (1)")
    assert room.grade() == room.grade() == {"bo": "10", "jl9": "7", "lee": ""}
    room.do("confirm", "Jen Lee HW1", "none")
    assert room.grade() == {"bo": "10", "Jen Lee HW1": "7", "jl9": "", "lee": ""}
    room.do("confirm", "Jen Lee HW1", "--ignore")
    assert room.grade() == {"bo": "10", "jl9": "", "lee": ""}


def test_a_held_file_can_be_renamed_instead(room):
    path = room.send("Ash T")
    room.grade(roster=room.roster("id,name\n1,Ash Tree"))
    path.rename(path.with_stem("Ash Tree"))
    assert (room.grade(), room.notes) == ({"1": "10"}, {})


def test_a_folder_with_another_learners_notebook_is_held(room):
    room.send("ash/Bo Reed.ipynb")
    room.send("cy/hw.ipynb")
    room.grade(roster=room.roster("id,name\nash,Ash Tree\nbo,Bo Reed\ncy,Cy Oak"))
    assert room.column("status") == {
        "ash": "held",
        "ash (file)": "held",
        "bo": "held",
        "cy": "graded",
    }


@pytest.mark.parametrize("keeps_files", [True, False])
def test_marks_stay_with_the_person_when_two_ids_are_swapped(room, keeps_files):
    room.send("Ash Tree", 5)
    room.send("Bo Reed", 6)
    room.grade(roster=room.roster("id,name\n1,Ash Tree\n2,Bo Reed\n3,Cy Oak\n4,Di Elm"))
    for learner, points in (("1", "3"), ("2", "8"), ("3", "5")):
        room.do("mark", learner, "a", points)
    for path in () if keeps_files else list(room.inbox.iterdir()):
        path.unlink()
    points = room.grade(roster=room.roster("id,name\n2,Ash Tree\n1,Bo Reed\n4,Cy Oak\n3,Di Elm"))
    assert points == {"1": "8", "2": "3", "3": "", "4": "5"}
    assert (room.summary.moves, room.rows["2"]["status"]) == ({}, "graded")
    assert "1 (Ash Tree) is now 2" in " ".join(room.summary.warnings)


def test_marks_follow_files_that_are_named_by_the_swapped_ids(room):
    room.send("101", 5)
    room.send("102", 6)
    room.grade(roster=room.roster("id,name\n101,Ash Tree\n102,Bo Reed"))
    room.do("mark", "101", "a", "3")
    assert room.grade(roster=room.roster("id,name\n102,Ash Tree\n101,Bo Reed")) == {
        "101": "3",
        "102": "0",
    }


def test_a_new_login_keeps_the_work_and_the_variant(room):
    room.teach(code("%%variant\nx: {between: [1, 999]}"), question("a", NUMBER))
    room.submit("old", answers=[("a", {"value": 4})], learner="old")
    room.grade(roster=room.roster("username,email\nold,a@x.org"))
    assert (room.grade(roster=room.roster("username,email\nnew,a@x.org")), room.notes) == (
        {"new": "10"},
        {},
    )


def test_a_reused_folder_loses_nothing(room):
    room.send("ash")
    room.send("bo")
    room.grade()
    room.do("mark", "ash", "a", "7")
    shutil.rmtree(room.inbox)
    room.send("cy")
    (room.inbox / "bo.ipynb").write_text("{")
    assert room.grade() == room.grade() == {"ash": "7", "bo": "10", "cy": "10"}
    assert (room.notes["ash"].count("no longer"), "not valid JSON" in room.notes["bo"]) == (1, True)
    room.do("confirm", "ash", "--ignore")
    assert "ash" not in room.grade()
    room.send("ash")
    assert room.grade()["ash"] == "10"


@pytest.mark.parametrize("size", [0, 1, 100, 5000, -4096])
def test_a_gradebook_that_was_cut_short_is_not_taken_for_a_new_one(room, size):
    room.send("ash")
    room.grade()
    path = room.out / "gradebook.sqlite"
    path.write_bytes(cut := path.read_bytes()[:size])
    with pytest.raises(LessonrunError, match=r"cut short|malformed|not a database"):
        room.grade()
    assert path.read_bytes() == cut


def test_a_file_for_each_answer_however_many(room):
    room.teach(*(question(f"q{n}", NUMBER | {"points": 1}) for n in range(60)))
    for learner in ("ash", "bo"):
        (room.inbox / learner).mkdir(parents=True)
        (room.inbox / learner / "settings.json").write_text("{}")
        for n in range(60):
            (room.inbox / learner / f"q{n}.json").write_text(
                json.dumps({"checkpointId": f"q{n}", "value": 4})
            )
    (room.inbox / "bo/q7.json").write_text('{"checkpointId": "q7", "val')
    assert room.grade() == {"ash": "60", "bo": "59"}
    assert room.column("status") == {"ash": "graded", "bo": "needs-review"}


def test_a_penalty_that_rests_on_a_files_time_waits_for_a_person(room):
    for name, days in (("ash", -1), ("bo", 1.5), ("cy", 1.5)):
        moment = 1577880000 + days * 86400
        os.utime(room.send(name), (moment, moment))
    room.send("di/hw.ipynb").with_name("timestamp.txt").write_text("2020-01-01 09:00:00.0 IST")
    assert set(room.grade(due="2020-01-01 12:00 UTC", late_penalty="10%").values()) == {"10"}
    assert list(room.column("status").values()) == ["graded", *["needs-review"] * 3]
    assert "bo: It is 2 days late" in room.do("late").stdout
    room.do("late", "cy", "di", "--days", "0")
    room.do("late", "--accept")
    copied = shutil.copytree(room.inbox, room.folder / "copy", copy_function=shutil.copyfile)
    assert room.grade(copied) == {"ash": "10", "bo": "8", "cy": "10", "di": "10"}
    assert "needs-review" not in room.column("status").values()
    room.send("cy", "4.0")
    room.grade()
    assert room.rows["cy"]["status"] == "needs-review"


def test_marking_with_a_command(room):
    room.send("ash", 5)
    room.grade()
    for words, cause in [
        (["ash", "a", "11"], "from 0 to 10"),
        (["ash", "a", "lots"], "not a number"),
        (["ash", "b", "1"], "no question 'b'"),
        (["asch", "a", "1"], "could be ash"),
        (["ash", "a", "--withdraw"], "no mark"),
    ]:
        assert cause in room.do("mark", *words).stderr
    room.do("mark", "ash", "a", "7,5", "--comment", "=Near.", "--marker", "One")
    room.do("mark", "ash", "a", "8", "--why", "Appeal", "--marker", "Two")
    assert "ash,a,8,'=Near.,Two" in (room.out / "comments.csv").read_text()
    room.teach(question("a", NUMBER | {"points": 5}))
    assert (room.grade(), room.rows["ash"]["status"]) == ({"ash": "5"}, "needs-review")
    said = room.do("mark", "ash", "a", "--withdraw").stdout
    assert all(
        part in said for part in ("0 of 5", "One gave 7.5", "Two gave 8. Appeal", "withdrew")
    )


def test_a_confirmed_mark_goes_back_to_a_person_when_its_key_is_fixed(room):
    room.send("ash", 5)
    room.grade()
    room.do("mark", "ash", "a", "0")
    room.teach(question("a", NUMBER | {"answer": 5})).grade()
    assert (room.rows["ash"]["status"], "points to 10" in room.notes["ash"]) == (
        "needs-review",
        True,
    )


@pytest.mark.parametrize(
    ("before", "after", "file", "points"),
    [
        ("1,Ash Tree,", "1,Abe Ant,", "Ash Tree", {"1": "", "1 (left)": "7"}),
        ("1,Bo Reed,b@x.org", "1,Beth Reed,beth@x.org", "1", {"1": "", "1 (left)": ""}),
        ("1,Bo Reed,b@x.org", "1,Bo Oak,b@x.org", "1", {"1": "7"}),
        ("1,Ash Tree,", "11,Ash Tree,", "Ash Tree", {"11": "7"}),
    ],
)
def test_an_id_that_is_given_to_someone_else_brings_no_work_with_it(
    room, before, after, file, points
):
    room.send(file)
    room.grade(roster=room.roster(f"id,name,email\n{before}"))
    room.do("mark", "1", "a", "7")
    assert room.grade(roster=room.roster(f"id,name,email\n{after}")) == room.grade() == points
    room.do("confirm", file, after.partition(",")[0])
    assert room.grade() == {after.partition(",")[0]: "7"}


def test_marks_follow_files_that_are_renamed_to_mend_whose_they_are(room):
    ash, bo = room.send("ash", 5), room.send("bo", 6)
    room.grade(roster=room.roster("id\nash\nbo\ncy"))
    room.do("mark", "ash", "a", "7")
    spare = ash.rename(ash.with_stem("spare"))
    bo.rename(ash)
    spare.rename(bo)
    assert room.grade() == {"ash": "0", "bo": "7", "cy": ""}
    bo.rename(bo.with_stem("cy"))
    assert room.grade() == {"ash": "0", "bo": "", "cy": "7"}
    ash.unlink()
    room.send("bo", 6)  # It is the same to the byte, and is other work.
    assert room.grade() == {"ash": "0", "bo": "0", "cy": "7"}


def test_what_was_said_of_one_file_does_not_hold_for_the_next_of_that_name(room):
    room.send("homework")
    room.send("cy", 5)
    room.grade(roster=room.roster("id\nash\nbo\ncy"))
    room.do("confirm", "homework", "ash")
    room.do("confirm", "cy", "--ignore")
    assert room.grade() == room.grade() == {"ash": "10", "bo": "", "cy": ""}
    room.send("homework", 6)
    room.send("cy")
    assert room.grade() == {"ash": "10", "bo": "", "cy": "10", "homework": "0"}
    room.do("confirm", "homework", "bo")
    assert room.grade() == room.grade() == {"ash": "10", "bo": "0", "cy": "10"}


def test_a_group_keeps_its_work_when_the_sender_leaves(room):
    room.send("ash")
    room.grade(roster=room.roster("id,team\nash,1\nbo,1"), groups="team")
    assert (
        room.grade(roster=room.roster("id,team\nbo,1")) == room.grade() == {"ash": "10", "bo": "10"}
    )


def test_folders_of_sections_hold_learners(room):
    for name in ("Section A/Ash Tree", "Mondays/Bo Reed", "Mondays/cy/hw", "Zed Quill/Di Elm"):
        room.send(f"{name}.ipynb")
    points = room.grade(roster=room.roster("id,name\nash,Ash Tree\nbo,Bo Reed\ncy,\ndi,Di Elm"))
    assert points == {"ash": "10", "bo": "10", "cy": "10", "di": "", "Zed Quill": ""}


def test_marks_for_work_that_did_not_come_count_at_once(room):
    room.teach(question("a", NUMBER), question("b", NUMBER)).submit("ash")
    room.grade(roster=room.roster("id\nash\nbo"))
    room.do("mark", "bo", "a", "7")
    assert (room.grade()["bo"], room.rows["bo"]["status"]) == ("7", "needs-review")


def test_an_extension_to_before_the_due_date_costs_nothing_unseen(room):
    room.send("ash")
    roster = room.roster("id,extension,submitted\nash,2026-01-10,2026-09-30")
    assert room.grade(roster=roster, due="2026-10-01", late_penalty="10%") == {"ash": "10"}
    assert room.rows["ash"]["status"] == "needs-review"


@pytest.mark.parametrize("had", ["a file", "a file that has gone", "only a mark"])
def test_a_mistaken_confirmation_costs_nobody_their_own_work_or_marks(room, had):
    own = room.send("cy" if had == "only a mark" else "ash", 5)
    room.grade(roster=room.roster("id\nash\nbo\ncy"))
    room.do("mark", "ash", "a", "7")
    if had == "a file that has gone":
        own.unlink()
    room.send("homework", 5)
    room.grade()
    for whose in ("ash", "bo"):
        room.do("confirm", "homework", whose)
        room.grade()
    assert [room.grade()[one] for one in ("ash", "bo")] == ["7", "0"]
    assert "missing" not in room.rows["ash"]["status"]


def test_work_that_was_left_aside_comes_back_with_its_marks(room):
    room.send("ash")
    room.send("bo")
    room.grade(roster=room.roster("id\nash\nbo"))
    room.do("mark", "ash", "a", "7")
    room.do("confirm", "ash", "--ignore")
    assert room.grade() == {"ash": "", "bo": "10"}
    room.do("confirm", "ash", "ash")
    assert room.grade() == room.grade() == {"ash": "7", "bo": "10"}


def test_a_ruling_on_lateness_does_not_outlast_its_due_date(room):
    os.utime(room.send("ash"), (1_600_000_000,) * 2)  # 13 September 2020
    room.grade(due="2020-09-10 23:59 UTC", late_penalty="10%")
    room.do("late", "--accept")
    assert room.grade() == {"ash": "7"}
    assert (room.grade(due="2020-09-12 23:59 UTC"), room.column("status")) == (
        {"ash": "10"},
        {"ash": "needs-review"},
    )
    room.grade(due="2020-09-14 23:59 UTC")
    assert room.column("status") == {"ash": "graded"}


def test_new_work_under_an_old_time_in_the_roster_is_put_before_a_person(room):
    room.send("ash", 5)
    room.grade(
        roster=room.roster("id,submitted\nash,2020-01-01"), due="2020-01-02", late_penalty="1"
    )
    room.send("ash")
    room.grade()
    assert room.column("status") == {"ash": "needs-review"}
    assert room.grade(roster=room.roster("id,submitted\nash,2020-01-03 12:00")) == {"ash": "9"}


def test_a_word_for_no_group_makes_none(room):
    room.send("ash")
    roster = room.roster("id,team\nash,TBD\nbo,TBD\ncy,0\ndi,0")
    assert room.grade(roster=roster, groups="team") == {"ash": "10", "bo": "", "cy": "", "di": ""}
    assert "team is '0'" in " ".join(room.summary.warnings)


def test_one_who_changes_group_gets_the_new_groups_marks(room):
    room.send("ash", 5)
    room.send("di", 6)
    room.grade(roster=room.roster("id,team\nash,1\nbo,1\ndi,2"), groups="team")
    room.do("mark", "ash", "a", "3")
    room.do("mark", "di", "a", "2")
    points = room.grade(roster=room.roster("id,team\nash,1\nbo,2\ndi,2"))
    assert points == room.grade() == {"ash": "3", "bo": "2", "di": "2"}


def test_an_unzipped_file_is_followed_when_it_is_renamed(room):
    os.utime(path := room.send("bo"), (1_600_000_000,) * 2)
    room.grade(roster=room.roster("id\nash\nbo"))
    room.do("mark", "bo", "a", "7")
    path.rename(path.with_stem("ash"))
    assert room.grade() == {"ash": "7", "bo": ""}


def test_leaving_a_resubmission_aside_puts_back_the_mark_before(room):
    room.send("ash", 5)
    room.grade(roster=room.roster("id\nash"))
    room.do("mark", "ash", "a", "3")
    room.send("ash_v2", 6)
    room.grade()
    room.do("mark", "ash", "a", "4")
    room.do("confirm", "ash_v2", "--ignore")
    assert room.grade() == room.grade() == {"ash": "3"}
