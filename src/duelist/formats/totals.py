"""From DuckDB's `totals` to one log for each group."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from duelist.arrays import Ints
from duelist.evidence.tallies import MAX_OPTIONS, Sample, Tallies
from duelist.formats.cells import folded
from duelist.formats.database import Database
from duelist.formats.layouts import Layout
from duelist.formats.samples import sample_columns, true_samples
from duelist.formats.tables import Table
from duelist.formats.tallying import check_option_count
from duelist.wording import counted, listing

MAX_GROUPS = 1_000
NO_GROUP = "(blank)"

MANY_ENTRIES = 200_000
"""Past this, raters or cases that never repeat within a pair are dropped, to save time and memory."""

_JUDGED = "(FROM totals WHERE status = 'judged' AND count > 0)"


@dataclass(frozen=True)
class Log:
    tallies: Tallies
    notes: tuple[str, ...] = ()
    """Sentences for the reader, on rows that were left out and on anything else that was assumed."""


def collect(database: Database, table: Table, layout: Layout, notes: list[str]) -> dict[str | None, Log]:
    """Each group's log, with `notes` after its own."""
    names = _number(database, "options", "unnest([first, second])", MAX_OPTIONS + 1)
    parts = _number(database, "parts", "part", MAX_GROUPS + 1)
    check_option_count(len(names), table)
    if not parts:
        raise table.error("it holds no comparison of two options with an outcome; check the columns")
    if len(parts) > MAX_GROUPS:
        raise table.error(f"--by makes more than {MAX_GROUPS:,} groups, the limit; choose another column")
    samples = (column for column in sample_columns(layout) if _is_worth_keeping(database, column))
    labels = {column: _number(database, f"labels{column}", f"v{column}") for column in samples}
    labels = {column: labels[column] for column in true_samples(layout, labels)}
    entries = _entries(database, list(labels))
    for column, values in labels.items():
        # One rater who is spelt in two ways must not count as two.
        firsts: dict[str, int] = {}
        same = [firsts.setdefault(_plain(value), code) for code, value in enumerate(values)]
        entries[f"v{column}"] = np.array(same)[entries[f"v{column}"]]
    remarks = _remarks(database, "pair" if len(layout.ranked) > 2 else "row")
    if idle := sorted(remarks.keys() - set(parts)):
        notes = [*notes, f"No comparison has an outcome in {listing([part or NO_GROUP for part in idle])}."]
    notes = [*notes, *_lookalikes(names)]
    logs: dict[str | None, Log] = {}
    ends = np.searchsorted(entries["part"], np.arange(len(parts) + 1))
    for part, (start, end) in zip(parts, pairwise(ends), strict=True):
        own = {key: column[start:end] for key, column in entries.items()}
        key = (part or NO_GROUP) if "by" in layout.extras else None
        logs[key] = Log(_tallies(own, names, labels, layout), (*remarks[part], *notes))
    return logs


def _tallies(
    entries: dict[str, Any], names: list[str], labels: Mapping[int, Sequence[str]], layout: Layout
) -> Tallies:
    """One group's tallies, with only the options, raters and cases that it has."""
    options, (first, second) = _present(names, np.stack([entries["first"], entries["second"]]))
    kinds = sample_columns(layout)
    own = {column: _present(values, entries[f"v{column}"]) for column, values in labels.items()}
    kept = true_samples(layout, {column: values for column, (values, _) in own.items()})
    samples = tuple(Sample(layout.heading(column), kinds[column], *own[column]) for column in kept)
    tallies = Tallies(options, first, second, entries["share"], entries["count"], samples=samples)
    return replace(tallies, order="recorded") if layout.ordered else tallies


def _present(names: Sequence[str], codes: Ints) -> tuple[tuple[str, ...], Ints]:
    """The names that occur, and the codes as places among them."""
    used, places = np.unique(codes, return_inverse=True)
    return tuple(map(names.__getitem__, used.tolist())), places.reshape(codes.shape)


def _is_worth_keeping(database: Database, column: int) -> bool:
    if database.execute("SELECT count(*) FROM totals").fetchall()[0][0] <= MANY_ENTRIES:
        return True
    units = f"count(DISTINCT hash(part, least(first, second), greatest(first, second), v{column}))"
    return bool(database.execute(f"SELECT {units} < sum(ceil(count)) FROM {_JUDGED}").fetchall()[0][0])


def _number(database: Database, table: str, names: str, most: int | None = None) -> list[str]:
    """Make a table that numbers the distinct `names` in order, with numerals by value, and list them."""
    rows = database.execute(
        f"""CREATE TEMP TABLE {table} AS
        SELECT name, row_number() OVER (ORDER BY try_cast(name AS DOUBLE), lower(name), name) - 1 AS number
        FROM (SELECT DISTINCT {names} AS name FROM {_JUDGED} LIMIT {most or "ALL"});
        SELECT name FROM {table} ORDER BY number"""
    )
    return list(rows.fetchnumpy()["name"])


def _entries(database: Database, samples: list[int]) -> dict[str, Any]:
    """The count for each part, first, second, share, rater and case, which are numbered and in order."""
    codes = "".join(f"labels{column}.number AS v{column}, " for column in samples)
    joins = " ".join(f"JOIN labels{column} ON v{column} = labels{column}.name" for column in samples)
    entries: dict[str, Any] = database.execute(
        f"""SELECT parts.number AS part, a.number AS first, b.number AS second, share, {codes}
            sum(count) AS count
        FROM {_JUDGED} JOIN parts ON part = parts.name
            JOIN options a ON first = a.name JOIN options b ON second = b.name {joins}
        GROUP BY ALL ORDER BY ALL"""
    ).fetchnumpy()
    return entries


def _remarks(database: Database, unit: str) -> defaultdict[str, list[str]]:
    """Each group's notes on rows and options that do not count, and on ties of a special kind."""
    notes: defaultdict[str, list[str]] = defaultdict(list)
    special = database.execute(
        """SELECT part, status, if(status = 'self', NULL, remark), sum(rows), sum(coalesce(count, rows))
        FROM totals WHERE status IN ('blank', 'self') OR (status = 'judged' AND share = 0.5 AND remark <> '')
        GROUP BY ALL ORDER BY ALL"""
    ).fetchall()
    for part, status, remark, rows, count in special:
        if status == "blank":
            outcome = f"the outcome {remark!r}" if remark else "a blank outcome"
            notes[part].append(f"Left out {counted(rows, unit)} with {outcome}.")
        elif status == "self" and count:
            notes[part].append(f"Left out {counted(count, 'self-comparison')}.")
        elif count:
            notes[part].append(f"Among the ties, {counted(count, 'comparison')} {remark}.")
    unplayed = f"""SELECT part, list(name ORDER BY name) FROM (
        SELECT part, unnest([first, second]) AS name FROM totals
        WHERE status <> 'empty' AND first <> '' AND second <> '' AND (status <> 'judged' OR count = 0)
        EXCEPT SELECT part, unnest([first, second]) FROM {_JUDGED}) GROUP BY part"""
    has_unused = database.execute("FROM totals WHERE status <> 'judged' OR count = 0 LIMIT 1").fetchall()
    for part, names in database.execute(unplayed).fetchall() if has_unused else ():
        notes[part].append(f"Left out {listing(names)}, with no outcome against another option.")
    return notes


def _plain(name: str) -> str:
    return folded(name).removesuffix(".")


def _lookalikes(names: list[str]) -> list[str]:
    """A note on names that differ only in case, spacing, a full stop or how an accent is encoded."""
    spellings = defaultdict(list)
    for name in names:
        spellings[_plain(name)].append(name)
    alike = [name for group in spellings.values() if len(group) > 1 for name in group]
    return [f"{listing(alike, 6)} count as different options; spell a name one way if not."] if alike else []
