"""Maths, pictures and modules, in JupyterLab."""

import base64
import io

from classroom import text
from lab import wait_until
from PIL import Image
from playwright.sync_api import expect
from support import code, question

import lessonrun


def test_a_form_shows_what_its_author_wrote(lab):
    Image.new("RGB", (7, 7), "teal").save(picture := io.BytesIO(), "PNG")
    (lab.server.course / "lessons/filed.png").write_bytes(picture.getvalue())
    pasted = {"a.png": {"image/png": base64.b64encode(picture.getvalue()).decode()}}
    options = ["2*3*4", "```python\nif a:\n    b\n```", {"text": "$x^2$", "feedback": r"$\beta$!"}]
    choice = {
        "kind": "choice",
        "prompt": "![](filed.png) ![](attachment:a.png)",
        "options": options,
        "answer": "2*3*4",
        "hints": [r"\begin{align}a &= 1 \\ b &= 2\end{align}"],
    }
    algebra = {"kind": "expression", "answer": "x / 2", "feedback": "deferred"}
    cells = text("![](attachment:a.png)") | {"attachments": pasted}, question("q", choice)
    tab = lab.start("rich", *cells, question("half", algebra))
    form = tab.form("q")
    expect(form.locator("img")).to_have_count(2)
    for image in form.locator("img").all():
        expect(image).to_have_js_property("naturalWidth", 7)
    expect(form).to_contain_text("2*3*4")
    assert "\n    b" in form.locator("pre").inner_text()
    form.get_by_role("button", name="Hint").click()
    expect(form.locator("mtable")).to_be_visible()
    form.get_by_role("radio").last.check()
    tab.submit("q", "β")

    tab.form("half").get_by_role("textbox").fill("x/2")
    expect(tab.form("half").locator("mfrac")).to_be_visible()
    tab.form("half").get_by_role("textbox").fill("1/2x")
    expect(tab.form("half").locator(".lr-typeset")).to_contain_text("not clear")


def test_a_module_is_edited_submitted_and_handed_in(lab, tmp_path):
    source = "def toll(n):\n    ### BEGIN SOLUTION\n    return 3 * n\n    ### END SOLUTION\n"
    (lab.server.course / "lessons/tolls.py").write_text(source)
    spec = {"kind": "code", "cell": "load", "cases": [{"run": "toll(2)", "expect": 6}]}
    cells = code("from tolls import toll", "load"), question("q", spec)
    tab = lab.start("modular", *cells, lessonrun={"submit": ["tolls.py"]})
    for typed, verdict in (("n + 1", "Not yet"), ("n + n + n", "Correct")):
        tab.command("docmanager:open", path="lessons/tolls.py")
        tab.page.locator(".jp-FileEditor .cm-content").click()
        tab.page.keyboard.press("Control+a")
        tab.page.keyboard.insert_text(f"def toll(n): return {typed}")  # It is not saved.
        tab.command("docmanager:open", path="lessons/modular.ipynb")
        tab.submit("q", verdict)
    wait_until(lambda: "n + n + n" in tab.hand_in().read_text())
    (sent := tmp_path / "ash.ipynb").write_bytes(tab.path.read_bytes())
    *_, result = lessonrun.score(lab.server.course / "lessons/modular.ipynb", sent)
    assert result.passed
