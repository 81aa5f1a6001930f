"""Grading what the server stored, releasing the marks, and regrades."""

import json
import shutil

import nbformat
import pytest
from lab import wait_until
from nbclient import NotebookClient
from serving import COLOUR, DOUBLE, ESSAY, PRICE, RIGHT, from_now
from support import cli, question

from lessonrun import LessonrunError


def test_marks_go_to_those_who_have_finished_and_a_regrade_comes_back(serve):
    roster = "learner,hw extension\nash,\nbo,2\ncy,\ndee,"
    served = serve(COLOUR, ESSAY, roster=roster, due=from_now(days=1))
    ash, bo, cy = map(served.computer, ("ash", "bo", "cy"))
    for one in (ash, bo, cy):
        one.answer("essay", "Otters.")
    ash.hand_in()
    served.staff("grade", {})
    wait_until(lambda: not served.staff("course")["isGrading"])
    assert cli("mark", served.out, "ash", "essay", "1", "--comment", "Thin.").returncode == 0
    assert ash.sees("essay")["mark"] is None
    cy.answer("colour", "Red"), cy.hand_in()
    assert served.staff("lessons/1/release", {}) == {
        "released": 1,
        "working": 1,
        "ungraded": 1,
        "noGrade": 1,
    }
    assert ash.sees()["server"]["marks"] == "1 of 3 points."
    assert bo.sees("essay")["mark"] is cy.sees("essay")["mark"] is None

    with pytest.raises(LessonrunError, match="Your marks are out"):
        ash.answer("colour", "Teal")
    with pytest.raises(LessonrunError, match="Say why"):
        ash.book.ask_for_regrade("essay", " ")
    ash.book.ask_for_regrade("essay", "It is concise.")
    assert served.grade()["ash"] == ("1", "needs-review")
    assert "They ask for a regrade: It is concise." in served.notes["ash"]
    assert cli("mark", served.out, "ash", "essay", "1", "--comment", "Too concise.").returncode == 0
    wait_until(lambda: ash.sees("essay")["mark"]["wasRegraded"])
    assert ash.sees("essay")["mark"]["comment"] == "Too concise."
    assert served.staff("lessons/1/room")["regrades"] == 0

    served.staff("lessons/1/withdraw", {})
    assert ash.sees("essay")["mark"] is None
    assert ash.answer("colour", "Teal") == "late"
    served.staff("lessons/1/withdraw", {"reopen": True})
    assert ash.answer("colour", "Red") == "wrong"


def test_marks_are_held_back_from_those_who_may_not_be_done_with(serve):
    served = serve(COLOUR, ESSAY)
    ash, bo = served.computer("ash"), served.computer("bo")
    ash.answer("colour", "Teal"), bo.answer("essay", "Otters."), bo.hand_in()
    served.grade()
    assert served.staff("lessons/1/release", {}) == {"released": 0, "notHandedIn": 1, "toReview": 1}
    assert served.staff("lessons/1/release", {"anyway": True}) == {"released": 2}


def test_a_new_name_and_login_keep_a_learners_work(serve):
    served = serve(COLOUR, roster="login,name,email\nbs,Bo Smith,bo@x.edu\nal,Ash Lee,al@x.edu")
    for name in ("bs", "al"):
        served.computer(name).answer("colour", "Teal")
    served.grade()
    served.enrol("login,name,email\nbj,Bo Jones,bo@x.edu\nak,Ash Kim,ak@x.edu")
    assert served.grade()["bj"] == ("1", "graded")
    assert served.said.count("former id") == 1
    refused = cli("confirm", served.out, "al", "ak")
    assert (refused.returncode, "former id" in refused.stderr) == (2, True)

    served.computer("ak", "second").answer("colour", "Red")
    served.enrol("login,name,email,former id\nbj,Bo Jones,bo@x.edu,\nak,Ash Kim,ak@x.edu,al")
    for _ in range(2):
        grades = served.grade()
        assert grades["ak"] == grades["bj"] == ("1", "graded")
        assert "al" not in grades
        assert "under two ids" in served.said
    assert served.staff("lessons/1/room")["questions"][0]["statuses"] == {"correct": 2}
    assert served.computer("ak").sees("colour")["result"]["status"] == "correct"

    for former in ("", "bj", ""):
        served.enrol(f"login,name,email,former id\nbj,Bo Marsh,bm@x.edu,{former}\n")
        grades = served.grade()
    assert grades["bj"] == ("1", "graded")


def test_a_groups_hand_in_counts_for_all_whoever_typed_last(serve):
    served = serve(
        COLOUR, PRICE, roster="learner,team\nash,red\nbo,Red\ncy,red\ndee,", groups="team"
    )
    ash, bo = served.computer("ash"), served.computer("bo")
    ash.answer("colour", "Teal"), ash.hand_in()
    bo.answer("price", 1), bo.answer("colour", "Red")
    assert served.grade() == dict.fromkeys(("ash", "bo", "cy"), ("1", "graded")) | {
        "dee": ("", "missing")
    }
    assert "The work of ash was graded, and not that of bo." in served.notes["bo"]
    assert served.staff("lessons/1/release", {}) == {"released": 0, "notHandedIn": 3, "noGrade": 1}
    bo.answer("price", 8317.25), bo.answer("colour", "Teal"), bo.hand_in(), ash.hand_in()
    assert served.grade()["cy"] == ("2", "graded")


def test_a_teammates_worse_or_later_copy_costs_a_group_nothing(serve):
    roster = "learner,team\nash,red\nbo,red\ncy,tan\ndee,tan\neli,sky\nfay,sky"
    served = serve(COLOUR, PRICE, roster=roster, groups="team")
    ash, bo, cy, dee, eli, fay = map(served.computer, ["ash", "bo", "cy", "dee", "eli", "fay"])
    for one in (ash, cy, eli):
        one.answer("colour", "Teal"), one.answer("price", 8317.25)
    ash.hand_in(), cy.hand_in()
    bo.answer("colour", "Red"), bo.answer("price", 1)
    fay.answer("colour", "Teal"), fay.hand_in()
    served.course["late"] = {"penalty": "50%"}
    served.plan(due=(due := from_now(seconds=1)))
    wait_until(lambda: from_now() > due)
    bo.hand_in()
    dee.answer("colour", "Teal"), dee.answer("price", 8317.25), dee.hand_in()

    assert set(served.grade().values()) == {("2", "graded")}
    served.staff("lessons/1/release", {"anyway": True})
    assert "in eli's copy" in fay.sees()["server"]["marks"]
    assert "copy" not in eli.sees()["server"]["marks"]


def test_a_groups_copies_are_compared_by_the_keys_as_they_are_now(serve):
    def sum_of(key):
        return question("sum", {"kind": "number", "answer": key, "points": 5})

    later = question("later", {"kind": "number", "answer": 7, "feedback": "deferred"})
    roster = "learner,team\nash,red\nbo,red\ncy,tan\ndee,tan"
    served = serve(sum_of(48), later, roster=roster, groups="team")
    ash, bo, cy, dee = map(served.computer, ["ash", "bo", "cy", "dee"])
    ash.answer("sum", 42), bo.answer("sum", 48), bo.hand_in()
    cy.answer("later", 7), dee.answer("later", 8), dee.hand_in()
    served.teach(sum_of(42), later)
    grades = served.grade()
    assert (grades["bo"], grades["dee"]) == (("5", "graded"), ("1", "graded"))


def test_staff_choose_where_another_members_copy_may_earn_more(serve):
    roster = "learner,team,extension\nash,red,\nbo,red,\ncy,tan,\ndee,tan,2d\neli,,"
    served = serve(COLOUR, ESSAY, PRICE, roster=roster, groups="team")
    ash, bo, cy, dee = map(served.computer, ["ash", "bo", "cy", "dee"])
    ash.answer("colour", "Teal"), ash.hand_in(), bo.answer("essay", "Otters.")
    cy.answer("colour", "Teal")
    served.course["late"] = {"penalty": "50%"}
    served.plan(due=(due := from_now(seconds=1)))
    wait_until(lambda: from_now() > due)
    dee.answer("colour", "Teal"), dee.answer("price", 8317.25)
    grades = served.grade()
    assert (grades["bo"], grades["cy"]) == (("1", "needs-review"), ("1", "needs-review"))
    listed = " ".join(cli("confirm", served.out).stdout.split())
    assert "bo may earn more than that of ash" in listed
    assert "dee is more days late than that of cy" in listed

    assert "nothing to choose" in cli("confirm", served.out, "--copy", "eli").stderr
    for name in ("bo", "ash", "cy"):
        assert cli("confirm", served.out, "--copy", name).returncode == 0
    grades = served.grade()
    assert (grades["bo"], grades["dee"]) == (("1", "graded"), ("1", "graded"))
    served.plan(due=from_now(days=1))
    assert served.grade()["dee"] == ("1", "needs-review")


def test_a_learner_who_changes_group_takes_neither_its_work_nor_a_choice_along(serve):
    roster = "learner,team\nash,red\nbo,red\ncy,tan\nzed,tan"
    served = serve(COLOUR, PRICE, roster=roster, groups="team")
    ash, bo, cy = map(served.computer, ["ash", "bo", "cy"])
    ash.answer("colour", "Teal"), bo.answer("colour", "Teal")
    cy.answer("colour", "Teal"), cy.answer("price", 8317.25)
    assert served.grade()["zed"] == ("2", "graded")
    assert cli("confirm", served.out, "--copy", "bo").returncode == 0
    served.enrol("learner,team\nash,red\nbo,tan\ncy,tan\nzed,")
    grades = served.grade()
    assert (grades["bo"], grades["zed"]) == (("2", "graded"), ("", "missing"))


def test_a_file_with_other_work_than_the_server_has_goes_before_a_person(serve, tmp_path):
    from lessonrun.submission.carried import with_answers

    served = serve(COLOUR, PRICE, submissions="inbox")
    (tmp_path / "inbox").mkdir()
    ash, bo = served.computer("ash"), served.computer("bo")
    ash.answer("colour", "Teal"), bo.answer("colour", "Teal")
    served.kill()
    ash.answer("price", 8317.25)
    for name, one in (("ash", ash), ("bo", bo)):
        (tmp_path / f"inbox/{name}.ipynb").write_text(
            json.dumps(with_answers(one.notebook, one.book.journal))
        )
    assert served.grade() == {"ash": ("1", "needs-review"), "bo": ("1", "graded")}
    assert "ash.ipynb has other answers" in served.notes["ash"]
    assert cli("confirm", served.out, "ash.ipynb", "ash").returncode == 0
    assert served.grade()["ash"] == ("2", "graded")


def test_work_follows_a_renamed_assignment_and_two_lessons_of_one_name_are_kept_apart(serve):
    served = serve(COLOUR)
    ash = served.computer("ash")
    ash.answer("colour", "Teal"), served.grade()
    assert cli("mark", served.out, "ash", "colour", "0.5").returncode == 0
    served.course["assignments"] = {name: {"lessons": "lessons/hw.ipynb"} for name in ("first",)}
    served.plan()
    served.course["assignments"]["resit"] = {"lessons": "lessons/hw.ipynb"}
    served.plan()
    paths = [one.path.relative_to(ash.work).as_posix() for one in ash.start().updates]
    assert paths == ["lessons/hw.ipynb", "resit/lessons/hw.ipynb"]
    assert served.grade()["ash"] == ("0.5", "graded")
    assert "resit: 2 missing" in served.said

    shutil.move(served.folder / "lessons/hw.ipynb", served.folder / "lessons/new.ipynb")
    served.course["assignments"] = {"first": {"lessons": "lessons/new.ipynb"}}
    served.plan(), served.grade()
    assert "set metadata.lessonrun.id to 'hw'" in served.said


def test_answering_and_handing_in_from_code(serve):
    served = serve(PRICE, *DOUBLE)
    assert cli("start", served.link("ash"), "--no-open", cwd=served.folder).returncode == 0
    path = served.folder / "work/lessons/hw.ipynb"

    def run(*sources):
        notebook = nbformat.read(path, 4)
        notebook.cells += map(nbformat.v4.new_code_cell, ["import lessonrun", *sources])
        NotebookClient(notebook, allow_errors=True, timeout=120).execute(cwd=path.parent)
        outputs = (cell.outputs for cell in notebook.cells[-len(sources) :])
        return ["".join(one.get("text") or one.get("evalue", "") for one in own) for own in outputs]

    served.kill()
    (waiting,) = run("lessonrun.answer('price', 5)")
    assert waiting.startswith("Waiting")
    assert "cannot be reached" in waiting
    served.start()
    said = run(
        "lessonrun.answer('price', 8317.25)",
        "lessonrun.answer('price', 6)",
        f"# checkpoint: double\n{RIGHT}",
        "lessonrun.answer('doubling')",
    )
    assert [one[:12] for one in said] == ["Correct: 1 o", "No attempts ", "", "Correct: 2 o"]
    assert served.grade()["ash"] == ("3", "graded")  # The notebook was never saved.
    path.write_text(path.read_text().replace("...  # Your code here", "return x * 2"))
    assert run("lessonrun.hand_in()")[0].count("Handed in. Your receipt is") == 1
