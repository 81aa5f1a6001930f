"""A learner answers through the class server, which keeps the keys and counts the attempts."""

import json
import shutil
from pathlib import Path

import pytest
from handing_in import read_csv
from lab import wait_until
from rubrics import PROMPT, rubric
from serving import COLOUR, DOUBLE, ESSAY, PRICE, RIGHT, Served, free_port
from support import LESSONS, ROOT, cli, code, question, read_lines, write_lesson

from lessonrun import LessonrunError, load_lesson

SERVED = sorted((Path(__file__).parents[1] / "releases").glob("*/served"))


def test_the_copy_has_no_key_and_the_server_judges(serve):
    served = serve(PRICE, COLOUR, *DOUBLE, ESSAY)
    ash = served.computer("ash")
    for secret in ("8317", "zebras", "9137", "70707", "otters", "double(21)", ash.link.secret):
        assert secret not in ash.everything()

    assert ash.answer("price", "a lot") == "unreadable"
    assert [ash.answer("price", 5), ash.answer("price", 5)] == ["wrong", "wrong"]
    assert ash.sees("price")["attemptsLeft"] == 1
    ash.book.hint("price")
    assert ash.sees("price")["hints"] == ["<p>Think of <strong>zebras</strong>.</p>\n"]
    assert "Add." not in ash.everything()
    assert ash.answer("price", "8,317.25") == ash.answer("colour", "Teal") == "correct"
    assert ash.write("double", RIGHT).answer("doubling") == "correct"
    assert ash.answer("essay", "Beavers.") == "submitted"
    assert len(ash.hand_in()["receipt"]) == 9
    assert served.grade() == {"ash": ("4", "needs-review"), "bo": ("", "missing")}
    assert ash.link.secret not in served.log


def test_an_answer_that_the_scorer_is_unsure_of_is_shown_no_model_answer(serve):
    why = rubric(examples="Salt lowers the freezing point of water.") | {"explanation": "Walruses."}
    parts = {"why": why, "n": {"kind": "number", "answer": 4}}
    form = {"kind": "form", "parts": parts, "explanation": "Narwhals."}
    served = serve(question("alone", why | {"prompt": PROMPT}), question("part", form))
    ash = served.computer("ash")
    guesses = {
        "Brine needs a much colder night before it turns to ice.": "wrong",
        "Salt is freezing the water.": "correct",
    }
    for text, guess in guesses.items():
        assert (ash.answer("alone", text), ash.result["couldNotTell"]) == (guess, True)
        ash.answer("part", {"why": text, "n": 5}), ash.answer("part", {"why": text, "n": 4})
        assert ash.result["couldNotTell"]
    assert not any(one in ash.everything() for one in ("Salt lowers", "Walruses", "Narwhals"))
    assert ash.answer("alone", "Salt lowers the freezing point of water.") == "correct"
    assert "Walruses" in ash.everything()


def test_deleting_the_folder_resets_nothing_and_loses_nothing(serve):
    served = serve(PRICE, *DOUBLE, ESSAY)
    ash = served.computer("ash")
    ash.answer("price", 1), ash.answer("price", 2), ash.book.hint("price")
    ash.book.draft("essay", {"answer": "Half a thou"})
    ash.write("double", "double = 'half done'").sees()
    shutil.rmtree(ash.work)

    again = served.computer("ash")
    assert again.cell("double") == "double = 'half done'"
    assert again.sees("essay")["answer"] == {"answer": "Half a thou"}
    assert (again.sees("price")["attemptsLeft"], again.sees("price")["hintsLeft"]) == (0, 1)
    with pytest.raises(LessonrunError, match="No attempts are left"):
        again.answer("price", 8317.25)
    assert served.grade()["ash"][0] == "0"


def test_only_a_learners_answers_are_believed(serve):
    served = serve(
        code("%%variant\nn: {between: [1000, 900000]}"),
        question("n", "kind: number\nprompt: Say it.\nattempts: 1\nanswer: {{ n }}"),
    )
    ash, bo = served.computer("ash"), served.computer("bo")
    theirs = load_lesson(served.folder / "lessons/hw.ipynb", learner="bo").variant
    assert bo.answer("n", theirs.values["n"]) == "correct"
    assert ash.answer("n", theirs.values["n"]) == "wrong"

    spent = [one.id for one in ash.book.entries() if one.type == "attempt"]
    own = load_lesson(served.folder / "lessons/hw.ipynb", learner="ash").variant.values["n"]
    told = {"status": "correct", "points": 1, "maxPoints": 1}
    forged = [
        {"id": "a", "type": "draft", "answer": {}, "voids": spent, "result": {"status": "moved"}},
        {"id": "b", "type": "attempt", "answer": {"value": own}, "result": told, "number": 1},
    ]
    reply = served.request(
        "ash", "lessons/1/journal", {"entries": [one | {"checkpointId": "n"} for one in forged]}
    )
    assert [one["type"] for one in reply.json()["entries"]] == ["attempt", "draft", "draft"]
    notebook = ash.notebook
    notebook["metadata"]["lessonrun"] |= {
        "learner": "bo",
        "variant": theirs.stamp,
        "journal": forged,
    }
    saved = {"notebook": notebook, "revision": 1, "writer": "", "savedAt": "2027-01-01T00:00:00Z"}
    assert served.request("ash", "lessons/1/notebook", saved).is_success
    assert served.grade() == {"ash": ("0", "graded"), "bo": ("1", "graded")}


def test_no_hidden_case_or_file_reaches_the_code_before_grading(serve, tmp_path):
    (tmp_path / "lessons").mkdir()
    (tmp_path / "lessons/hidden.txt").write_text("PLATYPUS")
    served = serve(*DOUBLE, lessonrun={"grading_files": ["hidden.txt"], "files": ["*.txt"]})
    ash = served.computer("ash")
    prying = """
import gc, glob, sys
def double(x):
    seen = [open(one).read() for one in glob.glob("/**/hidden.txt") + glob.glob("*.txt")]
    held = (repr(one) for one in gc.get_objects() if type(one) in (list, tuple) and len(one) < 9)
    seen += [one[:300] for one in held if "707" + "07" in one and "prying" not in one]
    print(x, seen); raise ValueError((x, seen))"""
    assert ash.write("double", prying).answer("doubling") == "wrong"
    assert "ValueError: (21, [" in json.dumps(ash.result)
    assert ash.write("double", "double = lambda x: 42").answer("doubling") == "correct"
    assert ash.result["needsReview"]
    ash.write("double", prying).answer("doubling")
    served.grade(), served.staff("lessons/1/release", {"anyway": True})
    assert ash.sees("doubling")["mark"]["points"] == 0
    assert not any(secret in ash.everything() for secret in ("70707", "PLATYPUS"))
    assert served.request("ash", "lessons/1/files/lessons/hidden.txt").status_code == 404


def test_answers_wait_without_a_network_and_count_once(serve):
    served = serve(
        PRICE, *DOUBLE, question("next", {"kind": "number", "answer": 2, "requires": "doubling"})
    )
    ash = served.computer("ash")
    served.kill()
    assert [ash.answer("price", 1), ash.answer("price", 1), ash.answer("price", 8317.25)] == [
        "waiting"
    ] * 3
    with pytest.raises(LessonrunError, match="waiting for its verdict"):
        ash.answer("price", 3)
    with pytest.raises(LessonrunError, match="Hints come from the class server"):
        ash.book.hint("price")
    assert ash.write("double", RIGHT).answer("doubling") == ash.answer("next", 2) == "waiting"
    assert "cannot be reached" in ash.sees("price")["trouble"]
    assert ash.hand_in()["receipt"] is None
    unsent = [one.to_json() for one in ash.book.entries()]

    served.start()
    wait_until(lambda: not ash.book.courier.unsettled())  # Nobody has to press anything.
    assert served.request("ash", "lessons/1/journal", {"entries": unsent}).is_success
    attempts = [one.result["status"] for one in ash.book.entries() if one.type == "attempt"]
    assert attempts == ["wrong", "correct", "correct", "correct"]
    assert all(ash.sees()["handIn"][key] for key in ("current", "receipt"))
    assert served.grade()["ash"] == ("4", "graded")


def test_work_on_two_computers_comes_together(serve, tmp_path):
    (tmp_path / "lessons").mkdir()
    (tmp_path / "lessons/tools.py").write_text(
        "### BEGIN SOLUTION\nSIZE = 1234567890123456\n### END SOLUTION\n"
    )
    served = serve(
        PRICE, *DOUBLE, code("notes = ''", "notes"), ESSAY, lessonrun={"submit": ["tools.py"]}
    )
    home, lab = served.computer("ash"), served.computer("ash", "lab")
    assert "1234567890123456" not in home.everything()
    home.write("double", RIGHT).answer("price", 1)
    (home.work / "lessons/tools.py").write_text("SIZE = 3\n")
    home.book.keep_up(), home.sees()

    lab.write("notes", "notes = 'from the lab'")
    assert lab.sees("price")["attemptsLeft"] == 1
    assert (lab.work / "lessons/tools.py").read_text() == "SIZE = 3\n"
    home.sees()
    for computer in (home, lab):
        assert (computer.cell("double"), computer.cell("notes")) == (
            RIGHT,
            "notes = 'from the lab'",
        )

    home.sees(), home.write("double", "double = 'at home'").sees()
    lab.sees(), home.sees()
    home.write("notes", "notes = 'home again'").sees()
    lab.write("notes", "notes = 'lab again'").sees()
    assert lab.cell("notes") == "notes = 'lab again'"
    assert "home again" in json.dumps(lab.notebook["metadata"]["lessonrun_update"])


def test_what_was_done_offline_does_not_replace_later_work_from_another_computer(serve, tmp_path):
    (tmp_path / "lessons").mkdir()
    (tmp_path / "lessons/tools.py").write_text("SIZE = 0\n")
    served = serve(PRICE, COLOUR, *DOUBLE, lessonrun={"submit": ["tools.py"]})
    train, home = served.computer("ash", "train"), served.computer("ash")
    train.go_offline()
    train.write("double", "double = None"), train.answer("price", 1), train.answer("colour", "Teal")
    assert train.sees("price")["attemptsLeft"] == 1
    (train.work / "lessons/tools.py").write_text("SIZE = 1\n")
    home.write("double", RIGHT).answer("price", 8317.25)
    (home.work / "lessons/tools.py").write_text("SIZE = 2\n")
    home.answer("doubling"), home.hand_in()

    train.path.touch()  # It was saved later, for the sake of something else.
    said = str(train.start().updates[0].changes)
    assert all(words in said for words in ("double = None", "you handed in", "tools.py.other"))
    for one in (train, home):
        price = one.sees("price")
        assert (price["result"]["status"], price["attemptsLeft"]) == ("correct", 1)
        assert one.cell("double") == RIGHT
        assert (one.work / "lessons/tools.py").read_text() == "SIZE = 2\n"
    assert (train.work / "lessons/tools.py.other").read_text() == "SIZE = 1\n"
    assert served.grade()["ash"] == ("4", "graded")

    (home.work / "lessons/tools.py").write_text("SIZE = 3\n"), home.sees()
    (train.work / "lessons/tools.py").write_text("SIZE = 4\n"), train.start()
    assert (train.work / "lessons/tools.py.other").read_text() == "SIZE = 3\n"
    third = served.computer("ash", "third").work / "lessons"
    assert {one.name: one.read_text() for one in third.glob("tools*")} == {"tools.py": "SIZE = 4\n"}
    (tmp_path / "lessons/tools.py").write_text("SIZE, SHAPE = 0, 0\n"), served.plan()
    assert "SHAPE" in (served.computer("ash", "fourth").work / "lessons/tools.py.new").read_text()


def test_data_that_no_longer_gives_the_key_is_not_served(serve, tmp_path):
    served, data = serve(COLOUR), tmp_path / "lessons/data.txt"
    data.write_text("60")
    total = {"kind": "number", "answer": {"from": "load", "after": "Total"}}
    cells = code("print('Total', open('data.txt').read())", "load"), question("total", total)
    served.teach(*cells, files=["data.txt"])
    cli("check", "--update", tmp_path / "lessons/hw.ipynb"), served.kill(), served.start()
    data.write_text("65")
    wait_until(lambda: "another key for total" in served.log)
    ash = served.computer("ash")
    assert ash.answer("total", (ash.work / "lessons/data.txt").read_text()) == "correct"
    cli("check", "--update", tmp_path / "lessons/hw.ipynb"), served.plan()
    assert ash.start().answer("total", 65) == "correct"


def test_those_who_came_after_a_backup_keep_their_links_and_work(serve):
    served = serve(COLOUR, roster="ash")
    served.back_up(), served.enrol("learner\nash\ngus"), served.enrol("learner\nash\nfay\ngus")
    gus, fay = served.computer("gus"), served.computer("fay")
    gus.answer("colour", "Teal"), fay.answer("colour", "Red")
    served.restore(), gus.start(), fay.start()
    assert [served.grade()[name][0] for name in ("gus", "fay")] == ["1", "0"]


def test_a_key_from_new_data_costs_no_attempt(serve, tmp_path):
    def write_data(*numbers):
        (tmp_path / "lessons/data.txt").write_text(" ".join(map(str, numbers)))

    (tmp_path / "lessons").mkdir()
    write_data(20, 40)
    served = serve(COLOUR)
    write_lesson(
        tmp_path / "lessons/hw.ipynb",
        code("%%variant\nextra: [100, 200]"),
        code("print('Total', sum(map(int, open('data.txt').read().split())))", "load"),
        question(
            "total", {"kind": "number", "attempts": 1, "answer": {"from": "load", "after": "Total"}}
        ),
        lessonrun={"files": ["data.txt"]},
    )
    assert cli("check", "--update", tmp_path / "lessons/hw.ipynb").returncode == 0
    served.kill(), served.start()
    ash, bo = served.computer("ash"), served.computer("bo")
    assert ash.answer("total", 60) == "correct"
    write_data(20, 40, 1), served.plan()
    assert bo.answer("total", 60) == "incomplete"
    for one in (ash, bo):
        assert one.start().sees("total")["attemptsLeft"] == 1
        assert one.answer("total", 61) == "correct"

    served.teach(code("%%variant\nextra: [300, 400]"), COLOUR)
    assert "now gives other values" in served.log


def test_a_draft_typed_offline_does_not_replace_a_later_answer(serve):
    served = serve(ESSAY)
    served.computer("ash").answer("essay", "Final.")
    old = {"id": "x", "at": "2020-01-01T00:00:00.000Z", "type": "draft", "checkpointId": "essay"}
    served.request("ash", "lessons/1/journal", {"entries": [old | {"answer": {"answer": "Dra"}}]})
    assert served.computer("ash").sees("essay")["answer"] == {"answer": "Final."}


def test_a_corrected_key_gives_back_attempts_and_a_new_text_comes_by_the_merge(serve):
    def price(answer, prompt="How much?"):
        return question(
            "price", {"kind": "number", "answer": answer, "attempts": 2, "prompt": prompt}
        )

    served = serve(price(80), *DOUBLE)
    ash = served.computer("ash")
    ash.write("double", RIGHT), ash.answer("price", 8), ash.answer("price", 9)
    served.teach(price(8), *DOUBLE)
    state = ash.sees("price")
    assert (state["result"]["status"], state["attemptsLeft"]) == ("correct", 1)
    assert not ash.sees()["server"]["isOutdated"]

    bo = served.computer("bo")
    served.teach(price(16, "How much for two of them?"), *DOUBLE, COLOUR)
    assert bo.answer("price", 8) == "correct"  # It is what their copy asks.
    assert ash.sees()["server"]["isOutdated"]
    assert "was added" in str(ash.start().updates[0].changes)
    assert ash.cell("double") == RIGHT
    assert ash.sees("price")["givenBack"]
    assert ash.answer("price", 16) == ash.answer("colour", "Teal") == "correct"
    assert served.grade() == {"ash": ("4", "graded"), "bo": ("0", "needs-review")}

    served.teach(code("%%question broken\nkind: numbr"))
    assert "as it was before" in served.staff("course")["trouble"]
    assert served.computer("bo").answer("price", 16) == "correct"


def test_a_store_put_back_from_a_backup_gets_the_newer_answers_again(serve):
    served = serve(PRICE, COLOUR, *DOUBLE)
    ash = served.computer("ash")
    ash.answer("price", 1)
    served.back_up()
    ash.answer("price", 8317.25), ash.answer("colour", "Teal"), ash.write("double", RIGHT).sees()
    served.restore()
    ash.sees(), ash.sees()
    assert ash.sees("price")["attemptsLeft"] == 0
    assert served.grade()["ash"] == ("4", "graded")


def test_a_restore_does_not_put_older_work_in_place_of_what_was_graded(serve):
    served = serve(PRICE, COLOUR)
    ash = served.computer("ash")
    ash.answer("price", 1), served.back_up()
    ash.answer("price", 8317.25), served.grade()
    ash.go_offline(), served.restore()
    assert served.grade()["ash"] == ("1", "graded")
    assert "only older work" in served.notes["ash"]
    ash.start().answer("colour", "Teal")
    assert served.grade()["ash"] == ("2", "graded")
    assert "only older work" not in served.notes["ash"]


@pytest.mark.parametrize("name", ["club-sponsorship", "detector-safety"])
def test_a_bundled_lesson_gets_the_verdicts_and_grades_that_it_gets_from_files(name, serve, course):
    shutil.copytree(course, course.parent, dirs_exist_ok=True)
    served = serve(COLOUR, lessons=[f"lessons/{name}.ipynb"])
    ash, answers = served.computer("ash"), ROOT / f"answers/{name}.jsonl"
    wanted = read_lines(cli("score", LESSONS / f"{name}.ipynb", answers, "--json").stdout)
    from lessonrun.records.journal import Entry

    for cell in load_lesson(LESSONS / f"{name}.ipynb").checkpoints:
        ash.book.log(Entry(type="ran", checkpoint_id=cell.name, result={"ran": True}))
    given = [one for one in read_lines(answers.read_text()) if "stdout" not in one]
    told = [ash.book.submit(one.pop("checkpointId"), one) for one in given]
    assert [(one["status"], one.get("points")) for one in told] == [
        (one["status"], one["points"]) for one in wanted
    ]
    assert any(
        one for state in map(ash.sees, ash.book.questions) for one in state["offered"].values()
    ) == (name == "detector-safety")

    assert cli("course", "course.yml", "--out", "out", cwd=served.folder).returncode == 0
    (row, _) = read_csv(served.out / f"hw/{name}/grades.csv")
    assert float(row["points"]) == pytest.approx(
        sum({one["checkpointId"]: one["points"] for one in wanted}.values())
    )


def test_no_turn_of_a_conversation_can_be_taken_back(serve):
    spec = {
        "kind": "roleplay",
        "persona": {"name": "Buyer"},
        "opening": "Go on.",
        "turns": 3,
        "attempts": 1,
    }
    thanks = {"id": "thanks", "examples": ["Thank you for your time"], "replies": "SECRET reply"}
    spec |= {
        "moves": [thanks | {"sentiment": 50}],
        "sentiment": {"start": 30, "deal": 70, "walk_away": 0},
    }
    served = serve(question("talk", spec))
    ash = served.computer("ash")
    assert "SECRET" not in ash.everything()
    ash.book.say("talk", "Thank you for your time.")
    ash.book.draft("talk", {})
    served.kill()
    with pytest.raises(LessonrunError, match="not reached the class server"):
        ash.book.say("talk", "Shall we go on?")

    served.start()
    transcript = ash.sees("talk")["answer"]["transcript"]
    assert "SECRET reply" in transcript[1]["text"]
    ash.book.say("talk", "What else do you need?"), ash.book.say("talk", "That is all from me.")
    assert (len(ash.sees("talk")["answer"]["transcript"]), ash.sees("talk")["attemptsLeft"]) == (
        6,
        0,
    )


@pytest.mark.parametrize("stored", SERVED, ids=lambda path: path.parent.name)
def test_what_an_earlier_release_served_goes_on(stored, tmp_path):
    """Ash has handed in. Bo has used an attempt, and has an answer that waits to be sent."""
    served = Served(tmp_path, COLOUR, options=("--port", str(free_port())))
    shutil.copytree(stored, tmp_path, dirs_exist_ok=True)
    with served:
        for row in read_csv(stored / "links.csv"):
            assert served.link(row["learner"]).endswith(row["link"].partition("#")[2])
        assert served.computer("bo").sees("price")["attemptsLeft"] == 1
        assert served.computer("ash").cell("double") == RIGHT
        assert served.grade() == {"ash": ("3", "graded"), "bo": ("1", "graded")}
