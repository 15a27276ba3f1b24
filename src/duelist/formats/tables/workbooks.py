"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from duelist.errors import DuelistError
from duelist.formats.limits import MIB, check_unpacked
from duelist.formats.tables.table import Table

MAX_SHEET_ROWS = 2**20
"""Excel's own limit. A row numbered far beyond it would stand for endless blank ones."""


class Sheet(Table):
    def __init__(self, name: str, scratch: Callable[[], Path], sheet: Any) -> None:
        super().__init__(name, scratch)
        self.title, self._sheet = sheet.title, sheet
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.

    def raw_rows(self) -> Iterator[tuple[int, Sequence[object]]]:
        width = 0
        with _reading(self.name):
            for number, row in enumerate(self._sheet, 1):
                if number > MAX_SHEET_ROWS:
                    raise ValueError(f"it has more than {MAX_SHEET_ROWS:,} rows")
                width = max(width, len(row))
                yield number, [*map(_shown, row), *[None] * (width - len(row))] if row else []


@contextmanager
def read_sheets(name: str, scratch: Callable[[], Path], path: Path) -> Iterator[list[Sheet]]:
    """The visible sheets that hold anything."""
    from openpyxl import load_workbook

    with path.open("rb") as stream:
        with _reading(name), warnings.catch_warnings(action="ignore"):  # They are about styles.
            unpacked = sum(part.file_size for part in zipfile.ZipFile(stream).infolist())
            check_unpacked(unpacked, path.stat().st_size, 16 * MIB, name)
            book = load_workbook(stream, read_only=True, data_only=True)
        visible = (Sheet(name, scratch, each) for each in book.worksheets if each.sheet_state == "visible")
        if not (sheets := [sheet for sheet in visible if any(sheet.rows())]):
            raise DuelistError(f"{name}: it is empty")
        yield sheets


def choose_sheet(sheets: list[Sheet], fits: Callable[[Table], object]) -> Sheet:
    """The first sheet that fits, which a cover does not, or else the first of all."""
    if len(sheets) == 1:
        return sheets[0]
    for sheet in sheets:
        sheet.notes = (f"Only the sheet {sheet.title!r} was read, of {len(sheets)}.",)
        with suppress(DuelistError):
            if fits(sheet):
                return sheet
    return sheets[0]


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except DuelistError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise DuelistError(
            f"{name}: it is not a readable workbook ({error}); save it as .xlsx or CSV"
        ) from None


def _shown(cell: Any) -> object:
    """A cell's value, keeping the percent sign or leading zeros that its format shows."""
    if type(cell.value) not in (int, float):
        return cell.value
    if "%" in cell.number_format:
        return f"{100 * cell.value:.15g}%"
    if cell.value == int(cell.value):
        return str(int(cell.value)).zfill(0 if cell.number_format.strip("0") else len(cell.number_format))
    return cell.value
