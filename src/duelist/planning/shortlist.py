"""The options whose wins are worth costing: all of them, or among very many, the strongest."""

from duelist.arrays import Floats, Ints
from duelist.compiling import compiled

_PAIRS_ALWAYS_COSTED, _COSTED_PER_ROW, _LEAST_LISTED = 2**20, 4, 16
_HALVINGS, _STRONGEST = 24, 64.0


def shortlist_length(size: int, rows: int) -> int:
    """It grows with the rows in the table of pairs, so that a plan's time and memory follow them."""
    return min(size, max(max(_PAIRS_ALWAYS_COSTED, _COSTED_PER_ROW * rows) // size, _LEAST_LISTED))


@compiled
def shortlist(strength: Floats, leader: int, listed: int, order: Ints) -> int:
    """Rearrange `order` to start with the leader and about the strongest. Returns the leader's place."""
    if listed == len(order):
        return leader
    weak, strong = -_STRONGEST, _STRONGEST
    for _ in range(_HALVINGS):
        middle, above = (weak + strong) / 2, 0
        for each in strength:
            above += int(each > middle)
        weak, strong = (middle, strong) if above >= listed else (weak, middle)
    order[0], filled = leader, 1
    for tier in range(3):
        for option, each in enumerate(strength):
            if option != leader and int(each <= strong) + int(each <= weak) == tier:
                order[filled] = option
                filled += 1
    return 0
