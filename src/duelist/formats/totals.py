"""From DuckDB's `totals` to one log for each group."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import Any

import numpy as np

from duelist.evidence.tallies import MAX_OPTIONS, Tallies
from duelist.formats.cells import folded
from duelist.formats.database import Database
from duelist.formats.layouts import Layout
from duelist.formats.outcomes import SPLIT_SHARE
from duelist.formats.tables import Table
from duelist.formats.tallying import check_option_count
from duelist.wording import counted, listing

MAX_GROUPS = 1_000
NO_GROUP = "(blank)"

_JUDGED = "(FROM totals WHERE status = 'judged' AND wins + ties + losses > 0)"


@dataclass(frozen=True)
class Log:
    tallies: Tallies
    notes: tuple[str, ...] = ()
    """Sentences for the reader, on rows that were left out and on anything else that was assumed."""


def collect(database: Database, table: Table, layout: Layout, notes: list[str]) -> dict[str | None, Log]:
    """Each group's log, with `notes` after its own."""
    names, parts = _number(database)
    check_option_count(len(names), table)
    if not parts:
        raise table.error("it holds no comparison of two options with an outcome; check the columns")
    if len(parts) > MAX_GROUPS:
        raise table.error(f"--by makes more than {MAX_GROUPS:,} groups, the limit; choose another column")
    ordered, rows = layout.ordered, f"(SELECT *, wins + ties + losses AS comparisons FROM {_JUDGED})"
    if "rater" in layout.extras:
        ordered, rows = _average_repeats(database) and ordered, "averaged"
    entries = _entries(database, rows, len(names))
    remarks = _left_out(database)
    if idle := sorted(remarks.keys() - set(parts)):
        notes = [*notes, f"No comparison has an outcome in {listing([part or NO_GROUP for part in idle])}."]
    notes = [*notes, *_lookalikes(names)]
    logs: dict[str | None, Log] = {}
    ends = np.searchsorted(entries["part"], np.arange(len(parts) + 1))
    for part, (start, end) in zip(parts, pairwise(ends), strict=True):
        own = {key: column[start:end] for key, column in entries.items()}
        key = (part or NO_GROUP) if "by" in layout.extras else None
        logs[key] = Log(_tallies(own, names, ordered), (*remarks[part], *notes))
    return logs


def _tallies(entries: dict[str, Any], names: list[str], ordered: bool) -> Tallies:
    """One group's tallies, among only the options that it compares."""
    present = np.zeros(len(names), bool)
    present[entries["first"]] = present[entries["second"]] = True
    place = np.cumsum(present) - 1
    tallies = Tallies.of_counts(
        tuple(compress(names, present)),
        place[entries["first"]],
        place[entries["second"]],
        entries["wins"],
        entries["ties"],
        entries["losses"],
    )
    return replace(tallies, order="recorded" if ordered else "unknown")


def _number(database: Database) -> tuple[list[str], list[str]]:
    """Make `numbers` for the options and groups, in order with numerals by value; list each to the limit."""
    database.execute(
        f"""CREATE TEMP TABLE numbers AS
        SELECT is_part, name, row_number() OVER (
            PARTITION BY is_part ORDER BY try_cast(name AS DOUBLE), lower(name), name) - 1 AS number
        FROM ((SELECT DISTINCT false AS is_part, name
                FROM (SELECT first AS name FROM {_JUDGED} UNION ALL SELECT second FROM {_JUDGED})
                LIMIT {MAX_OPTIONS + 1})
            UNION ALL (SELECT DISTINCT true, part FROM {_JUDGED} LIMIT {MAX_GROUPS + 1}))"""
    )
    found = sorted(database.execute("SELECT number, is_part, name FROM numbers").fetchall())
    options = [name for _, is_part, name in found if not is_part]
    return options, [name for _, is_part, name in found if is_part]


def _entries(database: Database, rows: str, size: int) -> dict[str, Any]:
    """The sums of `rows` for each part, first and second, which are numbered and in order."""
    columns = database.execute(
        f"""SELECT (p.number * {size} + a.number) * {size} + b.number AS key, wins, ties, losses, comparisons
        FROM {rows} JOIN numbers p ON p.is_part AND part = p.name
            JOIN numbers a ON NOT a.is_part AND first = a.name
            JOIN numbers b ON NOT b.is_part AND second = b.name"""
    ).fetchnumpy()
    keys, entry = np.unique(columns.pop("key"), return_inverse=True)
    sums = {name: np.bincount(entry, column) for name, column in columns.items()}
    return {"part": keys // size**2, "first": keys // size % size, "second": keys % size, **sums}


def _average_repeats(database: Database) -> bool:
    """Make `averaged` with weight 1 for each pair and rater, and say if each saw one order only."""
    win, tie, loss = SPLIT_SHARE
    database.execute(
        f"""CREATE TEMP TABLE averaged AS
        SELECT part, if(flipped, high, low) AS first, if(flipped, low, high) AS second,
            sum(if(flipped, {loss}, {win})) AS wins, sum({tie}) AS ties,
            sum(if(flipped, {win}, {loss})) AS losses, sum(total) AS comparisons, bool_or(mixed) AS mixed
        FROM (
            SELECT part, rater, least(first, second) AS low, greatest(first, second) AS high,
                bool_and(first > second) AS flipped,
                bool_or(first > second) AND bool_or(first < second) AS mixed,
                sum(wins + ties + losses) AS total,
                sum(if(first < second, wins, losses) + ties / 2) / sum(wins + ties + losses) AS share
            FROM {_JUDGED} GROUP BY ALL
        ) GROUP BY ALL"""
    )
    return not database.execute("FROM averaged WHERE mixed LIMIT 1").fetchall()


def _left_out(database: Database) -> defaultdict[str, list[str]]:
    """Each group's notes on rows and options that do not count."""
    notes: defaultdict[str, list[str]] = defaultdict(list)
    unused = database.execute(
        """SELECT part, status, sum(rows), coalesce(sum(wins + ties + losses), sum(rows)) FROM totals
        WHERE status IN ('blank', 'self') OR (status = 'judged' AND wins + ties + losses = 0)
        GROUP BY ALL ORDER BY status"""
    ).fetchall()
    for part, status, rows, comparisons in unused:
        if status == "blank":
            notes[part].append(f"Left out {counted(rows, 'row')} with a blank outcome.")
        elif status == "self" and comparisons:
            notes[part].append(f"Left out {counted(comparisons, 'self-comparison')}.")
    unplayed = f"""SELECT part, list(name ORDER BY name) FROM (
        SELECT part, unnest([first, second]) AS name FROM totals
        WHERE status <> 'empty' AND first <> '' AND second <> ''
        EXCEPT SELECT part, unnest([first, second]) FROM {_JUDGED}) GROUP BY part"""
    for part, names in database.execute(unplayed).fetchall() if unused else ():
        notes[part].append(f"Left out {listing(names)}, with no outcome against another option.")
    return notes


def _lookalikes(names: list[str]) -> list[str]:
    """A note on names that differ only in case, spacing or how an accent is encoded."""
    spellings = defaultdict(list)
    for name in names:
        spellings[folded(name)].append(name)
    alike = [name for group in spellings.values() if len(group) > 1 for name in group]
    return [f"{listing(alike, 6)} count as different options; spell a name one way if not."] if alike else []
