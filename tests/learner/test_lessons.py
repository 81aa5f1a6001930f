"""Every bundled lesson in JupyterLab, from opening it to its grade."""

import re

import pytest
from handing_in import grades_in
from lab import enter, wait_until
from playwright.sync_api import expect
from support import LESSONS, ROOT, cli, code, question, read_json, read_lines, write_lesson

import lessonrun
from examples import NUMBER
from lessonrun.authoring.release import release

NAMES = sorted(path.stem for path in LESSONS.glob("*.ipynb"))


@pytest.mark.parametrize("name", NAMES)
def test_from_opening_to_a_graded_hand_in(lab, name, tmp_path):
    lesson = lessonrun.load_lesson(LESSONS / f"{name}.ipynb")
    samples = read_lines((ROOT / f"answers/{name}.jsonl").read_text())
    answers = {one["checkpointId"]: one for one in samples}
    tab = lab.start(name)
    expect(tab.page.locator(".jp-Notebook [data-question]")).to_have_count(len(lesson.questions))
    for cell in tab.page.locator(".jp-Cell").all():
        cell.scroll_into_view_if_needed()
        plumbing = r"%%question|%load_ext|%hand_in|sealed|checkpoint:|lessonrun\.answer|variant \w+"
        assert not re.search(plumbing, cell.inner_text())

    for asked in lesson.questions.values():
        spec, form, answer = asked.spec, tab.form(asked.id), answers[asked.id]
        tab.panel.get_by_role("button", name=asked.title, exact=True).click()
        expect(form).to_be_in_viewport()
        if form.locator(".lr-lock").count():
            form.get_by_role("button", name="Run it").click()
            expect(form.locator(".lr-lock")).to_have_count(0)
        if spec.kind == "roleplay":
            for turn in answer["transcript"]:
                tab.say(asked.id, turn)
            expect(form.locator(".lr-chip")).to_contain_text("Correct")
            continue
        if spec.answer_cell:
            tab.type_code(f"def {spec.answer_cell}(", answer["code"])
        else:
            enter(form, spec.view(), answer[spec.answer_field] if spec.answer_field else answer)
        tab.submit(asked.id, "Submitted" if spec.withholds_verdict else "Correct")

    assert tab.hand_in() == tab.path
    expect(tab.summary.locator(".lr-rehearsal")).to_have_count(0)
    with tab.page.expect_download() as download:
        tab.summary.get_by_role("button", name="Download").click()
    download.value.save_as(tmp_path / "ash.ipynb")
    cli("grade", lesson.path, tmp_path / "ash.ipynb", "--out", tmp_path / "grades")
    row, specs = grades_in(tmp_path / "grades")["ash"], [q.spec for q in lesson.questions.values()]
    assert float(row["points"]) == sum(spec.points for spec in specs)
    assert float(row["max_points"]) == sum(spec.points for spec in specs if not spec.extra_credit)
    assert not list(tab.path.parent.glob("*hand-in*"))


AWKWARD = [
    code(
        "import sys, warnings; print('a'); print('b', file=sys.stderr); warnings.warn('w'); 7",
        "streams",
    ),
    code("%%capture\nprint('hidden')", "nested"),
    code("!echo shell", "shell"),
    code("h = display('0%', display_id=True); h.update('done')", "updated"),
    code(
        "import ipywidgets\nwith ipywidgets.Output(): print('inside')\nprint('outside')", "widget"
    ),
    code("%load_ext lessonrun\n%reload_ext lessonrun"),
    code("%nosuchmagic", "usage", "raises-exception"),
    code("1 / 0", "raises", "raises-exception"),
    code("def (", "syntax", "raises-exception"),
    question("q", NUMBER),
]


@pytest.mark.parametrize("name", [*NAMES, "awkward"])
def test_live_records_are_the_runners(lab, name, tmp_path):
    cells = AWKWARD * (name == "awkward")
    source = (
        write_lesson(tmp_path / "awkward.ipynb", *cells) if cells else LESSONS / f"{name}.ipynb"
    )
    path = release(lessonrun.load_lesson(source), lab.server.work / "fresh").path
    tab = lab.open(name, path.parent.relative_to(lab.server.work).as_posix())
    tab.run_all()
    headless = lessonrun.run(tab.path, out=tmp_path).records
    live = tab.path.parent / ".lessonrun" / name / "records"
    volatile = dict.fromkeys(["durationMs", "ranAt", "runId"])
    for checkpoint, record in headless.items():
        assert read_json(live / f"{checkpoint}.json") | volatile == record.to_json() | volatile
        for image in record.images:
            assert (live / image).read_bytes() == (tmp_path / name / image).read_bytes()

    if name == "precision-recall":
        picture = tab.page.locator("img.widget-image")
        before = picture.screenshot()
        tab.page.get_by_role("slider").first.press("Home")
        expect(tab.page.locator(".widget-readout").first).to_have_text("0.05")
        wait_until(lambda: picture.screenshot() != before)


def test_the_launcher_lists_the_course_and_starts_a_lesson(lab):
    (lab.server.work / "lessons/detector-safety.ipynb").unlink(missing_ok=True)
    page = lab.page("lab/workspaces/launcher")
    for name in NAMES:
        title = lessonrun.load_lesson(LESSONS / f"{name}.ipynb").title
        expect(page.locator(".jp-LauncherCard", has_text=title)).to_have_count(1)
    page.locator(".jp-LauncherCard", has_text="Is this detector safe").click()
    expect(page.locator('[data-question="sensor_map"]')).to_be_visible()
