"""Digests that say whether something stored can be used again."""

import hashlib
import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

from lessonrun.errors import LessonrunError
from lessonrun.files import files_under

_PACKAGE = Path(__file__).resolve().parent


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise LessonrunError(f"{path}: cannot be read: {error.strerror}.") from error


@cache
def code_digest(package: str = "lessonrun") -> str:
    """A digest of an imported package's files, which changes even if its version does not."""
    module = sys.modules[package]
    folders = [Path(folder) for folder in getattr(module, "__path__", ())]
    files = [file for folder in folders for file in files_under(folder)]
    if not folders and (single := getattr(module, "__file__", None)):
        files = [Path(single)]
    # The starter course is in a wheel and not in a checkout, and judges nothing.
    return digest([file_digest(f) for f in files if not f.is_relative_to(_PACKAGE / "starter")])
