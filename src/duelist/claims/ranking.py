"""A ranking's witness is each option's win over all in lower tiers, and a cycle through each shared tier."""

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.claims.claim import OrderClaim
from duelist.claims.ordering import EVERY_TIER, LEAST_SAVING, Ordering, list_edges
from duelist.claims.tiers import cycle_edges, edges_between, groups_of, last_cycle, options_above
from duelist.compiling import compiled
from duelist.evidence.witness import DIRECT, Witness

_MOST_SWEEPS = 8


def prove(edges: Ints, preferred: Ints, top: int) -> Ints | None:
    groups, parts = groups_of(edges, preferred), []
    for group in np.flatnonzero(groups.sizes > 1):
        if (cycle := cycle_edges(edges, groups.of_option == group)) is None:
            return None
        parts.append(cycle)
    return np.vstack([edges_between(edges, groups.of_option, DIRECT), *parts])


def tiers(witness: Ints, size: int, top: int) -> Ints:
    return np.unique(options_above(witness, size), return_inverse=True)[1]


def edges_at_risk(size: int, top: int) -> int:
    """An order that breaks a chain of wins breaks one of its links, and this many links give every chain."""
    return max(size * size // 4, 2 * size - 3)


def tolerated(loose: Floats, tiers: Ints, top: int) -> bool:
    shared = (tiers == tier for tier in np.flatnonzero(np.bincount(tiers) > 1))
    return all(last_cycle(loose, members) == members.sum() for members in shared)


@compiled
def plan(ordering: Ordering, top: int, witness: Witness) -> None:
    """Move one option at a time to where the order is cheapest to finish."""
    order = ordering.order
    for _ in range(_MOST_SWEEPS):
        moves = 0
        for place in range(len(order)):
            best = _best_place(ordering, place)
            step = 1 if best > place else -1
            for passed in range(place, best, step):
                order[passed], order[passed + step] = order[passed + step], order[passed]
                moves += 1
        if moves == 0:
            break
    for option in order:
        ordering.tier[option] = ordering.cycle[option]
    list_edges(ordering, EVERY_TIER, DIRECT, witness)


@compiled
def _best_place(ordering: Ordering, place: int) -> int:
    """For the option at this place. It neither leaves a cycle nor comes between the members of one."""
    cost, order, cycle = ordering.cost, ordering.order, ordering.cycle
    option, best, most = order[place], place, LEAST_SAVING
    for step in -1, 1:
        saved, other = 0.0, place + step
        while 0 <= other < len(order):
            rival, beyond = order[other], other + step
            if cycle[rival] == cycle[option]:
                return place
            saved += step * (cost[option, rival] - cost[rival, option])
            if saved > most and not (0 <= beyond < len(order) and cycle[order[beyond]] == cycle[rival]):
                best, most = other, saved
            other = beyond
    return best


CLAIM = OrderClaim(
    "ranking",
    "in order (each option beats all in lower tiers, and only a cycle shares a tier)",
    prove,
    plan,
    tiers,
    tolerated,
    edges_at_risk,
    most_options=300,
)
