"""An uncovered option reaches every rival in one or two wins, so its witness is a shallow tree."""

from functools import partial

from duelist.claims.claim import Claim
from duelist.claims.costs import Costs
from duelist.claims.hubs import BELOW_LEADER, could_be_in, plan_hubs, prove_tree, tolerated_in
from duelist.compiling import pasted
from duelist.evidence.proven import Proven
from duelist.evidence.witness import Witness
from duelist.tournament.targets import Target


@pasted
def prove(proven: Proven, leader: int, witness: Witness) -> bool:
    return prove_tree(proven, leader, 2, witness)


@pasted
def plan(costs: Costs, leader: int, witness: Witness) -> float:
    return plan_hubs(costs, leader, BELOW_LEADER, witness)


CLAIM = Claim(
    "uncovered",
    "in the uncovered set (it beats each rival, or beats an option that does)",
    prove,
    plan,
    could_win=partial(could_be_in, Target.UNCOVERED),
    tolerated=partial(tolerated_in, Target.UNCOVERED),
)
