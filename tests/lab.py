"""Drive a real JupyterLab in Chromium, started the way a learner starts it."""

import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from support import command

CHROMIUM = os.environ.get("LESSONRUN_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
expect.set_options(timeout=60_000)


@contextmanager
def jupyterlab(course, lesson, home):
    """Yields a function that opens a notebook of the work folder in a new browser tab.

    `lesson` is one for `lessonrun start`, or else a command that starts JupyterLab.
    """
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--LabApp.expose_app_in_browser=True",
    ]
    settings = home / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with (
        (home / "lab.log").open("w") as log,
        subprocess.Popen(
            [*(command("start", lesson) if isinstance(lesson, str) else lesson), *options],
            cwd=course,
            env=os.environ | {name: str(home / name) for name in names},
            stdout=log,
            stderr=log,
        ) as server,
        sync_playwright() as playwright,
    ):
        try:
            while not (
                found := re.search(
                    r"(http://127.0.0.1:[1-9]\d*)/lab\?token=(\w+)", (home / "lab.log").read_text()
                )
            ):
                assert server.poll() is None, (home / "lab.log").read_text()
                time.sleep(0.1)
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
            context = browser.new_context(viewport={"width": 1200, "height": 1400})
            context.set_default_timeout(60_000)

            def open_tab(name, workspace="w"):
                page = context.new_page()
                page.on("dialog", lambda dialog: dialog.accept())
                url = f"{found[1]}/lab/workspaces/{name}-{workspace}/tree/lessons/{name}.ipynb"
                page.goto(f"{url}?token={found[2]}")
                return Tab(page, course / "work" / "lessons" / f"{name}.ipynb")

            yield open_tab
        finally:
            server.terminate()


class Tab:
    def __init__(self, page, path):
        self.page, self.path = page, path
        self.wait_for_kernel()

    def wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(
            f"{kernel}?.status == 'idle' && {kernel}.connectionStatus == 'connected'"
        )

    def command(self, name, **arguments):
        script = "async ([name, args]) => void await jupyterapp.commands.execute(name, args)"
        self.page.evaluate(script, [name, arguments])

    def run_all(self):
        self.command("notebook:run-all-cells")
        expect(self.page.locator(".lr-summary")).to_be_attached()

    def run_cell(self, marker, source=None, wait=True):
        """Run the cell that holds `marker`, after replacing its code if that is given."""
        self.page.evaluate(
            """([marker, source]) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                const cells = notebook.widgets.map(cell => cell.model.sharedModel);
                const at = cells.findIndex(cell => cell.source.includes(marker));
                if (source) cells[at].source = source;
                notebook.activeCellIndex = at;
                notebook.deselectAll();
            }""",
            [marker, source],
        )
        if wait:
            self.command("notebook:run-cell")
        else:
            self.page.evaluate("() => void jupyterapp.commands.execute('notebook:run-cell')")

    def reload(self):
        self.command("docmanager:save")
        self.page.reload()
        self.wait_for_kernel()

    def restart(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def form(self, name):
        return self.page.locator(f'[data-question="{name}"]')

    def submit(self, name, verdict):
        form = self.form(name)
        form.get_by_role("button", name="Submit").click()
        expect(form.locator(".lr-feedback")).to_contain_text(verdict)
        expect(form.locator(".lr-feedback")).not_to_contain_text("For your last submitted")

    def hand_in(self):
        self.page.get_by_role("button", name="Make my hand-in file").click()
        expect(self.page.locator(".lr-summary")).to_contain_text("Up to date")
        return self.path.with_name(f"{self.path.stem}-hand-in.ipynb")


def enter(scope, view, value):
    """Put a value into a form, or a part of one, with the mouse and keyboard."""
    kind = view["kind"]
    if kind in ("number", "written"):
        scope.get_by_role("textbox").first.fill(str(value))
    elif kind == "choice" and view["offer"]:
        scope.get_by_role("combobox").select_option(value)
    elif kind in ("choice", "budget"):
        picked = [str(one) for one in (value if isinstance(value, list) else [value])]
        for box in scope.locator("input").all():
            wanted = box.get_attribute("value").replace("–", "-") in [
                p.replace("–", "-") for p in picked
            ]
            if wanted or box.get_attribute("type") == "checkbox":
                box.set_checked(wanted)
    elif kind in ("match", "triage"):
        titles = {column["name"]: column["title"] for column in view.get("columns", ())}
        for row in value:
            name, *cells = row.items()
            for column, option in cells:
                label = f"{name[1]}: {titles.get(column, column.capitalize())}"
                scope.get_by_label(label, exact=True).select_option(option)
    elif kind == "rows":
        for at, row in enumerate(value):
            enter(scope.locator("fieldset").nth(at), view | {"kind": "form"}, row)
    else:
        parts = scope.locator(".lr-parts").first.locator("> .lr-part")
        for at, part in enumerate(view["parts"]):
            enter(parts.nth(at), part, value[part["name"]])
