"""The empirical tournament that ECW-RMED works from."""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints, Variables
from duelist.compiling import compiled, inlined
from duelist.policies.parts.kl import kl

LEAST_DIVERGENCE = 1e-12


class Now(Variables):
    winners: int = 0
    fewest: int = 0
    second_fewest: int = 0
    drift: float = 0.0


class Empirical(NamedTuple):
    signs: Ints
    """+1 where the row leads and −1 where it trails. A tie goes to the lower index."""
    divergence: Floats
    """kl(p, ½)."""
    evidence: Floats
    """N·kl(p, ½)."""
    losses: Ints
    winners: Ints
    """As of `find_winners`, the first `now.winners` have the fewest losses."""
    keys: Floats
    """Room for `resort`."""
    now: Now


def new_empirical(size: int) -> Empirical:
    below = np.tri(size, dtype=np.int8)
    return Empirical(
        below.T.copy() - below,
        np.zeros((size, size)),
        np.zeros((size, size)),
        np.arange(size),
        np.zeros(size, np.int64),
        np.zeros(size),
        Now(),
    )


@inlined
def update(table: Empirical, a: int, b: int, won: float, lost: float) -> bool:
    """Take in a's wins and losses against b; true if the other one now leads the pair."""
    divergence = max(kl(min(won, lost) / (won + lost), 0.5), LEAST_DIVERGENCE)
    evidence = (won + lost) * divergence
    table.now.drift += abs(evidence - table.evidence[a, b])
    table.divergence[a, b] = table.divergence[b, a] = divergence
    table.evidence[a, b] = table.evidence[b, a] = evidence
    sign = 1 if won > lost or (won == lost and a < b) else -1
    if table.signs[a, b] == sign:
        return False
    table.signs[a, b], table.signs[b, a] = sign, -sign
    table.losses[a] -= sign
    table.losses[b] += sign
    return True


@compiled
def find_winners(table: Empirical) -> None:
    now, size = table.now, len(table.losses)
    now.winners, now.fewest, now.second_fewest = 0, size, size
    for losses in table.losses:
        now.second_fewest = min(now.second_fewest, max(now.fewest, losses))
        now.fewest = min(now.fewest, losses)
    for option in range(size):
        if table.losses[option] == now.fewest:
            table.winners[now.winners] = option
            now.winners += 1


@compiled
def resort(order: Ints, keys: Floats) -> Ints:
    """Insertion sort by key and then index, which is quick when the order was nearly right already."""
    for end in range(1, len(order)):
        item, place = order[end], end
        while place > 0:
            before = order[place - 1]
            if keys[before] < keys[item] or (keys[before] == keys[item] and before < item):
                break
            order[place] = before
            place -= 1
        order[place] = item
    return order
