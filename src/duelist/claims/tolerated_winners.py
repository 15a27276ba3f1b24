"""Which options a certificate may rightly name, in a known matrix."""

from collections.abc import Iterable

import numpy as np

from duelist.arrays import Floats
from duelist.claims.registry import claim_named
from duelist.evidence.thresholds import Thresholds

# 0.55 − 0.5 exceeds 0.05 in floating point.
_ROUNDING = 1e-12


def tolerated(chances: Floats, thresholds: Thresholds, options: Iterable[int]) -> list[int]:
    if not (options := list(options)):
        return []
    loose = np.where(np.abs(chances - 0.5) <= thresholds.tolerance + _ROUNDING, 0.5, chances)
    return claim_named(thresholds.target).tolerated(chances, loose, options)
