"""The forms as kernel widgets, for an editor that lacks our JupyterLab extension."""

from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any

import anywidget
import traitlets

_BUNDLE = files("lessonrun.learner") / "bundles" / "widget"


class Panel(anywidget.AnyWidget):
    """A question's form, the progress and hand-in panel, or the status line."""

    _esm = (_BUNDLE / "index.js").read_text(encoding="utf-8")
    _css = (_BUNDLE / "forms.css").read_text(encoding="utf-8")

    role = traitlets.Unicode("status").tag(sync=True)
    view: Any = traitlets.Dict().tag(sync=True)
    state: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, reply: Callable[[Mapping[str, Any]], dict[str, Any]], **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(
            lambda _, message, buffers: self.send(reply(message) | {"id": message.get("id")})
        )

    def show(self, overview: Mapping[str, Any]) -> None:
        progress = overview["progress"]
        if self.role == "progress":
            self.state = progress
        elif state := overview["questions"].get(self.view.get("id")):
            is_stale = bool(progress["handIn"] and not progress["handIn"]["current"])
            self.state = state | {"handInIsStale": is_stale}

    def bundle(self) -> dict[str, Any]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        return {"application/vnd.jupyter.widget-view+json": view}
