"""Keep a learner's link on their computer, away from their notebooks and their work folder."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from platformdirs import user_config_path

from lessonrun.digests import digest
from lessonrun.errors import LessonrunError
from lessonrun.files import PRIVATE, write_atomic

SERVER = "LESSONRUN_SERVER"
"""On a JupyterHub, the class server's address."""
_HUB_TOKEN = "JUPYTERHUB_API_TOKEN"


@dataclass(frozen=True)
class Link:
    """A class server's address, and the secret that follows its `#`."""

    address: str
    secret: str = field(repr=False)

    @classmethod
    def read(cls, text: str) -> Self:
        """Read a link as it was pasted. One with no secret is for a hub's own sign-in."""
        address, _, secret = "".join(text.split()).strip("<>\"'“”‘’.,;()").partition("#")
        with suppress(ValueError):
            parts = urlsplit(address)
            if parts.hostname and parts.port != 0 and secret.isascii():
                path = parts.path.rstrip("/")
                return cls(f"{parts.scheme}://{parts.netloc}{path}/", secret)
        raise LessonrunError("That is not a whole link. Copy all of it, and put it in quotes.")

    @property
    def token(self) -> str:
        if self.secret:
            return self.secret
        # A hub's token is the learner's whole account, so it goes only where the hub says.
        if _HUB_TOKEN in os.environ and on_the_hub() == self:
            return os.environ[_HUB_TOKEN]
        raise LessonrunError(
            "The link has lost its end, from the # on. Copy all of it, and put it in quotes."
        )


def is_link(text: str) -> bool:
    return text.strip(" <\"'“‘").lower().startswith(("http://", "https://"))


def on_the_hub() -> Link | None:
    return Link.read(os.environ[SERVER]) if os.environ.get(SERVER) else None


def remember(link: Link, class_id: str, person: int, work: Path) -> None:
    """Keep a link, and note in the work folder which one it is for."""
    name = digest(class_id, person)
    write_atomic(_folder() / name, f"{link.address}#{link.secret}".encode(), PRIVATE)
    write_atomic(_note_in(work), name.encode())


def link_for(class_id: str, person: int) -> Link | None:
    return _kept(digest(class_id, person))


def link_used_in(work: Path) -> Link | None:
    """Return the link that a work folder was last filled from, or else the hub's."""
    with suppress(OSError, ValueError):
        if link := _kept(Path(_note_in(work).read_text()).name):
            return link
    return on_the_hub()


def work_folder_of(notebook: Path) -> Path | None:
    return next((folder for folder in notebook.parents if _note_in(folder).exists()), None)


def _kept(name: str) -> Link | None:
    with suppress(OSError, ValueError):
        link = Link.read((_folder() / name).read_text())
        return link if link.secret else on_the_hub()
    return None


def _note_in(work: Path) -> Path:
    return work / ".lessonrun" / ".class"


def _folder() -> Path:
    return Path(os.environ.get("LESSONRUN_CONFIG") or user_config_path("lessonrun")) / "links"
