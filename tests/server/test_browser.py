"""From a link to a returned mark, in JupyterLab and on the staff's pages."""

import shlex

from lab import WINDOW, Lab, Server, Tab
from playwright.sync_api import expect
from serving import COLOUR, DOUBLE, ESSAY, PRICE, RIGHT, from_now


def opened(browser, link):
    page = browser.new_context(viewport=WINDOW).new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(link)
    return page


def submit(tab, name, text, verdict):
    tab.form(name).get_by_role("textbox").fill(text)
    tab.submit(name, verdict)


def hand_in(tab):
    tab.summary.get_by_role("button", name="Hand in").click()
    expect(tab.summary).to_contain_text("Handed in. Your receipt is")


def test_two_learners_and_a_marker(serve, browser, tmp_path):
    roster = "learner,name\nash,Ash Tree\nbo,Bo <i>Reed</i>\ncy,Cy Moss"
    served = serve(
        PRICE, *DOUBLE, ESSAY, roster=roster, due=from_now(days=2), lessonrun={"title": "Homework"}
    )
    served.teach(COLOUR, name="quiz")
    served.course["assignments"]["quiz"] = {"lessons": "lessons/quiz.ipynb", "time_limit": "20m"}
    served.plan()
    landing = opened(browser, served.link("ash"))
    *_, link = shlex.split(landing.locator("pre").inner_text())
    assert (link, "#" in landing.url) == (served.link("ash"), False)

    with (
        Server(tmp_path / "ash", start=link) as first,
        Server(tmp_path / "bo", start=served.link("bo")) as second,
    ):
        ash, bo = (
            Lab(one, browser.new_context(viewport=WINDOW)).open("hw") for one in (first, second)
        )
        submit(ash, "price", "8317.25", "Correct")
        ash.type_code("def double", RIGHT)
        ash.submit("doubling", "Correct")
        submit(ash, "essay", "Otters hold hands.", "Submitted")
        hand_in(ash)

        bo.form("price").get_by_role("button", name="Hint").click()
        expect(bo.form("price").locator("strong")).to_have_text("zebras")
        submit(bo, "price", "12", "Not yet")
        served.kill()
        submit(bo, "price", "13", "Waiting to be sent")
        expect(bo.form("price")).to_contain_text("cannot be reached")
        bo.form("price").get_by_role("button", name="Hint").click()
        expect(bo.form("price")).to_contain_text("Hints come from the class server")
        served.start()
        expect(bo.form("price")).to_contain_text("Not yet")
        expect(bo.form("price")).not_to_contain_text("class server")

        served.teach(PRICE, *DOUBLE, ESSAY, COLOUR, title="Homework")
        bo.page.get_by_role("button", name="Get the update").click()
        bo.form("colour").get_by_label("Teal").check()
        bo.submit("colour", "Correct")
        expect(bo.page.get_by_role("button", name="Get the update")).to_have_count(0)
        hand_in(bo)

        staff = opened(browser, served.link("Marker"))
        expect(staff.locator(".totals")).to_contain_text("2of 3 have started")
        expect(staff.locator('[data-question="price"]')).to_contain_text("1 stuck")
        assert not [
            word
            for word in ("Ash", "Reed", "right")
            if word
            in staff.locator("[data-question]").first.inner_text()
            + staff.locator(".totals").inner_text()
        ]
        assert "Reed" not in staff.content()
        staff.get_by_label("Show names").check()
        staff.get_by_label("Show what is right").check()
        expect(staff.locator("main")).to_contain_text("Handed in (2): Ash Tree; Bo <i>Reed</i>")
        staff.get_by_role("button", name="Grade").click()
        expect(staff.get_by_role("button", name="Release marks")).to_be_enabled()
        staff.get_by_role("link", name="Marking desk").click()
        expect(staff.locator("#answer")).to_contain_text("Otters hold hands.")
        staff.locator("#points").fill("1")
        staff.locator("#comment").fill("Say <why>.")
        staff.locator("#save").click()
        expect(staff.locator("#saved")).to_contain_text("Saved")
        staff.get_by_role("link", name="The class").click()
        assert "Say <why>." not in ash.form("essay").inner_text()
        staff.get_by_role("button", name="Release marks").click()
        expect(staff.locator("main")).to_contain_text("Released to 2. Held back: 1 with no grade.")

        essay = ash.form("essay")
        expect(essay).to_contain_text("1 of 2 points")
        expect(essay).to_contain_text("From your marker: Say <why>.")
        expect(bo.panel).to_contain_text("Your marks are out: 1 of 6 points.")
        essay.get_by_role("button", name="Ask for a regrade").click()
        essay.get_by_label("Why should it").fill("They do it so as not to drift.")
        essay.get_by_role("button", name="Send the request").click()
        expect(essay).to_contain_text("You have asked for a regrade")
        staff.get_by_label("Show names").check()
        staff.get_by_role("link", name="Essay").click()
        expect(staff.locator("#request")).to_contain_text("so as not to drift")
        staff.locator("#full").click()
        expect(essay).to_contain_text("2 of 2 points · Looked at again")

        ash.command("launcher:create")
        ash.page.locator(".jp-LauncherCard", has_text="quiz").click()
        ash.page.get_by_role("button", name="Begin").click()
        expect(ash.panel.get_by_role("timer")).to_contain_text("19:5")
        Tab(ash.page, first.work / "lessons/quiz.ipynb")
    secret = link.partition("#")[2].encode()
    assert not [
        one for one in (tmp_path / "ash").rglob("*") if one.is_file() and secret in one.read_bytes()
    ]
    assert served.grade()["ash"] == ("5", "graded")
