"""What an author sees in JupyterLab, and a kind that another package adds."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from textwrap import dedent

import pytest
from handing_in import grades_in
from lab import NO_EXTENSION, jupyterlab
from playwright.sync_api import expect
from support import DOUBLE, ROOT, cli, code, question, read_json, write_lesson

from examples import EXAMPLES, NUMBER

EXAMPLE = ROOT / "examples/lessonrun-order"
STEPS = ["Soak", "Boil", "Drain"]


def test_the_preview_and_a_mistake_in_place(tmp_path):
    samples = {"wrong": ["double = abs", "double = lambda x: x + x"]}
    cases = [{"run": "double(2)", "expect": 4}]
    path = write_lesson(
        tmp_path / "work/lessons/draft.ipynb",
        code("%load_ext lessonrun"),
        code("%%variant\nn: [21]"),
        question(
            "sum",
            "kind: number\nprompt: Twice {{ n }}?\nanswer: {{ 2 * n }}\nattempts: 1\n"
            "samples: {wrong: [<b>]}",
        ),
        code(f"# checkpoint: double\n{dedent(DOUBLE)}"),
        question("coded", {"kind": "code", "cell": "double", "cases": cases, "samples": samples}),
        code("print('still', double(n))"),
        code("%hand_in"),
        kernelspec={"name": "python3", "display_name": "Python 3"},
    )
    with jupyterlab(tmp_path) as lab:
        tab = lab.open("draft")
        expect(tab.form("sum")).to_contain_text("Twice 21?")
        expect(tab.page.get_by_text("%%question sum")).to_be_visible()
        for wrong in "123":
            tab.form("sum").get_by_role("textbox").fill(wrong)
            tab.submit("sum", "Not yet")
        tab.submit("coded", "Correct")
        tab.run_all()
        first, second = (tab.page.locator(".lr-preview").nth(at) for at in (0, 1))
        expect(first.locator(".lr-unexpected")).to_contain_text("<b>")
        expect(second).to_contain_text("Expected 4, got 2.")
        expect(second.locator(".lr-unexpected")).to_contain_text("x + x")
        expect(tab.page.get_by_text("still 42")).to_be_visible()

        mistake = tab.page.locator(".lr-mistake")
        tab.type_code("%%question sum", "%%question sum\nkind: number\nprompt: Well?\nanswr: 4")
        expect(mistake).to_contain_text("Did you mean 'answer'?")
        expect(mistake).to_contain_text("4 | answr: 4")
        tab.type_code("%%question sum", "%%question sum\nkind: number\nprompt: Now?\nanswer: 3")
        expect(tab.form("sum")).to_contain_text("Now?")
        expect(tab.form("sum")).to_contain_text("Correct")
        tab.type_code("print('still'", "%%question sum\nkind: number\nprompt: Twin?\nanswer: 3")
        expect(mistake).to_contain_text("Duplicate id 'sum', which cell 3 has too")
        tab.type_code("Twin?", "pass")
        tab.type_code("def double", "# checkpoint: doubled\n" + "def double(x): ...")
        expect(mistake).to_contain_text("Did you mean 'doubled'?")
        tab.command("docmanager:save")
    assert "journal" not in json.dumps(read_json(path)["metadata"])


@pytest.fixture
def beans(tmp_path):
    """A lesson of a kind that is installed in the folder `site`."""
    spec = {"kind": "order", "steps": STEPS, "points": 3}
    later = {"kind": "form", "feedback": "deferred", "parts": {"beans": spec}}
    after = question("after", NUMBER | {"requires": "now"})
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", tmp_path / "site", EXAMPLE], check=True)
    cells = question("now", spec), question("later", later), after
    return write_lesson(tmp_path / "lessons/beans.ipynb", *cells)


@pytest.mark.parametrize("place", ["server", "kernel", "widgets"])
def test_a_kind_from_another_package(tmp_path, monkeypatch, beans, place):
    site = {"PYTHONPATH": str(tmp_path / "site")}
    assert "unknown kind 'order'" in cli("check", beans).stderr
    assert cli("start", "beans", "--no-open", cwd=tmp_path, env=site).returncode == 0
    if place != "kernel":
        monkeypatch.setenv("PYTHONPATH", site["PYTHONPATH"])
    with jupyterlab(tmp_path, *[NO_EXTENSION] * (place == "widgets")) as lab:
        lab.server.add_kernel("python3", **site)
        # It came with the notebook, so opening the notebook must not import it.
        if place == "kernel":
            (tmp_path / "work/lessons/lessonrun.py").write_text("raise SystemExit")
        tab = lab.open("beans")
        if place == "widgets":
            tab.run_all()
        for name, order, verdict in (
            ("now", STEPS[::-1], "1 in place"),
            ("now", STEPS, "3 in place"),
            ("later", STEPS, "Submitted"),
        ):
            for number, step in enumerate(order, 1):
                tab.form(name).get_by_label(f"Step {number}").select_option(step)
            tab.submit(name, verdict)
        expect(tab.form("after").locator(".lr-lock")).to_have_count(0)
        expect(tab.summary).to_contain_text("3 of 5 points")
        handed_in = tab.hand_in()
    cli("grade", beans, handed_in, "--out", tmp_path / "grades", env=site)
    assert [row["points"] for row in grades_in(tmp_path / "grades").values()] == ["4"]


def test_a_scorer_that_only_the_kernel_can_reach(tmp_path, monkeypatch):
    monkeypatch.delenv("LESSONRUN_ENDPOINT_URL", raising=False)
    spec = EXAMPLES["written"].spec | {"scorer": {"name": "endpoint", "model": "m"}}
    with jupyterlab(tmp_path) as lab, model_that_agrees(EXAMPLES["written"].right) as url:
        lab.server.add_kernel("python3", LESSONRUN_ENDPOINT_URL=url, LESSONRUN_CACHE=str(tmp_path))
        tab = lab.start("model", question("q", spec))
        tab.form("q").get_by_role("textbox").fill(EXAMPLES["written"].right)
        tab.submit("q", "Correct")


@contextmanager
def model_that_agrees(evidence):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            content = json.dumps({"evidence": evidence, "verdict": "met"})
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()
