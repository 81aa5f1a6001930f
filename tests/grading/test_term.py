"""A whole course, from course.yml to its totals and pages."""

import json
import shutil

import pytest
from handing_in import grades_in, read_csv
from support import cli, code, question, write_lesson
from term import LESSONS, Term

from lessonrun.grading.gradebook.store import open_gradebook


def test_a_generated_term_gives_the_intended_totals(tmp_path):
    term, out = Term(tmp_path, 100), tmp_path / "out"
    done = cli("course", term.course, "--out", out)
    assert (done.returncode, done.stderr) == (0, "")
    rows = read_csv(out / "course.csv")
    assert {row["learner"]: float(row["percent"]) for row in rows} == pytest.approx(
        term.intended(), abs=1e-3
    )
    for name, lessons in LESSONS.items():
        with open_gradebook(out / name / lessons[0]) as book:
            files = {key: book.receipt(key).file.partition("/")[0] for key in book.learners()}
        assert files == {one.login: term.owners.get((name, one.login), "") for one in term.people}
    again = cli("course", term.course, "--out", out, "--verbose")
    assert "0 executed" in again.stdout
    assert again.stderr.count("as before") == 100 * 11
    assert read_csv(out / "course.csv") == rows


class Small:
    """A course of lessons that each have a number `q`, worth 10."""

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        self.roster("username,name,team\nash,Ash Tree,red\nbo,Bo Reed,red\ncy,Cy Oak,")

    def roster(self, text):
        (self.folder / "roster.csv").write_text(text)

    def plan(self, assignments, **more):
        for name, own in assignments.items():
            own |= {"lessons": [f"{one}.ipynb" for one in own.get("lessons", [name])]}
            own.setdefault("submissions", f"in/{name}")
            for lesson in own["lessons"]:
                write_lesson(
                    self.folder / lesson,
                    question("q", {"kind": "number", "answer": 4, "points": 10}),
                )
        course = {"roster": "roster.csv", "timezone": "UTC", "assignments": assignments, **more}
        (self.folder / "course.yml").write_text(json.dumps(course))

    def send(self, path, value=4, at=None):
        file = self.folder / "in" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps({"checkpointId": "q", "value": value}))
        if at:
            file.with_name("timestamp.txt").write_text(at)

    def run(self):
        self.done = cli("course", self.folder / "course.yml", "--out", self.out)
        self.rows = (
            {}
            if self.done.returncode
            else {r["learner"]: r for r in read_csv(self.out / "course.csv")}
        )
        return {key: row["percent"] for key, row in self.rows.items()}

    def page(self, name):
        return " ".join((self.out / name).read_text().split())


@pytest.fixture
def small(tmp_path):
    return Small(tmp_path)


def test_only_what_is_due_counts_against_a_learner(small):
    small.plan(
        {"hw1": {"due": "2020-01-01"}, "hw2": {"due": "2999-01-01"}, "hw3": {"due": "2999-01-01"}}
    )
    small.roster("username,hw1 due\nash\nbo\ncy\ndi,2999-01-01")
    small.send("hw1/ash/a.json", at="2019-12-31")
    small.send("hw2/bo.json")
    assert small.run() == {"ash": "100", "bo": "50", "cy": "0", "di": ""}
    assert list(small.rows["bo"].values()) == ["bo", "50", "0", "10", "", "settled"]
    assert "Did not hand in hw1" in small.page("staff.html")
    assert "not due yet" in small.page("pages/ash.html")


def test_an_assignment_of_two_notebooks_is_late_once(small):
    final = {"lessons": ["a", "b"], "due": "2020-01-01 12:00", "groups": "team"}
    small.plan({"final": final}, late={"penalty": 3, "slip_days": 1})
    small.send("final/team red/1/a.json", at="2020-01-01 11:00")
    small.send("final/team red/2/b.json", at="2020-01-03 11:00")
    small.send("final/cy/b.json", at="2020-01-03 13:00")
    assert small.run() == {"ash": "85", "bo": "85", "cy": "20"}
    assert grades_in(small.out / "final/a")["cy"]["status"] == "missing"
    page = small.page("pages/cy.html")
    assert all(
        said in page
        for said in ("3 days late", "used 1 of your slip days", "took off 6", "No work came for")
    )
    cli("export", small.out, "--to", "moodle")
    assert [list(row.values()) for row in read_csv(small.out / "final/moodle.csv")] == [
        ["ash", "17", "3 off for being late."],
        ["bo", "17", "3 off for being late."],
        ["cy", "4", "6 off for being late."],
    ]


def test_a_mark_counts_for_the_group_and_for_whoever_joins_it(small):
    small.plan({"hw": {"groups": "team"}})
    small.send("hw/Bo Reed.json", 5)
    small.run()
    assert cli("mark", small.out, "ash", "q", "7", "--comment", "Close.").returncode == 0
    assert small.run() == {"ash": "70", "bo": "70", "cy": "0"}
    cli("mark", small.out, "Bo Reed", "hw.q", "9", "--alone")
    assert small.run() == {"ash": "70", "bo": "90", "cy": "0"}
    small.roster("username,name,team\nash,Ash Tree,\nbo,Bo Reed,red\ncy,Cy Oak,red")
    assert small.run()["ash"] == "0"
    assert small.rows["cy"]["percent"] in ("70", "90")


def test_a_name_is_confirmed_once_for_the_course_unless_it_fits_another(small):
    small.plan({"hw1": {}, "hw2": {}})
    small.roster("username,name\njl,Jennifer Lee\nsl,Sam Lee\nsl2,Samir Lee")
    for name in ("hw1/Jen Lee HW1", "hw1/Sa Lee HW1", "hw2/Jen Lee HW2", "hw2/Sa Lee HW2"):
        small.send(f"{name}.json")
    assert small.run() == {"jl": "0", "sl": "0", "sl2": "0"}
    assert small.rows["jl"]["status"] == "provisional"
    assert "lessonrun confirm" in small.done.stdout
    for name, learner in (("Jen Lee HW1", "jl"), ("Sa Lee HW1.json", "sl")):
        assert cli("confirm", small.out, name, learner).returncode == 0
    assert small.run() == {"jl": "100", "sl": "50", "sl2": "0"}
    assert "Sa Lee HW2" in cli("confirm", small.out).stdout


def test_assignments_can_share_nbgraders_folder(small):
    small.plan({name: {"submissions": "in"} for name in ("ps1", "ps2")})
    small.send("ash/ps1/answers.json")
    small.send("bo/ps2/answers.json")
    small.send("bo/ps1/answers.json")
    assert small.run() == {"ash": "50", "bo": "100", "cy": "0"}


def test_our_fault_is_left_out_of_a_total_and_named(small):
    small.plan({"hw1": {}, "hw2": {}})
    unrecorded = question("q", {"kind": "number", "answer": {"from": "sum"}})
    write_lesson(small.folder / "hw2.ipynb", code("2 + 2", "sum"), unrecorded)
    small.send("hw1/ash.json")
    small.send("hw2/ash.json")
    assert (small.run()["ash"], small.rows["ash"]["status"]) == ("100", "provisional")
    assert "no fault of yours" in small.page("pages/ash.html")


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        ("username,due\nash,2027-01-01", "could be for any assignment"),
        ("username,hw11 extension\nash,2", "may bear on grades"),
        ("username,excused\nash,q", "could be hw1.q or hw2.q"),
        ("username,excused\nash,hw3", "is excused from 'hw3'"),
        ("username,teams\nash,red", "has no column 'team'"),
    ],
)
def test_a_roster_that_leaves_a_doubt_is_refused_before_anything_is_graded(small, roster, cause):
    small.plan({"hw1": {}, "hw2": {"groups": "team"} if "team" in roster else {}})
    small.roster(roster)
    small.run()
    assert (small.done.returncode, cause in small.done.stderr, small.out.exists()) == (
        2,
        True,
        False,
    )


def test_a_mistyped_folder_and_a_renamed_assignment_are_named(small):
    small.plan({"hw1": {}})
    small.run()
    assert "hw1 counts 0 for everyone" in small.done.stderr
    small.plan({"first": {"lessons": ["hw1"]}})
    small.run()
    assert "not part of the course any more" in small.done.stderr
    assert (
        "part of a course"
        in cli(
            "grade", small.folder / "hw1.ipynb", small.folder, "--out", small.out / "first/hw1"
        ).stderr
    )


def test_the_sample_course(course):
    assert cli("course", "course.yml", "--out", "grades", cwd=course).returncode == 0
    rows = {row["learner"]: row["percent"] for row in read_csv(course / "grades/course.csv")}
    assert (rows["alder"], rows["willow"], rows["yew"]) == ("100", "0", "")
    moved = shutil.move(course, course.with_name("moved"))
    assert "moved" not in cli("course", "course.yml", "--out", "grades", cwd=moved).stdout


def test_work_that_is_nobodys_or_misplaced_leaves_a_zero_provisional(small):
    small.plan({"hw1": {}, "hw2": {}})
    small.send("hw1/Untitled.json")
    small.send("hw1/ash.json")
    small.send("hw2/ash_hw1.json")
    assert small.run() == {"ash": "50", "bo": "0", "cy": "0"}
    assert {row["status"] for row in small.rows.values()} == {"provisional"}
    cli("confirm", small.out, "Untitled", "none")
    small.run()
    assert [row["status"] for row in small.rows.values()] == ["provisional", "settled", "settled"]


@pytest.mark.parametrize("name", ["Participant", "Ash Tree"])
def test_a_worksheet_gives_an_assignments_times_even_when_marking_is_blind(small, name):
    small.plan({"hw": {"due": "2020-01-01", "worksheet": "sheet.csv"}}, late={"penalty": "10%"})
    named = ("Full name,", "Ash Tree,") if name == "Ash Tree" else ("", "")
    (small.folder / "sheet.csv").write_text(
        "Identifier,{}Grade,Last modified (submission)\nParticipant 12,{},2 January 2020".format(
            *named
        )
    )
    small.send(f"hw/{name}_12_assignsubmission_file/a.json")
    small.run()
    cli("export", small.out / "hw", "--to", "moodle-worksheet")
    assert [row["Grade"] for row in read_csv(small.out / "hw/moodle-worksheet.csv")] == ["9"]


def test_a_corrected_confirmation_is_corrected_in_every_assignment(small):
    small.plan({"hw1": {}, "hw2": {}})
    for name in ("hw1", "hw2"):
        small.send(f"{name}/Bobby Ree.json")
    small.run()
    for whose in ("ash", "bo"):
        cli("confirm", small.out / "hw1", "Bobby Ree", whose)
        small.run()
    assert small.run() == {"ash": "0", "bo": "100", "cy": "0"}


def test_an_export_waits_for_slip_days_to_be_spent_again(small):
    small.plan({"hw": {"due": "2020-01-01"}}, late={"slip_days": 1})
    small.send("hw/ash/a.json", at="2020-01-02 12:00")
    small.run()
    cli("late", small.out, "ash", "--days", "0")
    assert "course` first" in cli("export", small.out, "--to", "moodle").stderr
    small.run()
    assert cli("export", small.out, "--to", "moodle").returncode == 0
