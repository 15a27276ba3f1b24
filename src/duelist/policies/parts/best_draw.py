"""The option with the highest draw from its own Beta law, found without drawing for every option.

Most options seldom clear a *bar* set just under the recent best draws. Past the bar such a *far* option's
density lies under an exponential tangent of small area, so it is enough to propose a draw with that chance
and thin it. The rest are *near*, and always drawn. Where the bar stands affects only the speed.
"""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Flags, Floats, Ints, Variables
from duelist.chance import Rng
from duelist.compiling import compiled, inlined
from duelist.policies.parts.sum_tree import item_at, new_tree, set_weight, total
from duelist.policies.parts.variates import beta, exponential

A, B = range(2)
_LARGEST_AREA = 0.4


class Now(Variables):
    """`wait` is the distance to the next such point; `best` is the last winning draw."""

    near: int
    wait: float
    best: float = 0.0
    bar: float = 0.0
    log_bar: float = 0.0
    log_rest: float = 0.0


class Betas(NamedTuple):
    shapes: Floats
    """Each option's two shapes, in columns A and B."""
    is_near: Flags
    near: Ints
    """The first `now.near` entries are the near options."""
    hazards: Floats
    """A sum tree of −ln(1 − area). A proposal is a point of a Poisson process laid along it, draw by draw."""
    now: Now


def new_betas(size: int, wait: float) -> Betas:
    now = Now(near=size, wait=wait)
    return Betas(np.ones((size, 2)), np.ones(size, np.bool_), np.arange(size), new_tree(size), now)


@compiled
def set_bar(betas: Betas, bar: float) -> None:
    now = betas.now
    now.bar, now.log_bar, now.log_rest, now.near = bar, np.log(bar), np.log1p(-bar), 0
    for option in range(len(betas.near)):
        betas.is_near[option] = False
        _classify(betas, option)


@inlined
def add_to_shapes(betas: Betas, option: int, to_a: float, to_b: float) -> None:
    betas.shapes[option, A] += to_a
    betas.shapes[option, B] += to_b
    if not betas.is_near[option]:
        _classify(betas, option)


@compiled
def _classify(betas: Betas, option: int) -> None:
    now, a, b = betas.now, betas.shapes[option, A], betas.shapes[option, B]
    decay, area = _decay(a, b, now.bar), math.inf
    if decay > 0:
        log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
        area = math.exp((a - 1) * now.log_bar + (b - 1) * now.log_rest - log_beta) / decay
    far = area < _LARGEST_AREA
    set_weight(betas.hazards, option, -math.log1p(-area) if far else 0.0)
    if not far:
        betas.is_near[option], betas.near[now.near] = True, option
        now.near += 1


@inlined
def _decay(a: float, b: float, bar: float) -> float:
    """How fast the logarithm of the density falls at the bar."""
    return (b - 1) / (1 - bar) - (a - 1) / bar


@inlined
def best_draw(betas: Betas, rng: Rng) -> int:
    now, shapes = betas.now, betas.shapes
    winner, best, proposed = -1, -1.0, -1
    for option in betas.near[: now.near]:
        drawn = beta(rng, shapes[option, A], shapes[option, B])
        if drawn > best:
            winner, best = option, drawn
    while now.wait < total(betas.hazards):
        option = item_at(betas.hazards, now.wait)
        now.wait += exponential(rng)
        if option != proposed:
            proposed = option
            drawn = _thinned(shapes[option, A], shapes[option, B], now.bar, best, rng)
            if drawn > best:
                winner, best = option, drawn
    now.wait -= total(betas.hazards)
    if best < now.bar:
        for option in range(len(shapes)):
            if not betas.is_near[option]:
                drawn = 1.0
                while drawn >= now.bar:
                    drawn = beta(rng, shapes[option, A], shapes[option, B])
                if drawn > best:
                    winner, best = option, drawn
    now.best = best
    return winner


@inlined
def _thinned(a: float, b: float, bar: float, best: float, rng: Rng) -> float:
    """A draw past the bar; or −1 if the proposal is refused, or could not be the best anyway."""
    fall = exponential(rng)
    drawn = bar + fall / _decay(a, b, bar)
    if not best < drawn < 1:
        return -1.0
    log_ratio = fall + (a - 1) * math.log(drawn / bar) + (b - 1) * math.log((1 - drawn) / (1 - bar))
    return drawn if exponential(rng) > -log_ratio else -1.0


@inlined
def pass_quiet_rounds(betas: Betas, draws_each: int, most: int) -> int:
    """Move past up to `most` rounds in which no far option is proposed, and return how many."""
    hazard = draws_each * total(betas.hazards)
    rounds = most if hazard * most <= betas.now.wait else int(betas.now.wait / hazard)
    betas.now.wait = max(betas.now.wait - rounds * hazard, 0.0)
    return rounds
