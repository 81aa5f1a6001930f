"""Other browsers, apps and servers, and what can befall them."""

from firefox import BACKSPACE, END, ENTER, firefox
from lab import Server, Tab, jupyterlab, wait_until
from playwright.sync_api import expect
from support import DOUBLE, code, question

import lessonrun
from examples import EXAMPLES, NUMBER
from lessonrun.questions.solutions import PLACEHOLDER

CELLS = question("n", NUMBER), code(DOUBLE, "double"), question("q", EXAMPLES["code"].spec)
ESSAY = EXAMPLES["written"]


def graded(server, path):
    results = lessonrun.score(server.course / "lessons" / path.name, path, sandbox=False)
    return {result.checkpoint_id: result.status for result in results}


def sit(server, tab):
    tab.form("n").get_by_role("textbox").fill("4")
    tab.submit("n", "Correct")
    tab.cell("def double").locator(".cm-line").last.click()
    tab.page.keyboard.press("End")
    tab.page.keyboard.press("Shift+Home")
    tab.page.keyboard.type("return x + x")
    tab.submit("q", "Correct")
    assert graded(server, tab.hand_in()) == {"n": "correct", "q": "correct"}


def test_notebook_7_under_a_hubs_base_url(tmp_path):
    with jupyterlab(tmp_path, app="notebook", base="/user/ash/") as lab:
        path = lab.server.release("l", *CELLS)
        tab = Tab(lab.page("notebooks/lessons/l.ipynb"), path)
        sit(lab.server, tab)
        expect(tab.panel).to_contain_text("2 of 2 answered")
        expect(tab.panel).to_be_visible()


def test_firefox_under_a_hubs_base_url(tmp_path):
    with Server(tmp_path, base="/user/ash/") as server, firefox(tmp_path / "profile") as window:
        path = server.release("l", *CELLS)
        window.go(f"{server.url}lab/tree/lessons/l.ipynb?token={server.token}")
        window.wait_for("body:not(:has(#jupyterlab-splash)) .lr-side .lr-summary")
        window.click('[data-question="n"] input')
        window.type("4" + ENTER)
        window.wait_for('[data-question="n"] .lr-chip', "Correct")
        window.click(".cm-line", PLACEHOLDER)
        window.type(END + BACKSPACE * len(PLACEHOLDER) + "return x + x")
        window.click('[data-question="q"] button', "Submit")
        window.wait_for('[data-question="q"] .lr-chip', "Correct")
        window.click(".lr-side button", "Hand in")
        window.wait_for(".lr-side", "Up to date")
        assert graded(server, path) == {"n": "correct", "q": "correct"}


def test_a_slow_computer(tmp_path):
    with jupyterlab(tmp_path) as lab:
        tab = lab.start("l", *CELLS)
        tab.slow_down(4)
        tab.reload()
        sit(lab.server, tab)


def test_two_tabs(tmp_path):
    with jupyterlab(tmp_path) as lab:
        one = lab.start("l", question("once", NUMBER | {"attempts": 1}), *CELLS)
        other = lab.open("l")
        one.form("once").get_by_role("textbox").fill("5")
        one.submit("once", "Not yet")
        expect(other.form("once").get_by_role("textbox")).to_have_value("5")
        expect(other.form("once").get_by_role("button", name="Submit")).to_be_disabled()
        one.type_code("def double", EXAMPLES["code"].right)
        one.command("docmanager:save")
        expect(other.cell("return x + x")).to_be_visible()
        other.form("n").get_by_role("textbox").fill("4")
        other.submit("n", "Correct")
        other.hand_in()
        one.hand_in()
        assert graded(lab.server, one.path) == {"once": "wrong", "n": "correct", "q": "correct"}


def test_a_server_that_is_killed_in_mid_answer(tmp_path):
    with jupyterlab(tmp_path) as lab:
        tab = lab.start("l", question("n", NUMBER), question("essay", ESSAY.spec))
        box = tab.form("essay").get_by_role("textbox")
        tab.form("n").get_by_role("textbox").fill("4")
        tab.submit("n", "Correct")
        box.fill("Water with salt")
        expect(tab.form("essay").locator(".lr-saved")).to_have_text("Saved")
        lab.server.kill()
        box.fill(ESSAY.right)
        expect(tab.form("essay").get_by_role("alert")).to_contain_text("not answering")
        offline = lab.context.browser.new_context()
        lab.context.set_offline(True)

        with lab.server:
            elsewhere = type(lab)(lab.server, offline).open("l")
            expect(elsewhere.form("n").locator(".lr-chip")).to_contain_text("Correct")
            expect(elsewhere.form("essay").get_by_role("textbox")).to_have_value("Water with salt")
            offline.close()
            lab.context.set_offline(False)
            expect(tab.form("essay").locator(".lr-saved")).to_have_text("Saved")
            wait_until(lambda: ESSAY.right in tab.path.read_text())
            tab.reload()
        assert graded(lab.server, tab.path) == {"n": "correct", "essay": "correct"}
