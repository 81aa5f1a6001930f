"""Whose file is whose, which one counts, and when it came."""

import io
import json
import os
import zipfile
from datetime import UTC, datetime

import pytest
from support import cli, code, notebook, question

from lessonrun import LessonrunError


@pytest.fixture
def room(room):
    room.teach(question("a", {"kind": "number", "answer": 4, "points": 10}))
    room.right, room.wrong = (
        json.dumps(room.notebook(answers=[("a", {"value": value})])) for value in (4, 5)
    )
    return room


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def put(room, files, as_zip=False):
    if as_zip:
        (room.folder / "all.zip").write_bytes(zipped(files))
        return room.folder / "all.zip"
    for name, content in files.items():
        (room.inbox / name).parent.mkdir(parents=True, exist_ok=True)
        (room.inbox / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return room.inbox


both = pytest.mark.parametrize("as_zip", [False, True], ids=["folder", "zip"])


@both
def test_loose_files_folders_and_inner_zips(room, as_zip):
    files = {
        "ash.ipynb": room.right,
        "ash_2.ipynb": room.wrong,
        "Zoë B.ipynb.txt": room.right.encode("utf-16"),
        "elm/week 1/Untitled.ipynb": room.right,
        "elm/week 1/settings.json": "{}",
        "elm/.ipynb_checkpoints/Untitled-checkpoint.ipynb": room.wrong,
        "fir.zip": zipped({"hw.ipynb": room.right}),
        "oak.jsonl": '{"checkpointId": "a", "value": "4"}',
        "__MACOSX/._ash.ipynb": "x",
        "README.txt": "x",
    }
    points = room.grade(put(room, files, as_zip))
    assert points == dict.fromkeys(["ash", "Zoë B", "elm", "fir", "oak"], "10") | {"ash_2": "0"}
    assert "README.txt" in room.summary.warnings[0]


def test_the_folder_around_a_zips_content_is_nobody(room):
    files = {"week 1/ash.ipynb": room.right, "week 1/elm.ipynb": room.wrong}
    assert room.grade(put(room, files, True)) == {"ash": "10", "elm": "0"}


@both
def test_what_cannot_be_graded_is_blank_with_its_cause(room, as_zip):
    stranger = json.dumps(notebook(code("x = 1", "other")))
    causes = {
        "empty.ipynb": ("", "unreadable", "empty"),
        "cut.ipynb": (room.right[:99], "unreadable", "not valid JSON"),
        "printed.pdf": ("%PDF-1.7", "unreadable", "a PDF"),
        "page.ipynb": ("<!DOCTYPE html>", "unreadable", "a web page"),
        "packed.zip": ("not a zip", "unreadable", "not a zip"),
        "escape.zip": (zipped({"../x.ipynb": room.right}), "unreadable", "leads outside"),
        "future.ipynb": (room.right.replace('Version": 1', 'Version": 9'), "unreadable", "Upgrade"),
        "other.ipynb": (stranger, "wrong-lesson", "neither the questions"),
        "working.ipynb": (json.dumps(room.notebook(journal=False)), "no-answers", "hand-in file"),
    }
    points = room.grade(put(room, {name: one[0] for name, one in causes.items()}, as_zip))
    assert set(points.values()) == set(room.column("a").values()) == {""}
    for name, (_, status, cause) in causes.items():
        learner = name.partition(".")[0]
        assert room.rows[learner]["status"] == status
        assert cause in room.notes[learner]


@both
def test_canvas(room, as_zip):
    files = {
        "ashtree_101_9001_hw.ipynb": room.wrong,
        "ashtree_101_10002_hw-1.ipynb": room.right,
        "elmtree_LATE_102_9003_my_1_2_hw.ipynb": room.right,
        "elmtree_103_9004_hw.ipynb": room.wrong,
    }
    source = put(room, files, as_zip)
    assert room.grade(source) == {"ashtree": "10", "elmtree_102": "10", "elmtree_103": "0"}
    roster = room.roster(
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n    Points Possible,,,,,5\n"
        '"Tree, Ash",101,007,ash,A,\n"Tree, Elm",102,008,elm,A,\n"Tree, Fir",104,,fir,B,\n'
        '"Student, Test",999,,abc,A,\n'
    )
    points = room.grade(source, roster=roster, due="2001-01-01", late_penalty="10%")
    assert points == {"ash": "10", "elm": "9", "elmtree_103": "0", "fir": ""}
    assert "not on the roster" in room.notes["elmtree_103"]


@both
def test_moodle(room, as_zip):
    files = {
        "Ash Tree_5001_assignsubmission_file_/hw.ipynb": room.right,
        "Ash Tree_5001_assignsubmission_onlinetext_/onlinetext.html": "<p>Hello</p>",
        "Élm O'Tree_5002_assignsubmission_file_hw.ipynb": room.wrong,
    }
    source = put(room, files, as_zip)
    assert room.grade(source) == {"Ash Tree": "10", "Élm O'Tree": "0"}
    roster = room.roster("First name;Surname;Email address\nAsh;Tree;a@x.org\nElm;O’Tree;e@x.org")
    assert room.grade(source, roster=roster) == {"a@x.org": "10", "e@x.org": "0"}


def test_the_hand_in_beats_a_newer_working_notebook_and_a_corrupt_resubmission(room):
    working = json.dumps(room.notebook(journal=False))
    put(room, {"ash/hw-hand-in.ipynb": room.right, "ash/hw.ipynb": working, "ash/hw (1).ipynb": ""})
    assert room.grade() == {"ash": "10"}
    assert "hw-hand-in.ipynb was graded instead" in room.notes["ash"]


def test_a_collected_home_folder_has_its_journal_beside_the_notebook(room):
    entries = json.loads(room.right)["metadata"]["lessonrun"]["journal"]
    room.submit("ash/hw", journal=False)
    put(room, {"ash/.lessonrun/hw/journal.jsonl": "\n".join(map(json.dumps, entries))})
    assert room.grade() == {"ash": "10"}


def test_a_link_to_a_classmates_work_is_not_followed(room):
    put(room, {"ash/hw.ipynb": room.right, "elm/notes.txt": "x"})
    (room.inbox / "elm/hw.ipynb").symlink_to(room.inbox / "ash/hw.ipynb")
    assert room.grade() == {"ash": "10", "elm": ""}
    assert "is a link" in room.notes["elm"]


def test_a_later_batch_joins_the_class(room):
    room.grade(
        put(room, {"ash.ipynb": room.right, "elm.ipynb": room.wrong, "fir.ipynb": room.right})
    )
    later = put(room, {"elm.ipynb": room.right, "fir.ipynb": "", "oak.ipynb": room.wrong}, True)
    assert room.grade(later) == {"ash": "10", "elm": "10", "fir": "10", "oak": "0"}
    assert list(room.summary.moves) == ["elm"]
    assert room.grade() == {"ash": "10", "elm": "10", "fir": "10", "oak": "0"}


@pytest.mark.parametrize(
    ("names", "roster", "learners"),
    [
        (["lab_3_2027_ash", "lab_3_2027_elm"], None, ["lab_3_2027_ash", "lab_3_2027_elm"]),
        (["lab_3_1_ash", "lab_3_2_elm"], "id,name\nash\nelm", ["ash", "elm"]),
        (["HW1/ash", "HW1/elm"], "id\nash\nelm", ["ash", "elm"]),
        (["wei_111_5_hw", "wei_222_6_hw"], None, ["wei_111", "wei_222"]),
    ],
)
def test_two_people_are_never_taken_for_one(room, names, roster, learners):
    put(room, {f"{names[0]}.ipynb": room.right, f"{names[1]}.ipynb": room.wrong})
    points = room.grade(roster=roster and room.roster(roster))
    assert points == dict(zip(learners, ["10", "0"], strict=True))


def test_canvas_numbers_hold_across_downloads_and_a_new_roster(room):
    room.grade(put(room, {"wei_111_5_hw.ipynb": room.right}))
    own_word = zipped({"hw.ipynb": room.wrong, "timestamp.txt": "2000-01-01 00:00"})
    later = put(room, {"wei_LATE_222_6_hw.zip": own_word}, True)
    assert room.grade(later, due="2001-01-01") == {"wei": "10", "wei_222": "0"}
    assert room.rows["wei_222"]["status"] == "late"
    roster = room.roster("username,canvas id\nw1,111\nw2,222")
    assert room.grade(later, roster=roster) == {"w1": "10", "w2": "0"}


def test_lateness_extensions_and_excuses(room):
    put(room, {f"{name}.ipynb": room.right for name in "abcdefg"})
    put(room, {"h/hw.ipynb": room.right, "h/timestamp.txt": "2027-03-01 10:00:01 America/New_York"})
    for name, day in zip("abcdefg", [1, 2, 3, 3, 3, 30, 30], strict=True):
        moment = datetime(2027, 3, day, 15, tzinfo=UTC).timestamp()
        os.utime(room.inbox / f"{name}.ipynb", (moment, moment))
    roster = room.roster(
        "id,extension,excused,submitted\na\nb\nc,1 day\nd,2027-03-04\ne,,Yes\nf\n"
        "g,,,2027-02-01T10:00Z\nh\ni,,x\n"
    )
    points = room.grade(
        roster=roster,
        due="2027-03-01 16:00 Europe/Paris",
        late_penalty="20%",
        trusts_file_times=True,
    )
    assert list(points.values()) == ["10", "8", "8", "10", "", "0", "10", "8", ""]
    assert (room.rows["b"]["status"], room.rows["b"]["a"]) == ("late", "10")
    assert room.rows["e"]["status"] == room.rows["i"]["status"] == "excused"
    assert room.grade() == points
    assert room.grade(late_penalty="3")["b"] == "7"
    assert room.grade(due="none")["f"] == "10"


@pytest.mark.parametrize(
    ("files", "environment", "cause"),
    [
        ({"../ash.ipynb": "x"}, {}, "leads outside"),
        ({"/ash.ipynb": "x"}, {}, "leads outside"),
        ({"a.ipynb": "", "b.ipynb": ""}, {"LESSONRUN_MAX_ZIP_ENTRIES": "1"}, "2 entries"),
        ({"a.ipynb": " " * 2_000_000}, {"LESSONRUN_MAX_ZIP_MB": "1"}, "2 MB unpacked"),
        ({".DS_Store": ""}, {}, "holds no submissions"),
    ],
)
def test_an_unusable_zip_is_refused(room, files, environment, cause):
    done = cli("grade", room.lesson, put(room, files, True), "--out", room.out, env=environment)
    assert done.returncode == 2
    assert cause in done.stderr


def test_a_gradebook_is_for_one_lesson_and_one_format(room):
    room.grade(put(room, {"ash.ipynb": room.right}))
    room.teach(question("a", {"kind": "number", "answer": 4}), id="next")
    with pytest.raises(LessonrunError, match="is the gradebook of 'hw'"):
        room.grade()
    path = room.out / "gradebook.sqlite"
    data = path.read_bytes()
    path.write_bytes(data[:60] + (3).to_bytes(4) + data[64:])  # SQLite's user_version
    assert "Upgrade lessonrun" in cli("report", room.out).stderr
    path.write_text("learner,points\n" * 100)
    assert "not a database" in cli("report", room.out).stderr


def test_one_who_leaves_the_roster_is_not_merged_with_a_namesake(room):
    put(room, {"s1.ipynb": room.right})
    room.grade(roster=room.roster("id,name\ns1,Wei Zhang\ns2,Wei Zhang"))
    later = put(room, {"s3.ipynb": room.wrong}, True)
    points = room.grade(later, roster=room.roster("id,name\ns2,Wei Zhang\ns3,Ann Lee"))
    assert points == {"s1": "10", "s2": "", "s3": "0"}
