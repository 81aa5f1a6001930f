"""A folder that holds one lesson's cell records and their images."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from lessonrun.errors import LessonrunError
from lessonrun.files import read_bytes, read_text, write_atomic
from lessonrun.records.capture import IMAGE_TYPES, Captured
from lessonrun.records.cell import CellRecord
from lessonrun.records.formats import RECORD_VERSION, require_version

_IMAGE_NAME = re.compile(rf"(.+)\.\d+\.(?:{'|'.join(IMAGE_TYPES.values())})")


@dataclass(frozen=True)
class RecordFolder:
    path: Path

    def file(self, checkpoint_id: str) -> Path:
        return self.path / f"{checkpoint_id}.json"

    def read(self, checkpoint_id: str) -> CellRecord | None:
        path = self.file(checkpoint_id)
        if not path.exists():
            return None
        try:
            data = json.loads(read_text(path))
            if isinstance(data, dict):
                require_version(data.get("formatVersion", 1), RECORD_VERSION, path)
            return CellRecord.model_validate(data)
        except (json.JSONDecodeError, RecursionError, ValidationError) as error:
            raise LessonrunError(
                f"{path}: is not a cell record. Delete it, then run `lessonrun check --update`."
            ) from error

    def ids(self) -> list[str]:
        """List the checkpoints that have a record here, ignoring other JSON files."""
        return [path.stem for path in sorted(self.path.glob("*.json")) if _is_record(path)]

    def write(self, captured: Captured) -> None:
        # Images go first, so that a record never names a file that is not there.
        for name, data in captured.images.items():
            write_atomic(self.path / name, data)
        record = captured.record
        text = json.dumps(record.to_json(), indent=2, ensure_ascii=False) + "\n"
        # A lone surrogate can only be inside a JSON string, where this makes a valid escape.
        write_atomic(self.file(record.checkpoint_id), text.encode(errors="backslashreplace"))
        for path in self._images(record.checkpoint_id):
            if path.name not in captured.images:
                _delete(path)

    def remove(self, checkpoint_id: str) -> None:
        for path in (self.file(checkpoint_id), *self._images(checkpoint_id)):
            _delete(path)

    def clear(self) -> None:
        for checkpoint_id in self.ids():
            self.remove(checkpoint_id)

    def _images(self, checkpoint_id: str) -> list[Path]:
        found = map(_IMAGE_NAME.fullmatch, os.listdir(self.path))  # noqa: PTH208
        return [self.path / one[0] for one in found if one and one[1] == checkpoint_id]


def _is_record(path: Path) -> bool:
    try:
        data = json.loads(read_bytes(path))
    except (LessonrunError, ValueError, RecursionError):
        return False
    return isinstance(data, dict) and data.get("checkpointId") == path.stem and "stdout" in data


def _delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise LessonrunError(f"{path}: cannot be removed: {error.strerror}.") from error
