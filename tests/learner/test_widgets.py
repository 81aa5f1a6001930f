"""The forms as kernel widgets, in a JupyterLab whose server lacks our extension."""

import re

import pytest
from lab import NO_EXTENSION, enter, jupyterlab
from playwright.sync_api import expect
from support import DOUBLE, cli, code, question

import lessonrun
from examples import EXAMPLES, NUMBER
from lessonrun.records.journal import Journal

SCRIPT = "<script>window.hacked = 1</script><img src=x onerror='window.hacked = 1'>"
RUN_ALL = "Run All Cells"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("course"), NO_EXTENSION) as lab:
        yield lab


def journal(tab, lesson):
    return Journal(tab.path.parent / ".lessonrun" / lesson)


def test_every_kind_from_a_wrong_answer_to_the_hand_in(lab):
    hint = {"hints": ["Think of $x^2$.", "Second hint."]}
    cells = [question(kind, one.spec | hint) for kind, one in EXAMPLES.items()]
    tab = lab.start("kinds", code(DOUBLE, "double"), *cells)
    views = {n: q.spec.view() for n, q in lessonrun.load_lesson(tab.path).questions.items()}
    expect(tab.page.get_by_text('lessonrun.answer("number", value=...)')).to_be_visible()
    tab.run_all()
    expect(tab.page.get_by_text('lessonrun.answer("number", value=...)')).to_be_hidden()

    def give(kind, value, verdict):
        form = tab.form(kind)
        if kind == "roleplay":
            form.get_by_role("textbox").fill(value)
            form.get_by_role("button", name="Send").click()
            expect(form.locator(".lr-feedback")).to_contain_text(verdict)
            return
        if kind == "code":
            tab.run_cell("checkpoint: double", f"# checkpoint: double\n{value}")
        else:
            enter(form, views[kind], value.strip().title() if kind == "choice" else value)
        tab.submit(kind, verdict)

    for kind, example in EXAMPLES.items():
        is_prose = kind in ("written", "roleplay")
        give(kind, SCRIPT if is_prose else example.wrong, re.compile("Not yet|Could not tell"))
        tab.form(kind).get_by_role("button", name="Hint (2 left)").click()
        expect(tab.form(kind).locator(".lr-hints math")).to_be_attached()
        expect(tab.form(kind)).not_to_contain_text("Second hint")
    expect(tab.form("roleplay").get_by_role("log")).to_contain_text(SCRIPT)
    expect(tab.form("code")).to_contain_text("Expected 4, got 2")
    tab.form("roleplay").get_by_role("button", name="Start again").click()
    tab.form("roleplay").get_by_role("button", name="Yes, start again").click()
    expect(tab.form("roleplay").get_by_role("textbox")).to_be_focused()
    for kind, example in EXAMPLES.items():
        give(kind, "I will pay on Friday." if kind == "roleplay" else example.right, "Correct")
    assert tab.page.evaluate("window.hacked") is None

    def everything_is_there():
        for kind in EXAMPLES:
            expect(tab.form(kind).locator(".lr-chip")).to_contain_text("Correct")
            expect(tab.form(kind)).to_contain_text("Hint (1 left)")
        expect(tab.form("written").get_by_role("textbox")).to_have_value(EXAMPLES["written"].right)
        expect(tab.form("budget").get_by_label("Bread")).to_be_checked()
        expect(tab.form("triage").get_by_label("Fire: Impact")).to_have_value("High")

    tab.reload()
    everything_is_there()

    tab.run_all()  # A second time, which must not end the watch on the kernel.
    tab.wait_for_kernel()
    everything_is_there()
    tab.restart()
    expect(tab.page.locator(".lr-banner")).to_contain_text("not saving")
    box = tab.form("number").get_by_role("textbox")
    box.fill("4.0")
    box.press("Enter")
    expect(tab.form("number").get_by_role("alert")).to_contain_text(RUN_ALL)
    tab.run_all()
    expect(tab.page.locator(".lr-banner")).not_to_be_attached()
    expect(box).to_have_value("4.0")
    everything_is_there()

    expect(tab.page.locator(".lr-summary")).to_contain_text("later change does not count")
    tab.submit("number", "Correct")
    source = tab.path.parents[2] / "lessons/kinds.ipynb"
    last = {
        result.checkpoint_id: result.status
        for result in lessonrun.score(source, tab.hand_in(), sandbox=False)
    }
    assert last == dict.fromkeys(EXAMPLES, "correct")

    box.fill("5")
    expect(tab.page.locator(".lr-summary")).to_contain_text("Out of date")
    expect(tab.form("number")).to_contain_text("hand-in file is out of date")


def test_keys_locks_attempts_and_a_busy_kernel(lab):
    tab = lab.start(
        "rules",
        code("pass  # scratch"),
        question("first", EXAMPLES["choice"].spec | {"attempts": 2}),
        question("second", NUMBER | {"requires": "first"}),
    )
    tab.run_all()
    first, second = tab.form("first"), tab.form("second")
    expect(second).to_contain_text("To unlock this, pass “First”")
    cells = tab.count_cells()
    first.get_by_label("Bergen").focus()
    for key in ["b", "Space", "Tab", "Enter"]:
        tab.page.keyboard.press(key)
    expect(first).to_contain_text("1 attempt left")
    assert tab.count_cells() == cells
    for key in ["Shift+Tab", "ArrowUp", "Control+Enter"]:
        tab.page.keyboard.press(key)
    expect(first).to_contain_text("0 attempts left")
    expect(first.get_by_role("button", name="Submit")).to_be_disabled()
    expect(second).not_to_contain_text("To unlock")

    release = tab.path.with_name("go")
    waits = "import os, time  # scratch\nwhile not os.path.exists('go'): time.sleep(0.05)"
    tab.run_cell("# scratch", waits, wait=False)
    second.get_by_role("textbox").fill("4")
    second.get_by_role("button", name="Submit").click()
    # JupyterLab may send the answer past the busy cell, or queue it. Neither may be silent.
    expect(
        second.get_by_text("Waiting for the kernel").or_(second.get_by_text("Correct"))
    ).to_be_visible()
    release.touch()
    expect(second.locator(".lr-chip")).to_contain_text("Correct")


def test_two_tabs_a_rename_cleared_outputs_and_a_full_disk(lab):
    tab = lab.start("fragile", code("print(1)", "one"), question("q", EXAMPLES["written"].spec))
    tab.run_all()
    box = tab.form("q").get_by_role("textbox")
    tab.command("docmanager:save")
    other = lab.open("fragile")
    other.form("q").get_by_role("textbox").fill("Typed in the other tab.")
    expect(box).to_have_value("Typed in the other tab.")
    other.page.close()

    tab.page.evaluate("() => jupyterapp.shell.currentWidget.context.rename('mine.ipynb')")
    tab.command("notebook:clear-all-cell-outputs")
    tab.restart()
    tab.run_all()
    expect(box).to_have_value("Typed in the other tab.")
    assert "mine.ipynb" in cli("start", "fragile", "--no-open", cwd=tab.path.parents[2]).stdout

    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({}, -1))  # print(1)"
    tab.run_cell("print(1)", limit.format(10))
    expect(tab.page.locator(".lr-failed")).to_contain_text("one was not saved")
    box.fill("Typed while nothing can be written.")
    expect(tab.form("q").get_by_role("alert")).to_contain_text("Not saved")
    tab.run_cell("print(1)", limit.format(-1))
    tab.submit("q", "Not yet")
    assert journal(tab, "fragile").read()[-1].answer == {
        "answer": "Typed while nothing can be written."
    }


def test_a_form_and_the_hand_in_say_when_code_is_not_as_it_was_checked(lab):
    tab = lab.start(
        "edits",
        code("pass  # scratch"),
        code(DOUBLE, "double"),
        question("q", EXAMPLES["code"].spec),
    )
    tab.run_all()
    form, summary = tab.form("q"), tab.page.locator(".lr-summary")
    tab.run_cell("# scratch", "twice = lambda x: 2 * x  # scratch")
    tab.run_cell("checkpoint: double", "# checkpoint: double\ndef double(x):\n    return twice(x)")
    tab.submit("q", "Correct")

    tab.page.locator(".cm-line", has_text="return twice(x)").click()
    tab.page.keyboard.press("End")
    tab.page.keyboard.type(" + 1")
    for panel in (form, summary):
        expect(panel).to_contain_text("Changed since it was checked")
    form.get_by_role("button", name="Submit").click()
    expect(form.get_by_role("alert")).to_contain_text("has changed since it last ran")
    tab.hand_in()
    expect(summary.locator(".lr-rehearsal")).to_contain_text("has changed since it was checked")

    tab.run_cell("checkpoint: double", "# checkpoint: double\ndef double(x):\n    return twice(x)")
    expect(form.locator(".lr-chip")).to_contain_text("Correct")
    tab.run_cell(
        "# scratch", "import lessonrun.probe.fork as f; print('forks', f.can_fork())  # scratch"
    )
    expect(tab.page.get_by_text("forks True")).to_be_visible()
    tab.hand_in()
    expect(summary.locator(".lr-rehearsal")).to_contain_text("works in your session but not from")
    tab.submit("q", "Left over from an earlier run")


def test_the_widgets_start_on_a_slow_computer(lab):
    tab = lab.start("slow", *(question(f"q{at}", NUMBER) for at in range(12)))
    tab.slow_down(4)
    tab.run_all()
    expect(tab.page.locator("[data-question]")).to_have_count(12)
    tab.form("q11").get_by_role("textbox").fill("4")
    tab.submit("q11", "Correct")
    tab.page.close()
