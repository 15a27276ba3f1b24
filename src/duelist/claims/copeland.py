"""A Copeland winner beats the most rivals.

Its witness is its wins and, for each rival, as many losses as the leader has other pairs. One of each rival's
losses must be outright. Otherwise narrow pairs, all read one way, could hide an option that beats all others.
"""

import math

import numpy as np

from duelist.arrays import Flags, Floats, Ints
from duelist.claims.claim import Claim, usual_odds
from duelist.claims.condorcet import unbeaten
from duelist.claims.costs import OUT_OF_REACH, Costs, least
from duelist.compiling import compiled, pasted
from duelist.evidence.pairs import rival_in, row_of
from duelist.evidence.proven import Proven, cleared
from duelist.evidence.witness import FULL, OUTRIGHT, Witness, add_edge, begin

_LOSS_COUNTS_TRIED = 4
_NEITHER = -1


def odds(size: int) -> tuple[float, float, float]:
    """An option that beats all others has only its own edges to be falsely beaten in."""
    direct, full, _ = usual_odds(size)
    return direct, full, full / ((size - 2) / 2)


@compiled
def prove(proven: Proven, leader: int, witness: Witness) -> bool:
    pairs, spare, serving = proven.pairs, proven.by_option[0], proven.by_row
    needed, needs_outright = pairs.size - 1 - proven.wins[FULL, leader], proven.bars[OUTRIGHT] > -math.inf
    for rival in range(pairs.size):
        spare[rival] = proven.losses[FULL, rival] - needed
        if rival != leader and (spare[rival] < 0 or (needs_outright and not proven.losses[OUTRIGHT, rival])):
            return False
    # A pair that is proven both ways serves the leader, or at first its lower option.
    for row in range(1, pairs.now.rows + 1):
        low, high = proven.cleared[row, 0] >= FULL, proven.cleared[row, 1] >= FULL
        serving[row] = 1 if high and (not low or pairs.options[row, 1] == leader) else 0 if low else _NEITHER
        if low and high:
            spare[pairs.options[row, serving[row]]] -= 1
    for rival in range(pairs.size):
        while rival != leader and spare[rival] < 0:
            if not _borrow_loss(proven, leader, rival):
                return False
    for rival in range(pairs.size):
        if rival != leader:
            _add_losses(proven, rival, needed, needs_outright, witness)
    return True


@compiled
def _borrow_loss(proven: Proven, leader: int, short: int) -> bool:
    """Turn round a path of two-way pairs, from `short` to a rival that has a loss to spare."""
    pairs, serving = proven.pairs, proven.by_row
    spare, came_from, queue = proven.by_option[0], proven.by_option[1], proven.by_option[2]
    for option in range(pairs.size):
        came_from[option] = -1
    came_from[short], queue[0], head, tail = short, short, 0, 1
    while head < tail:
        option = queue[head]
        head, row = head + 1, int(pairs.newest_row[option])
        if spare[option] > 0:
            spare[option] -= 1
            spare[short] += 1
            while option != short:
                serving[row_of(pairs, option, came_from[option])] ^= 1
                option = came_from[option]
            return True
        while row:
            side = serving[row]
            other, row = rival_in(pairs, row, option)
            turnable = side == int(option > other) and cleared(proven, other, option) >= FULL
            if turnable and came_from[other] < 0 and other != leader:
                came_from[other], queue[tail] = option, other
                tail += 1
    return False


@compiled
def _add_losses(proven: Proven, rival: int, needed: int, needs_outright: bool, witness: Witness) -> None:
    """The rival's loss to the leader if it has one, an outright loss, and as many more as it needs."""
    pairs, leader = proven.pairs, witness.now.leader
    bar = cleared(proven, leader, rival)
    if bar >= FULL:
        add_edge(witness, leader, rival, bar if needs_outright else FULL)
        needed, needs_outright = needed - 1, needs_outright and bar < OUTRIGHT
    row = int(pairs.newest_row[rival])
    while row:
        side = proven.by_row[row]
        other, row = rival_in(pairs, row, rival)
        serves, outright = side == int(other > rival), needs_outright and cleared(proven, other, rival) > FULL
        if other != leader and (outright or (serves and needed > 0)):
            add_edge(witness, other, rival, OUTRIGHT if outright else FULL)
            needed, needs_outright = needed - int(serves), needs_outright and not outright


@pasted
def plan(costs: Costs, leader: int, witness: Witness) -> float:
    """Each pair is offered in its cheaper direction only, so that none serves twice."""
    if costs.now.most_losses < 0:
        _sort_beaters(costs)
    best, cost, most = 0, OUT_OF_REACH, costs.now.most_losses
    for losses in range(max(most - _LOSS_COUNTS_TRIED, 0) + 1, most + 1):
        each = _plan_with(costs, leader, losses, witness)
        if each < cost:
            best, cost = losses, each
    return _plan_with(costs, leader, best, witness) if best else cost


@compiled
def _sort_beaters(costs: Costs) -> None:
    """Put each option's cheapest few losses first, and note its cheapest outright one."""
    full, outright, cheapest_outright = costs.to_bar[FULL], costs.to_bar[OUTRIGHT], costs.places[1]
    listed, size = full.shape
    fewest = next_fewest = size
    for count in costs.beater_count[:listed]:
        fewest, next_fewest = min(fewest, count), min(next_fewest, max(fewest, count))
    costs.now.most_losses = min(next_fewest + 1, size - 2)
    kept = costs.now.most_losses + 1
    for loser in range(size):
        ranked, best = costs.beaters[loser], -1
        for seen in range(costs.beater_count[loser]):
            winner, place = int(ranked[seen]), min(seen, kept)
            if costs.now.needs_outright and (best < 0 or outright[winner, loser] < outright[best, loser]):
                best = winner
            while place > 0 and full[ranked[place - 1], loser] > full[winner, loser]:
                ranked[place] = ranked[place - 1]
                place -= 1
            ranked[place] = winner
        cheapest_outright[loser] = best
    costs.now.work += listed * size * (kept // 8)


@compiled
def _plan_with(costs: Costs, leader: int, losses: int, witness: Witness) -> float:
    """The leader beats all but `losses` rivals, and each rival loses that many times."""
    full, extra, last_beater = costs.to_bar[FULL], costs.numbers, costs.places[0]
    size, cost = len(extra), 0.0
    begin(witness, leader)
    for rival in range(size):
        # `extra` is what it would add to leave this rival's last loss to someone other than the leader.
        extra[rival], last_beater[rival] = np.inf, leader
        if rival == leader:
            continue
        found = 0
        for place in range(min(costs.beater_count[rival], losses + 1)):
            beater = int(costs.beaters[rival, place])
            if beater != leader and found < losses:
                found += 1
                if found < losses:
                    add_edge(witness, beater, rival, FULL)
                    cost += full[beater, rival]
                else:
                    extra[rival], last_beater[rival] = full[beater, rival] - full[leader, rival], beater
        if found < losses - 1:
            return OUT_OF_REACH
    # The rivals that the leader does not beat are marked by flipping the bits of their last beater.
    for _ in range(losses):
        rival = least(extra)
        if extra[rival] == np.inf:
            break
        extra[rival], last_beater[rival] = np.inf, ~last_beater[rival]
    for rival in range(size):
        if rival != leader:
            beater = ~last_beater[rival] if last_beater[rival] < 0 else leader
            add_edge(witness, beater, rival, FULL)
            cost += full[beater, rival]
    costs.now.work += size * losses
    return cost + _plan_outright_losses(costs, witness) if costs.now.needs_outright else cost


@compiled
def _plan_outright_losses(costs: Costs, witness: Witness) -> float:
    """Raise one of each rival's losses to the outright bar, or add another if that costs less."""
    full, outright, edges = costs.to_bar[FULL], costs.to_bar[OUTRIGHT], witness.edges
    extra, raised, cheapest_outright = costs.numbers, costs.places[0], costs.places[1]
    for rival, beater in enumerate(cheapest_outright):
        extra[rival], raised[rival] = outright[beater, rival] if beater >= 0 else np.inf, -1
    for edge in range(witness.now.length):
        beater, rival = edges[edge, 0], edges[edge, 1]
        if outright[beater, rival] - full[beater, rival] <= extra[rival]:
            extra[rival], raised[rival] = outright[beater, rival] - full[beater, rival], edge
    cost = 0.0
    for rival in range(len(extra)):
        if rival != witness.now.leader:
            cost += extra[rival]
            if raised[rival] < 0:
                add_edge(witness, cheapest_outright[rival], rival, OUTRIGHT)
            else:
                edges[raised[rival], 2] = OUTRIGHT
    return cost


def could_win(size: int, winners: Ints, losers: Ints) -> Flags:
    return size - 1 - np.bincount(losers, minlength=size) >= np.bincount(winners, minlength=size).max()


def tolerated(chances: Floats, loose: Floats, options: list[int]) -> list[int]:
    if ((chances > 0.5).sum(axis=1) == len(chances) - 1).any():
        return unbeaten(chances, loose, options)
    return [option for option in options if _can_lead(loose, option)]


def _can_lead(chances: Floats, option: int) -> bool:
    """Give the option all its ties. Can the others be shared out so that no rival passes it?

    This is the baseball elimination problem: a maximum flow from the tied pairs to the rivals.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    size = len(chances)
    room = (chances[option] >= 0.5).sum() - 1 - (chances > 0.5).sum(axis=1)
    if room.min() < 0:
        return False
    ties = np.triu(chances == 0.5, 1)
    ties[option] = ties[:, option] = False
    # Each tie starts as a win for its row; a unit of flow along it hands that win to the column.
    excess = ties.sum(axis=1) - room
    source, sink = size, size + 1
    capacity = np.zeros((size + 2, size + 2), np.int32)
    capacity[:size, :size] = ties
    capacity[source, :size], capacity[:size, sink] = excess.clip(min=0), (-excess).clip(min=0)
    return bool(maximum_flow(csr_array(capacity), source, sink).flow_value == capacity[source].sum())


CLAIM = Claim(
    "copeland",
    "a Copeland winner (no option beats more rivals)",
    prove,
    plan,
    could_win,
    tolerated,
    odds,
    regret_in_points=True,
)
