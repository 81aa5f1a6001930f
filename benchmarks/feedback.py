"""Time a lesson's opening and its feedback in a real JupyterLab, beside a bare widget button.

    python benchmarks/feedback.py

It needs the dev extra and Chromium. Each question gets its sample answers in turn, and the first
press counts like the rest.
"""

import statistics
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from lab import enter, jupyterlab

import lessonrun
from lessonrun.authoring.starter import init_course

LESSON = "club-sponsorship"
SHORT_LESSON = "pandas-basics"
QUESTIONS = ["growth_target", "asset_package", "partner_inbox", "board_summary", "final_memo"]
PRESSES = 9
OPENINGS = 4

PEER = """\
import ipywidgets
button, label = ipywidgets.Button(description="Peer"), ipywidgets.Label("0")
button.on_click(lambda _: setattr(label, "value", str(int(label.value) + 1)))
ipywidgets.VBox([button, label]).add_class("peer")
"""
TIMED_PRESS = """(button, watched) => new Promise((resolve) => {
    const started = performance.now();
    new MutationObserver(() => resolve(performance.now() - started))
        .observe(watched, {childList: true, characterData: true, subtree: true});
    button.click();
})"""
TIMED_OPENING = """
    window.seen = {};
    new MutationObserver(() => {
        for (const [name, selector] of [["cells", ".jp-Cell"], ["form", "[data-question] input"]])
            if (!seen[name] && document.querySelector(selector)) seen[name] = performance.now();
    }).observe(document, {childList: true, subtree: true});
"""


def press(scope, name: str, watched: str) -> float:
    scope.page.wait_for_timeout(600)  # As a person would pause, and the draft be saved.
    target = scope.locator(watched).element_handle()
    return scope.get_by_role("button", name=name).evaluate(TIMED_PRESS, target)


def opening(lab, name: str) -> float:
    """Time a new page, from the notebook's first cell to its first form."""
    for page in lab.context.pages:
        page.close()
    page = lab.open(name).page
    page.wait_for_function("seen.form")
    return page.evaluate("seen.form - seen.cells")


def main(course: Path) -> None:
    init_course(course)
    lesson = lessonrun.load_lesson(course / "lessons" / f"{LESSON}.ipynb")
    times, openings = {}, {}
    for name in (SHORT_LESSON, LESSON):
        with jupyterlab(course, start=name) as lab:
            lab.context.add_init_script(TIMED_OPENING)
            openings[name] = [opening(lab, name) for _ in range(OPENINGS)]
    with jupyterlab(course, start=LESSON) as lab:
        tab = lab.open(LESSON)
        for name in QUESTIONS:
            spec, form = lesson.questions[name].spec, tab.form(name)
            times[name] = []
            for answer in islice(cycle(spec.samples.right + spec.samples.wrong), PRESSES):
                enter(form, spec.view(), answer)
                times[name].append(press(form, "Submit", ".lr-feedback"))
        tab.run_cell("%hand_in", PEER)
        peer = [press(tab.page.locator(".peer"), "Peer", ".widget-label") for _ in range(PRESSES)]
    print("ms from the first cell to the first form, on a new server and then again:")
    for name, own in openings.items():
        print(f"{name:16} " + ", ".join(f"{one:.0f}" for one in own))
    print(f"{'':16} median ms  slowest ms  times the bare button")
    for name, own in {"bare button": peer, **times}.items():
        median = statistics.median(own)
        print(f"{name:16} {median:9.0f}  {max(own):10.0f}  {median / statistics.median(peer):6.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
