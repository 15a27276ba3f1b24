"""A Banks winner heads a chain that no option beats entirely, and whose members beat all below them."""

from functools import partial

from duelist.claims.claim import Claim
from duelist.claims.costs import Costs
from duelist.claims.hubs import IN_A_CHAIN, could_be_in, plan_hubs, tolerated_in
from duelist.compiling import compiled, pasted
from duelist.evidence.proven import Proven, cleared
from duelist.evidence.witness import FULL, Witness, add_edge
from duelist.tournament.targets import Target

# Membership is NP-hard. Giving up only delays a certificate.
_MOST_STEPS = 20_000


@compiled
def prove(proven: Proven, leader: int, witness: Witness) -> bool:
    """Grow a chain below the leader, backtracking: each new member beats an option that was left unbeaten."""
    size = proven.pairs.size
    chain, choice, beater = proven.by_option[0], proven.by_option[1], proven.by_option[2]
    chain[0], choice[1], length = leader, 0, 1
    for _ in range(_MOST_STEPS):
        unbeaten = _hardest_unbeaten(proven, length)
        if unbeaten < 0:
            for place in range(length):
                for lower in range(place + 1, length):
                    add_edge(witness, chain[place], chain[lower], FULL)
            for rival in range(size):
                if beater[rival] != rival:
                    add_edge(witness, beater[rival], rival, FULL)
            return True
        # A choice numbers a new member together with the place at which it goes in.
        while choice[length] < size * length:
            member, above = divmod(choice[length], length)
            fits = cleared(proven, member, unbeaten) >= FULL and beater[member] != member
            for place in range(length if fits else 0):
                winner, loser = (chain[place], member) if place <= above else (member, chain[place])
                fits &= cleared(proven, winner, loser) >= FULL
            if fits:
                for place in range(length, above + 1, -1):
                    chain[place] = chain[place - 1]
                chain[above + 1] = member
                length += 1
                choice[length] = 0
                break
            choice[length] += 1
        else:
            length -= 1
            if length == 0:
                return False
            for place in range(choice[length] % length + 1, length):
                chain[place] = chain[place + 1]
            choice[length] += 1
    return False


@compiled
def _hardest_unbeaten(proven: Proven, length: int) -> int:
    """Note a member that beats each outsider; of those that none beats, the one with the fewest losses."""
    chain, beater, losses = proven.by_option[0], proven.by_option[2], proven.losses[FULL]
    hardest = -1
    for option in range(proven.pairs.size):
        beater[option] = -1
        for member in chain[:length]:
            if member == option or (beater[option] < 0 and cleared(proven, member, option) >= FULL):
                beater[option] = member
        if beater[option] < 0 and (hardest < 0 or losses[option] < losses[hardest]):
            hardest = option
    return hardest


@pasted
def plan(costs: Costs, leader: int, witness: Witness) -> float:
    return plan_hubs(costs, leader, IN_A_CHAIN, witness)


CLAIM = Claim(
    "banks",
    "in the Banks set (it heads a chain of wins that no option beats entirely)",
    prove,
    plan,
    # Banks winners are uncovered, and that test is quick.
    could_win=partial(could_be_in, Target.UNCOVERED),
    tolerated=partial(tolerated_in, Target.BANKS),
)
