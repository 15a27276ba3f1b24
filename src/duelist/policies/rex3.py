"""REX3 (Gajane, Urvoy and Clérot, ICML 2015).

Both options come from one EXP3 distribution q. The winner's score rises by γ / 2Kq, and the loser's falls.
"""

import math
from typing import NamedTuple

from duelist.arrays import Variables
from duelist.chance import Rng, below, failures_before_success, uniform
from duelist.compiling import inlined
from duelist.policies.parts.exp3 import Weights, add_score, chance_of, checked_gamma, new_weights, sample
from duelist.policies.parts.sum_tree import draw_except
from duelist.policies.parts.variates import at_least_one
from duelist.policies.protocol import Policy, Setup, require

_WORTH_CROSSING = 0.75
"""An option with this chance meets itself often enough to draw the length of the stretch."""


class Now(Variables):
    """After a stretch of self-duels, `held` is its option and `straying` each side's chance of another."""

    gamma: float
    held: int = -1
    straying: float = 0.0


class Rex3(NamedTuple):
    anytime: bool
    spread: float
    """K ln K."""
    weights: Weights
    now: Now


def start(setup: Setup, rng: Rng, *, gamma: float | None = None, anytime: bool = False) -> Rex3:
    require(gamma is None or not anytime, "anytime", anytime, "false when gamma is given")
    spread = setup.size * math.log(setup.size)
    if gamma is None:
        gamma = 0.5 if anytime else min(0.5, math.sqrt(spread / setup.known_horizon()))
    now = Now(gamma=checked_gamma(gamma))
    return Rex3(anytime, spread, new_weights(setup.size), now)


@inlined
def select(state: Rex3, t: int, rng: Rng) -> tuple[int, int, int]:
    weights, now = state.weights, state.now
    if state.anytime:
        now.gamma = min(0.5, math.sqrt(state.spread / t))
    if now.held < 0:
        a, b = sample(weights, now.gamma, rng), sample(weights, now.gamma, rng)
    else:
        left, right = at_least_one(rng, now.straying)
        a, b = _stray(state, rng) if left else now.held, _stray(state, rng) if right else now.held
    now.held = -1
    chance = chance_of(weights, a, now.gamma) if a == b else 0.0
    if chance > _WORTH_CROSSING:
        now.held, now.straying = a, 1 - chance
        return a, a, 1 + failures_before_success(rng, 1 - chance * chance)
    return a, b, 1


@inlined
def _stray(state: Rex3, rng: Rng) -> int:
    """Where γ has shrunk during the stretch, so has the true chance of straying: the rest stays put."""
    weights, now = state.weights, state.now
    size, position = len(weights.scores), uniform(rng) * now.straying
    if position >= 1 - chance_of(weights, now.held, now.gamma):
        return now.held
    if position < now.gamma * (size - 1) / size:
        other = below(rng, size - 1)
        return other + (other >= now.held)
    return draw_except(weights.tree, rng, now.held)


@inlined
def observe(state: Rex3, t: int, a: int, b: int, share: float) -> None:
    weights, gamma = state.weights, state.now.gamma
    step = gamma * (share - 0.5) / len(weights.scores)
    gain, loss = step / chance_of(weights, a, gamma), step / chance_of(weights, b, gamma)
    add_score(weights, a, gain)
    add_score(weights, b, -loss)


POLICIES = (
    Policy(
        "rex3",
        "Gajane, Urvoy and Clérot, ICML 2015",
        "utilities, which may be adversarial",
        start,
        select,
        observe,
        {
            "gamma": "share of exploration; by default √(K ln K / T), at most ½",
            "anytime": "put the round for T, so that no horizon is needed",
        },
    ),
)
