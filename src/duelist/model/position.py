"""How much it helps an option to be shown first."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats
from duelist.evidence.tallies import Tallies, split_share


class PositionBias(NamedTuple):
    advantage: float
    """What being shown first adds to an option's share of the wins: 0.1 turns an even pair into 60–40."""
    low: float
    high: float
    comparisons: int
    """How many comparisons it rests on: those of pairs that were shown in both orders."""

    @property
    def significant(self) -> bool:
        return not self.low <= 0 <= self.high


def position_bias(tallies: Tallies, confidence: float) -> PositionBias | None:
    """Compare each pair's results in one order with the same pair's in the other (Mantel–Haenszel).

    The options' strengths cancel within a pair, so it does not matter which tend to be shown first. None when
    the order was not recorded, or no pair was shown in both.
    """
    if tallies.order == "unknown":
        return None
    pairs, _, pair = tallies.pairing
    wins, ties, losses = (tallies.count * part for part in split_share(tallies.share))
    slot = 2 * pair + (tallies.first > tallies.second)

    def by_order(counts: Floats) -> Floats:
        return np.bincount(slot, counts, 2 * len(pairs)).reshape(-1, 2).astype(float)

    played = by_order(wins + ties + losses)
    both = (played > 0).all(axis=1)
    if not both.any():
        return None
    played = played[both]
    lead, decided = (
        by_order(wins - losses)[both],
        by_order(wins + losses)[both],
    )
    total = played.sum(axis=1)
    weight = played.prod(axis=1) / total
    advantage = float(np.average((lead / played).mean(axis=1) / 2, weights=weight))

    # The variance of one outcome if order did not matter. An added win and loss keep it above zero.
    variance = (decided.sum(axis=1) - (lead[:, 0] - lead[:, 1]) ** 2 / total + 2) / (4 * (total + 1))
    error = float(np.sqrt(weight @ variance) / (2 * weight.sum()))
    margin = NormalDist().inv_cdf((1 + confidence) / 2) * error
    return PositionBias(
        advantage, max(advantage - margin, -0.5), min(advantage + margin, 0.5), round(total.sum())
    )
