"""Drive a real JupyterLab in Chromium, started the way a learner starts it."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import warnings
from contextlib import contextmanager, suppress

import httpx
import psutil
from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect, sync_playwright
from support import cli, command, needs, write_lesson

CHROMIUM = os.environ.get("LESSONRUN_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
WINDOW = {"width": 1400, "height": 1100}
NO_EXTENSION = "--ServerApp.jpserver_extensions=lessonrun=False"
expect.set_options(timeout=60_000)


def cut_power(server):
    """End a server and its kernels at once."""
    with suppress(psutil.NoSuchProcess):
        top = psutil.Process(server.pid)
        for process in [top, *top.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    server.wait()


class Server:
    """A Jupyter server on a course's `work` folder. It can be killed, and started again."""

    def __init__(self, course, *options, start=None, app="jupyterlab", base="/"):
        """With `start`, it is `lessonrun start` that starts it, on that lesson."""
        self.course, self.work, self.home = course, course / "work", course / "home"
        self.token = secrets.token_hex(8)
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}{base}"
        plain = [sys.executable, "-m", app, f"--ServerApp.root_dir={self.work}"]
        self._command = [
            *(command("start", start) if start else plain),
            *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
            f"--IdentityProvider.token={self.token}",
            f"--ServerApp.base_url={base}",
            "--LabApp.news_url=",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
            "--ServerApp.tornado_settings={'page_config_data': {'buildCheck': False}}",
            "--LabApp.expose_app_in_browser=True",
            "--JupyterNotebookApp.expose_app_in_browser=True",
            *options,
        ]
        self.work.mkdir(parents=True, exist_ok=True)
        settings = self.home / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True, exist_ok=True)
        (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')

    def __enter__(self):
        names = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
        env = os.environ | {name: str(self.home / name) for name in [*names, "JUPYTER_PATH"]}
        with (self.home / "lab.log").open("a") as log:
            self._process = subprocess.Popen(
                self._command, cwd=self.course, env=env, stdout=log, stderr=log
            )
        while True:
            assert self._process.poll() is None, (self.home / "lab.log").read_text()
            with suppress(httpx.TransportError):
                httpx.get(f"{self.url}api", trust_env=False)
                return self
            time.sleep(0.1)

    def __exit__(self, *error):
        self.kill()

    def kill(self):
        cut_power(self._process)

    def request(self, method, route, **options):
        headers = {"Authorization": f"token {self.token}"} | options.pop("headers", {})
        return httpx.request(
            method, self.url + route, headers=headers, trust_env=False, timeout=120, **options
        )

    def release(self, name, *cells, **metadata):
        """Make or update the copy of a lesson of these cells, or else of one in the course."""
        if cells:
            write_lesson(self.course / "lessons" / f"{name}.ipynb", *cells, **metadata)
        done = cli("start", name, "--no-open", cwd=self.course)
        assert (done.returncode, done.stderr) == (0, "")
        return self.work / "lessons" / f"{name}.ipynb"

    def add_kernel(self, name, **env):
        folder = self.home / "JUPYTER_PATH/kernels" / name
        folder.mkdir(parents=True)
        argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        spec = {"argv": argv, "display_name": name, "language": "python", "env": env}
        (folder / "kernel.json").write_text(json.dumps(spec))


class Lab:
    """A server, and a browser with tabs on it."""

    def __init__(self, server, context):
        self.server, self.context = server, context
        self._spare = None
        context.set_default_timeout(60_000)

    def page(self, route):
        page = self.context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{self.server.url}{route}?token={self.server.token}")
        return page

    def open(self, name, folder="lessons"):
        """Open a notebook of the work folder, in a tab that has no other."""
        path = f"{folder}/{name}.ipynb"
        page, self._spare = self._spare, None
        if page and page.locator(".jp-Dialog").count():  # The last test ended during a save.
            page.close()
        elif page:
            page.evaluate(
                "async (path) => void await jupyterapp.commands.execute('docmanager:open', {path})",
                path,
            )
            try:
                return Tab(page, self.server.work / path)
            except BrowserTimeout:  # What one test left in the page must not fail the next.
                page.screenshot(path=self.server.home / "stuck.png")
                warnings.warn(f"A used page stuck: see {self.server.home}/stuck.png", stacklevel=1)
                page.close()
        page = self.page(f"lab/workspaces/{secrets.token_hex(4)}/tree/{path}")
        return Tab(page, self.server.work / path)

    def start(self, name, *cells, **metadata):
        self.server.release(name, *cells, **metadata)
        return self.open(name)

    def close_tabs(self):
        """Close them, and end their kernels. One is emptied instead, as JupyterLab loads slowly."""
        for page in self.context.pages:
            if self._spare in (None, page) and page.viewport_size == WINDOW:
                page.evaluate("() => [...jupyterapp.shell.widgets('main')].map((w) => w.dispose())")
                self._spare = page
            else:
                page.close()
        for session in self.server.request("GET", "api/sessions").json():
            self.server.request("DELETE", f"api/sessions/{session['id']}")


@contextmanager
def jupyterlab(course, *options, **more):
    needs(CHROMIUM, "Chromium, on the PATH or named by LESSONRUN_CHROMIUM")
    with Server(course, *options, **more) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield Lab(server, browser.new_context(viewport=WINDOW))


def wait_until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "It never came about."
        time.sleep(0.1)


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
        expect(self.page.locator(".jp-Notebook .jp-Cell").first).to_be_attached()
        self.command("notebook:run-all-cells")
        expect(self.summary).to_be_attached()

    @property
    def summary(self):
        """The progress and hand-in at the end of the notebook."""
        return self.page.locator(".jp-Notebook .lr-summary")

    @property
    def panel(self):
        return self.page.locator("#lessonrun-progress")

    def count_cells(self):
        """Ask the notebook, not the page, which draws a few cells at a time."""
        return self.page.evaluate("() => jupyterapp.shell.currentWidget.model.cells.length")

    def cell(self, text):
        return self.page.locator(
            ".jp-CodeCell", has=self.page.locator(".cm-content", has_text=text)
        )

    def type_code(self, text, code):
        """Select all of the cell that shows `text`, and paste over it."""
        self.cell(text).first.locator(".cm-content").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(code)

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

    def slow_down(self, times):
        session = self.page.context.new_cdp_session(self.page)
        session.send("Emulation.setCPUThrottlingRate", {"rate": times})

    def reload(self):
        self.command("docmanager:save")
        self.page.reload()
        self.wait_for_kernel()

    def restart(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def form(self, name):
        return self.page.locator(f'[data-question="{name}"]')

    def say(self, name, text):
        """Send one turn of a role-play, and wait for the reply."""
        turns = self.form(name).get_by_role("log").locator("> div")
        before = turns.count()
        self.form(name).get_by_role("textbox").fill(text)
        self.page.keyboard.press("Enter")
        expect(turns).to_have_count(before + 2)

    def submit(self, name, verdict):
        form = self.form(name)
        form.get_by_role("button", name="Submit").click()
        expect(form.locator(".lr-feedback")).to_contain_text(verdict)
        expect(form.locator(".lr-feedback")).not_to_contain_text("For your last submitted")

    def hand_in(self):
        """Press Hand in, and return the file that it names."""
        button = self.summary.get_by_role("button", name="Hand in")
        button.click()
        expect(button).to_be_enabled()
        expect(self.summary).to_contain_text("Up to date")
        return self.path.with_name(self.summary.locator(".lr-success code").inner_text())


def enter(scope, view, value):
    """Put a value into a form, or a part of one, with the mouse and keyboard."""
    kind = view["kind"]
    if kind in ("number", "written", "text", "expression"):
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
                picker = scope.get_by_label(label, exact=True)
                if picker.get_attribute("role") == "radiogroup":
                    next(
                        box
                        for box in picker.locator("input").all()
                        if box.get_attribute("value") == option
                    ).check()
                else:
                    picker.select_option(option)
    elif kind == "rows":
        for at, row in enumerate(value):
            enter(scope.locator("fieldset").nth(at), view | {"kind": "form"}, row)
    else:
        parts = scope.locator(".lr-parts").first.locator("> .lr-part")
        for at, part in enumerate(view["parts"]):
            enter(parts.nth(at), part, value[part["name"]])
