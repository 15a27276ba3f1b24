"""The records that the model is fitted to."""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.evidence.pairs import Pairs
from duelist.evidence.tallies import Tallies


class Records(NamedTuple):
    """For each pair, from the side of its first option."""

    first: Ints
    second: Ints
    wins: Floats
    ties: Floats
    losses: Floats


def records_of(pairs: Pairs, tallies: Tallies | None) -> Records:
    return _records(pairs, pairs.results[: pairs.now.rows + 1])


def cautious(pairs: Pairs, tallies: Tallies | None, order: Ints) -> Records | None:
    """The records at their least favourable to this order, or None if they leave no room for doubt.

    A missed duel is a loss for the upper option. Rows that may be repeats count as one for a pair.
    """
    used = pairs.now.rows + 1
    missed, suspect = pairs.missed[:used], tallies and any(part.suspects for part in tallies.parts)
    if not suspect and not missed.any():
        return None
    results = pairs.results[:used].copy()
    if suspect:
        duels, trusted = results.sum(axis=1), pairs.shares[:, :used].sum(axis=0)
        results *= ((trusted + 1) / np.maximum(duels, trusted + 1))[:, None]
    low, high = np.argsort(order)[pairs.options[:used]].T
    results[np.arange(used), 2 * (low < high)] += missed
    return _records(pairs, results)


def _records(pairs: Pairs, results: Floats) -> Records:
    rows = np.flatnonzero(results[:, 0] + results[:, 1] + results[:, 2])
    return Records(*pairs.options[rows].T, *results[rows].T)
