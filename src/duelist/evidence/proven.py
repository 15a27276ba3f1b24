"""Which edges are proven. A near-tie may be proven both ways, but serves a witness in only one."""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.compiling import compiled, inlined
from duelist.evidence.pairs import Pairs, row_of
from duelist.evidence.witness import DIRECT, OUTRIGHT


class Proven(NamedTuple):
    pairs: Pairs
    bars: Floats
    """The log wealth that each bar needs. That of `OUTRIGHT` is −∞ where no witness needs such an edge."""
    cleared: Ints
    """By row and side: the highest bar that the side's win has cleared."""
    wins: Ints
    """By bar and option: how many of its wins have cleared at least that bar."""
    losses: Ints
    by_option: Ints
    """Three rows in which a search may keep numbers, under names of its own."""
    by_row: Ints


def new_proven(pairs: Pairs, bars: Floats) -> Proven:
    wins, losses, by_option = np.zeros((3, OUTRIGHT + 1, pairs.size + 1), np.int64)
    rows = len(pairs.options)
    return Proven(pairs, bars, np.zeros((rows, 2), np.int8), wins, losses, by_option, np.zeros(rows, np.int8))


@inlined
def cleared(proven: Proven, winner: int, loser: int) -> int:
    """The highest bar that this edge has cleared."""
    return int(proven.cleared[row_of(proven.pairs, winner, loser), int(winner > loser)])


@compiled
def set_cleared(proven: Proven, row: int, side: int, bar: int) -> None:
    for each in range(DIRECT, OUTRIGHT + 1):
        change = int(bar >= each) - int(proven.cleared[row, side] >= each)
        proven.wins[each, proven.pairs.options[row, side]] += change
        proven.losses[each, proven.pairs.options[row, 1 - side]] += change
    proven.cleared[row, side] = bar
