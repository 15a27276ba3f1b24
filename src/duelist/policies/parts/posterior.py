"""Beta posteriors over the pairs: θ[i, j] ~ Beta(wins[i, j] + 1, wins[j, i] + 1).

Thompson policies mostly need only which side of ½ a draw falls on, so that chance is kept up to date.
"""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats
from duelist.compiling import compiled, inlined

_TRUSTED_FALL = 2.0**-12
"""Subtraction leaves a tail its old absolute error, so it is summed afresh once it has shrunk this much."""
_NEAR_UNDERFLOW = 1e-280


class Posterior(NamedTuple):
    shapes: Floats
    """Wins of row over column, plus 1."""
    above: Floats
    """Pr(θ[i, j] > ½). The smaller of an entry and its mirror has full relative accuracy."""
    density: Floats
    """A quarter of the density at ½, which is 2^−(a+b) / B(a, b); in the upper triangle."""
    peak: Floats
    """The largest that the smaller tail has been since it was last summed; in the upper triangle."""


def new_posterior(size: int) -> Posterior:
    return Posterior(*(np.full((size, size), value) for value in (1.0, 0.5, 0.25, 0.5)))


@inlined
def add_result(posterior: Posterior, first: int, second: int, share: float) -> None:
    """One step of the recurrence I(a + 1, b) = I(a, b) − density / a, where I is Pr(θ < ½)."""
    winner = second + int(share) * (first - second)
    loser, pair = first + second - winner, (min(first, second), max(first, second))
    a, b = posterior.shapes[winner, loser], posterior.shapes[loser, winner]
    step = posterior.density[pair] / a
    density = step * (a + b) / 2
    ahead = a >= b
    tail = min(posterior.above[winner, loser], posterior.above[loser, winner]) + (-step if ahead else step)
    peak = max(posterior.peak[pair], tail)
    if tail < peak * _TRUSTED_FALL or density < _NEAR_UNDERFLOW:
        tail, density = _summed_tail(max(a + 1, b), min(a + 1, b), density)
        peak = tail
    posterior.shapes[winner, loser] = a + 1
    posterior.density[pair], posterior.peak[pair] = density, peak
    posterior.above[winner, loser] = 1 - tail if ahead else tail
    posterior.above[loser, winner] = tail if ahead else 1 - tail


@compiled
def _summed_tail(more: float, fewer: float, density: float) -> tuple[float, float]:
    """Pr(Beta(more, fewer) < ½) as a binomial tail, and the density, restored if it was underflowing."""
    if density < _NEAR_UNDERFLOW:
        total = more + fewer
        density = math.exp(math.lgamma(total) - math.lgamma(more) - math.lgamma(fewer) - total * math.log(2))
    tail, term = 0.0, 2 * density / more
    while tail + term > tail:
        tail += term
        more, fewer = more + 1, fewer - 1
        term *= fewer / more
    return tail, density
