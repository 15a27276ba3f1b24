"""Whether the evidence proves an empirical Copeland winner w, by the constraints of Komiyama et al.

Every set of pairs whose reversal would put a rival v ahead of w must hold evidence of at least ln t. The
weakest such set is remembered for each (w, v). Its evidence cannot have moved by more than the drift, the
total of all changes in evidence, so it is found again only when that leaves the answer in doubt.
"""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints, Variables
from duelist.compiling import compiled, inlined
from duelist.policies.ecw_rmed.empirical import Empirical, resort

WINS, LOSSES = range(2)


class Now(Variables):
    last_failed: int = 0


class Proofs(NamedTuple):
    orders: Ints
    """Each option's wins, and its losses, as last sorted by evidence."""
    sums: Floats
    levels: Floats
    stamps: Floats
    """The drift when each level was found."""
    now: Now


def new_proofs(size: int) -> Proofs:
    orders = np.tile(np.arange(size, dtype=np.int32), (2, size, 1))
    levels, stamps = np.zeros((2, size, size))
    return Proofs(orders, np.zeros((2, size + 1)), levels, stamps, Now())


@inlined
def forget_proofs(proofs: Proofs, table: Empirical) -> None:
    for w in table.winners[: table.now.winners]:
        proofs.stamps[w].fill(-math.inf)


@inlined
def proved_until(proofs: Proofs, table: Empirical, w: int, log_t: float) -> float:
    """A value of ln t, at least `log_t`, up to which w meets every constraint; or 0 if it fails one now."""
    size, until = len(table.losses), math.inf
    # The rival whose constraint failed last time is the likeliest to fail now.
    for turn in range(proofs.now.last_failed, proofs.now.last_failed + size):
        v = turn if turn < size else turn - size
        if v == w:
            continue
        level, doubt = proofs.levels[w, v], table.now.drift - proofs.stamps[w, v]
        if level - doubt < log_t <= level + doubt:
            level, doubt = weakest_set(proofs, table, w, v), 0.0
            proofs.levels[w, v], proofs.stamps[w, v] = level, table.now.drift
        if level - doubt < log_t:
            proofs.now.last_failed = v
            return 0.0
        until = min(until, level - doubt)
    return until


@compiled
def weakest_set(proofs: Proofs, table: Empirical, w: int, v: int) -> float:
    """The least evidence to reverse for v to have m losses and w one more, over the paper's range of m."""
    now, sums = table.now, proofs.sums
    wins = sum_weakest(proofs, table, WINS, w, v)
    losses = sum_weakest(proofs, table, LOSSES, v, w)
    weakest = math.inf
    for m in range(max(0, now.fewest - 1), now.second_fewest + 1):
        for direct in range(2 if table.signs[w, v] > 0 else 1):
            given_up, regained = m + 1 - now.fewest - direct, max(0, table.losses[v] - m - direct)
            if 0 <= given_up <= wins and regained <= losses:
                evidence = direct * table.evidence[w, v] + sums[WINS, given_up] + sums[LOSSES, regained]
                weakest = min(weakest, evidence)
    return weakest


@inlined
def sum_weakest(proofs: Proofs, table: Empirical, side: int, option: int, left_out: int) -> int:
    """Put running sums of the evidence in an option's wins or losses in `sums[side]`, and count them."""
    keys, sign = table.keys, 1 if side == WINS else -1
    for other in range(len(keys)):
        keys[other] = table.evidence[option, other] if table.signs[option, other] == sign else math.inf
    count = 0
    for other in resort(proofs.orders[side, option], keys):
        if other != left_out and keys[other] < math.inf:
            proofs.sums[side, count + 1] = proofs.sums[side, count] + keys[other]
            count += 1
    return count
