"""Winner sets and cycles when every lead, however slim, is taken at face value."""

from collections.abc import Sequence

import numpy as np

from duelist.arrays import Flags
from duelist.evidence.records import Records
from duelist.evidence.thresholds import Thresholds
from duelist.tournament.banks import Undecided
from duelist.tournament.solutions import winner_set
from duelist.tournament.targets import Target
from duelist.verdict.ruling_out import significant_wins

_SOLVED = tuple(target for target in Target if target is not Target.BORDA)
_ROUND_ROBIN_OPTIONS = 1000
_BANKS_SECONDS = 1.0
_CYCLES = 5
_CYCLE_OPTIONS = 200


def round_robin(records: Records, order: Sequence[int]) -> list[int]:
    """The first option in `order`, and then each that has met all those taken before it."""
    head = order[0]
    met = {head, *records.trailer[records.leader == head], *records.leader[records.trailer == head]}
    candidates = [option for option in order if option in met][:_ROUND_ROBIN_OPTIONS]
    played = records.among(candidates).sum(axis=0) > 0
    taken, eligible = [], np.ones(len(candidates), bool)
    for place, option in enumerate(candidates):
        if eligible[place]:
            taken.append(option)
            eligible &= played[place]
    return taken if len(taken) > 1 else []


def winner_sets(records: Records, options: Sequence[int]) -> dict[str, list[int] | None]:
    """Each target's winners among options that have all met; None for a set too costly to find."""
    wins, _, losses = records.among(options)
    chances = (1 + np.sign(wins - losses)) / 2

    def winners(target: Target) -> list[int] | None:
        try:
            return [options[place] for place in winner_set(chances, target, time_limit=_BANKS_SECONDS)]
        except Undecided:
            return None

    return {target.value: winners(target) if options else [] for target in _SOLVED}


def noise_cycles(records: Records, order: Sequence[int], thresholds: Thresholds) -> list[list[int]]:
    """A few short cycles, among the first options in `order`, in which some lead is not significant."""
    leading = order[:_CYCLE_OPTIONS]
    wins, _, losses = records.among(leading)
    leads = wins > losses
    clear = np.zeros_like(leads)
    place = {option: n for n, option in enumerate(leading)}
    for winner, loser in significant_wins(records.within(leading), thresholds).tolist():
        clear[place[winner], place[loser]] = True
    slim = leads & ~clear
    cycles: dict[frozenset[int], list[int]] = {}
    for start in range(len(leading)):
        if path := _shortest_path(leads, start, slim[:, start]):
            turn = path.index(min(path))
            cycles.setdefault(frozenset(path), [leading[place] for place in path[turn:] + path[:turn]])
        if len(cycles) == _CYCLES:
            break
    return list(cycles.values())


def _shortest_path(leads: Flags, start: int, ends: Flags) -> list[int]:
    layers, seen = [np.array([start])], np.arange(len(leads)) == start
    while len(layers[-1]) and not ends[layers[-1]].any():
        layers.append(np.flatnonzero(leads[layers[-1]].any(axis=0) & ~seen))
        seen[layers[-1]] = True
    if not len(layers[-1]):
        return []
    path: list[int] = []
    for layer in reversed(layers):
        path.append(int(layer[ends[layer]][0]))
        ends = leads[:, path[-1]]
    return path[::-1]
