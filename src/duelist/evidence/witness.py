"""A witness: head-to-head wins that alone make one option a winner."""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Ints, Scalars, scalars
from duelist.compiling import inlined
from duelist.tournament.targets import Target

# Compiled code names a target by number.
CONDORCET, COPELAND, TOP_CYCLE, UNCOVERED, BANKS = range(5)
CODES = {
    Target.CONDORCET: CONDORCET,
    Target.COPELAND: COPELAND,
    Target.TOP_CYCLE: TOP_CYCLE,
    Target.UNCOVERED: UNCOVERED,
    Target.BANKS: BANKS,
}

# The bar that an edge has cleared, or must: see `Thresholds.bars`.
UNPROVEN, DIRECT, FULL = range(3)


class Witness(NamedTuple):
    edges: Ints
    """Rows of (winner, loser, bar), of which the first `now.length` count."""
    now: Scalars


def new_witness(size: int) -> Witness:
    return Witness(np.zeros((size * (size - 1) // 2, 3), np.int64), scalars(leader=0, length=0))


@inlined
def begin(witness: Witness, leader: int) -> None:
    witness.now.leader, witness.now.length = leader, 0


@inlined
def claim(witness: Witness, winner: int, loser: int, bar: int) -> None:
    row = witness.now.length
    witness.edges[row, 0], witness.edges[row, 1], witness.edges[row, 2] = winner, loser, bar
    witness.now.length = row + 1


@inlined
def claim_direct_wins(witness: Witness, leader: int, size: int) -> None:
    """The witness that serves every target: the leader's win over each rival."""
    begin(witness, leader)
    for rival in range(size):
        if rival != leader:
            claim(witness, leader, rival, DIRECT)
