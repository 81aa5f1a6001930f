"""Markdown, maths, code and pictures, wherever an author can write them."""

import base64
import io
import re

import pytest
from classroom import text
from hypothesis import given
from hypothesis import strategies as st
from lab import CHROMIUM, QUIET
from PIL import Image
from playwright.sync_api import sync_playwright
from support import LESSONS, cli, code, needs, question, write_lesson

import lessonrun
from lessonrun.authoring.publish.page import publish
from lessonrun.lesson.notebook import read_notebook, write_notebook
from lessonrun.render.markdown import RichText

Image.new("RGB", (4, 4), "teal").save(saved := io.BytesIO(), "PNG")
PICTURE = saved.getvalue()
ATTACHED = {"attachments": {"a.png": {"image/png": base64.b64encode(PICTURE).decode()}}}


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("2*3*4", "2*3*4"),
        ("__init__", "__init__"),
        ("df$x + df$y", "df$x + df$y"),
        ("for v in x:\n  s += v", "\xa0\xa0s += v"),
        (r"$\ce{SO4^2-}$", "<mtext>SO</mtext>"),
        ("$5 or $10", "$5 or $10"),
        ("a <b and c> d", "a &lt;b and c&gt; d"),
        ("**all**", "<strong>all</strong>"),
        ("$a_1 * b_1 * c$", "<msub>"),
        (r"\begin{align}a &= 1 \\ b &= 2\end{align}", "<mtable"),
        ("```python\nif x:\n    y\n```", "\n    "),
        ("H<sub>2</sub>O", "<sub>2</sub>"),
    ],
)
def test_an_option(typed, shown):
    assert shown in RichText().label(typed)


@given(st.lists(st.sampled_from([*"$`*<>![]()\n\\{}", "<script>", r"\text{", "<img onerror=x>"])))
def test_text_never_becomes_a_script(pieces):
    assert not re.search(r"<script|<[^<>]*onerror", RichText().block("".join(pieces)))


def test_pictures_and_maths_reach_the_copy_and_the_pages(room):
    spec = {
        "kind": "choice",
        "prompt": "Which? ![from a file](figures/f.png)",
        "options": [{"text": "![attached](attachment:a.png)", "feedback": r"No: $\alpha$"}, "b"],
        "answer": "b",
    }
    room.teach(text("![again](attachment:a.png)") | ATTACHED, question("q", spec))
    (room.lesson.parent / "figures").mkdir()
    (room.lesson.parent / "figures/f.png").write_bytes(PICTURE)
    assert cli("check", "--strict", room.lesson).returncode == 0
    cli("release", room.lesson, "--out", room.folder / "work")
    assert (room.folder / "work/lessons/figures/f.png").read_bytes() == PICTURE
    room.submit("ash", answers=[("q", {"value": spec["options"][0]["text"]})])
    room.grade()
    cli("report", room.out)
    feedback = (room.out / "feedback/ash.html").read_text()
    assert all(one in feedback for one in ('alt="from a file"', 'alt="attached"', "<mi>α</mi>"))
    assert feedback.count("<img") == feedback.count('src="data:image/png')
    publish(lessonrun.load_lesson(room.lesson), page := room.folder / "page.html")
    assert page.read_text().count("data:image/png") == 3


def test_a_text_lesson_keeps_its_attachments(tmp_path):
    source = write_lesson(tmp_path / "a.ipynb", text("![it](attachment:a.png)") | ATTACHED)
    write_notebook(tmp_path / "lessons/l.md", read_notebook(source))
    cli("release", tmp_path / "lessons/l.md", "--out", tmp_path / "out")
    assert [path.read_bytes() for path in tmp_path.glob("out/**/*.png")] == [PICTURE]


def test_a_page_keeps_headings_and_the_output_of_unrelated_cells(tmp_path):
    cells = [
        text("# Tides\n\n## 2 The moon\n\n### Its pull"),
        code("### BEGIN SOLUTION\nx = 1\n### END SOLUTION", "inner_name"),
        text("## 3 The sun\n\n| a |\n|---|\n| 1 |"),
        code("for x in ['ebb']:\n    print(x * 2)", "loop"),
        code("from IPython.display import Markdown\nMarkdown('**high** $h_1$')"),
    ]
    lesson = lessonrun.load_lesson(write_lesson(tmp_path / "l.ipynb", *cells))
    publish(lesson, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    headings = re.findall(r"<h\d[^>]*>(.*?)</h", page)
    assert headings == ["Tides", "2 The moon", "Its pull", "3 The sun"]
    assert all(one in page for one in ("ebbebb", "<strong>high</strong>", "<msub>", "<td>1</td>"))
    assert "inner_name" not in page


def test_the_bundled_pages_fit_a_phone(course):
    needs(CHROMIUM, "Chromium")
    pages = [course / f"{path.stem}.html" for path in LESSONS.glob("*.ipynb")]
    for page in pages:
        assert publish(lessonrun.load_lesson(course / f"lessons/{page.stem}.ipynb"), page).ok
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        tab = browser.new_page(viewport={"width": 360, "height": 700})
        for page in pages:
            tab.goto(page.as_uri())
            assert tab.evaluate("document.documentElement.scrollWidth") == 360, page.name
