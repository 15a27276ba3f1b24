"""When a study that works toward a likely answer should next ask the model."""

# The growth in duels between two checks is the chance's shortfall, kept within these bounds.
_LEAST_GROWTH, _MOST_GROWTH = 0.03, 0.3


def next_check(duels: int, chance: float, confidence: float) -> int:
    """How many duels to have before the next check, after one that found this chance."""
    growth = min(max(confidence - chance, _LEAST_GROWTH), _MOST_GROWTH)
    return int(duels * (1 + growth)) + 1
