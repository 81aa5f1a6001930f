"""What an author sees in JupyterLab, and a kind that another package adds."""

import subprocess
import sys

import pytest
from handing_in import grades_in
from lab import CHROMIUM, jupyterlab
from playwright.sync_api import expect
from support import DOUBLE, ROOT, cli, code, needs, question, write_lesson

EXAMPLE = ROOT / "examples/lessonrun-order"
STEPS = ["Soak", "Boil", "Drain"]


@pytest.fixture(autouse=True)
def browser():
    needs(CHROMIUM, "Chromium")


def test_the_preview_and_a_mistake_in_place(tmp_path):
    samples = {"wrong": ["double = abs", "double = lambda x: x + x"]}
    cases = [{"run": "double(2)", "expect": 4}]
    path = write_lesson(
        tmp_path / "work/lessons/draft.ipynb",
        code("%load_ext lessonrun"),
        code("%%variant\nn: [21]"),
        question(
            "sum",
            "kind: number\nprompt: Twice {{ n }}?\nanswer: {{ 2 * n }}\nsamples: {wrong: [<b>]}",
        ),
        code(DOUBLE, "double"),
        question("coded", {"kind": "code", "cell": "double", "cases": cases, "samples": samples}),
        code("print('still', double(n))"),
        code("%hand_in"),
        kernelspec={"name": "python3", "display_name": "Python 3"},
    )
    opener = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={path.parents[1]}"]
    with jupyterlab(tmp_path, opener, tmp_path) as open_tab:
        tab = open_tab("draft")
        tab.run_all()
        expect(tab.form("sum")).to_contain_text("Twice 21?")
        first, second = (tab.page.locator(".lr-preview").nth(at) for at in (0, 1))
        expect(first.locator(".lr-unexpected")).to_contain_text("<b>")
        expect(second).to_contain_text("Expected 4, got 2.")
        expect(second.locator(".lr-unexpected")).to_contain_text("x + x")
        expect(tab.page.get_by_text("still 42")).to_be_visible()
        tab.run_cell("%%question sum", "%%question sum\nkind: number\nprompt: Well?\nanswr: 4")
        mistake = tab.page.locator(".jp-OutputArea-output", has_text="line 4")
        expect(mistake).to_contain_text("Did you mean 'answer'?")
        expect(mistake).to_contain_text("4 | answr: 4")


def test_a_kind_from_another_package(tmp_path, monkeypatch):
    assert sum(len(path.read_text().splitlines()) for path in EXAMPLE.glob("*.*")) < 60
    spec = {"kind": "order", "steps": STEPS, "points": 3}
    later = {"kind": "form", "feedback": "deferred", "parts": {"beans": spec}}
    lesson = write_lesson(
        tmp_path / "lessons/beans.ipynb", question("now", spec), question("later", later)
    )
    assert "unknown kind 'order'" in cli("check", lesson).stderr

    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", tmp_path / "site", EXAMPLE], check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert cli("check", lesson).returncode == 0
    with jupyterlab(tmp_path, "beans", tmp_path) as open_tab:
        tab = open_tab("beans")
        tab.run_all()
        for name, order, verdict in (
            ("now", STEPS[::-1], "1 in place"),
            ("now", STEPS, "3 in place"),
            ("later", STEPS, "Submitted"),
        ):
            for number, step in enumerate(order, 1):
                tab.form(name).get_by_label(f"Step {number}").select_option(step)
            tab.submit(name, verdict)
        handed_in = tab.hand_in()
    cli("grade", lesson, handed_in, "--out", tmp_path / "grades")
    assert [row["points"] for row in grades_in(tmp_path / "grades").values()] == ["4"]
