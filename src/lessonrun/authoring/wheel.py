"""Pack this installation as a wheel, for machines that must run the very same lessonrun."""

import base64
import hashlib
import io
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from lessonrun.files import files_under

_PACKAGE = Path(__file__).resolve().parents[1]
_SERVER_CONFIG = "etc/jupyter/jupyter_server_config.d/lessonrun.json"
_WHEEL = b"Wheel-Version: 1.0\nGenerator: lessonrun\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def own_wheel() -> tuple[str, bytes]:
    """Build the wheel, and return its file name and content.

    The starter course is left out, since it holds keys.
    """
    installed = distribution("lessonrun")
    info = f"lessonrun-{installed.version}.dist-info"
    members = {
        path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes()
        for path in files_under(_PACKAGE)
        if not path.is_relative_to(_PACKAGE / "starter")
    }
    shared, bundle = f"lessonrun-{installed.version}.data/data", _PACKAGE / "learner/bundles/lab"
    members[f"{shared}/{_SERVER_CONFIG}"] = members["lessonrun/learner/server/lessonrun.json"]
    for path in files_under(bundle):
        name = path.relative_to(bundle).as_posix()
        members[f"{shared}/share/jupyter/labextensions/lessonrun/{name}"] = path.read_bytes()
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        members[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    members[f"{info}/WHEEL"] = _WHEEL
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in members.items()]
    members[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"lessonrun-{installed.version}-py3-none-any.whl", zipped(members)


def zipped(members: dict[str, bytes]) -> bytes:
    """Zip the members, marking scripts as executable. The same members give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the permissions would be ignored.
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
