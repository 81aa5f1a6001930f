"""From a JupyterHub's sign-in to a returned mark, with the configuration that the docs give."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest
from lab import WINDOW, Tab, wait_until
from peers import PEERS
from playwright.sync_api import expect
from serving import COLOUR, ESSAY, Served, free_port
from support import ROOT, needs

PROXY = PEERS and PEERS / "proxy/node_modules/.bin"
SETTINGS = """
c.JupyterHub.bind_url = "http://127.0.0.1:{public}/school/"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy}"
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allow_all = True
c.JupyterHub.load_groups = {{
    "instructors": {{"users": ["prof"]}}, "stats101": {{"users": ["ash", "dee"]}}
}}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = "{folder}/home/{{username}}"
c.Spawner.cmd = [{python!r}, "-c", {single_user!r}]
c.Spawner.args = [
    "--allow-root", "--LabApp.news_url=", "--LabApp.expose_app_in_browser=True",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
c.Spawner.default_url = "/lab"
c.Spawner.start_timeout = c.Spawner.http_timeout = 120
c.Spawner.env_keep = ["PATH"]
c.JupyterHub.log_level = "DEBUG"
"""
# The learners' Jupyter is this Python's, which has lessonrun, and it borrows the hub's package.
SINGLE_USER = "import sys; sys.path.append({0!r}); from jupyterhub.singleuser import main; main()"


@pytest.fixture
def hub(tmp_path):
    needs(PROXY and PROXY.exists(), "JupyterHub and its proxy, which .ci/run installs")
    served = Served(
        tmp_path,
        COLOUR,
        ESSAY,
        roster="username,name\nAsh,Ash Tree\nbo,Bo Reed",
        lessonrun={"title": "Homework"},
    )
    served.course["hub_groups"] = {"staff": "instructors", "learners": "stats101"}
    served.plan()
    ports = {name: free_port() for name in ("public", "hub", "proxy", "service")}
    (documented,) = re.findall(
        r"```python\n(# jupyterhub_config.py.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S
    )
    documented = documented.replace("/srv/stats101", str(tmp_path)).replace(
        "10101", str(ports["service"])
    )
    documented = documented.replace(
        "https://hub.example.edu/", f"http://127.0.0.1:{ports['public']}/school/"
    )
    single_user = SINGLE_USER.format(str(next(PEERS.glob("lib/*/site-packages"))))
    own = SETTINGS.format(**ports, folder=tmp_path, python=sys.executable, single_user=single_user)
    (tmp_path / "jupyterhub_config.py").write_text(own + documented)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{PROXY}:{os.environ['PATH']}"
    }
    with (tmp_path / "log").open("w") as log:
        process = psutil.Popen(
            [PEERS / "bin/jupyterhub"],
            cwd=tmp_path,
            env=environment,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    served.address = f"http://127.0.0.1:{ports['public']}/school/"

    def is_up():
        assert process.poll() is None, served.log
        with suppress(httpx.TransportError):
            return httpx.get(f"{served.address}services/lessonrun/", trust_env=False).is_success

    try:
        wait_until(is_up, 120)
        yield served
    finally:
        for one in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                one.kill()
        process.wait()


def signed_in(browser, address, name):
    page = browser.new_context(viewport=WINDOW).new_page()
    page.set_default_timeout(120_000)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(address)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill("any")
    page.keyboard.press("Enter")
    return page


def test_a_learner_and_a_marker_sign_in_through_the_hub(hub, browser):
    service = f"{hub.address}services/lessonrun/"
    page = signed_in(browser, hub.address, "ash")
    page.locator(".jp-LauncherCard", has_text="Homework").click()
    ash = Tab(page, hub.folder / "home/ash/lessons/hw.ipynb")
    ash.form("colour").get_by_label("Teal").check()
    ash.submit("colour", "Correct")
    ash.form("essay").get_by_role("textbox").fill("Otters.")
    ash.summary.get_by_role("button", name="Hand in").click()
    expect(ash.summary).to_contain_text("Your receipt is")

    for name, cause in (("bo", "not in the course's group"), ("dee", "not on the roster")):
        expect(signed_in(browser, service, name).get_by_role("alert")).to_contain_text(cause)
    own = page.context.new_page()
    own.goto(service)
    expect(own.locator("main")).to_contain_text("You are Ash Tree.")
    token = own.evaluate("sessionStorage.getItem('lessonrun-class-token')")
    for given, status in ((token, 403), ("0" * 32, 401), ("", 401)):
        headers = {"Authorization": f"Bearer {given}".strip()}
        assert (
            httpx.get(f"{service}v1/course", headers=headers, trust_env=False).status_code == status
        )

    prof = signed_in(browser, service, "prof")
    expect(prof.locator(".totals")).to_contain_text("1handed in")
    prof.get_by_role("button", name="Grade").click()
    expect(prof.get_by_role("button", name="Release marks")).to_be_enabled()
    prof.get_by_role("link", name="Marking desk").click()
    expect(prof.locator("#answer")).to_contain_text("Otters.")
    prof.locator("#full").click()
    expect(prof.locator("#saved")).to_contain_text("Saved")
    prof.get_by_role("link", name="The class").click()
    prof.get_by_role("button", name="Release marks").click()
    page.bring_to_front()
    expect(ash.panel).to_contain_text("Your marks are out: 3 of 3 points.")
    assert token not in hub.log
