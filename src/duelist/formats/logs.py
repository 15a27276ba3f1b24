"""Logs of past comparisons."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from duelist.errors import DuelistError, unknown_name
from duelist.formats.cells import column_key
from duelist.formats.database import connect
from duelist.formats.duckdb_tables import Frame
from duelist.formats.headers import Flags, find_layout
from duelist.formats.layouts import Column, Layout
from duelist.formats.matrix_logs import ballot_log, holds_matrix, looks_like_matrix, matrix_log
from duelist.formats.samples import sample_columns
from duelist.formats.sources import Source, open_source
from duelist.formats.suspects import find_suspects
from duelist.formats.tables import Table
from duelist.formats.tallying import Tallying
from duelist.formats.totals import Log, collect
from duelist.formats.unknown_layouts import unrecognised
from duelist.formats.winner_column import Vocabulary

__all__ = ["Log", "read_log"]

_COUNT_HEADINGS = ("n", "weight", "times", "frequency", "freq", "votes", "wins", "counts")


def read_log(
    source: Any,
    *,
    first: Column | None = None,
    second: Column | None = None,
    winner: Column | None = None,
    loser: Column | None = None,
    first_score: Column | None = None,
    second_score: Column | None = None,
    first_wins: Column | None = None,
    second_wins: Column | None = None,
    ties: Column | None = None,
    share: Column | None = None,
    count: Column | None = None,
    by: Column | None = None,
    rater: Column | Sequence[Column] | None = None,
    case: Column | Sequence[Column] | None = None,
    category: Column | Sequence[Column] | None = None,
    order: str | None = None,
    first_won: object = None,
    second_won: object = None,
    tie: object = None,
    ignore: object = None,
    winner_holds: str | None = None,
    unranked: str = "last",
) -> dict[str | None, Log]:
    """Tally a file, "-" (standard input), a data frame or a list of rows.

    The result has a log for each value in the column `by`, or else one log under None. The arguments from
    `first` to `category` name columns, by heading or by number from 1; known layouts need none. `order` is
    "recorded" if the option columns give the order shown, or else "unknown". `first_won`, `second_won` and
    `tie` are values in the winner column, and `winner_holds` ("names" or "sides") settles a value that could
    be either. Rows with the outcome `ignore` are left out. `rater`, `case`, `category` and `ignore` also take
    lists. A candidate left off a ballot is "last", or one to "ignore".
    """
    named = {
        **{"first": first, "second": second, "winner": winner, "loser": loser, "share": share},
        **{"first_score": first_score, "second_score": second_score, "count": count, "by": by},
        **{"first_wins": first_wins, "second_wins": second_wins, "ties": ties},
    }
    listed = {"rater": _listed(rater), "case": _listed(case), "category": _listed(category)}
    flags: Flags = {role: [column] for role, column in named.items() if column is not None}
    flags |= {role: columns for role, columns in listed.items() if columns}
    said = Vocabulary(first_won, second_won, tie, winner_holds, _listed(ignore))
    if unranked not in ("last", "ignore"):
        raise unknown_name("--unranked value", unranked, ("last", "ignore"))
    if order not in (None, "recorded", "unknown"):
        raise unknown_name("--order value", order, ("recorded", "unknown"))
    with open_source(source) as opened:
        table = None
        if opened.kind not in ("array", "ballots") and not isinstance(source, np.ndarray):
            table = opened.table(lambda sheet: find_layout(sheet, flags) or holds_matrix(sheet))
        if table and (layout := find_layout(table, flags)):
            return _table_logs(opened, table, _as_told(layout, table, said, order), said)
        if table and (flags or not looks_like_matrix(table)):
            raise unrecognised(table)
        if order == "recorded":
            raise DuelistError(f"{opened.name}: it does not say which was shown first; leave out --order")
        if flags or said.ignore:
            flag = next(iter(flags), "ignore").replace("_", "-")
            raise DuelistError(f"{opened.name}: it has no columns to name; leave out --{flag}")
        return {None: ballot_log(opened, unranked) if opened.kind == "ballots" else matrix_log(opened)}


def _listed(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, list | tuple | set) else (given,)


def _as_told(layout: Layout, table: Table, said: Vocabulary, order: str | None) -> Layout:
    """The layout, changed by what the user says of the winner column and of the order."""
    if said != Vocabulary(ignore=said.ignore) and layout.kind != "winner":
        if layout.kind not in ("first-won", "preference"):
            raise table.error("there is no winner column whose values need explaining; name it with --winner")
        layout = replace(layout, kind="winner")
    if order == "recorded" and layout.kind == "winner-first":
        raise table.error("a winner and a loser do not say which was shown first; leave out --order")
    return replace(layout, ordered=order == "recorded") if order else layout


def _table_logs(source: Source, table: Table, layout: Layout, said: Vocabulary) -> dict[str | None, Log]:
    samples = list(sample_columns(layout))
    with connect(source.scratch()) as database:
        tallying = Tallying(database, table, layout, said, samples)
        logs = collect(database, table, layout, [*table.notes, *layout.notes, *_count_notes(layout)])
        kept = {sample.heading for log in logs.values() for sample in log.tallies.samples}
        suspects = find_suspects(tallying, [column for column in samples if layout.heading(column) in kept])
    names = [*layout.first, *layout.second, *(option for option, _ in layout.ranked)]
    spans = len(layout.first + layout.second) > 2
    whole = isinstance(table, Frame) and not spans and table.holds_integers(*names)
    for key, log in logs.items():
        options = tuple(int(str(option)) for option in log.tallies.options) if whole else log.tallies.options
        logs[key] = replace(log, tallies=replace(log.tallies, options=options, suspects=suspects))
    return logs


def _count_notes(layout: Layout) -> list[str]:
    """Notes on unused columns that may say how often a row happened."""
    return [
        f"Every row counts once. If {heading!r} says how often it happened, name it with --count."
        for column, heading in enumerate(layout.header.cells)
        if "count" not in layout.extras and layout.kind != "counts"
        if column not in layout.columns and column_key(heading) in _COUNT_HEADINGS
    ]
