"""Proving that options fall into tiers: each beats all in lower tiers, and only a cycle shares one."""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Flags, Floats, Ints
from duelist.evidence.proven import Proven
from duelist.evidence.witness import DIRECT, OUTRIGHT
from duelist.tournament.solutions import winner_set
from duelist.tournament.targets import Target


class Groups(NamedTuple):
    """The finest groups that the proven edges can put in order, numbered in such an order."""

    of_option: Ints
    sizes: Ints
    precedes: Flags
    """Whether the row's group has to be at or above the column's."""


def proven_edges(proven: Proven) -> Ints:
    """Rows of (winner, loser, bar)."""
    options, cleared = proven.pairs.options, proven.cleared[: proven.pairs.now.rows + 1]
    rows, sides = np.nonzero(cleared >= DIRECT)
    return np.column_stack([options[rows, sides], options[rows, 1 - sides], cleared[rows, sides]])


def groups_of(edges: Ints, preferred: Ints) -> Groups:
    """An option has to be at or above each one that is not proven to beat it. `preferred` breaks ties."""
    size, winners, losers = len(preferred), edges[:, 0], edges[:, 1]
    # An option shares a group with all those that it has no edge with. Joining them at once, for the option
    # with the fewest edges, leaves a square table that is no larger than a few times the list of edges.
    loneliest = np.bincount(edges[:, :2].ravel(), minlength=size).argmin()
    apart = np.zeros(size, bool)
    apart[winners[losers == loneliest]] = apart[losers[winners == loneliest]] = True
    part = apart.cumsum() * apart
    sizes = np.bincount(part)
    wins = np.bincount(part[winners] * len(sizes) + part[losers], minlength=len(sizes) ** 2)
    precedes = _closure(np.outer(sizes, sizes) > wins.reshape(len(sizes), -1).T)

    place = np.full(len(sizes), size)
    np.minimum.at(place, part[preferred], np.arange(size))
    # A group comes as soon as all that must precede it have come.
    latest = (precedes * place[:, None]).max(axis=0)
    first_of_group = (precedes & precedes.T).argmax(axis=0)
    firsts = np.unique(first_of_group)
    firsts = firsts[np.lexsort((precedes.sum(axis=0)[firsts], latest[firsts]))]
    number = np.zeros(len(sizes), int)
    number[firsts] = range(len(firsts))
    of_option = number[first_of_group[part]]
    return Groups(of_option, np.bincount(of_option), precedes[np.ix_(firsts, firsts)])


def _closure(steps: Flags) -> Flags:
    """Whether any number of steps leads from the row to the column."""
    while True:
        further = np.linalg.matrix_power(steps.astype(np.float32), 2) > 0
        if (further == steps).all():
            return steps
        steps = further


def cycle_edges(edges: Ints, members: Flags) -> Ints | None:
    """Outright wins among the members that lead from each of them to every other, if there are enough."""
    inner = edges[(edges[:, 2] == OUTRIGHT) & members[edges[:, 0]] & members[edges[:, 1]]]
    used = np.zeros(len(inner), bool)
    for start, end in inner[:, :2].T, inner[:, 1::-1].T:
        reached = np.arange(len(members)) == members.argmax()
        while len(onward := np.flatnonzero(reached[start] & ~reached[end])):
            found, first = np.unique(end[onward], return_index=True)
            reached[found] = used[onward[first]] = True
        if (reached != members).any():
            return None
    return inner[used]


def edges_between(edges: Ints, tiers: Ints, bar: int) -> Ints:
    """The wins over lower tiers, marked with the bar that they need."""
    downward = edges[tiers[edges[:, 0]] < tiers[edges[:, 1]]]
    downward[:, 2] = bar
    return downward


def last_cycle(loose: Floats, members: Flags) -> int:
    """How many of the members can be in one cycle below all the others, where ties may be read either way."""
    count = len(winner_set(loose[np.ix_(members, members)].T, Target.TOP_CYCLE))
    return count if count > 2 else 1


def options_above(witness: Ints, size: int) -> Ints:
    """How many options a witness puts in higher tiers than each."""
    return np.bincount(witness[witness[:, 2] != OUTRIGHT, 1], minlength=size)
