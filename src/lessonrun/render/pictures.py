"""Find the pictures that Markdown names, in files and in a notebook's attachments."""

import base64
import mimetypes
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lessonrun.limits import MB
from lessonrun.render.maths import CODE

ATTACHMENT = "attachment:"
MOST_MB = 10

_NAMED = re.compile(
    rf"{CODE}"
    r"|!\[(?:[^\[\]]|\[[^\]]*\])*\]\(\s*"
    r"(?:<(?P<angled>[^>\n]+)>|(?P<bare>(?:[^\s()]|\([^\s()]*\))+))"
    r"""|<img\s[^>]*?src\s*=\s*(?:"(?P<double>[^"]+)"|'(?P<single>[^']+)'|(?P<plain>[^\s>]+))"""
    r"|^ {0,3}\[[^\]]+\]: *(?P<defined>\S+\.(?:png|jpe?g|gif|svg|webp))\b",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)
_WAYS = ("angled", "bare", "double", "single", "plain", "defined")
_ON_THE_WEB = re.compile(r"https?:|//", re.IGNORECASE)


@dataclass(frozen=True)
class Pictures:
    """Where a notebook's pictures are."""

    folder: Path | None = None
    held: Mapping[str, str] = field(default_factory=dict)
    """Data URIs, by the name that Markdown uses."""

    def uri(self, name: str) -> str | None:
        """Return a picture as a data URI, or None if it is not here."""
        name = unquote(name)
        if name in self.held:
            return self.held[name]
        file = self.file(name)
        return data_uri(file.name, file.read_bytes()) if file else None

    def file(self, name: str) -> Path | None:
        with suppress(OSError, ValueError):
            is_picture = (mimetypes.guess_type(name)[0] or "").startswith("image/")
            if self.folder and is_picture and not Path(name).is_absolute():
                file = (self.folder / name).resolve()
                return file if file.is_file() and file.stat().st_size <= MOST_MB * MB else None
        return None

    def uris(self, names: Iterable[str]) -> dict[str, str]:
        return {name: uri for name in names if (uri := self.uri(name))}


def pictures_named(text: str) -> list[str]:
    """List the pictures that Markdown shows, apart from those written out in it."""
    if "![" not in text and "<img" not in text.lower():
        return []
    found = (match[way] for match in _NAMED.finditer(text) for way in _WAYS if match[way])
    return list(dict.fromkeys(unquote(name) for name in found if not name.startswith("data:")))


def is_on_the_web(name: str) -> bool:
    return bool(_ON_THE_WEB.match(name))


def attached_to(cells: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """Return the cells' attached pictures as data URIs. Of two with one name, the last stands."""
    return {
        f"{ATTACHMENT}{unquote(name)}": f"data:{mime};base64,{''.join(''.join(data).split())}"
        for cell in cells
        if isinstance(attachments := cell.get("attachments"), Mapping)
        for name, bundle in attachments.items()
        for mime, data in (bundle.items() if isinstance(bundle, Mapping) else ())
        if mime.startswith("image/") and isinstance(data, str | list)
    }


def data_uri(name: str, data: bytes) -> str:
    return f"data:{mimetypes.guess_type(name)[0]};base64,{base64.b64encode(data).decode()}"
