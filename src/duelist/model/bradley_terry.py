"""Bradley and Terry (Biometrika 1952): i beats j with chance 1 / (1 + exp(s_j − s_i)); a tie is half a win.

A normal prior on each strength s keeps an unbeaten option's finite, and centres the strengths on zero.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from duelist.arrays import Floats, Ints

PRIOR_SPREAD = 2.0
DENSE_LIMIT = 1000
"""Past this many options nothing of size K×K is built, and standard errors are estimated from draws."""

_PRIOR = PRIOR_SPREAD**-2
_LEAST_DRAWS, _MOST_DRAWS = 4, 48
_SAMPLING_ERROR = 0.03
"""The relative standard error in a variance at which drawing stops."""


def fit(size: int, first: Ints, second: Ints, won: Floats, lost: Floats) -> tuple[Floats, Floats]:
    """The likeliest strengths, by Newton's method, and the standard error of each one less their mean.

    Each pair appears once, and comparisons link all the options.
    """
    played = won + lost

    def cost(strengths: Floats) -> float:
        gap = strengths[first] - strengths[second]
        surprise = np.maximum(-gap, 0) + np.log1p(np.exp(-np.abs(gap)))
        return float((played * surprise + lost * gap).sum() + _PRIOR * np.square(strengths).sum() / 2)

    strengths = np.zeros(size)
    before = cost(strengths)
    while True:
        chance = (1 + np.tanh((strengths[first] - strengths[second]) / 2)) / 2
        curvature = _Curvature(size, first, second, played * chance * (1 - chance))
        step = curvature.solve(curvature.net(won * (1 - chance) - lost * chance) - _PRIOR * strengths)
        while np.abs(step).max() > 1e-6 and (after := cost(strengths + step)) >= before:
            step /= 2
        strengths += step
        if not np.abs(step).max() > 1e-6:
            return strengths, np.sqrt(curvature.variances())
        before = after


@dataclass(frozen=True, eq=False)
class _Curvature:
    """The cost's second derivatives: the Laplacian of the weighted pairs, plus the prior's."""

    size: int
    first: Ints
    second: Ints
    weight: Floats

    def net(self, flow: Floats) -> Any:
        """What each option gains from a flow along each pair, from its second option to its first."""
        return np.bincount(self.first, flow, self.size) - np.bincount(self.second, flow, self.size)

    @cached_property
    def diagonal(self) -> Any:
        return _PRIOR + sum(np.bincount(side, self.weight, self.size) for side in (self.first, self.second))

    def dense(self) -> Any:
        matrix = np.diag(self.diagonal)
        matrix[self.first, self.second] = matrix[self.second, self.first] = -self.weight
        return matrix

    def solve(self, right: Floats) -> Any:
        solution = self._iterate(right) if self.size > DENSE_LIMIT else np.linalg.solve(self.dense(), right)
        return solution - solution.mean()

    def variances(self) -> Any:
        if self.size > DENSE_LIMIT:
            return self._sampled_variances()
        # Lifting the constant direction leaves the centred covariance alone, and spares a cancellation.
        lift = self.diagonal.mean()
        return np.linalg.inv(self.dense() + lift / self.size).diagonal() - 1 / (self.size * (_PRIOR + lift))

    @cached_property
    def _sparse(self) -> Any:
        from scipy.sparse import coo_array, diags_array

        pairs = coo_array((self.weight, (self.first, self.second)), (self.size, self.size)).tocsr()
        return diags_array(self.diagonal) - pairs - pairs.T, diags_array(1 / self.diagonal)

    def _iterate(self, right: Floats) -> Any:
        """A rough solution still leads downhill, which is all that Newton's method needs of it."""
        from scipy.sparse.linalg import cg

        return cg(self._sparse[0], right, rtol=1e-3, M=self._sparse[1])[0]

    def _sampled_variances(self) -> Any:
        """Each strength's variance given the others, which is exact, plus that of its mean given the others.

        Sidén, Lindgren, Bolin and Villani (JCGS 2018). Only the second, usually small, part comes from draws.
        """
        normal, spread = np.random.default_rng(0).standard_normal, np.sqrt(self.weight)
        squares = np.zeros(self.size)
        for draws in range(1, _MOST_DRAWS + 1):
            noise = self.net(spread * normal(len(spread))) + normal(self.size) / PRIOR_SPREAD
            noise -= noise.mean()
            squares += (self.solve(noise) - noise / self.diagonal) ** 2
            variances = 1 / self.diagonal + squares / draws
            drawn_share = np.quantile(squares / draws / variances, 0.999)
            if draws >= _LEAST_DRAWS and drawn_share * np.sqrt(2 / draws) < _SAMPLING_ERROR:
                break
        return variances
