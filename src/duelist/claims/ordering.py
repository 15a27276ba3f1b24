"""The order that a plan for a ranking or a top k works on, and what each win in it would cost to prove.

No plan counts on a win whose reverse is significant. So each of its edges ends up proven or refuted after
finitely many duels, and a cycle enters a plan only once every other way round has been refuted.
"""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.compiling import compiled
from duelist.evidence.witness import OUTRIGHT, Witness, add_edge, begin

REFUTED = math.inf
EVERY_TIER = -1
LEAST_SAVING = 0.01
"""An option is moved only to save this many duels, so that rounding moves none."""


class Ordering(NamedTuple):
    cost: Floats
    """By winner and loser."""
    order: Ints
    """Best first. It is kept from one plan to the next."""
    cycle: Ints
    """By option: a number that only those joined by a cycle of significant wins share."""
    tier: Ints
    scratch: Ints
    saved: Floats
    """Room for what moving each option would save."""


def new_ordering(order: Ints) -> Ordering:
    size = len(order)
    numbers = np.zeros((8, size), np.int64)
    return Ordering(np.zeros((size, size)), order.copy(), numbers[0], numbers[1], numbers[2:], np.zeros(size))


@compiled
def gather_cycles(ordering: Ordering) -> None:
    """Lift options above those that they significantly beat, and put each cycle's members side by side.

    This is Tarjan's search for strong components, from each option to those that beat it.
    """
    cost, cycle, scratch, size = ordering.cost, ordering.cycle, ordering.scratch, len(ordering.order)
    before, path, waiting = scratch[0], scratch[1], scratch[2]
    visit, earliest, scanned = scratch[3], scratch[4], scratch[5]
    for place, option in enumerate(ordering.order):
        before[place], visit[option], scanned[option], cycle[option] = option, 0, 0, -1
    visits = height = placed = 0
    for root in before:
        path[0], depth = root, int(visit[root] == 0)
        while depth:
            option = path[depth - 1]
            if visit[option] == 0:
                visits += 1
                visit[option], earliest[option], waiting[height] = visits, visits, option
                height += 1
            if scanned[option] < size:
                rival = before[scanned[option]]
                if cost[option, rival] == REFUTED and visit[rival] == 0:
                    path[depth] = rival
                    depth += 1
                    continue
                if cost[option, rival] == REFUTED and cycle[rival] < 0:
                    earliest[option] = min(earliest[option], earliest[rival])
                scanned[option] += 1
                continue
            depth -= 1
            while earliest[option] == visit[option] and cycle[option] < 0:
                height -= 1
                cycle[waiting[height]], ordering.order[placed] = option, waiting[height]
                placed += 1


@compiled
def list_edges(ordering: Ordering, joined: int, bar: int, witness: Witness) -> None:
    """Each win over a lower tier, at this bar, and the significant wins in the tier that is `joined`."""
    order, tier = ordering.order, ordering.tier
    begin(witness, order[0])
    for place, upper in enumerate(order):
        for lower in order[place + 1 :]:
            if tier[upper] != tier[lower]:
                add_edge(witness, upper, lower, bar)
            elif joined == EVERY_TIER or joined == tier[upper]:
                if ordering.cost[lower, upper] == REFUTED:
                    add_edge(witness, upper, lower, OUTRIGHT)
                elif ordering.cost[upper, lower] == REFUTED:
                    add_edge(witness, lower, upper, OUTRIGHT)
