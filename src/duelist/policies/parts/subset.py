"""A subset of 0, …, size − 1 that is changed, and drawn from, in constant time."""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Ints, Variables
from duelist.chance import Rng, below
from duelist.compiling import inlined


class Now(Variables):
    total: int


class Subset(NamedTuple):
    items: Ints
    """Begins with the `now.total` members."""
    place: Ints
    """Where each member is in `items`, and −1 for the rest."""
    now: Now


def new_subset(size: int, full: bool) -> Subset:
    items = np.arange(size, dtype=np.int32)
    return Subset(items, items.copy() if full else np.full_like(items, -1), Now(total=size * full))


@inlined
def include(subset: Subset, item: int, member: bool) -> None:
    """Put the item in or take it out, unless it already is."""
    place, total = subset.place[item], subset.now.total
    if member and place < 0:
        subset.items[total], subset.place[item] = item, total
        subset.now.total = total + 1
    elif not member and place >= 0:
        last = subset.items[total - 1]
        subset.items[place], subset.place[last] = last, place
        subset.place[item] = -1
        subset.now.total = total - 1


@inlined
def draw(subset: Subset, rng: Rng) -> int:
    return int(subset.items[below(rng, subset.now.total)])
