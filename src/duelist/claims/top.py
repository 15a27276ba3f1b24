"""A top k's witness is each member's win over each outsider.

Where a cycle straddles the k-th place, the answer is the smallest larger set. Its witness then also holds
that cycle, and the wins over it of the members above it, of which there are fewer than k. All its wins
need the full bar.
"""

import numpy as np

from duelist.arrays import Flags, Floats, Ints
from duelist.claims import ranking
from duelist.claims.claim import OrderClaim
from duelist.claims.ordering import LEAST_SAVING, Ordering, list_edges
from duelist.claims.tiers import Groups, cycle_edges, edges_between, groups_of, last_cycle, options_above
from duelist.compiling import compiled, inlined
from duelist.evidence.witness import DIRECT, FULL, OUTRIGHT, Witness

_ABOVE, _STRADDLING, _OUTSIDE = range(3)
# Choosing among groups that are proven both ways is NP-hard, though seldom are there more than a few.
_MOST_STEPS = 20_000
_MOST_SWAPS = 16


def prove(edges: Ints, preferred: Ints, top: int) -> Ints | None:
    groups = groups_of(edges, preferred)
    nobody = np.zeros(len(groups.sizes), bool)
    if (members := _upper_groups(groups, nobody, nobody, top, top)) is not None:
        return edges_between(edges, np.where(members, _ABOVE, _OUTSIDE)[groups.of_option], DIRECT)
    edges = edges[edges[:, 2] >= FULL]
    if not (edges[:, 2] == OUTRIGHT).any():
        return None
    groups = groups_of(edges, preferred)
    for group in np.flatnonzero(groups.sizes > 1):
        itself, fewest = np.arange(len(groups.sizes)) == group, top + 1 - groups.sizes[group]
        forced = groups.precedes[:, group] & ~itself
        above = _upper_groups(groups, forced, groups.precedes[group], fewest, top - 1)
        if above is not None and (cycle := cycle_edges(edges, groups.of_option == group)) is not None:
            tier = np.select([above, itself], [_ABOVE, _STRADDLING], _OUTSIDE)
            return np.vstack([edges_between(edges, tier[groups.of_option], FULL), cycle])
    return None


def _upper_groups(groups: Groups, inside: Flags, outside: Flags, fewest: int, most: int) -> Flags | None:
    """Groups that beat all the rest, and hold this many options. Some are known to be inside or outside."""
    choices = [(inside, outside)]
    for _ in range(_MOST_STEPS):
        if not choices:
            break
        inside, outside = choices.pop()
        if (count := groups.sizes @ inside) <= most and groups.sizes @ ~outside >= fewest:
            if count >= fewest:
                return inside
            group = (inside | outside).argmin()
            choices.append((inside, outside | groups.precedes[group]))
            choices.append((inside | groups.precedes[:, group], outside))
    return None


def tiers(witness: Ints, size: int, top: int) -> Ints:
    return (options_above(witness, size) >= top).astype(int)


def edges_at_risk(size: int, top: int) -> int:
    """Of any k options that beat a member, one is an outsider. The same holds from the outsiders' side."""
    fewer = min(top, size - top)
    return min(max(size * fewer - fewer * (fewer + 1) // 2, size), ranking.edges_at_risk(size, 0))


def tolerated(loose: Floats, tiers: Ints, top: int) -> bool:
    members = tiers == 0
    return bool(members.sum() - last_cycle(loose, members) < top <= members.sum())


@compiled
def plan(ordering: Ordering, top: int, witness: Witness) -> None:
    """Cut the order after the k-th place, and swap members for outsiders while that is cheaper to finish."""
    order, cycle = ordering.order, ordering.cycle
    for place, option in enumerate(order):
        straddles = cycle[option] == cycle[order[top - 1]] == cycle[order[top]]
        ordering.tier[option] = _STRADDLING if straddles else _ABOVE if place < top else _OUTSIDE
    for _ in range(_MOST_SWAPS):
        if not _swap(ordering, top):
            break
    widened = ordering.tier[order[top]] == _STRADDLING
    list_edges(ordering, _STRADDLING, FULL if widened else DIRECT, witness)


@compiled
def _swap(ordering: Ordering, top: int) -> bool:
    """Make the swap that saves the most, if any saves."""
    cost, order, tier, saved = ordering.cost, ordering.order, ordering.tier, ordering.saved
    for option in order:
        other_side = _OUTSIDE if tier[option] == _ABOVE else _ABOVE
        saved[option] = _cost_in(ordering, option, tier[option]) - _cost_in(ordering, option, other_side)
    leaving, joining, most = -1, -1, LEAST_SAVING
    for upper in range(top):
        for lower in range(top, len(order)):
            member, outsider = order[upper], order[lower]
            # Each one's saving counts their own edge as no longer needed, but its reverse is.
            both = saved[member] + saved[outsider] - cost[member, outsider] - cost[outsider, member]
            if both > most and tier[member] == _ABOVE and tier[outsider] == _OUTSIDE:
                leaving, joining, most = upper, lower, both
    if leaving >= 0:
        tier[order[leaving]], tier[order[joining]] = _OUTSIDE, _ABOVE
        order[leaving], order[joining] = order[joining], order[leaving]
    return leaving >= 0


@inlined
def _cost_in(ordering: Ordering, option: int, tier: int) -> float:
    """Of the option's edges, were it in this tier."""
    total = 0.0
    for rival, its_tier in enumerate(ordering.tier):
        if its_tier != tier:
            total += ordering.cost[option, rival] if tier < its_tier else ordering.cost[rival, option]
    return total


CLAIM = OrderClaim(
    "top",
    "at the top (each member beats every outsider)",
    prove,
    plan,
    tiers,
    tolerated,
    edges_at_risk,
    most_options=1000,
)
