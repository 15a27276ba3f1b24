"""The linear algebra of strengths: a weighted Laplacian of the played pairs, plus the prior's precision."""

from typing import Any, NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints

DENSE_LIMIT = 400
"""Past this many options nothing of size K×K is built."""

_LEAST_DRAWS, _MOST_DRAWS = 2, 48
# Drawing stops when nearly every variance is known to within this part of itself.
_SAMPLING_ERROR = 0.06


class Solution(NamedTuple):
    strengths: Floats
    variances: Floats
    gap_variances: Floats
    """Of the difference in strength within each pair."""


class Graph(NamedTuple):
    """Each pair of options appears at most once."""

    size: int
    first: Ints
    second: Ints

    def gaps(self, strengths: Floats) -> Floats:
        return strengths.take(self.first) - strengths.take(self.second)

    def net(self, flows: Floats) -> Any:
        """What each option gains from a flow along each pair, from its second option to its first."""
        return np.bincount(self.first, flows, self.size) - np.bincount(self.second, flows, self.size)

    def degrees(self, weights: Floats) -> Any:
        return np.bincount(self.first, weights, self.size) + np.bincount(self.second, weights, self.size)

    def table(self, above: Floats, below: Floats) -> Floats:
        """A K×K table with one value at (first, second) and another at (second, first)."""
        table = np.zeros((self.size, self.size))
        table[self.first, self.second], table[self.second, self.first] = above, below
        return table

    def solve(self, weights: Floats, flows: Floats, prior: float, start: Floats) -> Solution:
        """The posterior of strengths when each gap was measured as flow / weight, with precision weight.

        Past `DENSE_LIMIT` the variances are rough ones, from each option's own pairs and rivals.
        """
        diagonal = self.degrees(weights) + prior
        if self.size <= DENSE_LIMIT:
            covariance = np.linalg.inv(np.diag(diagonal) - self.table(weights, weights))
            variances = covariance.diagonal()
            apart = variances[self.first] + variances[self.second] - 2 * covariance[self.first, self.second]
            return Solution(covariance @ self.net(flows), variances, apart)
        strengths = self._iterate(weights, diagonal, self.net(flows), start, 0.02)
        # A rival whose own strength is unsure tells less.
        squares, unsure = weights**2, 1 / diagonal
        lost = np.bincount(self.first, squares * unsure.take(self.second), self.size)
        lost += np.bincount(self.second, squares * unsure.take(self.first), self.size)
        variances = (1 / np.maximum(diagonal - lost, prior)).astype(weights.dtype)
        apart = variances.take(self.first) + variances.take(self.second)
        # The pair's own results tie its two strengths together.
        return Solution(strengths, variances, apart / (1 + weights * apart))

    def sampled_variances(self, weights: Floats, prior: float, anchor: Floats) -> Any:
        """The variance of each strength less the average under the weights `anchor`, for a large graph.

        Sidén, Lindgren, Bolin and Villani (JCGS 2018): the variance given all other strengths is exact, and
        only the rest, which is usually small, comes from draws.
        """
        normal, spread = np.random.default_rng(0).standard_normal, np.sqrt(weights)
        diagonal, squares = self.degrees(weights) + prior, np.zeros(self.size)
        for draws in range(1, _MOST_DRAWS + 1):
            noise = self.net(spread * normal(len(spread), np.float32)) + normal(self.size) * np.sqrt(prior)
            drawn = self._iterate(weights, diagonal, noise, noise / diagonal, 0.01)
            squares += (drawn - anchor @ drawn - noise / diagonal) ** 2
            variances = 1 / diagonal + squares / draws
            drawn_part = np.quantile(squares / draws / variances, 0.9)
            if draws >= _LEAST_DRAWS and drawn_part * np.sqrt(2 / draws) < _SAMPLING_ERROR:
                break
        return variances

    def _iterate(self, weights: Floats, diagonal: Floats, right: Floats, start: Floats, cut: float) -> Any:
        """Conjugate gradients, until the residual at `start` has shrunk to the part `cut` of itself."""
        from scipy.sparse import coo_array
        from scipy.sparse.linalg import LinearOperator, cg

        shape = self.size, self.size
        links = coo_array((weights.astype(float), (self.first, self.second)), shape)
        reverse, scale = links.T, diagonal**-0.5

        def times(strengths: Floats) -> Any:
            return diagonal * strengths - links @ strengths - reverse @ strengths

        # Scaling to a unit diagonal makes an option with few duels count as much as one with many.
        scaled = LinearOperator(shape, lambda vector: scale * times(scale * vector), dtype=float)
        step, _ = cg(scaled, scale * (right - times(start)), rtol=cut)
        return start + scale * step
