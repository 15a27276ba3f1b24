"""The Tsallis-INF learner (Zimmert and Seldin, JMLR 2021), at a cost that hardly grows with K.

With losses G it draws option i with chance (scale / (G_i − x))², where x < min G makes these sum to 1. Since
x moves slowly, Σ (G_i − x)⁻² is kept as a power series about an *anchor* just above it, with enough terms
for full precision. The terms at the anchor also bound the chances, for drawing by rejection.
"""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Variables
from duelist.chance import Rng, uniform
from duelist.compiling import compiled, inlined
from duelist.policies.parts import sum_tree

_TERMS = 11
_REACH = 1 / 32
"""How far below the anchor the series serves, as a share of the distance from there to the least loss."""
_LAST_STEP = 1e-6
"""Newton's method squares its error, so a relative step this small leaves none that matters."""


class Now(Variables):
    x: float = 0.0
    scale: float = 0.0
    anchor: float = 0.0
    reach: float = -1.0


class Tsallis(NamedTuple):
    losses: Floats
    bounds: Floats
    """A sum tree of (G_i − anchor)⁻²."""
    series: Floats
    """Entry k is (k + 1) Σ (G_i − anchor)^−(k + 2)."""
    now: Now


def new_tsallis(size: int) -> Tsallis:
    return Tsallis(np.zeros(size), sum_tree.new_tree(size), np.zeros(_TERMS), Now())


@inlined
def normalise(learner: Tsallis, scale: float) -> None:
    """Find x, by Newton's method on (Σ (G_i − x)⁻²)^−½ = scale, which is nearly linear."""
    now = learner.now
    now.scale, step = scale, math.inf
    while True:
        if not 0 <= now.anchor - now.x <= now.reach:
            _move_anchor(learner)
        if abs(step) < _LAST_STEP * scale:
            return
        offset, value, slope = now.x - now.anchor, 0.0, 0.0
        for term in range(_TERMS - 1, -1, -1):
            slope = slope * offset + value
            value = value * offset + learner.series[term]
        step = 2 * value / slope * (1 - scale * math.sqrt(value))
        now.x += step


@compiled
def _move_anchor(learner: Tsallis) -> None:
    now, least = learner.now, min(learner.losses)
    now.x = min(now.x, least - now.scale)
    # x mostly rises, so it starts near the bottom of the range.
    now.anchor = now.x + 0.8 * _REACH * (least - now.x)
    now.reach = _REACH * (least - now.anchor)
    learner.series.fill(0)
    for option, loss in enumerate(learner.losses):
        sum_tree.put_weight(learner.bounds, option, _add_terms(learner, loss, 1.0))
    sum_tree.add_up(learner.bounds)


@inlined
def _add_terms(learner: Tsallis, loss: float, sign: float) -> float:
    """Add one option's part of the series, or take it away, and return its first term."""
    inverse = 1 / (loss - learner.now.anchor)
    power = sign * inverse
    for term in range(_TERMS):
        power *= inverse
        learner.series[term] += (term + 1) * power
    return inverse * inverse


@inlined
def sample(learner: Tsallis, rng: Rng) -> int:
    while True:
        option = sum_tree.draw(learner.bounds, rng)
        if _accepts(learner, option, rng):
            return option


@inlined
def _accepts(learner: Tsallis, option: int, rng: Rng) -> bool:
    loss = learner.losses[option]
    return uniform(rng) * (loss - learner.now.x) ** 2 <= (loss - learner.now.anchor) ** 2


@inlined
def straying(learner: Tsallis, favourite: int) -> float:
    """A close upper bound on the chance of any other option."""
    return (
        sum_tree.total(learner.bounds) - sum_tree.weight_of(learner.bounds, favourite)
    ) * learner.now.scale**2


@compiled
def stray(learner: Tsallis, favourite: int, ceiling: float, rng: Rng) -> int:
    """A draw, given that it falls in a share `ceiling` of draws outside which it is always the favourite."""
    if uniform(rng) * ceiling >= straying(learner, favourite):
        return favourite
    option = sum_tree.draw_except(learner.bounds, rng, favourite)
    return option if _accepts(learner, option, rng) else favourite


@inlined
def add_loss(learner: Tsallis, option: int, loss: float) -> None:
    """Add a loss, divided by the chance with which the option was drawn."""
    before = learner.losses[option]
    learner.losses[option] += loss * ((before - learner.now.x) / learner.now.scale) ** 2
    _add_terms(learner, before, -1.0)
    sum_tree.set_weight(learner.bounds, option, _add_terms(learner, learner.losses[option], 1.0))
