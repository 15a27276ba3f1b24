"""Evidence that one option beats another: the wealth of a gambler who bets on it.

Staking a fixed part of one's wealth on every duel of a pair is a fair game or worse unless the option's mean
share is above a line. So is a mixture of such bets, and by Ville's inequality it then ever reaches wealth x
with probability at most 1/x, whenever the pair is played and however often one looks (Waudby-Smith and
Ramdas, JRSS B 2024). Wealth depends only on how often each share came up.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats
from duelist.compiling import compiled, inlined
from duelist.evidence.pairs import LEVELS, Pairs

TOLERANT, STRICT = range(2)
"""The lines that are bet against: ½ less the tolerance, and ½ itself."""

_STAKES = 0.8 / 1.62 ** np.arange(16)
_USUAL_STAKE = 0.1
_NEGLIGIBLE = -5.0


class Bets(NamedTuple):
    weights: Floats
    """By line and stake: the log of the stake's weight in the mixture."""
    returns: Floats
    """By line, level of the share and stake: the log of what the bet returns."""
    tie_gains: Floats
    """By line and stake: what a tie adds to a wealth of 1."""
    stake_wealth: Floats
    """Room for each stake's log wealth."""


def bets_for(tolerance: float) -> Bets:
    weights, returns = _bets(tolerance)
    return Bets(weights, returns, np.expm1(returns[:, LEVELS // 2]), np.zeros(len(_STAKES)))


@cache
def _bets(tolerance: float) -> tuple[Floats, Floats]:
    weights, returns = [], []
    for line in 0.5 - tolerance, 0.5:
        # Small stakes decide the close pairs, where most comparisons go, so they get more of the weight. But
        # a witness seldom needs a smaller one than suits an exact coin flip.
        least_needed = min(1.25 * (0.5 - line) / (1 - line), _STAKES[0])
        smallness = max(least_needed, _USUAL_STAKE) / _STAKES
        weight = np.sqrt(np.minimum(smallness, 1)) / (1 + np.log(np.maximum(smallness, 1))) ** 2
        weight[least_needed > _STAKES] *= 0.25
        weights.append(np.log(weight / weight.sum()))
        returns.append(np.log1p(np.outer(np.linspace(0, 1, LEVELS) - line, _STAKES / line)))
    return np.array(weights), np.array(returns)


@inlined
def log_wealth(pairs: Pairs, bets: Bets, row: int, side: int, line: int) -> float:
    """Of the bet on one side of a row, from a start of 1."""
    if row and pairs.wealth[row, side, line] == 0:
        pairs.wealth[row, side, line] = _mixture(pairs, bets, row, side, line)
    return pairs.wealth[row, side, line]


@compiled
def _mixture(pairs: Pairs, bets: Bets, row: int, side: int, line: int) -> float:
    """Negligible bets are left out, which can only understate the evidence."""
    wealth, returns = bets.stake_wealth, bets.returns[line]
    for stake in range(len(wealth)):
        wealth[stake] = bets.weights[line, stake] + pairs.missed[row] * returns[0, stake]
        wealth[stake] -= pairs.padding[row] * bets.tie_gains[line, stake]
    for level in range(0, LEVELS, 1 if pairs.now.graded else LEVELS // 2):
        count = pairs.shares[LEVELS - 1 - level if side else level, row]
        if count:
            for stake in range(len(wealth)):
                wealth[stake] += count * returns[level, stake]
    best, total = -math.inf, 0.0
    for each in wealth:
        best = max(best, each)
    for each in wealth:
        if each - best > _NEGLIGIBLE:
            total += math.exp(each - best)
    return best + math.log(total) - pairs.discount[row] - pairs.now.discount


@inlined
def duels_within(bets: Bets, fall: float, rise: float) -> float:
    """How many duels surely move a log wealth, at either line, by less than this much down or up."""
    left_out = len(bets.stake_wealth) * math.exp(_NEGLIGIBLE)
    worst, best = bets.returns[TOLERANT, 0, 0], bets.returns[TOLERANT, LEVELS - 1, 0]
    return min((fall - left_out) / -worst, (rise - left_out) / best)
