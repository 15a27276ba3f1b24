"""Numbers for the options, groups, raters and cases in DuckDB's `totals`."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from duelist.arrays import Ints
from duelist.formats.tables.database import Database

JUDGED = "(FROM totals WHERE status = 'judged' AND count > 0)"


def number_names(database: Database, table: str, names: str, most: int | None = None) -> list[str]:
    """Make a table that numbers the distinct `names` in order, with numerals by value, and list them."""
    rows = database.execute(
        f"""CREATE TEMP TABLE {table} AS
        SELECT name, row_number() OVER (ORDER BY try_cast(name AS DOUBLE), lower(name), name) - 1 AS number
        FROM (SELECT DISTINCT {names} AS name FROM {JUDGED} LIMIT {most or "ALL"});
        SELECT name FROM {table} ORDER BY number"""
    )
    return list(rows.fetchnumpy()["name"])


def present(names: Sequence[str], codes: Ints) -> tuple[tuple[str, ...], Ints]:
    """The names that occur, and the codes as places among them."""
    used = np.bincount(codes.ravel()) > 0
    return tuple(compress(names, used.tolist())), (np.cumsum(used) - 1)[codes]
