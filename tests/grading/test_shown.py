"""What a marker and a learner are shown of an answer, and that none of it can run."""

import base64
import io

import pytest
from desks import call, decide, group_of, reviewing
from handing_in import cell_with
from PIL import Image
from playwright.sync_api import expect
from support import cli, code, question

from lessonrun.render.outputs import learners_markdown, sanitised

BLANK = "### BEGIN SOLUTION\npass\n### END SOLUTION"
PLOT = {"kind": "manual", "cell": "work", "points": 5}
ATTACK = "document.title = 'owned'"
HTML = (
    f'<table onclick="{ATTACK}"><tr><td style="position: fixed">kept</td></tr></table>'
    f'<script>{ATTACK}</script><img src="x" onerror="{ATTACK}"><a href="javascript:{ATTACK}">a</a>'
    f'<iframe srcdoc="<script>top.{ATTACK}</script>"></iframe><style>body {{display: none}}</style>'
    '<form id="mark"><input id="points"></form>'
    '<meta http-equiv="refresh" content="0;url=about:blank">'
)
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="top.{ATTACK}"/>'


def png(colour):
    Image.new("RGB", (8, 8), colour).save(buffer := io.BytesIO(), "png")
    return base64.b64encode(buffer.getvalue()).decode()


def write_under(notebook, name, source, **more):
    cells = notebook["cells"]
    text = {"cell_type": "markdown", "metadata": {}, "source": source, **more}
    cells.insert(cells.index(cell_with(notebook, f"%%question {name}")) + 1, text)


def groups(url, name):
    found = call(url, "queue", question=name).json()["groups"]
    return sorted([one["key"] for one in group["learners"]] for group in found)


def test_a_plot_is_drawn_and_different_pictures_are_not_grouped(room):
    room.teach(code("heights = [1, 2]", "data"), code(BLANK, "work"), question("plot", PLOT))
    drawing = "import matplotlib.pyplot as plt\nplt.bar([0, 1], heights);"
    for name, heights in {"ash": [1, 2], "bo": [1, 2], "cy": [2, 1]}.items():
        room.submit(name, code={"data": f"heights = {heights}", "work": drawing})
    notebook = room.notebook({"work": "import absent\nabsent.draw()"})
    saved = {"output_type": "display_data", "metadata": {}, "data": {"image/png": png("red")}}
    cell_with(notebook, "absent")["outputs"] = [saved, {"output_type": "stream"}, 7]
    room.submit("di", notebook)
    room.grade()
    with reviewing(room.out) as url:
        assert groups(url, "plot") == [["ash", "bo"], ["cy"], ["di"]]
        assert "data:image/png" in group_of(url, "plot", "ash")["outputsHtml"]
        assert png("red") in group_of(url, "plot", "di")["savedOutputsHtml"]
        cells = call(url, "notebook", learner="ash", question="plot").json()["cells"]
        assert [
            ("<img" in one["html"], one["isAnswer"]) for one in cells if "plt" in one["source"]
        ] == [(True, True)]


def test_each_essay_has_its_own_pasted_picture(room):
    room.teach(question("one", {"kind": "manual"}), question("two", {"kind": "manual"}))

    def send(name, *colours):
        notebook = room.notebook()
        for essay, colour in zip(("one", "two"), colours, strict=True):
            attached = {"image.png": {"image/png": png(colour)}}
            write_under(notebook, essay, "![image.png](attachment:image.png)", attachments=attached)
        room.submit(name, notebook)

    send("ash", "red", "blue")
    send("bo", "red", "green")
    inline = room.notebook()
    write_under(inline, "one", f"See ![](data:image/png;base64,{png('pink')}{'A' * 30_000})")
    write_under(inline, "two", "See ![](my%20plot.png)")
    room.submit("cy/hw.ipynb", inline).with_name("my plot.png").write_bytes(
        base64.b64decode(png("tan"))
    )
    room.grade()
    with reviewing(room.out) as url:
        assert groups(url, "one") == [["ash", "bo"], ["cy"]]
        assert groups(url, "two") == [["ash"], ["bo"], ["cy"]]
        assert group_of(url, "one", "cy")["status"] == "unmarked"
        assert png("tan") in group_of(url, "two", "cy")["outputsHtml"]
        decide(url, "one", "ash", points=1)
        send("ash", "black", "blue")
        room.grade()
        assert "has changed" in group_of(url, "one", "ash")["outdated"]


def test_nothing_that_a_learner_made_runs_in_the_desk_or_the_pages(room, new_page):
    room.teach(code(BLANK, "work"), question("plot", PLOT))
    shows = f"display(HTML({HTML!r}), SVG({SVG!r}), Markdown({HTML!r}), Javascript({ATTACK!r}))"
    notebook = room.notebook({"work": f"from IPython.display import *\n{shows}"})
    hostile = {"x.svg": {'image/svg+xml" onerror="' + ATTACK: SVG}}
    write_under(
        notebook,
        "plot",
        f"{HTML} $\\href{{javascript:x}}{{y}}$ ![](attachment:x.svg)",
        attachments=hostile,
    )
    room.submit("ash", notebook)
    room.grade()
    cli("report", room.out)
    with reviewing(room.out) as url:
        for address in (url, (room.out / "feedback/ash.html").as_uri()):
            page = new_page(address, bypass_csp=True)  # The policy is only the second barrier.
            if address == url:
                page.get_by_text("In their notebook").click()
                expect(page.locator("#notebook td").first).to_have_text("kept")
            page.locator(".output td", has_text="kept").first.click()
            assert (
                page.locator(
                    "main :is(script, iframe, a, svg, style, [onclick], [onerror], [href])"
                ).count()
                == 0
            )
            assert (page.title() != "owned", page.locator("#points").count()) == (
                True,
                address == url,
            )
            assert page.locator("img.output").count() >= 2


def test_a_table_and_maths_outlive_the_sanitiser():
    table = '<table><tbody><tr><th colspan="2">a</th></tr></tbody></table>'
    assert sanitised(table) == table
    assert "<msup>" in learners_markdown("$x^2$")


WRITTEN = {
    "kind": "written",
    "prompt": "Why salt?",
    "criteria": [
        {"id": "cause", "weight": 3, "examples": ["Salt lowers the freezing point of water."]},
        {"id": "grip", "examples": ["Grit adds grip."]},
    ],
}
FORM = {
    "kind": "form",
    "points": 8,
    "parts": {
        "tonnes": {"kind": "number", "answer": 4, "prompt": "How many tonnes?"},
        "why_salt": WRITTEN,
    },
}
ROLEPLAY = {
    "kind": "roleplay",
    "points": 4,
    "persona": {"name": "Landlord"},
    "opening": "The rent is late.",
    "turns": 2,
    "rounds": 1,
    "moves": [
        {"id": "pay", "sentiment": 20, "examples": ["I will pay on Friday."], "replies": "Good."}
    ],
}
FILLED = {"why_salt": "No idea at all.", "tonnes": 4}


@pytest.mark.parametrize(
    ("spec", "answer", "text", "flip", "points"),
    [
        (FORM, FILLED, "How many tonnes? 4\nWhy salt? No idea at all.", "Cause", ("4", "7")),
        (
            FORM | {"kind": "rows"},
            {"rows": [FILLED, FILLED | {"why_salt": "It is cheap, they say."}]},
            "Row 2\n    How many tonnes? 4\n    Why salt? It is cheap",
            "Grip Row 2",
            ("4", "4.5"),
        ),
        (
            ROLEPLAY,
            {"transcript": ["Zounds, so it is.", "A cheque is coming."]},
            "Landlord: The rent is late.\nYou: Zounds, so it is.\nYou: A cheque is coming.",
            "Pay",
            ("0", "4"),
        ),
    ],
    ids=["form", "rows", "roleplay"],
)
def test_an_answer_reads_as_it_was_given_and_its_points_follow_a_criterion(
    room, page, spec, answer, text, flip, points
):
    room.teach(question("q", spec)).submit("ash", answers=[("q", answer)])
    room.grade()
    with reviewing(room.out) as url:
        page.goto(url)
        expect(page.locator("#points")).to_have_value(points[0])
        assert text in page.inner_text("#answer .answer")
        page.locator("#criteria").get_by_role("button", name=flip).click()
        page.keyboard.press("a")
        expect(page.locator("#override")).to_contain_text(f"{points[1]} from")


def test_a_long_wrong_answer_is_whole_in_the_report(room):
    long = "No idea at all. " * 40 + "The end."
    room.teach(question("q", WRITTEN)).submit("ash", answers=[("q", {"answer": long})])
    room.grade()
    cli("report", room.out)
    assert long in (room.out / "report.html").read_text()


def test_every_page_fits_a_phone_and_follows_the_dark_theme(course, new_page):
    for arguments in (("course", ".", "--out", "out"), ("report", "out"), ("similar", "out")):
        assert cli(*arguments, cwd=course).returncode == 0
    pages = [
        path
        for path in (course / "out").rglob("*.html")
        if path.stem in ("fir", "staff", "report", "similar")
    ]
    assert len(pages) == 5
    with reviewing(course / "out") as url:
        for address in (*(path.as_uri() for path in pages), url):
            page = new_page(address, viewport={"width": 360, "height": 700}, color_scheme="dark")
            expect(page.locator("main h1, #who")).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
            assert (
                page.evaluate("getComputedStyle(document.body).backgroundColor")
                == "rgb(22, 24, 28)"
            )


def test_answers_whose_case_may_matter_are_not_grouped(room):
    room.teach(question("why", {"kind": "manual", "points": 1}))
    for name, text in {"ash": "It is 5 mW.", "bo": "it is 5  mW", "cy": "It is 5 MW."}.items():
        room.submit(name, answers=[("why", {"answer": text})])
    room.grade()
    with reviewing(room.out) as url:
        assert groups(url, "why") == [["ash", "bo"], ["cy"]]
