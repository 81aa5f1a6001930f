"""The server extension's routes. Each needs Jupyter's own authentication."""

import asyncio
import threading
from functools import cache
from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from tornado import web

from lessonrun.learner.server.saving import os_path


class _Handler(APIHandler):
    auth_resource = "contents"

    def text(self, key: str) -> str:
        """A string from the request's JSON."""
        body = self.get_json_body()
        if not isinstance(body, dict) or not isinstance(body.get(key), str):
            raise web.HTTPError(400, f"The request needs a {key!r}.")
        return str(body[key])


class NotebookHandler(_Handler):
    @web.authenticated
    @authorized
    async def post(self) -> None:
        """Do what a notebook's form or panel asks."""
        path = os_path(self.contents_manager, self.text("path"))
        reply = await asyncio.to_thread(_reply, self.text("tab"), path, self.get_json_body())
        await self.finish(reply)


class UnsavedHandler(_Handler):
    @web.authenticated
    @authorized
    async def post(self) -> None:
        """Merge a tab's unsaved edits with what has meanwhile changed in its file."""
        from lessonrun.learner.server.unsaved import merge_unsaved

        path = os_path(self.contents_manager, self.text("path"))
        await self.finish(await asyncio.to_thread(merge_unsaved, path, self.get_json_body() or {}))


class UpdateHandler(_Handler):
    @web.authenticated
    @authorized
    async def post(self) -> None:
        """Bring the class server's changes into a copy."""
        from lessonrun.learner.server.lessons import update

        path = os_path(self.contents_manager, self.text("path"))
        await self.finish(await asyncio.to_thread(update, path))


class LessonsHandler(_Handler):
    @web.authenticated
    @authorized
    async def get(self) -> None:
        """List the lessons, for the launcher."""
        await self.finish({"lessons": await asyncio.to_thread(_lessons, self._root())})

    @web.authenticated
    @authorized
    async def post(self) -> None:
        """Make or update the learner's copy of one of the course's lessons."""
        from lessonrun.learner.server.lessons import start

        await self.finish(await asyncio.to_thread(start, self.text("id"), self._root()))

    def _root(self) -> Path:
        return os_path(self.contents_manager, "")


ROUTES = {
    "notebook": NotebookHandler,
    "unsaved": UnsavedHandler,
    "update": UpdateHandler,
    "lessons": LessonsHandler,
}


def _reply(tab: str, path: Path, message: Any) -> dict[str, Any]:
    from lessonrun.learner.server.tabs import reply_to_tab

    return reply_to_tab(tab, path, message)


def _lessons(root: Path) -> list[dict[str, Any]]:
    from lessonrun.learner.server.lessons import list_lessons

    warm_up(root)
    return list_lessons(root)


@cache
def warm_up(root: Path) -> None:
    """Load what the newest lesson needs, once, while the browser is still loading JupyterLab."""

    def load() -> None:
        from lessonrun.learner.server.lessons import newest_copy
        from lessonrun.learner.server.tabs import prepare

        if copy := newest_copy(root):
            prepare(copy)

    threading.Thread(target=load, daemon=True).start()
