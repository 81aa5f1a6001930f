"""A beginner's habits, in JupyterLab with our extension."""

import json
import shutil

import nbformat
from lab import enter, wait_until
from playwright.sync_api import expect
from support import DOUBLE, code, question, read_json

import lessonrun
from examples import EXAMPLES, NUMBER
from lessonrun.lesson.seal import seal

SCRIPT = "<script>window.hacked = 1</script><img src=x onerror='window.hacked = 1'>"
CODE = EXAMPLES["code"].spec


def graded(lab, name, path):
    results = lessonrun.score(lab.server.course / f"lessons/{name}.ipynb", path, sandbox=False)
    return {result.checkpoint_id: result.status for result in results}


def answer(tab, name, text, verdict):
    tab.form(name).get_by_role("textbox").fill(text)
    tab.submit(name, verdict)


def test_every_kind_before_any_cell_has_run_and_after_a_reload(lab):
    hint = {"hints": ["Think of $x^2$.", "Second hint."]}
    cells = {kind: question(kind, one.spec | hint) for kind, one in EXAMPLES.items()}
    tab = lab.start("kinds", code(DOUBLE, "double"), *cells.values())
    views = {n: q.spec.view() for n, q in lessonrun.load_lesson(tab.path).questions.items()}
    for kind in sorted(EXAMPLES, key=lambda kind: kind == "code"):
        example, form = EXAMPLES[kind], tab.form(kind)
        if kind == "code":
            assert tab.page.locator(".jp-InputPrompt", has_text="[1]").count() == 0
        for value, verdict in ((example.wrong, "Not yet"), (example.right, "Correct")):
            if kind == "roleplay":
                tab.say(kind, SCRIPT if verdict == "Not yet" else "I will pay on Friday.")
                expect(form.locator(".lr-chip")).to_contain_text(verdict)
                if verdict == "Not yet":
                    expect(form.get_by_role("log")).to_contain_text(SCRIPT)
                    form.get_by_role("button", name="Start again").click()
                    form.get_by_role("button", name="Yes").click()
                    expect(form.get_by_role("textbox")).to_be_focused()
                continue
            if kind == "code":
                tab.type_code("def double", value)
            else:
                enter(form, views[kind], value.strip().title() if kind == "choice" else value)
            tab.submit(kind, verdict)
        form.get_by_role("button", name="Hint (2 left)").dblclick()
        expect(form.locator(".lr-hints math")).to_be_attached()
    assert tab.page.evaluate("window.hacked") is None

    tab.reload()
    for kind in EXAMPLES:
        expect(tab.form(kind).locator(".lr-chip")).to_contain_text("Correct")
        expect(tab.form(kind)).to_contain_text("Hint (1 left)")
    expect(tab.form("written").get_by_role("textbox")).to_have_value(EXAMPLES["written"].right)
    expect(tab.form("triage").get_by_label("Fire: Impact")).to_have_value("High")
    nbformat.validate(nbformat.read(tab.path, 4))
    assert "# checkpoint: double\ndef double" in nbformat.read(tab.path, 4).cells[1].source
    assert graded(lab, "kinds", tab.path) == dict.fromkeys(EXAMPLES, "correct")


def test_a_failing_cell_a_busy_kernel_and_a_dead_one_stop_nothing_else(lab):
    asks = [question(name, NUMBER) for name in ("failed", "busy", "dead")]
    tab = lab.start(
        "tough", code("1 / 0  # scratch"), *asks, code(DOUBLE, "double"), question("q", CODE)
    )
    tab.run_all()
    expect(tab.page.get_by_text("ZeroDivisionError").first).to_be_visible()
    answer(tab, "failed", "4", "Correct")
    tab.run_cell("# scratch", "import time; time.sleep(600)  # scratch", wait=False)
    answer(tab, "busy", "4", "Correct")
    tab.hand_in()
    expect(tab.summary).to_contain_text("not tried from the top")
    tab.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    answer(tab, "dead", "4", "Correct")
    expect(tab.summary).to_contain_text("Out of date")
    tab.type_code("# scratch", "pass")
    tab.type_code("def double", EXAMPLES["code"].right)
    tab.form("q").get_by_role("button", name="Submit").click()
    expect(tab.form("q").locator(".lr-chip")).to_contain_text("Correct")


def test_one_press_runs_what_the_code_needs_and_an_edit_is_noticed(lab):
    set_up = code("\n".join(f"TWO = {n}" for n in range(20, 1, -1)), "given", "read-only")
    tab = lab.start("press", set_up, code(DOUBLE, "double"), question("q", CODE | {"attempts": 3}))
    expect(tab.page.get_by_text("TWO = 20")).to_be_hidden()
    tab.page.get_by_role("button", name="Show the code").click()
    expect(tab.page.get_by_text("TWO = 20")).to_be_visible()

    tab.type_code("def double", "def double(x):\n    return x * TWO\nprint(TWO)")
    tab.page.keyboard.press("Control+Enter")
    tab.page.get_by_role("button", name="Run them, and then this one").click()
    expect(tab.page.get_by_text("Some cells above")).to_be_hidden()
    tab.restart()
    tab.submit("q", "Correct")

    tab.cell("def double").locator(".cm-content").click()
    for key in ("Control+Home", "Backspace", "ArrowLeft", "Control+End"):
        tab.page.keyboard.press(key)
    tab.page.keyboard.type("; double = abs")
    for shown in (tab.form("q"), tab.panel):
        expect(shown).to_contain_text("Changed since it was checked")
    tab.submit("q", "Expected 4, got 2")
    expect(tab.form("q")).to_contain_text("1 attempt left")


def test_a_double_click_spends_one_attempt_and_a_lock_leads_to_its_key(lab):
    long = [{"cell_type": "markdown", "metadata": {}, "source": "Text.\n\n" * 80}]
    tab = lab.start(
        "locks",
        {"cell_type": "markdown", "metadata": {}, "source": "## The data"},
        code("print('loaded')", "load_it"),
        question("first", NUMBER | {"attempts": 3}),
        *long,
        question("second", NUMBER | {"requires": ["first", "load_it"]}),
    )
    first, second = tab.form("first"), tab.form("second")
    expect(second).to_contain_text("To unlock this, pass “First”")
    expect(second).to_contain_text("run the code under “The data”")
    second.get_by_role("button", name="Go there").first.click()
    expect(first).to_be_in_viewport()
    expect(first).to_be_focused()
    first.get_by_role("textbox").fill("5")
    first.get_by_role("button", name="Submit").dblclick(delay=80)
    expect(first).to_contain_text("2 attempts left")
    first.get_by_role("textbox").press("Enter")
    answer(tab, "first", "4", "Correct")
    expect(first).to_contain_text("1 attempt left")

    for _ in "12":
        tab.run_all()
        tab.wait_for_kernel()
    expect(second.locator(".lr-lock")).to_have_count(0)
    expect(first).to_be_in_viewport()
    expect(tab.page.locator(".jp-Cell.jp-mod-active")).to_contain_text("First")


def test_the_summary_is_what_will_be_graded_and_no_download_is_stale(lab, tmp_path):
    hidden = CODE | {"cases": [*CODE["cases"], {"run": "double(-7)", "hidden": True}]}
    asks = [question(name, NUMBER) for name in ("typed", "retyped", "mended", "blank")]
    tab = lab.start("summary", *asks, code(DOUBLE, "double"), question("q", hidden))
    answer(tab, "retyped", "5", "Not yet")
    answer(tab, "mended", "four or five", "Could not be read")
    tab.type_code("def double", EXAMPLES["code"].right)
    rows = tab.summary.get_by_role("listitem")
    expect(rows.nth(4)).to_contain_text("Your cell will be graded as it stands")
    tab.submit("q", "Provisional")
    for name in ("retyped", "mended", "typed"):
        tab.form(name).get_by_role("textbox").fill("4")
    with tab.page.expect_download() as download:
        tab.command("docmanager:download")
    download.value.save_as(tmp_path / "ash.ipynb")
    expect(rows).to_contain_text(
        [
            "graded as it stands",
            "later change does not count",
            "graded as it stands",
            "Not answered",
            "Provisional",
        ]
    )
    expect(rows.locator("q")).to_have_text(["4", "5", "4"])
    statuses = graded(lab, "summary", tmp_path / "ash.ipynb")
    assert [statuses[name] for name in ("typed", "retyped", "mended", "q")] == [
        "correct",
        "wrong",
        "correct",
        "correct",
    ]


def test_the_file_follows_the_answers_unasked_and_wherever_it_goes(lab, tmp_path):
    (lab.server.course / "lessons/rain.csv").write_text("1")
    cells = code("pass  # scratch"), question("a", NUMBER), question("b", NUMBER)
    tab = lab.start("roam", *cells, lessonrun={"files": ["rain.csv"]})
    answer(tab, "a", "4", "Correct")
    wait_until(lambda: '"attempt"' in tab.path.read_text())
    tab.run_cell("# scratch", "import lessonrun as l; l.answer('b', 5); print(l.hand_in().name)")
    expect(tab.page.locator(".jp-OutputArea", has_text="roam.ipynb")).to_be_visible()
    expect(tab.form("b").locator(".lr-chip")).to_contain_text("Not yet")
    tab.command("docmanager:save")

    (lab.server.work / "elsewhere").mkdir()
    shutil.copy(tab.path, lab.server.work / "elsewhere/mine.ipynb")
    other = lab.open("mine", "elsewhere")
    expect(other.form("a").locator(".lr-chip")).to_contain_text("Correct")
    expect(other.page.locator(".jp-Notebook")).to_contain_text("not on this computer: rain.csv")
    answer(other, "b", "4", "Correct")
    other.command("docmanager:save")
    other.page.evaluate(
        "() => jupyterapp.serviceManager.contents.rename('elsewhere/mine.ipynb', 'moved.ipynb')"
    )
    other.command("notebook:clear-all-cell-outputs")
    other.command("docmanager:save")
    assert graded(lab, "roam", lab.server.work / "moved.ipynb") == {"a": "correct", "b": "correct"}


def test_code_that_fails_for_want_of_its_data_costs_no_attempt(lab):
    (lab.server.course / "lessons/two.txt").write_text("2")
    cells = code(DOUBLE, "double"), question("q", CODE | {"attempts": 2})
    data = lab.server.release("bare", *cells, lessonrun={"files": ["two.txt"]}).with_name("two.txt")
    data.unlink()
    tab = lab.open("bare")
    tab.type_code("def double", "def double(x):\n    return x * int(open('two.txt').read())")
    tab.submit("q", "not on this computer: two.txt")
    expect(tab.form("q")).to_contain_text("2 attempts left")
    data.write_text("2")
    tab.submit("q", "Correct")


def test_an_update_is_merged_with_code_that_is_not_yet_saved(lab):
    cells = code(DOUBLE, "double"), code("pass  # scratch"), question("q", NUMBER)
    tab = lab.start("clash", *cells)
    tab.type_code("# scratch", "'saved'")
    tab.command("docmanager:save")
    tab.type_code("def double", "def double(x):\n    return 'unsaved'")
    lab.server.release("clash", question("first", NUMBER), *cells)
    answer(tab, "first", "4", "Correct")
    expect(tab.page.locator(".lr-update")).to_contain_text("“First” was added")
    for text in ("return 'unsaved'", "'saved'"):
        expect(tab.cell(text)).to_have_count(1)
        assert tab.path.read_text().count(text) == 1


def test_another_programs_edit_is_merged_with_unsaved_code_and_a_clash_loses_neither(lab):
    tab = lab.start(
        "edited", code("pass  # scratch"), code(DOUBLE, "double"), question("q", NUMBER)
    )
    tab.type_code("# scratch", "'here'")
    tab.path.write_text(tab.path.read_text().replace("def double(x)", "def double(y)"))
    expect(tab.cell("def double(y)")).to_be_visible()
    expect(tab.cell("'here'")).to_be_visible()

    tab.type_code("def double", "def double(x):\n    return 'unsaved'")
    tab.path.write_text(tab.path.read_text().replace("Your code here", "From elsewhere"))
    answer(tab, "q", "4", "Correct")
    expect(tab.page.locator(".lr-update pre")).to_contain_text("From elsewhere")
    expect(tab.cell("return 'unsaved'")).to_be_visible()
    assert "'here'" in tab.path.read_text()
    [backup] = tab.path.parent.glob(".lessonrun/edited/backups/*/edited.ipynb")
    assert "From elsewhere" in backup.read_text()


def test_undo_leaves_an_update_alone(lab):
    tab = lab.start("undone", code("'old'"), question("q", NUMBER))
    answer(tab, "q", "4", "Correct")
    lab.server.release("undone", code("'new'"), question("q", NUMBER), question("r", NUMBER))
    expect(tab.form("r")).to_be_visible()
    tab.command("notebook:undo-cell-action")
    tab.cell("'new'").locator(".cm-content").click()
    tab.page.keyboard.press("Control+z")
    answer(tab, "r", "4", "Correct")
    expect(tab.cell("'new'")).to_be_visible()


def test_submit_runs_the_cells_above_again_once_an_update_has_changed_the_data(lab):
    def release(factor):
        (lab.server.course / "lessons/by.txt").write_text(str(factor))
        cases = [{"run": "scale(2)", "expect": 2 * factor}]
        scale = DOUBLE.replace("double", "scale").replace("[x, x, 0]", "[x] * by")
        lab.server.release(
            "scaled",
            code("by = int(open('by.txt').read())", None, "read-only"),
            code(scale, "scale"),
            question("q", CODE | {"cell": "scale", "cases": cases}),
            lessonrun={"files": ["by.txt"]},
        )

    (lab.server.course / "lessons").mkdir(exist_ok=True)
    release(2)
    tab = lab.open("scaled")
    tab.type_code("def scale", "def scale(x):\n    return x * by")
    tab.submit("q", "Correct")
    tab.command("docmanager:save")
    release(3)
    expect(tab.form("q")).to_contain_text("you have your attempt back")
    tab.submit("q", "Correct")


def test_code_that_was_not_yet_saved_outlasts_a_reload(lab):
    tab = lab.start("typing", code("pass  # scratch"), question("q", NUMBER))
    expect(tab.form("q")).to_be_visible()
    tab.type_code("# scratch", "'edited'")
    tab.command("notebook:insert-cell-below")
    tab.command("notebook:enter-edit-mode")
    tab.page.keyboard.insert_text("'added'")
    tab.page.reload()
    expect(tab.page.locator(".jp-CodeCell .cm-content", has_text="'")).to_have_text(
        ["'edited'", "'added'"]
    )


def test_hand_in_names_a_copied_answer_cell_and_a_lock_says_when_it_cannot_open(lab):
    locks = question("once", NUMBER | {"attempts": 1}), question("b", NUMBER | {"requires": "once"})
    tab = lab.start("twins", *locks, code(DOUBLE, "double"), question("q", CODE))
    answer(tab, "once", "5", "Not yet")
    expect(tab.form("b")).to_contain_text("It has no attempts left")
    tab.type_code("def double", EXAMPLES["code"].right)
    tab.command("notebook:duplicate-below")
    tab.hand_in()
    expect(tab.summary).to_contain_text("double is defined twice")


def test_an_update_arrives_in_an_open_notebook(lab):
    def cells(key):
        return code(DOUBLE, "double"), question("q", NUMBER | {"answer": key, "attempts": 2})

    tab = lab.start("fixed", *cells(40))
    tab.type_code("def double", "def double(x):\n    return 'mine'")
    answer(tab, "q", "4", "Not yet")
    answer(tab, "q", "3", "Not yet")
    expect(tab.form("q")).to_contain_text("0 attempts left")
    tab.command("docmanager:save")
    lab.server.release("fixed", *cells(4))
    expect(tab.page.locator(".lr-update")).to_contain_text("“Q” was changed")
    expect(tab.form("q")).to_contain_text("Correct")
    expect(tab.form("q")).to_contain_text("1 attempt left")
    expect(tab.form("q").get_by_role("textbox")).to_have_value("4")
    expect(tab.cell("return 'mine'")).to_be_visible()
    tab.page.get_by_role("button", name="Got it").click()
    expect(tab.page.locator(".lr-update")).to_have_count(0)


def test_what_a_notebook_holds_stays_text(lab):
    run = "javascript:window.hacked=1"
    prompt = rf"{SCRIPT} [link]({run}) $\text{{{SCRIPT}}}$ $\href{{{run}}}{{x}}$"
    options = [SCRIPT, f"$\\text{{{SCRIPT}}}$"]
    spec = {
        "kind": "choice",
        "prompt": prompt,
        "title": SCRIPT,
        "options": options,
        "answer": SCRIPT,
    }
    path = lab.server.release(
        "odd", question("q", spec), question("r", NUMBER), question("s", NUMBER)
    )
    notebook = read_json(path)
    own = {"control": "window.hacked = 1", "controls": {"x": "window.hacked = 1"}}
    form = {
        "kind": "number",
        "prompt": "R",
        "promptHtml": SCRIPT,
        "field": "value",
        "points": 1,
    } | own
    notebook["cells"][2]["source"] = "%%question r\n" + seal(
        {"kind": "deferred", "prompt": "R", "form": form}
    )
    notebook["cells"][3]["source"] = notebook["cells"][3]["source"][:-20]
    forged = SCRIPT.replace("src=x", "src=y")  # What the author wrote would be read as Markdown.
    told = {"status": SCRIPT, "aiFeedback": [{"title": SCRIPT, "text": forged, "type": SCRIPT}]}
    entry = {
        "formatVersion": 1,
        "type": "attempt",
        "checkpointId": "q",
        "answer": {},
        "result": told,
    }
    notebook["metadata"]["lessonrun"]["journal"] = [entry | {"id": "1"}]
    notebook["metadata"]["lessonrun_update"] = {"changes": [{"text": SCRIPT, "code": SCRIPT}]}
    path.write_text(json.dumps(notebook))
    tab = lab.open("odd")
    expect(tab.form("q").locator(".lr-feedback")).to_contain_text(forged)
    expect(tab.form("r").get_by_role("textbox")).to_be_visible()
    expect(tab.page.get_by_text("This question cannot be shown")).to_be_visible()
    live = tab.page.locator('.lr-card :is(script, [onerror], [href^="javascript"])')
    assert (live.count(), tab.page.evaluate("window.hacked")) == (0, None)
