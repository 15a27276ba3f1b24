"""When a study that works toward a likely answer should next ask the model."""

import math

from duelist.evidence.thresholds import Thresholds

# The growth in duels between two checks is the chance's shortfall, kept within these bounds.
_LEAST_GROWTH, _MOST_GROWTH = 0.03, 0.3


def first_check(size: int, thresholds: Thresholds) -> int:
    """Fewer duels than this cannot settle the question, even if the better option always wins."""
    return int(size * math.log2(size)) if thresholds.target == "ranking" else size


def next_check(duels: int, chance: float, confidence: float) -> int:
    """How many duels to have before the next check, after one that found this chance."""
    growth = min(max(confidence - chance, _LEAST_GROWTH), _MOST_GROWTH)
    return int(duels * (1 + growth)) + 1
