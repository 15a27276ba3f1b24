"""Whether an option is a winner under some reading of the pairs within tolerance."""

from collections.abc import Iterable

import numpy as np

from duelist.arrays import Floats
from duelist.evidence.thresholds import Thresholds
from duelist.tournament.solutions import winner_set
from duelist.tournament.targets import Target

# 0.55 − 0.5 exceeds 0.05 in floating point.
_ROUNDING = 1e-12


def tolerated(chances: Floats, thresholds: Thresholds, options: Iterable[int]) -> list[int]:
    """Those of `options` that a certificate may rightly name."""
    if not (options := list(options)):
        return []
    loose = np.where(np.abs(chances - 0.5) <= thresholds.tolerance + _ROUNDING, 0.5, chances)
    if thresholds.target is Target.CONDORCET:
        return [option for option in options if loose[option].min() >= 0.5]
    if thresholds.target is Target.COPELAND:
        return [option for option in options if _can_lead(loose, option)]
    # The other sets already hold whatever wins under some way of breaking ties.
    winners = winner_set(loose, thresholds.target)
    return [option for option in options if option in winners]


def _can_lead(loose: Floats, option: int) -> bool:
    """Give the option all its ties. Can the others be shared out so that no rival passes it?

    This is the baseball elimination problem: a maximum flow from the tied pairs to the rivals.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    size = len(loose)
    room = (loose[option] >= 0.5).sum() - 1 - (loose > 0.5).sum(axis=1)
    if room.min() < 0:
        return False
    ties = np.triu(loose == 0.5, 1)
    ties[option] = ties[:, option] = False
    # Each tie starts as a win for its row; a unit of flow along it hands that win to the column.
    excess = ties.sum(axis=1) - room
    source, sink = size, size + 1
    capacity = np.zeros((size + 2, size + 2), np.int32)
    capacity[:size, :size] = ties
    capacity[source, :size], capacity[:size, sink] = excess.clip(min=0), (-excess).clip(min=0)
    return bool(maximum_flow(csr_array(capacity), source, sink).flow_value == capacity[source].sum())
