"""The rows of a study's export, as `duelist export` wrote them or a spreadsheet saved them again."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from duelist.formats.cells import column_key, number
from duelist.formats.tables.table import Row, Table

WHOLE_SHARES = {"first": 1.0, "second": 0.0, "tie": 0.5}
_UNANSWERED = ("pending", "skipped", "failed", "expired", "retracted")
_DUEL_COLUMNS = {"first", "second", "outcome", "share"}
_RELEASED_COLUMNS = {"id", "case", "judge", "time", "error"}


class ExportedDuel(NamedTuple):
    row: int
    status: str
    share: float | None
    cells: dict[str, str]
    """By `column_key`."""


def export_header(table: Table) -> Row | None:
    """None unless the table is an export. Those of release 0.1 have no settings."""
    for row in table.head:
        keys = set(map(column_key, row.cells))
        if keys >= _DUEL_COLUMNS and (keys >= {"settings", "role"} or keys >= _RELEASED_COLUMNS):
            return row
    return None


def exported_duels(table: Table, header: Row) -> Iterator[ExportedDuel]:
    columns = {column_key(heading): column for column, heading in reversed(list(enumerate(header.cells)))}
    for row in table.rows():
        # Exports that were joined end to end repeat their header.
        if row.number <= header.number or row.cells == header.cells:
            continue
        if len(row.cells) > len(header.cells):
            raise table.ragged(row.number, len(row.cells), len(header.cells))
        cells = {key: row.cell(column) for key, column in columns.items()}
        if table.delimiter is None:
            cells |= {key: _respaced(cells[key]) for key in ("first", "second", "case") if key in cells}
        if not (cells["first"] and cells["second"]):
            raise table.error("an option's name is missing; fill it in, or remove the row", row.number)
        yield ExportedDuel(row.number, *_outcome(table, row.number, cells), cells)


def _outcome(table: Table, row: int, cells: dict[str, str]) -> tuple[str, float | None]:
    outcome, share = cells["outcome"].lower(), number(cells["share"])
    if outcome not in (*WHOLE_SHARES, "share", *_UNANSWERED):
        raise table.error(f"{cells['outcome']!r} is no outcome of a study's export; mend it", row)
    if share is not None and math.isnan(share) and outcome != "share":
        return ("answered", WHOLE_SHARES[outcome]) if outcome in WHOLE_SHARES else (outcome, None)
    if share is not None and 0 <= share <= 1 and (outcome == "share" or WHOLE_SHARES.get(outcome) == share):
        return "answered", share
    raise table.error(f"the share {cells['share']!r} does not fit the outcome {outcome!r}; mend one", row)


def _respaced(cell: str) -> str:
    """A list or an object in a JSON export, spelt as it is in a CSV export."""
    if cell.startswith(("[", "{")):
        with suppress(ValueError):
            return json.dumps(json.loads(cell), ensure_ascii=False)
    return cell
