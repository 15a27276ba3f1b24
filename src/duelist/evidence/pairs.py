"""The table of pairs: a row for each pair that has met, which compiled code reads and adds to."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints, Variables
from duelist.compiling import Kernel, inlined
from duelist.evidence.tallies import split_share

LEVELS = 21
"""Shares are counted at 0, 0.05, …, 1. One in between is shared by its two neighbours, keeping its mean."""

MISSES, PADDING, DISCOUNT = range(3)
"""A row's penalties: duels that count as a loss for both sides; how much of its shares is ties that were
mixed in to dilute them; and what is taken off its log wealth."""

_split_share = inlined(split_share)
# Two odd multipliers, small enough that no product overflows, scatter the pairs over the slots.
_SCATTER_LOW, _SCATTER_HIGH = 2_654_435_761, 1_597_334_677


class Totals(Variables):
    rows: int = 0
    duels: float = 0.0
    graded: bool = False
    """Whether any share is other than a win, a tie or a loss."""
    discount: float = 0.0
    """What is taken off every row's log wealth."""


class Pairs(NamedTuple):
    """Rows run from 1 to `now.rows`. Row 0 stays empty, and stands for every pair that has not met.

    Side 0 of a row is its lower option, from whose point of view the results are told.
    """

    size: int
    slots: Ints
    """A hash table of the rows."""
    options: Ints
    newest_row: Ints
    """By option. With `older_row`, by row and side, it links each option's rows."""
    older_row: Ints
    results: Floats
    """Wins, ties and losses, for estimates."""
    shares: Floats
    """By level, then row: how much evidence there is of that share."""
    penalties: Floats
    """By kind, then row. They share an array, since compiled code slows sharply when a state has too many."""
    wealth: Floats
    """By row, side and line: the log wealth, or 0 until it is worked out again."""
    now: Totals


def new_pairs(size: int, rows: int) -> Pairs:
    """With room for this many pairs, or all that there are."""
    every = size * (size - 1) // 2
    room = 1 + min(rows, every)
    return Pairs(
        size,
        np.zeros(min(every + 1, 3 * room), np.int32),
        np.zeros((room, 2), np.int64),
        np.zeros(size, np.int32),
        np.zeros((room, 2), np.int32),
        np.zeros((room, 3)),
        np.zeros((LEVELS, room)),
        np.zeros((3, room)),
        np.zeros((room, 2, 2)),
        Totals(),
    )


def with_room(pairs: Pairs, more: int) -> Pairs:
    """The same table if it can take this many more pairs, or else a larger copy with the same rows."""
    room = len(pairs.options)
    if room > pairs.size * (pairs.size - 1) // 2 or (used := pairs.now.rows + 1) + more <= room:
        return pairs
    larger = new_pairs(pairs.size, max(used + more, 2 * used))
    rows_for(larger, *pairs.options[1:used].T)
    larger.results[:used] = pairs.results[:used]
    larger.shares[:, :used], larger.penalties[:, :used] = pairs.shares[:, :used], pairs.penalties[:, :used]
    return larger._replace(now=pairs.now)


@inlined
def _slot(pairs: Pairs, low: int, high: int) -> int:
    """Where the pair's row is kept, or would be."""
    slots = len(pairs.slots)
    if slots > pairs.size * (pairs.size - 1) // 2:
        return high * (high - 1) // 2 + low
    slot = ((low * _SCATTER_LOW) ^ (high * _SCATTER_HIGH)) % slots
    row = pairs.slots[slot]
    while row and (pairs.options[row, 0] != low or pairs.options[row, 1] != high):
        slot = (slot + 1) % slots
        row = pairs.slots[slot]
    return slot


@inlined
def row_of(pairs: Pairs, a: int, b: int) -> int:
    """0 if the two have not met."""
    return 0 if a == b else int(pairs.slots[_slot(pairs, int(min(a, b)), int(max(a, b)))])


@inlined
def row_for(pairs: Pairs, a: int, b: int) -> int:
    """The pair's row, which is added if need be. There must be room."""
    low, high = int(min(a, b)), int(max(a, b))
    slot = _slot(pairs, low, high)
    if pairs.slots[slot] == 0:
        pairs.now.rows += 1
        row = pairs.slots[slot] = pairs.now.rows
        for side, option in enumerate((low, high)):
            pairs.options[row, side], pairs.older_row[row, side] = option, pairs.newest_row[option]
            pairs.newest_row[option] = row
    return int(pairs.slots[slot])


@inlined
def rival_in(pairs: Pairs, row: int, option: int) -> tuple[int, int]:
    """The option's rival in one of its rows, and its next row, which is 0 after the last."""
    side = int(pairs.options[row, 1] == option)
    return int(pairs.options[row, 1 - side]), int(pairs.older_row[row, side])


@inlined
def results_in(pairs: Pairs, row: int, side: int) -> tuple[float, float, float]:
    """One side's wins, ties and losses."""
    return pairs.results[row, 2 * side], pairs.results[row, 1], pairs.results[row, 2 - 2 * side]


@inlined
def add(pairs: Pairs, a: int, b: int, share: float, weight: float) -> int:
    """Count a's share of a duel, or a missed duel if that is NaN, and return the pair's row."""
    row = row_for(pairs, a, b)
    if math.isnan(share):
        pairs.penalties[MISSES, row] += weight
    else:
        share = share if a < b else 1 - share
        for column, part in enumerate(_split_share(share)):
            pairs.results[row, column] += weight * part
        pairs.now.duels += weight
        level, excess = _compiled_level_below(share)
        pairs.shares[int(level), row] += weight * (1 - excess)
        if excess:
            pairs.shares[int(level) + 1, row] += weight * excess
        pairs.now.graded |= 2 * share % 1 != 0
    for side in range(2):
        pairs.wealth[row, side, 0] = pairs.wealth[row, side, 1] = 0.0
    return row


def level_below(share: Any) -> tuple[Any, Any]:
    """The level at or below a share, or each of an array, and how far the share is toward the next."""
    level = np.floor(share * (LEVELS - 1))
    return level, share * (LEVELS - 1) - level


_compiled_level_below = inlined(level_below)


def _find_rows(pairs: Pairs, first: Ints, second: Ints, adding: bool, rows: Ints) -> None:
    for place in range(len(rows)):
        a, b = first[place], second[place]
        rows[place] = row_for(pairs, a, b) if adding else row_of(pairs, a, b)


_find = Kernel(_find_rows, "the table of pairs")


def rows_for(pairs: Pairs, first: Ints, second: Ints, adding: bool = True) -> Ints:
    """`row_for`, or else `row_of`, for many pairs at once, from plain Python."""
    rows = np.zeros(len(first), np.int64)
    _find(pairs, np.array(first, np.int64), np.array(second, np.int64), adding, rows)
    return rows


def played(pairs: Pairs) -> tuple[Ints, Ints, Floats, Floats, Floats]:
    """For each pair with an answer: its lower and higher option, and the lower's wins, ties and losses."""
    results = pairs.results[: pairs.now.rows + 1]
    rows = np.flatnonzero(results[:, 0] + results[:, 1] + results[:, 2])
    return (*pairs.options[rows].T, *results[rows].T)


def results_among(pairs: Pairs, options: Sequence[int]) -> Floats:
    """Square tables of wins, ties and losses, each of row against column, for some of the options."""
    place = np.full(pairs.size, -1)
    place[np.array(options, int)] = range(len(options))
    sides = place[pairs.options[1 : pairs.now.rows + 1]]
    rows = np.flatnonzero((sides[:, 0] >= 0) & (sides[:, 1] >= 0))
    (low, high), counts = sides[rows].T, pairs.results[rows + 1].T
    tables = np.zeros((3, len(options), len(options)))
    tables[:, low, high], tables[:, high, low] = counts, counts[::-1]
    return tables
