"""Several markers at one gradebook, and the slips of a quick hand."""

import re

import pytest
from desks import call, decide, group_of, reviewing, start
from handing_in import grades_in
from playwright.sync_api import expect
from support import cli, question

from lessonrun.grading.gradebook.store import open_gradebook

ESSAY = {"kind": "manual", "points": 5}
NUMBER = {"kind": "number", "answer": 4}


@pytest.fixture
def room(room):
    room.teach(question("essay", ESSAY), question("sum", NUMBER))
    essays = {
        "ash": "Alike.",
        "bo": "Alike.",
        "cy": "Alike.",
        "di": "Dee.",
        "ed": "Ee.",
        "fay": "Eff.",
    }
    for name, essay in essays.items():
        room.submit(name, answers=[("essay", {"answer": essay}), ("sum", {"value": 5})])
    room.grade()
    return room


def marks(room):
    with open_gradebook(room.out) as book:
        return [(one.learner, one.points, one.who) for one in book.overrides()]


def at(page, text):
    expect(page.locator("#answer .answer")).to_have_text(text)


def go_to(page, text):
    page.locator("#groups").get_by_role("button", name=re.compile(re.escape(text))).first.click()
    at(page, text)


def test_two_markers_see_each_other_and_a_conflict_is_shown(room, new_page):
    with reviewing(room.out, "One") as first, reviewing(room.out, "Two") as second:
        one = new_page(first)
        at(one, "Alike.")
        expect(new_page(second).locator("#markers")).to_contain_text("One is on Essay")
        two = new_page(second)
        expect(two.locator("#answer .answer")).not_to_have_text("Alike.")
        go_to(two, "Alike.")
        expect(one.locator("#whose")).to_contain_text("Two has this open too")
        two.fill("#points", "2")
        two.fill("#comment", "Thin.")
        one.keyboard.press("f")
        expect(two.locator("#news")).to_contain_text("5 from One")
        two.click("#save")
        expect(two.locator("#conflict")).to_contain_text("5 from One")
        assert marks(room) == [(name, 5, "One") for name in ("ash", "bo", "cy")]
        two.get_by_role("button", name="Use mine").click()
        expect(one.locator("#groups")).to_contain_text("by Two")
        go_to(one, "Alike.")
        expect(one.locator("#override")).to_contain_text("It was 5.")
        one.get_by_role("button", name="Undo this").click()
        expect(one.locator("#override")).to_contain_text("Undid Two's change")
    assert [grades_in(room.out)[name]["essay"] for name in ("ash", "bo", "cy")] == ["5"] * 3


def test_the_released_route_refuses_to_overwrite_a_colleague(room):
    with reviewing(room.out, "One") as first, reviewing(room.out, "Two") as second:
        key = group_of(second, "essay", "di")["answerKey"]
        for points in (1, 2):
            assert decide(first, "essay", "di", points=points, answerKey=key).status_code == 200
        refused = decide(second, "essay", "di", points=3, answerKey=key)
        assert (refused.status_code, "One gave it 2" in refused.text) == (409, True)
        assert decide(second, "essay", "di", points=3).status_code == 200


def test_a_group_mark_passes_over_a_member_whom_a_colleague_has_just_marked(room):
    with reviewing(room.out) as url:
        decide(url, "essay", "bo", points=1)
        sent = {"question": "essay", "learners": ["ash", "bo"], "points": 4, "marker": "Two"}
        reply = call(url, "mark", sent | {"answerKey": group_of(url, "essay", "ash")["answerKey"]})
    assert (reply.json()["isStale"], marks(room)) == (True, [("bo", 1, "Marker One")])


def test_no_mark_is_lost_through_a_regrade_and_a_killed_server(room, new_page):
    server, url = start(room.out, "One")
    with server:
        one, two = new_page(url), new_page(f"{url}#sum")
        two.fill("#marker", "Two")
        at(one, "Alike.")
        one.keyboard.press("f")
        at(one, "Dee.")
        at(two, "5")
        server.kill()
    one.fill("#comment", "Kept.")
    one.click("#zero")
    expect(one.locator("#trouble")).to_contain_text("cannot be reached")
    room.teach(question("essay", ESSAY), question("sum", NUMBER | {"answer": 5})).grade()
    two.route("**/api/changes", lambda route: route.abort())  # This tab has not heard of the fix.
    with reviewing(room.out, "One") as again:
        assert again == url
        two.click("#save")
        expect(two.locator("#answer")).to_contain_text("Correct")
        expect(two.locator("#points")).to_have_value("1")
        expect(one.locator("#trouble")).to_be_empty()
        expect(one.locator("#comment")).to_have_value("Kept.")
        one.click("#zero")
        at(one, "Ee.")
    assert {row["sum"] for row in grades_in(room.out).values()} == {"1"}
    assert marks(room) == [*((name, 5, "One") for name in ("ash", "bo", "cy")), ("di", 0, "One")]
    assert "Kept." in (room.out / "comments.csv").read_text()


def test_a_quick_hand_marks_only_what_it_sees_and_loses_no_text(room, page):
    with reviewing(room.out) as url:
        page.goto(url)
        at(page, "Alike.")
        page.keyboard.type("cFirst line.\nfz and a second")
        page.click("#next")
        at(page, "Dee.")
        expect(page.locator("#groups")).to_contain_text("not saved")
        page.dblclick("#full", delay=150)
        at(page, "Ee.")
        page.on("dialog", lambda dialog: dialog.accept())
        page.reload()
        go_to(page, "Alike.")
        expect(page.locator("#comment")).to_have_value("First line.\nfz and a second")
    assert marks(room) == [("di", 5, "Marker One")]


def test_a_group_is_split_and_a_learner_is_found(room, page):
    with reviewing(room.out) as url:
        page.goto(url)
        at(page, "Alike.")
        page.fill("#comment", "For you alone.")
        page.get_by_text("Mark only some of them").click()
        page.get_by_role("button", name="Only bo").click()
        expect(page.locator("#who")).to_have_text("1 learner: bo")
        page.click("#zero")
        go_to(page, "Alike.")
        expect(page.locator("#who")).to_have_text("2 learners: ash, cy")
        expect(page.locator("#comment")).to_have_value("")
        page.keyboard.type("/BO\n")
        expect(page.locator("#learner")).to_contain_text("For you alone.")
        page.locator("#learner").get_by_role("button", name="Sum").click()
        expect(page.locator("#prompt")).to_contain_text("Key: 4")
        expect(page.locator("#who")).to_have_text("1 learner: bo")
    assert marks(room) == [("bo", 0, "Marker One")]


def test_changing_a_rubric_item_marks_again_all_who_have_it(room, new_page):
    with reviewing(room.out) as url:
        one = new_page(url)
        for points, text in (("-1", "No <units>"), ("−2", "No reason")):
            one.get_by_role("button", name="Add a rubric item").click()
            one.get_by_label("The item's points").fill(points)
            one.get_by_label("The item's text").fill(text)
            one.keyboard.press("Enter")
            expect(one.locator("#items ol")).to_contain_text(text)
        expect(one.locator("#points")).to_have_value("2")
        one.click("#save")
        at(one, "Dee.")
        one.keyboard.type("r2")
        expect(one.locator("#points")).to_have_value("3")
        two = new_page(url)
        two.fill("#marker", "Two")
        two.get_by_role("button", name="Edit No reason").click()
        two.get_by_label("The item's points").fill("-0,5")
        two.get_by_role("button", name="Change it for all").click()
        expect(two.locator("#news")).to_have_text("That changed 3 marks.")
        expect(one.locator("#news")).to_contain_text("now gives 4.5")
        one.keyboard.press("a")
        expect(one.locator("#progress")).to_contain_text("2 left")
    assert [grades_in(room.out)[name]["essay"] for name in ("ash", "di", "ed")] == [
        "3.5",
        "4.5",
        "",
    ]
    cli("report", room.out)
    assert "<b>-1</b> No &lt;units&gt;" in (room.out / "feedback/ash.html").read_text()
    assert "Two gave 3.5. The rubric item" in cli("mark", room.out, "ash").stdout


def test_markers_parts_of_the_queue_do_not_overlap(room, new_page):
    with reviewing(room.out) as url:
        counts = []
        for part in (1, 2):
            page = new_page(url)
            expect(page.locator("#who")).to_be_visible()
            page.select_option("#share", label=f"Part {part} of 2")
            expect(page.locator("#progress")).to_contain_text("in your part")
            counts.append(
                page.inner_text("#progress").split(", ")[1].split()[0].replace("none", "0")
            )
    assert sum(map(int, counts)) == 6


def test_a_draft_that_was_left_meets_what_has_happened_since(room, page):
    with reviewing(room.out) as url:
        page.goto(url)
        for text in ("Dee.", "Ee."):
            go_to(page, text)
            page.fill("#points", "1")
        go_to(page, "Alike.")
        cli("mark", room.out, "di", "essay", "4", "--marker", "Two")
        room.submit("ed", answers=[("essay", {"answer": "Another go."})])
        room.grade()
        go_to(page, "Another go.")
        page.click("#save")
        expect(page.locator("#trouble")).to_contain_text("has changed this answer")
        go_to(page, "Dee.")
        page.click("#save")
        page.get_by_role("button", name="Keep theirs").click()
        expect(page.locator("#conflict")).to_be_hidden()
    assert marks(room) == [("di", 4, "Two")]


def test_keys_that_come_before_the_next_answer_do_nothing(room, page):
    with reviewing(room.out) as url:
        page.goto(url)
        at(page, "Alike.")
        slow = []
        page.route("**/api/mark", slow.append)
        page.keyboard.type(".5\n\nc")
        expect(page.locator("#news")).to_contain_text("were ignored")
        page.keyboard.type("To")
        slow[0].continue_()
        page.keyboard.type("o brief, fz", delay=100)
        at(page, "Dee.")
    assert marks(room) == [(name, 0.5, "Marker One") for name in ("ash", "bo", "cy")]


@pytest.mark.parametrize("has_noticed", [True, False])
def test_a_groups_mark_reaches_the_rest_when_a_colleague_marks_its_first(room, page, has_noticed):
    with reviewing(room.out) as url:
        page.goto(url)
        at(page, "Alike.")
        page.fill("#points", "3")
        if not has_noticed:
            page.route("**/api/changes", lambda route: route.abort())
        cli("mark", room.out, "ash", "essay", "0", "--marker", "Two")
        if has_noticed:
            expect(page.locator("#news")).to_contain_text("1 learner left the group")
        page.click("#save")
        if not has_noticed:
            expect(page.locator("#conflict")).to_contain_text("0 from Two")
            page.unroute("**/api/changes")
            page.evaluate("document.querySelector('#conflict button').click()")
        expect(page.locator("#saved")).to_contain_text("Saved 3 for 2 learners")
    assert marks(room) == [("ash", 0, "Two"), ("bo", 3, "Marker One"), ("cy", 3, "Marker One")]


def test_the_desk_stays_on_a_learner_or_closes_their_work(room, page):
    with reviewing(room.out) as url:
        page.goto(url)
        at(page, "Alike.")
        page.fill("#find", "fay")
        page.keyboard.press("Enter")
        at(page, "Eff.")
        expect(page.locator("#learner")).to_contain_text("fay")
        page.keyboard.press("]")
        at(page, "5")
        page.keyboard.press("f")
        expect(page.locator("#saved")).to_contain_text("for fay")
        page.keyboard.press("j")
        expect(page.locator("#learner")).to_be_hidden()
    assert marks(room) == [("fay", 1, "Marker One")]


def test_a_rubric_that_is_in_use_keeps_its_direction_and_a_stale_sum_is_refused(room):
    def add(points, **more):
        item = {"question": "essay", "text": "Item", "points": points, **more}
        return [one["countsDown"] for one in call(url, "rubric", item).json()["rubric"]]

    with reviewing(room.out) as url:
        assert (add(2), add(-1), add(1, id=2)) == ([False], [True] * 2, [False] * 2)
        assert decide(url, "essay", "di", points=1, items=[1]).status_code == 400
        assert decide(url, "essay", "di", points=2, items=[1]).status_code == 200
        assert add(-1) == [False] * 3


def test_a_colleagues_rubric_items_do_not_replace_typed_points(room, page):
    with reviewing(room.out) as url:
        call(url, "rubric", {"question": "essay", "text": "Thin", "points": -2})
        page.goto(url)
        go_to(page, "Dee.")
        page.fill("#points", "1")
        decide(url, "essay", "di", points=3, items=[1], start=5, marker="Two")
        expect(page.locator("#news")).to_contain_text("3 from Two")
        page.click("#save")
        page.get_by_role("button", name="Use mine").click()
        expect(page.locator("#saved")).to_contain_text("Saved 1")
