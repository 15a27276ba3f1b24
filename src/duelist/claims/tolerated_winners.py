"""Which options or tiers a certificate may rightly name, in a known matrix."""

from collections.abc import Iterable

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.claims.registry import claim_named, order_claim
from duelist.evidence.thresholds import Thresholds

# 0.55 − 0.5 exceeds 0.05 in floating point.
_ROUNDING = 1e-12


def tolerated(chances: Floats, thresholds: Thresholds, options: Iterable[int]) -> list[int]:
    if not (options := list(options)):
        return []
    return claim_named(thresholds.target).tolerated(chances, _loosened(chances, thresholds), options)


def tolerated_tiers(chances: Floats, thresholds: Thresholds, tiers: Ints) -> bool:
    """Whether they are the ranking or the top k under some reading of the pairs within tolerance."""
    loose = _loosened(chances, thresholds)
    if (loose[tiers[:, None] < tiers] < 0.5).any():
        return False
    return order_claim(thresholds).tolerated(loose, tiers, thresholds.top or 0)


def _loosened(chances: Floats, thresholds: Thresholds) -> Floats:
    return np.where(np.abs(chances - 0.5) <= thresholds.tolerance + _ROUNDING, 0.5, chances)
