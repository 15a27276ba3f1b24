"""ECW-RMED's plan: the cheapest evidence that would prove an empirical Copeland winner w.

For each rival v it asks a whole proof of w's win over v, if there is one, and one part in h − k of a proof
for each of the h cheapest of v's other losses. Each (w, v) is worked out again only once a duel may have
changed it.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from duelist.arrays import Ints, Variables
from duelist.compiling import compiled, inlined
from duelist.policies.ecw_rmed.empirical import Empirical, resort

_CLEARLY = 1 + 1e-9


class Piece(Variables):
    """The h losses cost `total`, and none costs over `dearest`. No other loss costs under `next`."""

    fresh: bool = False
    h: int = 0
    parts: int = 0
    total: float = 0.0
    dearest: float = 0.0
    next: float = 0.0


class Now(Variables):
    changed: int = 0


class Plans(NamedTuple):
    pieces: NDArray[Any]
    orders: Ints
    """Each option's losses, as last sorted by cost."""
    changed: Ints
    """The first `now.changed` are the rivals whose pieces the last duel may have changed."""
    now: Now


def new_plans(size: int) -> Plans:
    orders = np.tile(np.arange(size, dtype=np.int32), (size, 1))
    return Plans(
        np.zeros((size, size), np.asarray(Piece()).dtype), orders, np.zeros(2 * size, np.int64), Now()
    )


@inlined
def cost(table: Empirical, v: int, other: int, added_losses: int) -> float:
    """A pair's Copeland regret per unit of evidence."""
    excess = table.losses[v] + table.losses[other] + added_losses - 2 * table.now.fewest
    return float(excess / (2 * (len(table.losses) - 1) * table.divergence[v, other]))


@inlined
def piece_for(plans: Plans, table: Empirical, w: int, v: int) -> Piece:
    piece = plans.pieces[w, v]
    if not piece.fresh:
        piece.fresh, piece.h, piece.parts, piece.total = True, 0, 1, 0.0
        k = table.now.fewest - 1 - int(table.signs[w, v] > 0)
        if v != w and k >= 0:
            spread(plans.orders[v], table, w, v, k, piece)
    return piece


@compiled
def spread(order: Ints, table: Empirical, w: int, v: int, k: int, piece: Piece) -> None:
    """Choose the h > k that minimises the cost of v's h cheapest losses, over h − k."""
    keys = table.keys
    for other in range(len(keys)):
        keys[other] = cost(table, v, other, 0) if table.signs[v, other] < 0 else math.inf
    for other in resort(order, keys):
        if other != w:
            # The ratio falls for as long as the next cost is under it by more than rounding.
            if piece.h > k and keys[other] * (piece.h - k) >= piece.total * (1 - 1e-12):
                piece.parts, piece.next = piece.h - k, keys[other]
                return
            piece.h, piece.total, piece.dearest = piece.h + 1, piece.total + keys[other], keys[other]


@inlined
def plan_cost(plans: Plans, table: Empirical, w: int) -> float:
    total = 0.0
    for v in range(len(table.losses)):
        piece = piece_for(plans, table, w, v)
        total += piece.total / piece.parts + (cost(table, w, v, 0) if table.signs[w, v] > 0 else 0.0)
    return total


@inlined
def cheapest_winner(plans: Plans, table: Empirical) -> int:
    cheapest, least = table.winners[0], math.inf
    if table.now.winners > 1:
        for w in table.winners[: table.now.winners]:
            total = plan_cost(plans, table, w)
            if total * _CLEARLY < least:
                cheapest, least = w, total
    return int(cheapest)


@inlined
def forget_rival(plans: Plans, table: Empirical, v: int) -> None:
    for w in table.winners[: table.now.winners]:
        plans.pieces[w, v].fresh = False
    plans.changed[plans.now.changed] = v
    plans.now.changed += 1


@compiled
def reprice(plans: Plans, table: Empirical, option: int, added_losses: int) -> None:
    """Follow a change in the losses of an option that was not a winner and is not now.

    Every win of the option changes cost, but a piece stands while the same losses are clearly its cheapest.
    """
    for v in range(len(table.losses)):
        if table.signs[option, v] <= 0:
            continue
        old, new = cost(table, option, v, -added_losses), cost(table, option, v, 0)
        stands = True
        for w in table.winners[: table.now.winners]:
            piece = plans.pieces[w, v]
            if piece.fresh and piece.h > 0:
                if old <= piece.dearest:
                    piece.total, piece.dearest = piece.total + (new - old), max(piece.dearest, new)
                else:
                    piece.next = min(piece.next, new)
                ratio = piece.total / piece.parts
                stands &= max(ratio, piece.dearest) * _CLEARLY < piece.next
                stands &= piece.parts == 1 or piece.dearest * _CLEARLY < ratio
        if not stands:
            forget_rival(plans, table, v)
