"""MultiSBM (Ailon, Karnin and Joachims, ICML 2014).

Each option has a UCB learner of how to beat it. The last round's second option comes first, and its learner
picks the second.
"""

from typing import NamedTuple

from duelist.arrays import Variables
from duelist.chance import Rng, below
from duelist.compiling import inlined
from duelist.policies.parts import ucb_learner as ucb
from duelist.policies.protocol import Policy, Setup


class Now(Variables):
    first: int = -1


class MultiSbm(NamedTuple):
    learners: ucb.Learners
    now: Now


def start(setup: Setup, rng: Rng, *, alpha: float = 3.0) -> MultiSbm:
    return MultiSbm(ucb.new_learners(setup.size, setup.size, alpha, rng), Now())


@inlined
def select(state: MultiSbm, t: int, rng: Rng) -> tuple[int, int, int]:
    if state.now.first < 0:
        state.now.first = below(rng, len(state.learners.order))
    a = state.now.first
    b, rounds = ucb.choose(state.learners, a), 1
    if a == b:
        rounds = ucb.rounds_fixed(state.learners, a)
        ucb.self_duel(state.learners, a, rounds, rng)
    return a, b, rounds


@inlined
def observe(state: MultiSbm, t: int, a: int, b: int, share: float) -> None:
    ucb.reward(state.learners, a, 1 - share, 1)
    state.now.first = b


POLICIES = (
    Policy(
        "multisbm",
        "Ailon, Karnin and Joachims, ICML 2014",
        "linear utilities",
        start,
        select,
        observe,
        {"alpha": ucb.ALPHA},
    ),
)
