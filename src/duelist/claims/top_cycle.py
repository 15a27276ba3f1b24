"""An option in the top cycle reaches every rival by a chain of wins, so its witness is a tree."""

from functools import partial

from duelist.claims.claim import Claim
from duelist.claims.costs import Costs
from duelist.claims.hubs import BELOW_ANY_HUB, could_be_in, plan_hubs, prove_tree, tolerated_in
from duelist.compiling import pasted
from duelist.evidence.proven import Proven
from duelist.evidence.witness import Witness
from duelist.tournament.targets import Target


@pasted
def prove(proven: Proven, leader: int, witness: Witness) -> bool:
    return prove_tree(proven, leader, proven.pairs.size, witness)


@pasted
def plan(costs: Costs, leader: int, witness: Witness) -> float:
    return plan_hubs(costs, leader, BELOW_ANY_HUB, witness)


CLAIM = Claim(
    "top-cycle",
    "in the top cycle (a chain of wins leads from it to every rival)",
    prove,
    plan,
    could_win=partial(could_be_in, Target.TOP_CYCLE),
    tolerated=partial(tolerated_in, Target.TOP_CYCLE),
)
