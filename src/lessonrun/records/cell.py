"""The record of one run of one cell."""

from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field

from lessonrun.records.formats import RECORD_VERSION, Document

CellStatus = Literal["ok", "error", "timeout", "kernel-died", "not-run"]


class CellRecord(Document):
    """What a checkpoint cell did. The first eight keys are enough to make a record."""

    checkpoint_id: str
    code: str
    stdout: str
    stderr: str
    error: str | None
    """Null only if the cell ran to its end."""
    image_count: int
    """Images displayed, including any past the limit on saved ones."""
    duration_ms: int
    ran_at: str
    """UTC, with milliseconds and Z."""
    format_version: int = RECORD_VERSION
    status: CellStatus = Field(default_factory=lambda data: "error" if data.get("error") else "ok")
    result: str | None = None
    """The plain text of the cell's value."""
    images: tuple[str, ...] = ()
    """Names of the files saved beside the record."""
    displays: tuple[str, ...] = ()
    """The plain text of what the cell passed to display(), images and widgets aside."""
    html: tuple[str, ...] = ()
    """HTML outputs, such as tables."""
    markdown: tuple[str, ...] = ()
    """Markdown, LaTeX and JSON outputs. Release 0.1's records lack this key."""
    traceback: str | None = None
    error_expected: bool = False
    """The cell raised an exception, and is tagged raises-exception."""
    truncated: bool = False
    """Some output was past a limit, and is left out."""
    run_id: str | None = None
    """The same in all the records of one run of a lesson."""

    @property
    def ran(self) -> bool:
        """Whether the cell ran to its end, or raised an exception that its tag allows."""
        return self.error_expected or (self.error is None and self.status == "ok")

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)


def timestamp(when: datetime | None = None) -> str:
    return (when or datetime.now(UTC)).isoformat(timespec="milliseconds").replace("+00:00", "Z")
