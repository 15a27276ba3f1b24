"""An order that respects the likely head-to-head wins, and the cycles that those wins form."""

from heapq import heappop, heappush
from typing import Any, NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.model.chances import doubts
from duelist.model.places import upsets
from duelist.model.posterior import Posterior

# SciPy would read a weight of zero as no edge.
_LEAST_WEIGHT = 1e-9


class Tiered(NamedTuple):
    order: Ints
    """Best first."""
    tiers: Ints
    """Each option's, from 0. Only the options of a likely cycle share one."""
    links: Ints
    """Rows of (winner, loser): wins that lead from each option of a shared tier to every other."""


def tiered(posterior: Posterior, order: Ints, tolerance: float, confidence: float) -> Tiered:
    """The model's `order`, changed only as far as the likely wins require."""
    size, place = len(order), np.argsort(order)
    if not len(upsets(posterior, order, 0.0, confidence)):
        return Tiered(order, place, np.empty((0, 2), int))
    # SciPy is slow to import, and most logs never come this far.
    from scipy.sparse.csgraph import connected_components

    winners, losers, risks = _likely_wins(posterior, confidence)
    _, labels = connected_components(_graph(size, winners, losers, risks), connection="strong")
    # Each component is known by its first place in the model's order.
    labels = np.unique(labels[order], return_index=True)[1][labels]
    across = labels[winners] != labels[losers]
    turns = _topological_places(size, labels[winners[across]], labels[losers[across]])
    order = order[np.argsort(turns[labels[order]], kind="stable")]

    # A cycle that the order breaks within tolerance needs no shared tier.
    is_shared = np.isin(labels, labels[upsets(posterior, order, tolerance, confidence)[:, 0]])
    continues = is_shared[order] & (np.diff(labels[order], prepend=-1) == 0)
    inside = ~across & is_shared[winners]
    roots = order[is_shared[order] & ~continues]
    links = _surest_links(_graph(size, winners[inside], losers[inside], risks[inside]), roots)
    return Tiered(order, (~continues).cumsum()[np.argsort(order)] - 1, links)


def _likely_wins(posterior: Posterior, confidence: float) -> tuple[Ints, Ints, Floats]:
    """The winner, the loser and the risk of each pair whose record and model agree on who wins."""
    _, first, second = posterior.fit.graph
    winners, losers = np.where(posterior.fit.pulls > 0, [first, second], [second, first])
    risks = doubts(posterior, winners, losers, 0.0)
    likely = risks <= 1 - confidence
    return winners[likely], losers[likely], risks[likely]


def _graph(size: int, winners: Ints, losers: Ints, risks: Floats) -> Any:
    from scipy.sparse import csr_matrix

    return csr_matrix((risks + _LEAST_WEIGHT, (winners, losers)), (size, size))


def _topological_places(size: int, earlier: Ints, later: Ints) -> Ints:
    """Each node's place when the lowest that waits for no other always comes next (Kahn's algorithm)."""
    graph = _graph(size, earlier, later, np.ones(len(later)))
    starts, followers = graph.indptr.tolist(), graph.indices
    waiting = np.bincount(followers, minlength=size).tolist()
    ready, order = [node for node in range(size) if not waiting[node]], []
    while ready:
        order.append(node := heappop(ready))
        for follower in followers[starts[node] : starts[node + 1]].tolist():
            waiting[follower] -= 1
            if not waiting[follower]:
                heappush(ready, follower)
    return np.argsort(order)


def _surest_links(graph: Any, roots: Ints) -> Ints:
    """The wins on the least risky paths from the root of each component, and back to it."""
    from scipy.sparse.csgraph import dijkstra

    if not len(roots):
        return np.empty((0, 2), int)
    before, after = (
        dijkstra(each, indices=roots, min_only=True, return_predecessors=True)[1] for each in (graph, graph.T)
    )
    reached = np.flatnonzero(before >= 0)
    links = np.hstack([[before[reached], reached], [reached, after[reached]]])
    return np.unique(links.T, axis=0)
