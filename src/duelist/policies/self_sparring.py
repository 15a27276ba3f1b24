"""Independent Self-Sparring (Sui, Zhuang, Burdick and Yue, UAI 2017).

Each option has one Beta posterior, over all its duels. Thompson sampling picks each side separately. The
winner gains η successes and the loser η failures; in a self-duel one option gains both.
"""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Variables
from duelist.chance import Rng, generator
from duelist.compiling import inlined
from duelist.policies.parts import best_draw as draws
from duelist.policies.parts.sum_tree import total
from duelist.policies.protocol import Policy, Setup, require

_NEVER = 4.5
"""A Beta draw falls this over √(a + b) below its mean with chance under exp(−2 · 4.5²), which is finer than a
uniform draw can resolve (Marchal and Arbel, Electron. Commun. Probab. 2017)."""
_SETTLED_HAZARD = 0.25


class Now(Variables):
    """`review` is the round in which to move the bar; `alone` the option of the last duel, if a self-duel."""

    review: int = 0
    slot: int = 0
    alone: int = -1


class SelfSparring(NamedTuple):
    eta: float
    betas: draws.Betas
    recent: Floats
    """The latest winning draws, in a ring."""
    now: Now


def start(setup: Setup, rng: Rng, *, eta: float = 1.0) -> SelfSparring:
    require(0 < eta <= 1000, "eta", eta, "above 0 and at most 1000")
    betas = draws.new_betas(setup.size, generator(rng).exponential())
    return SelfSparring(float(eta), betas, np.zeros(setup.size + 8), Now())


@inlined
def select(state: SelfSparring, t: int, rng: Rng) -> tuple[int, int, int]:
    betas, now = state.betas, state.now
    if t >= now.review:
        _move_bar(state)
        now.review = t + 2 * len(state.recent) + t // 32
    a = b = -1
    for _ in range(2):
        a, b = b, draws.best_draw(betas, rng)
    state.recent[now.slot] = betas.now.best
    now.slot = now.slot + 1 if now.slot + 1 < len(state.recent) else 0
    now.alone, rounds = a if a == b else -1, 1
    if a == b:
        if betas.now.near == 1 and betas.is_near[a] and _floor(betas, a, _NEVER) > betas.now.bar:
            rounds += draws.pass_quiet_rounds(betas, 2, now.review - t - 1)
        draws.add_to_shapes(betas, a, rounds * state.eta, rounds * state.eta)
    return a, b, rounds


@inlined
def _floor(betas: draws.Betas, option: int, margin: float) -> float:
    """A level below the option's mean, now and after any self-duels, which only pull the mean toward ½."""
    weight = betas.shapes[option, draws.A] + betas.shapes[option, draws.B]
    return min(betas.shapes[option, draws.A] / weight, 0.5) - margin / math.sqrt(weight)


@inlined
def _move_bar(state: SelfSparring) -> None:
    """Below any draw of a settled leader, if the others stay far, so that its self-duels need no draws."""
    betas = state.betas
    floor = _floor(betas, state.now.alone, 1.1 * _NEVER) if state.now.alone >= 0 else 0.0
    if floor > 0:
        draws.set_bar(betas, floor)
        if betas.now.near == 1 and total(betas.hazards) < _SETTLED_HAZARD:
            return
    draws.set_bar(betas, min(state.recent))


@inlined
def observe(state: SelfSparring, t: int, a: int, b: int, share: float) -> None:
    won, lost = state.eta * share, state.eta * (1 - share)
    draws.add_to_shapes(state.betas, a, won, lost)
    draws.add_to_shapes(state.betas, b, lost, won)


POLICIES = (
    Policy(
        "self-sparring",
        "Sui, Zhuang, Burdick and Yue, UAI 2017",
        "approximately linear utilities",
        start,
        select,
        observe,
        {"eta": "how much one duel adds to each side's posterior"},
        any_order=True,
    ),
)
