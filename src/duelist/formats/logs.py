"""Logs of past comparisons."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from duelist.arrays import Floats, Name
from duelist.errors import DuelistError, unknown_name
from duelist.evidence.tallies import Tallies
from duelist.formats.ballots import read_ballots
from duelist.formats.cells import column_key, is_number
from duelist.formats.database import connect
from duelist.formats.grids import read_grid
from duelist.formats.headers import find_layout, unrecognised
from duelist.formats.layouts import Column, Layout
from duelist.formats.matrices import win_counts
from duelist.formats.records import Frame
from duelist.formats.sources import Source, open_source
from duelist.formats.tables import Table
from duelist.formats.tallying import tally
from duelist.formats.totals import Log, collect
from duelist.formats.winner_column import Vocabulary
from duelist.wording import counted

__all__ = ["Log", "read_log"]

RATERS = ("rater", "voter", "worker", "observer", "annotator", "judge", "user", "participant", "subject")
PROMPTS = ("prompt", "question", "instruction", "query", "case", "scene")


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
    rater: Column | None = None,
    first_won: object = None,
    second_won: object = None,
    tie: object = None,
    winner_holds: str | None = None,
    unranked: str = "last",
) -> dict[str | None, Log]:
    """Tally a file, "-" (standard input), a data frame or a list of rows.

    The result has a log for each value in the column `by`, or else one log under None. The arguments from
    `first` to `rater` name columns, by heading or by number from 1; known layouts need none. `first_won`,
    `second_won` and `tie` are values in the winner column, and `winner_holds` ("names" or "sides") settles a
    value that could be either. A candidate left off a ballot is "last", or one to "ignore".
    """
    named = {
        **{"first": first, "second": second, "winner": winner, "loser": loser, "share": share},
        **{"first_score": first_score, "second_score": second_score, "count": count, "by": by},
        **{"first_wins": first_wins, "second_wins": second_wins, "ties": ties, "rater": rater},
    }
    flags = {role: column for role, column in named.items() if column is not None}
    said = Vocabulary(first_won, second_won, tie, winner_holds)
    if unranked not in ("last", "ignore"):
        raise unknown_name("--unranked value", unranked, ("last", "ignore"))
    with open_source(source) as opened:
        is_array = opened.kind == "array" or isinstance(source, np.ndarray)
        if opened.kind == "ballots" or is_array:
            if flags:
                raise DuelistError(
                    f"{opened.name}: it has no columns to name; leave out --{next(iter(flags))}"
                )
            return {None: _matrix_log(opened) if is_array else _ballot_log(opened, unranked)}
        table = opened.table()
        if layout := find_layout(table, flags):
            return _table_logs(opened, table, layout, said)
        if not _looks_square(table):
            raise unrecognised(table)
        return {None: _matrix_log(opened)}


def _table_logs(source: Source, table: Table, layout: Layout, said: Vocabulary) -> dict[str | None, Log]:
    if said != Vocabulary() and layout.kind != "winner":
        if layout.kind not in ("first-won", "preference"):
            raise table.error("there is no winner column whose values need explaining; name it with --winner")
        layout = replace(layout, kind="winner")
    with connect(source.scratch()) as database:
        tally(database, table, layout, said)
        logs = collect(database, table, layout, [*table.notes, *layout.notes, *_suggestions(layout)])
    if isinstance(table, Frame) and table.holds_integers(layout.first, layout.second):
        for key, log in logs.items():
            options = tuple(int(str(option)) for option in log.tallies.options)
            logs[key] = replace(log, tallies=replace(log.tallies, options=options))
    return logs


def _suggestions(layout: Layout) -> list[str]:
    """Notes on columns that were not used, but may bear on the verdict."""
    spare = {
        column_key(heading).removesuffix("id"): heading
        for column, heading in enumerate(layout.header.cells)
        if column not in layout.columns
    }
    notes = []
    if "rater" not in layout.extras and (
        repeated := [spare[key] for key in RATERS + PROMPTS if key in spare]
    ):
        notes.append(
            f"Every row counts as independent. If rows share their {' or '.join(map(repr, repeated))}, "
            "name that column with --rater, so that repeats do not inflate certainty."
        )
    if "count" not in layout.extras and layout.kind != "counts":
        notes += [
            f"Every row counts once. If {spare[key]!r} says how often it happened, name it with --count."
            for key in ("n", "weight", "times", "frequency", "freq", "votes", "wins", "counts")
            if key in spare
        ]
    return notes


def _looks_square(table: Table) -> bool:
    """Whether a table with no known header is mostly numbers, and about as wide as it is long."""
    width = max(len(row.cells) for row in table.head)
    cells = [cell for row in table.head[len(table.head) // 2 :] for cell in row.cells[1:] if cell]
    length = sum(1 for _ in islice(table.rows(), width + 10))
    return 2 * sum(map(is_number, cells)) > len(cells) and width - 2 < length < width + 10


def _matrix_log(source: Source) -> Log:
    grid = read_grid(source)
    diagonal = np.nan_to_num(grid.values.diagonal())
    halves = np.eye(len(diagonal), dtype=bool) & bool(np.all(diagonal == 0.5) or np.all(diagonal == 50))
    grid.refuse(
        halves | (grid.values % 0.5 > 0) | grid.percent,
        "{value} is not a count of wins; give counts, or use `duelist solve` for a matrix of chances",
    )
    wins = win_counts(grid)
    notes = [f"Left out {counted(diagonal.sum(), 'self-comparison')}."] if diagonal.any() else []
    if grid.mostly_adds_up_to(100):
        notes.append(
            "The cells were read as win counts. If they are percentages, the certainty means nothing."
        )
    return _dense_log(source, grid.options, wins, np.zeros_like(wins), notes)


def _ballot_log(source: Source, unranked: str) -> Log:
    candidates, wins, ties, voters = read_ballots(source, ranked_beats_unranked=unranked == "last")
    rule = "beats one who is not" if unranked == "last" else "is compared only with others who are"
    note = f"Read {counted(voters, 'ballot')}. On each, a candidate who is ranked {rule}."
    return _dense_log(source, candidates, wins, ties, [note])


def _dense_log(
    source: Source, options: tuple[Name, ...], wins: Floats, ties: Floats, notes: list[str]
) -> Log:
    first, second = np.nonzero(np.triu((wins > 0) | (wins.T > 0) | (ties > 0), k=1))
    if not len(first):
        raise DuelistError(f"{source.name}: it holds no comparison of two options; check the file")
    counts = wins[first, second], ties[first, second], wins[second, first]
    return Log(Tallies.of_counts(options, first, second, *counts), tuple(notes))
