"""A Condorcet winner beats every rival, so it has no witness but the direct one."""

import numpy as np

from duelist.arrays import Floats
from duelist.claims.claim import Claim
from duelist.claims.costs import OUT_OF_REACH, Costs
from duelist.compiling import pasted
from duelist.evidence.proven import Proven
from duelist.evidence.witness import Witness


@pasted
def prove(proven: Proven, leader: int, witness: Witness) -> bool:
    return False


@pasted
def plan(costs: Costs, leader: int, witness: Witness) -> float:
    return OUT_OF_REACH


def unbeaten(chances: Floats, loose: Floats, options: list[int]) -> list[int]:
    return [option for option in options if loose[option].min() >= 0.5]


CLAIM = Claim(
    "condorcet",
    "a Condorcet winner (it beats every rival)",
    prove,
    plan,
    could_win=lambda size, winners, losers: np.bincount(losers, minlength=size) == 0,
    tolerated=unbeaten,
    # Every option may be a wrong answer, and only through one of its own edges.
    odds=lambda size: (size, size, 0),
    may_have_no_winner=True,
    # This regret presumes a Condorcet winner, which is then the whole top cycle.
    for_regret="top-cycle",
)
