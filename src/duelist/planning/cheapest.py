"""Find a cheap witness, given what each edge would cost to prove."""

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.claims.costs import Costs, least, total
from duelist.claims.registry import plan
from duelist.compiling import compiled, pasted
from duelist.evidence.witness import DIRECT, Witness, direct_witness

LEADERS_TRIED = 8


@pasted
def cheapest_witness(costs: Costs, claim: int, leaders: Ints, ranks: Floats, witness: Witness) -> None:
    """Fill `witness` for the cheapest of a few leaders, the first of which is its present one.

    The others have, by turns, the cheapest direct wins and the fewest losses. The two arrays are scratch.
    """
    direct_cost, losses = ranks[0], ranks[1]
    for option in range(len(losses)):
        direct_cost[option], losses[option] = total(costs.to_bar[DIRECT, option]), costs.beater_count[option]
    leaders[0] = witness.now.leader
    for place in range(1, len(leaders)):
        direct_cost[leaders[place - 1]] = losses[leaders[place - 1]] = np.inf
        leaders[place] = least(direct_cost if place % 2 else losses)
    best, best_cost, runner_up = leaders[0], np.inf, np.inf
    for leader in leaders:
        cost = _witness_for(costs, claim, leader, witness)
        # Two leaders can lead to the same Banks chain, which must not count as its own runner-up.
        if cost != best_cost:
            runner_up = min(runner_up, max(cost, best_cost))
        if cost < best_cost:
            best, best_cost = leader, cost
    costs.now.runner_up = runner_up
    _witness_for(costs, claim, best, witness)


@compiled
def _witness_for(costs: Costs, claim: int, leader: int, witness: Witness) -> float:
    cost, direct_cost = plan(claim, costs, leader, witness), total(costs.to_bar[DIRECT, leader])
    if direct_cost <= cost:
        direct_witness(witness, leader, len(costs.beater_count))
    return min(direct_cost, cost)
