"""The review page, in Chromium, on the server that `lessonrun review` starts."""

import re

import httpx
import pytest
from desks import decide, reviewing
from handing_in import grades_in
from playwright.sync_api import expect
from support import cli, question

from lessonrun.grading.gradebook.store import open_gradebook

IDEA = "Salt lowers the freezing point of water."
WRITTEN = {"kind": "written", "points": 2, "criteria": [{"id": "cause", "examples": [IDEA]}]}
UNFORESEEN = "Brine needs a colder night before it turns to ice{}."
MARKUP = "<img src=x onerror=\"document.title='owned'\">"


@pytest.fixture
def room(room):
    room.teach(question("salt", WRITTEN), question("essay", {"kind": "manual", "points": 5}))
    essays = {"ash": "Roads thaw.", "elm": " roads  THAW", "fir": MARKUP, "oak": ""}
    for (name, essay), salt in zip(essays.items(), [IDEA, "No idea.", "No idea.", ""], strict=True):
        room.submit(name, answers=[("salt", {"answer": salt}), ("essay", {"answer": essay})])
    room.grade()
    return room


def test_a_mark_made_with_the_keyboard_survives_a_regrade(room, page):
    assert room.column("essay") == {"ash": "", "elm": "", "fir": "", "oak": "0"}
    with reviewing(room.out) as url:
        page.goto(url)
        expect(page.locator("#progress")).to_contain_text("3 left to review")
        expect(page.locator("#who")).to_have_text("2 learners: ash, elm")
        expect(page.locator("#prompt")).to_contain_text("Well?")
        page.keyboard.press("n")
        expect(page.locator("#who")).to_have_text("2 learners")
        page.keyboard.type("3.5")
        page.keyboard.press("Escape")
        page.keyboard.type("cSay <b>why</b>.")
        page.keyboard.press("Control+Enter")
        expect(page.locator("#answer .answer")).to_have_text(MARKUP)
        page.keyboard.type("9\n")
        expect(page.locator("#trouble")).to_have_text("Give from 0 to 5 points.")
        page.keyboard.press("Escape")
        page.keyboard.press("Alt+1")
        page.keyboard.press("z")
        expect(page.locator("#progress")).to_contain_text("none left to review")
        assert page.title() != "owned"

        page.keyboard.press("[")
        page.locator("#groups").get_by_role("button", name=IDEA).click()
        expect(page.locator("#answer mark")).to_contain_text("lowers the freezing point")

        other = WRITTEN | {"criteria": [{"id": "cause", "examples": ["Grit adds grip."]}]}
        room.teach(question("salt", other), question("essay", {"kind": "manual", "points": 5}))
        room.grade()
        assert room.column("essay") == {"ash": "3.5", "elm": "3.5", "fir": "0", "oak": "0"}
        assert room.rows["ash"]["salt"] == "0"
        page.reload()
        page.get_by_role("button", name="Essay").click()
        page.get_by_role("button", name="Roads thaw.").click()
        expect(page.locator("#override")).to_contain_text("3.5 from Marker One")
    with open_gradebook(room.out) as book:
        (override,) = book.overrides("fir")
    assert (override.who, override.why, override.at[-1]) == ("Marker One", "Say <b>why</b>.", "Z")
    cli("report", room.out)
    assert "Say &lt;b&gt;why" in (room.out / "feedback/ash.html").read_text()


def test_a_request_without_the_token_is_refused(room):
    with reviewing(room.out) as url, httpx.Client(trust_env=False) as client:
        base = url.partition("/?")[0]
        for method, path in [("GET", "/"), ("GET", "/api/overview"), ("POST", "/api/mark")]:
            for token in ("", "?token=", "?token=wrong", "?token=%C3%A9"):
                assert client.request(method, base + path + token).status_code == 403
        assert client.get(url).status_code == 200
        assert decide(url, "essay", "ash", points="many").status_code == 400
        assert "changed this answer" in decide(url, "essay", "ash", points=1, answerKey="old").text


def test_the_scorer_learns_from_marks_and_unlearns_a_withdrawn_one(room):
    endings = ["", " on the road", " in the street", " out there", ", I think"]
    for number, ending in enumerate(endings):
        room.submit(f"new{number}", answers=[("salt", {"answer": UNFORESEEN.format(ending)})])
    assert room.grade()["new4"] == "0"
    with reviewing(room.out) as url:
        for number in range(3):
            assert decide(url, "salt", f"new{number}", points=2).status_code == 200
        decide(url, "salt", "elm", points=0)
    learned = grades_in(room.out)
    assert (learned["new4"]["salt"], learned["fir"]["salt"]) == ("2", "0")
    with open_gradebook(room.out) as book:
        assert book.grades("new4")["salt"].learned_from == 4
    room.grade()
    assert (room.rows, room.summary.moves) == (learned, {})
    with reviewing(room.out) as url:
        decide(url, "salt", "new0", points=None)
        for number in (1, 2):
            decide(url, "salt", f"new{number}", points=2, teaches=False)
    assert [grades_in(room.out)[f"new{n}"]["salt"] for n in (0, 1, 4)] == ["0", "2", "0"]


def test_a_mark_moves_no_other_grade_until_the_marker_accepts_and_that_can_be_undone(room, page):
    for number, ending in enumerate(["", " on the road", " in the street", " out there"]):
        room.submit(f"new{number}", answers=[("salt", {"answer": UNFORESEEN.format(ending)})])
    room.grade()

    def points():
        return sorted(grades_in(room.out)[f"new{number}"]["salt"] for number in range(4))

    with reviewing(room.out) as url:
        page.goto(f"{url}#salt")
        expect(page.locator("#whose")).to_contain_text("teaches most")
        for left in (3, 2):
            page.keyboard.press("f")
            expect(page.locator("#progress")).to_contain_text(f"{left} left to review")
        expect(page.locator("#moves")).to_contain_text(re.compile("new marks?: 2 grades up"))
        assert points() == ["0", "0", "2", "2"]
        assert "has not learned from" in cli("report", room.out).stderr
        page.reload()
        page.get_by_role("button", name="Accept these changes").click()
        expect(page.locator("#moves")).to_contain_text("has learned: 2 grades up")
        assert points() == ["2"] * 4
        page.get_by_role("button", name="Undo").click()
        expect(page.locator("#moves")).to_contain_text("unlearned a mark: 2 grades down")
    assert points() == ["0", "0", "2", "2"]
    room.grade()
    assert points() == ["0", "0", "2", "2"]


def test_an_override_follows_its_learner_and_is_flagged_when_the_answer_changes(room):
    with reviewing(room.out) as url:
        decide(url, "essay", "ash", points=4)
    room.grade(roster=room.roster("id,name\n101,Ash"))
    assert (room.rows["101"]["essay"], room.rows["101"]["status"]) == ("4", "graded")
    room.submit("ash", answers=[("essay", {"answer": "Another go."})])
    room.grade()
    assert (room.rows["101"]["essay"], room.rows["101"]["status"]) == ("4", "needs-review")
