"""Canvas's, Moodle's and Gradescope's files, for groups, anonymous marking and feedback."""

import csv
import json
import subprocess
import zipfile

import pytest
from support import cli, code, question

import lessonrun
from lessonrun.grading.export.gradescope import autograde

NUMBER = {"kind": "number", "answer": 4, "points": 10}
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Group,Sums (77),Quiz (78),Final Score\n"
    ",,,,,,Manual Posting,,\n    Points Possible,,,,,,50.00,5.00,(read only)\n"
    '"Tree, Ash",101,7,ash,A,Team_1,,,\n"Reed, Bo",102,8,bo,A,Team_1,,,'
    '\n"Oak, Cy",103,9,cy,A,Blue,4,,\n'
)
WORKSHEET = (
    'ID,"Vollständiger Name",E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Änderbar,'
    '"Zuletzt geändert (Abgabe)","Zuletzt geändert (Bewertung)",Kommentar\n'
    'Teilnehmer/in7,"Ash Tree",a@x.org,Abgegeben,"Gruppe A",,"20,00",Ja,-,-,\n'
    'Teilnehmer/in8,"Bo Reed",b@x.org,Abgegeben,"Gruppe A",,"20,00",Ja,-,-,\n'
    'Teilnehmer/in9,"Cy Oak",c@x.org,Abgegeben,"Gruppe B",,"20,00",Ja,-,-,"Alt\nund gut"\n'
    'Teilnehmer/in10,"Di Elm",d@x.org,Nichts,"Gruppe C","3,00","20,00",Ja,-,-,\n'
)


@pytest.fixture
def room(room):
    room.teach(question("a", NUMBER), title="Sums")
    room.send = lambda name, value=4: room.submit(name, answers=[("a", {"value": value})])

    def export(system, name, *more):
        room.said = cli("export", room.out, "--to", system, *more).stderr
        with (room.out / name).open(newline="", encoding="utf-8") as file:
            return list(csv.reader(file))

    room.export = export
    return room


def test_canvas_groups_and_its_own_column(room):
    room.send("team_1_102_9001_hw.ipynb")
    assert room.grade(roster=room.roster(CANVAS)) == {"ash": "10", "bo": "10", "cy": ""}
    assert room.summary.warnings == []
    header, possible, *rows = room.export("canvas", "canvas.csv")
    assert (header[-1], possible[-1], "scaled" in room.said) == ("Sums (77)", "50", True)
    assert [(row[1], row[-1]) for row in rows] == [("101", "50"), ("102", "50")]
    assert room.export("canvas", "canvas.csv", "--column", "quiz")[0][-1] == "Quiz (78)"
    room.export("canvas", "canvas.csv", "--column", "Sumz")
    assert "Did you mean 'Sums'" in room.said


def test_a_canvas_group_that_the_roster_does_not_know_is_pointed_out(room):
    room.send("redteam_102_9001_hw.ipynb")
    room.grade(roster=room.roster(CANVAS))
    assert "Canvas calls it 'redteam'" in room.notes["bo"]


def test_canvas_anonymous_marking(room):
    room.send("anon_aB3x9_9001_ash.ipynb")
    room.send("LATE_anon_10102_9002_hw.ipynb", 5)
    assert room.grade(roster=room.roster("username\nash\nbo")) == {
        "anon_10102": "0",
        "anon_aB3x9": "10",
        "ash": "",
        "bo": "",
    }
    cli("mark", room.out, "anon_10102", "a", "6")
    assert room.grade(roster=room.roster("username,anonymous id\nash,10102\nbo,aB3x9")) == {
        "ash": "6",
        "bo": "10",
    }


def test_one_learners_canvas_download(room):
    for number in range(3):
        room.send(f"treeash_101_900{number}_hw-{number}.ipynb", 2 + number)
    assert room.grade() == {"treeash": "10"}


def test_a_number_that_only_happens_to_be_an_id_is_held(room):
    room.send("reedbob_101_9001_hw.ipynb")
    room.grade(roster=room.roster("id,name\n101,Ash Tree"))
    assert set(room.column("status").values()) == {"held"}


def test_moodle_groups_worksheet_and_feedback(room):
    # A group's number can be a participant's too.
    room.send("Gruppe A_9_assignsubmission_file/hw.ipynb", 5)
    room.send("Gruppe B_31_assignsubmission_file/hw.ipynb")
    room.grade(roster=room.roster(WORKSHEET))
    cli("mark", room.out, "a@x.org", "a", "2.5", "--comment", "5 <> 4")
    header, *rows = room.export("moodle-worksheet", "moodle-worksheet.csv")
    assert header == next(csv.reader(WORKSHEET.splitlines()))
    assert [(row[0], row[5], *row[9:]) for row in rows] == [
        ("Teilnehmer/in7", "5", "-", "A: 5 &lt;&gt; 4"),
        ("Teilnehmer/in8", "5", "-", "A: 5 &lt;&gt; 4"),
        ("Teilnehmer/in9", "20", "-", "Alt\nund gut"),
    ]
    cli("export", room.out, "--to", "moodle-feedback")
    pages = zipfile.ZipFile(room.out / "moodle-feedback.zip")
    assert pages.namelist() == [
        f"{one}_assignsubmission_file_/feedback-hw.html" for one in ("Gruppe A_9", "Gruppe B_31")
    ]
    assert b"Feedback for Gruppe A" in pages.read(pages.namelist()[0])
    cli("mark", room.out, "b@x.org", "a", "1", "--alone", "--comment", "Private.")
    assert "Gruppe A is left out" in cli("export", room.out, "--to", "moodle-feedback").stderr


def test_moodle_blind_marking(room):
    room.send("Participant_501_assignsubmission_file_hw.ipynb")
    sheet = (
        "Identifier,Status,Grade,Last modified (grade)\nParticipant 501,"
        "Submitted,,-\nParticipant 502,None,,-"
    )
    assert room.grade(roster=room.roster(sheet)) == {"501": "10", "502": ""}
    assert room.export("moodle-worksheet", "moodle-worksheet.csv")[1:] == [
        ["Participant 501", "Submitted", "10", "-"]
    ]
    assert "moodle-worksheet" in cli("export", room.out, "--to", "moodle").stderr


def test_another_assignments_worksheet_does_not_decide_whose_a_file_is(room):
    room.send("Bo Reed_7_assignsubmission_file/hw.ipynb")
    assert set(room.grade(roster=room.roster(WORKSHEET)).values()) == {""}


def test_gradescope_follows_the_variant_of_any_member_of_a_group(room):
    varied = code("%%variant\nx: {between: [1, 999]}")
    room.teach(varied, question("a", NUMBER | {"answer": "{{ x }}"}))
    (room.folder / "requirements.txt").write_text(
        "./.github/lessonrun-0.1.0-py3-none-any.whl[cluster]\nlessonrun-kinds\n"
        "lessonrun[semantic]>=0.1\n"
    )
    roster = room.roster("username,email\nu17,ash@x.org\nu23,bo@x.org\nu99,cy@x.org")
    bundle, root = room.folder / "bundle.zip", room.folder / "autograder"
    cli("export", room.lesson, "--to", "gradescope", "--roster", roster, "--out", bundle)
    zipfile.ZipFile(bundle).extractall(root / "source")
    assert ".whl[cluster,semantic]'" in (root / "source/setup.sh").read_text()
    assert (root / "source/requirements.txt").read_text() == "lessonrun-kinds\n"
    subprocess.run(["bash", "-n", root / "source/setup.sh"], check=True)

    value = lessonrun.load_lesson(room.lesson, learner="u23").variant.values["x"]
    room.inbox = root / "submission"
    room.submit("hw", answers=[("a", {"value": value})], learner="u23")

    def score(*emails):
        users = [{"email": email, "name": "Someone"} for email in emails]
        (root / "submission_metadata.json").write_text(json.dumps({"users": users}))
        return autograde(root, root / "source")["score"]

    assert [score("Bo@x.org"), score("ash@x.org", "bo@x.org"), score("ash@x.org")] == [10, 10, 0]
