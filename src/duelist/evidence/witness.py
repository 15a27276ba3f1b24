"""A witness: head-to-head wins, called edges, that alone make one option a winner, or settle an order."""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Ints, Variables
from duelist.compiling import inlined

UNPROVEN, DIRECT, FULL, OUTRIGHT = range(4)
"""The bars that an edge can clear, each above the last. `OUTRIGHT` is also a win with no tolerance."""
SIGNIFICANT, REFUTING = 4, 5
"""Two more bars for a win with no tolerance: to be reported, and to keep its reverse out of any witness."""


class Extent(Variables):
    leader: int = 0
    length: int = 0


class Witness(NamedTuple):
    edges: Ints
    """Rows of (winner, loser, bar), of which the first `now.length` count."""
    now: Extent


def new_witness(most_edges: int) -> Witness:
    return Witness(np.zeros((most_edges, 3), np.int64), Extent())


def edges_of(witness: Witness) -> Ints:
    return witness.edges[: witness.now.length].copy()


def set_edges(witness: Witness, leader: int, edges: Ints) -> None:
    witness.edges[: len(edges)], witness.now.leader, witness.now.length = edges, leader, len(edges)


@inlined
def begin(witness: Witness, leader: int) -> None:
    witness.now.leader, witness.now.length = leader, 0


@inlined
def add_edge(witness: Witness, winner: int, loser: int, bar: int) -> None:
    place = witness.now.length
    witness.edges[place, 0], witness.edges[place, 1], witness.edges[place, 2] = winner, loser, bar
    witness.now.length = place + 1


@inlined
def direct_witness(witness: Witness, leader: int, size: int) -> None:
    """The witness that serves every claim: the leader's win over each rival."""
    begin(witness, leader)
    for rival in range(size):
        if rival != leader:
            add_edge(witness, leader, rival, DIRECT)
