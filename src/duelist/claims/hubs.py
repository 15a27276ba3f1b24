"""Witnesses in which some options, called hubs, beat rivals on the leader's behalf."""

from typing import Any

import numpy as np

from duelist.arrays import Flags, Floats, Ints
from duelist.claims.costs import Costs, saving
from duelist.compiling import compiled, inlined
from duelist.evidence.pairs import rival_in
from duelist.evidence.proven import Proven, cleared
from duelist.evidence.witness import DIRECT, FULL, Witness, add_edge, begin
from duelist.tournament.solutions import winner_set
from duelist.tournament.targets import Target

BELOW_LEADER, BELOW_ANY_HUB, IN_A_CHAIN = range(3)
"""Where a hub must stand."""

_MOST_DENSE_OPTIONS = 2000


@compiled
def prove_tree(proven: Proven, leader: int, most_steps: int, witness: Witness) -> bool:
    """Breadth first from the leader. A direct win that leads nowhere further needs only the lower bar."""
    size, steps, queue = proven.pairs.size, proven.by_option[0], proven.by_option[1]
    for option in range(size):
        steps[option] = -1
    steps[leader], queue[0], head, tail = 0, leader, 0, 1
    while head < tail < size and steps[queue[head]] < most_steps:
        hub = queue[head]
        head, row = head + 1, int(proven.pairs.newest_row[hub])
        while row:
            rival, row = rival_in(proven.pairs, row, hub)
            if steps[rival] < 0 and cleared(proven, hub, rival) >= FULL:
                steps[rival], queue[tail] = steps[hub] + 1, rival
                tail += 1
                add_edge(witness, hub, rival, FULL)
    for rival in range(size):
        if steps[rival] < 0:
            if cleared(proven, leader, rival) < DIRECT:
                return False
            add_edge(witness, leader, rival, DIRECT)
    return True


@compiled
def plan_hubs(costs: Costs, leader: int, hubs_stand: int, witness: Witness) -> float:
    """Add the hub that saves most, until none saves.

    A chain may get a new head, since some leaders have no chain at all.
    """
    full, cheapest_loss, hubs, beater = costs.to_bar[FULL], costs.numbers, costs.places[0], costs.places[1]
    listed, size = full.shape
    bar = FULL if hubs_stand == IN_A_CHAIN else DIRECT
    for rival in range(size):
        cheapest_loss[rival], beater[rival] = costs.to_bar[bar, leader, rival], leader
    hubs[0], beater[leader], count, cost = leader, -1, 1, 0.0
    begin(witness, leader)
    while True:
        hub, hub_place, hub_price, most = -1, 0, 0.0, 0.0
        for option in range(listed):
            if beater[option] >= 0:
                price, place = _price(full, hubs_stand, hubs, count, option)
                saved = saving(cheapest_loss, full[option]) - price
                if saved > most:
                    hub, hub_place, hub_price, most = option, place, price, saved
        costs.now.work += listed * size // 32 + size * count
        if hub < 0:
            break
        if hubs_stand == IN_A_CHAIN:
            for place in range(count - 1, -1, -1):
                if place < hub_place:
                    add_edge(witness, hubs[place], hub, FULL)
                else:
                    add_edge(witness, hub, hubs[place], FULL)
                    hubs[place + 1] = hubs[place]
            hubs[hub_place] = hub
        else:
            add_edge(witness, hubs[hub_place], hub, FULL)
            hubs[count] = hub
        count += 1
        cost += hub_price
        cheapest_loss[hub], beater[hub] = 0, -1
        for rival in range(size):
            if full[hub, rival] < cheapest_loss[rival]:
                cheapest_loss[rival], beater[rival] = full[hub, rival], hub
    for rival in range(size):
        if beater[rival] >= 0:
            add_edge(witness, beater[rival], rival, bar if beater[rival] == leader else FULL)
            cost += cheapest_loss[rival]
    witness.now.leader = hubs[0]
    return cost


@inlined
def _price(full: Any, hubs_stand: int, hubs: Ints, count: int, option: int) -> tuple[float, int]:
    """The least that it costs to make `option` a hub, and its parent's place or its own in the chain."""
    lowest, where = np.inf, 0
    if hubs_stand == IN_A_CHAIN:
        for place in range(count + 1):
            price = 0.0
            for other in range(count):
                price += full[hubs[other], option] if other < place else full[option, hubs[other]]
            if price < lowest:
                lowest, where = price, place
    else:
        for place in range(count if hubs_stand == BELOW_ANY_HUB else 1):
            if full[hubs[place], option] < lowest:
                lowest, where = full[hubs[place], option], place
    return lowest, where


def could_be_in(target: Target, size: int, winners: Ints, losers: Ints) -> Flags:
    """Who is in the winner set if every other pair is a tie."""
    wins, losses = np.bincount(winners, minlength=size), np.bincount(losers, minlength=size)
    if wins.max() == size - 1:
        return wins == size - 1
    # With too few edges nobody is shut out, and with very many options it is not worth finding out who.
    if wins.max() + losses.max() < size - 1 or size > _MOST_DENSE_OPTIONS:
        return np.ones(size, bool)
    chances = np.full((size, size), 0.5)
    chances[winners, losers], chances[losers, winners] = 1, 0
    return np.isin(np.arange(size), winner_set(chances, target))


def tolerated_in(target: Target, chances: Floats, loose: Floats, options: list[int]) -> list[int]:
    """These sets already hold whatever wins under some way of breaking ties."""
    return sorted(set(options).intersection(winner_set(loose, target)))
