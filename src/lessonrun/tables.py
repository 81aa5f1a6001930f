"""Read CSV as spreadsheets save it, and write CSV that they will not run."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lessonrun.errors import LessonrunError
from lessonrun.files import as_text_cell, read_text, write_atomic

Cell = str | float | None

_MOST_TITLE_ROWS = 10


@dataclass(frozen=True)
class Row:
    line: int
    raw: Sequence[str]
    """As the file has them."""

    @cached_property
    def cells(self) -> list[str]:
        return [_clean(cell) for cell in self.raw]

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    path: Path
    header: Sequence[str]
    rows: Sequence[Row]
    delimiter: str

    def column(self, at: int) -> list[str]:
        return [row[at] for row in self.rows]


def read_table(path: Path, merit: Callable[[Table], float], encoding: str | None = None) -> Table:
    """Read a CSV file whose delimiter is unknown, and whose header may be below a title.

    Of the ways to read it, the one with the most `merit` is returned, and of those the widest.
    """
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise LessonrunError(f"{path}: is a workbook. Save it as CSV.")
    text = read_text(path, encoding, advice="name its encoding with --encoding")
    try:
        split = {delimiter: _rows(text, delimiter) for delimiter in ",;\t|"}
    except csv.Error as error:
        raise LessonrunError(f"{path}: cannot be read as CSV: {error}.") from error
    ways = [
        Table(path, rows[at].cells, rows[at + 1 :], delimiter)
        for delimiter, rows in split.items()
        for at in range(min(len(rows), _MOST_TITLE_ROWS))
    ]
    return max(
        ways,
        key=lambda table: (merit(table), len(table.header) > 1),
        default=Table(path, (), (), ","),
    )


def write_csv(
    path: Path, rows: Iterable[Sequence[Cell]], delimiter: str = ",", mode: int = 0o666
) -> None:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_written, row) for row in rows)
    write_atomic(path, text.getvalue().encode(errors="replace"), mode)


def _written(value: Cell) -> str:
    if isinstance(value, str):
        return as_text_cell(value)
    return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")


def _rows(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = (Row(reader.line_num, row) for row in reader)
    return [row for row in rows if any(row.cells) and not row[0].startswith(("# ", "```"))]


def _clean(cell: str) -> str:
    """Remove what spreadsheets add: `="007"`, `'007`, `7.0`, and invisible characters."""
    cell = " ".join(re.sub("[\u200b\ufeff\x1a]", "", cell).split())
    found = re.fullmatch(r"=\"(.*)\"|'([\d=+@-].*)|(\d+)\.0", cell)
    return unicodedata.normalize("NFC", found[found.lastindex or 0] if found else cell)
