"""Drive Firefox over WebDriver BiDi, since Playwright needs a build of its own."""

import json
import os
import re
import shutil
import subprocess
from contextlib import closing, contextmanager

import websocket
from lab import wait_until
from support import needs

FIREFOX = os.environ.get("LESSONRUN_FIREFOX") or next(
    filter(None, map(shutil.which, ["firefox-esr", "firefox"])), None
)
END, BACKSPACE, ENTER = "\ue010", "\ue003", "\ue007"


@contextmanager
def firefox(profile):
    needs(FIREFOX, "Firefox, on the PATH or named by LESSONRUN_FIREFOX")
    profile.mkdir()
    log = profile / "log"
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port=0"]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            wait_until(lambda: "ws://" in log.read_text())
            address = re.search(r"ws://\S+", log.read_text())[0] + "/session"
            with closing(websocket.create_connection(address, suppress_origin=True)) as link:
                yield Window(link)
        finally:
            process.terminate()


class Window:
    def __init__(self, link):
        self._link = link
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.create", type="tab")["context"]

    def go(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def wait_for(self, selector, text=""):
        """The first element that has this text, once there is one."""
        every = f"[...document.querySelectorAll({selector!r})]"
        found = f"{every}.find(e => e.textContent.includes({text!r}))"
        wait_until(lambda: self._evaluate(found)["type"] == "node")
        return self._evaluate(f"(e => (e.scrollIntoView({{block: 'center'}}), e))({found})")

    def click(self, selector, text=""):
        origin = {
            "type": "element",
            "element": {"sharedId": self.wait_for(selector, text)["sharedId"]},
        }
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform(
            "pointer", [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *presses]
        )

    def type(self, keys):
        self._perform(
            "key", [{"type": t, "value": key} for key in keys for t in ("keyDown", "keyUp")]
        )

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._call("input.performActions", context=self._context, actions=[source])

    def _evaluate(self, expression):
        target = {"context": self._context}
        return self._call(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )["result"]

    def _call(self, method, **params):
        self._link.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._link.recv())
        assert reply["type"] == "success", reply
        return reply["result"]
