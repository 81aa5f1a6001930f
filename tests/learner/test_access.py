"""The forms without a mouse, to a screen reader, and in a narrow window."""

import pytest
from playwright.sync_api import expect
from support import DOUBLE, ROOT, code, needs, question

from examples import EXAMPLES, NUMBER

AXE = ROOT / "frontend/node_modules/axe-core/axe.min.js"
KEYS = {
    "number": ["4", "Enter"],
    "choice": ["b", "Space", "Enter"],
    "match": ["m", "Tab", "b", "Tab", "Enter"],
    "budget": ["Space", "Tab", "Space", "Control+Enter"],
    "triage": ["R", "Tab", "H", "Tab", "O", "Tab", "L", "Control+Enter"],
    "written": [*EXAMPLES["written"].right, "Tab", "Space"],
    "roleplay": ["Tab", *"I will pay", "Shift+Enter", *"on Friday.", "Enter"],
    "code": ["Enter", "Control+a", *"double = lambda x: 2 * x", "Shift+Enter", "Enter", "Enter"],
    "form": ["4", "Tab", "4", "Enter"],
    "rows": ["4", "Enter"],
}


def every_kind(**more):
    cells = [question(kind, one.spec | more) for kind, one in EXAMPLES.items()]
    cells.insert(list(EXAMPLES).index("code"), code(DOUBLE, "double"))
    return cells


def test_every_kind_by_keyboard_alone(lab):
    tab = lab.start("keys", *every_kind())
    cells = tab.count_cells()
    expect(tab.page.locator(".jp-Notebook [data-question]")).to_have_count(len(EXAMPLES))
    tab.page.locator(".jp-Cell").first.focus()
    for kind, keys in KEYS.items():
        inside = tab.form(kind).locator(":focus")
        for _ in range(12):
            if not inside.count():
                tab.page.keyboard.press("Tab")
            if tab.page.locator(".cm-content:focus").count():
                tab.page.keyboard.press("Escape")
            if tab.page.locator(".jp-Cell:focus:not(:has(.lr-form))").count():
                tab.page.keyboard.press("ArrowDown")
        for key in keys:
            tab.page.keyboard.press(key, delay=150 if len(key) > 1 else 0)
        expect(tab.form(kind).locator(".lr-chip")).to_contain_text("Correct")
    assert tab.count_cells() == cells


def test_a_chat_ends_safely(lab):
    tab = lab.start("chat", question("talk", EXAMPLES["roleplay"].spec))
    form = tab.form("talk")
    tab.say("talk", "I will pay on Friday.")
    expect(form.locator(".lr-feedback")).to_be_focused()
    expect(tab.panel.locator("q")).to_have_text("I will pay on Friday.")
    tab.page.keyboard.press("Enter")
    form.get_by_role("button", name="Start again").press("Enter")
    expect(form.get_by_role("button", name="Cancel")).to_be_focused()
    tab.page.keyboard.press("Enter")
    expect(form.get_by_role("log")).to_contain_text("I will pay")


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_axe_finds_no_serious_fault(lab, theme):
    needs(AXE.exists(), "axe-core, which `make test` installs")
    folded = code("pass\n" * 20, "given", "read-only")
    locked = question("locked", NUMBER | {"requires": ["given", "form"]})
    tab = lab.start(theme, folded, *every_kind(hints=["A [hint](#)."]), locked)
    tab.command("apputils:change-theme", theme=f"JupyterLab {theme}")
    expect(tab.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
    expect(tab.page.locator("#jupyterlab-splash")).to_have_count(0)
    for kind, text, verdict in (("number", "4", "Correct"), ("written", "No idea.", "Not yet")):
        tab.form(kind).get_by_role("textbox").fill(text)
        tab.submit(kind, verdict)
    tab.submit("choice", "Not answered")
    tab.form("choice").get_by_role("button", name="Hint").click()
    tab.form("triage").get_by_label("Fire: Likelihood").select_option("Rare")
    tab.form("triage").get_by_label("Fire: Impact").select_option("High")
    tab.say("roleplay", "The boiler is noisy.")
    tab.hand_in()
    tab.page.add_script_tag(path=AXE)
    faults = []
    for card in tab.page.locator(".lr-card").all():
        card.scroll_into_view_if_needed()
        found = card.evaluate("async (card) => (await axe.run(card)).violations")
        faults += [
            (one["id"], node["html"], node["failureSummary"])
            for one in found
            for node in one["nodes"]
            if one["impact"] in ("serious", "critical")
        ]
    assert faults == []


@pytest.mark.parametrize("name", ["club-sponsorship", "detector-safety"])
def test_the_forms_fit_a_narrow_window(lab, name):
    tab = lab.start(name)
    expect(tab.summary).to_be_attached()
    tab.page.set_viewport_size({"width": 420, "height": 800})
    for side in ("left", "right"):
        tab.page.evaluate(f"() => jupyterapp.shell.collapse{side.title()}()")
    sticks_out = """(card) => [card, ...card.querySelectorAll("*")].filter((one) =>
        one.getBoundingClientRect().right > Math.min(420, card.getBoundingClientRect().right) + 1
        || (one.clientWidth && one.scrollWidth > one.clientWidth + 1 && !one.matches("select"))
    ).map((one) => one.outerHTML.slice(0, 90))"""
    for card in tab.page.locator(".jp-Notebook .lr-card").all():
        card.scroll_into_view_if_needed()
        assert card.evaluate(sticks_out) == []
