"""Winner Stays: Chen and Frazier, ICML 2017.

The two options with most wins minus losses duel; ties go to the last pair, and then to chance. That falls
into phases: in phase ℓ a pair plays on until one of them sinks to −ℓ, and an option still at 1 − ℓ replaces
it. WS-S has the last one left play itself ⌊β^ℓ⌋ times; WS-W goes straight on.
"""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Ints, Variables
from duelist.chance import FOREVER, Rng, below, generator
from duelist.compiling import inlined
from duelist.policies.protocol import Policy, Setup, require


class Now(Variables):
    a: int
    b: int
    fresh: int
    phase: int = 1


class WinnerStays(NamedTuple):
    scores: Ints
    waiting: Ints
    """Every option but the pair. The first `now.fresh` have not yet played in this phase."""
    beta: float
    weak: bool
    now: Now


def start(setup: Setup, rng: Rng, *, beta: float = 1.1, weak: bool = False) -> WinnerStays:
    require(beta > 1, "beta", beta, "above 1")
    order = generator(rng).permutation(setup.size)
    now = Now(a=order[0], b=order[1], fresh=setup.size - 2)
    return WinnerStays(np.zeros(setup.size, np.int64), order[2:], float(beta), weak, now)


@inlined
def select(state: WinnerStays, t: int, rng: Rng) -> tuple[int, int, int]:
    now, waiting = state.now, state.waiting
    if state.scores[now.b] == -now.phase:
        if now.fresh > 0:
            place = below(rng, now.fresh)
            now.fresh -= 1
            challenger = waiting[place]
            waiting[place] = waiting[now.fresh]
            waiting[now.fresh], now.b = now.b, challenger
        else:
            now.phase, now.fresh = now.phase + 1, len(waiting)
            if not state.weak:
                return now.a, now.a, int(min(state.beta ** float(now.phase - 1), float(FOREVER)))
    return now.a, now.b, 1


@inlined
def observe(state: WinnerStays, t: int, a: int, b: int, share: float) -> None:
    change = 2 * int(share) - 1
    state.scores[a] += change
    state.scores[b] -= change
    if state.scores[b] > state.scores[a]:
        state.now.a, state.now.b = b, a


def recommend(state: WinnerStays) -> int:
    return int(state.now.a)


POLICIES = (
    Policy(
        "winner-stays",
        "Chen and Frazier, ICML 2017",
        "a Condorcet winner",
        start,
        select,
        observe,
        {
            "beta": "how fast the stretches of self-duels grow; the bound needs β < p/(1 − p) for each win p",
            "weak": "WS-W, for weak regret, which never plays an option against itself",
        },
        recommend,
    ),
)
