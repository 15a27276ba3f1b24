"""Sparring (Ailon, Karnin and Joachims, ICML 2014): two independent bandit learners, one for each side.

The learners are UCB, or EXP3 as in Dudík, Hofmann, Schapire, Slivkins and Zoghi (COLT 2015).
"""

import math
from typing import NamedTuple

from duelist.chance import Rng, below
from duelist.compiling import inlined
from duelist.policies.parts import ucb_learner as ucb
from duelist.policies.parts.exp3 import Weights, add_score, chance_of, checked_gamma, new_weights, sample
from duelist.policies.protocol import Policy, Setup, require

LEFT, RIGHT = 0, 1


class Sparring(NamedTuple):
    learners: ucb.Learners
    weights: tuple[Weights, Weights]
    gamma: float
    """EXP3's share of exploration, or 0 when the learners are UCB."""


def start(
    setup: Setup, rng: Rng, *, learner: str = "ucb", alpha: float = 3.0, gamma: float | None = None
) -> Sparring:
    size, learner = setup.size, learner.lower()
    require(learner in ("ucb", "exp3"), "learner", learner, "ucb or exp3")
    require(learner == "exp3" or gamma is None, "learner", learner, "exp3 when gamma is given")
    if learner == "exp3" and gamma is None:
        gamma = min(1, math.sqrt(size * math.log(size) / ((math.e - 1) * setup.known_horizon())))
    return Sparring(
        ucb.new_learners(2, size, alpha, rng),
        (new_weights(size), new_weights(size)),
        0.0 if gamma is None else checked_gamma(gamma),
    )


@inlined
def select(state: Sparring, t: int, rng: Rng) -> tuple[int, int, int]:
    if state.gamma:
        a, b = sample(state.weights[LEFT], state.gamma, rng), sample(state.weights[RIGHT], state.gamma, rng)
        if a == b:
            _credit(state, below(rng, 2), a)
        return a, b, 1
    learners = state.learners
    a, b, rounds = ucb.choose(learners, LEFT), ucb.choose(learners, RIGHT), 1
    if a == b:
        rounds = min(ucb.rounds_fixed(learners, LEFT), ucb.rounds_fixed(learners, RIGHT))
        ucb.reward(learners, RIGHT, rounds - ucb.self_duel(learners, LEFT, rounds, rng), rounds)
    return a, b, rounds


@inlined
def observe(state: Sparring, t: int, a: int, b: int, share: float) -> None:
    if state.gamma:
        _credit(state, LEFT if share else RIGHT, a if share else b)
    else:
        ucb.reward(state.learners, LEFT, share, 1)
        ucb.reward(state.learners, RIGHT, 1 - share, 1)


@inlined
def _credit(state: Sparring, side: int, option: int) -> None:
    weights = state.weights[side]
    add_score(weights, option, state.gamma / (len(weights.scores) * chance_of(weights, option, state.gamma)))


POLICIES = (
    Policy(
        "sparring",
        "Ailon, Karnin and Joachims, ICML 2014",
        "linear utilities; with EXP3, nothing",
        start,
        select,
        observe,
        {
            "learner": "ucb or exp3",
            "alpha": ucb.ALPHA,
            "gamma": "EXP3's share of exploration; by default √(K ln K / ((e − 1) T))",
        },
    ),
)
