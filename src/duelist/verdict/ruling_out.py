"""What the evidence says against options: who is out of the running, and which cycles are real."""

import math
from collections import deque

import numpy as np

from duelist.arrays import Flags, Ints
from duelist.evidence.betting import bets_for
from duelist.evidence.records import Records
from duelist.evidence.thresholds import Thresholds
from duelist.evidence.witness import FULL
from duelist.tournament.solutions import winner_set
from duelist.tournament.targets import Target

CLEAR_MARGIN = 2.0
"""The standard errors by which a lead is clear."""

_MOST_CYCLES = 20


def significant_wins(records: Records, thresholds: Thresholds) -> Ints:
    """Rows of (winner, loser) that all hold outright, with no tolerance, at the stated confidence."""
    size = max(records.size, thresholds.ever_listed, 2)
    bets, bar = bets_for(0.0), math.log(size * (size - 1) / (1 - thresholds.confidence))
    # Wealth at most doubles on a win, which spares the thin pairs of a large log the full sum.
    ample = np.flatnonzero(records.wins * math.log(2) >= bar)
    counts = np.column_stack([records.wins, records.ties, records.losses])[ample]
    significant = ample[np.logaddexp.reduce(bets[0] + counts @ bets[1:], axis=1) >= bar]
    return np.column_stack([records.leader, records.trailer])[significant]


def contenders(records: Records, bars: Ints, certificate: Ints, target: Target) -> Flags:
    """Who could still win once the proven edges are granted, or has not yet clearly lost a pair.

    The second clause keeps an option that is merely within tolerance of the winner.
    """
    size, lead = records.size, records.wins - records.losses
    clear = lead > CLEAR_MARGIN * np.sqrt(records.wins + records.losses)
    clearly_beats, beats = np.zeros((2, size, size), bool)
    clearly_beats[records.leader, records.trailer] = clear
    beats[records.leader, records.trailer] = (lead > 0) & (bars[records.leader, records.trailer] == FULL)
    # A certificate may count a narrow but clear loss as a win. That must not put the real victor out.
    winners, losers = certificate[~clearly_beats[certificate[:, 1], certificate[:, 0]], :2].T
    beats[losers, winners], beats[winners, losers] = False, True
    wins, losses = beats.sum(axis=1), beats.sum(axis=0)
    if target is Target.CONDORCET:
        possible = losses == 0
    elif target is Target.COPELAND:
        possible = size - 1 - losses >= wins.max()
    elif wins.max() + losses.max() < size - 1:  # Too few edges to shut anyone out.
        possible = np.ones(size, bool)
    else:
        # Banks winners are uncovered, and that test is quick.
        wider = Target.TOP_CYCLE if target is Target.TOP_CYCLE else Target.UNCOVERED
        possible = np.isin(np.arange(size), winner_set((1.0 + beats - beats.T) / 2, wider))
    return possible | ~clearly_beats.any(axis=0)


def significant_cycles(wins: Ints, order: Ints) -> list[tuple[int, ...]]:
    """A shortest cycle through each option in `order` that is not in an earlier one."""
    beaten: dict[int, set[int]] = {option: set() for option in order.tolist()}
    for winner, loser in _without_dead_ends(wins).tolist():
        beaten[winner].add(loser)
    cycles: list[tuple[int, ...]] = []
    for start in beaten:
        wanted = len(cycles) < _MOST_CYCLES and not any(start in cycle for cycle in cycles)
        if wanted and (cycle := _shortest_cycle(beaten, start)):
            cycles.append(cycle)
    return cycles


def _without_dead_ends(wins: Ints) -> Ints:
    """Peel off options that never win or never lose, which leaves nothing of a graph without cycles."""
    while True:
        has_won, has_lost = (np.bincount(side, minlength=wins.max(initial=0) + 1) > 0 for side in wins.T)
        kept = has_lost[wins[:, 0]] & has_won[wins[:, 1]]
        if kept.all():
            return wins
        wins = wins[kept]


def _shortest_cycle(beaten: dict[int, set[int]], start: int) -> tuple[int, ...]:
    seen, paths = {start}, deque[tuple[int, ...]]([(start,)])
    while paths:
        path = paths.popleft()
        if start in beaten[path[-1]]:
            return path
        onward = beaten[path[-1]] - seen
        seen |= onward
        paths.extend((*path, option) for option in sorted(onward))
    return ()
