"""A Bradley–Terry ranking within each group of options that comparisons link. It is never evidence."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from duelist.arrays import Ints, Name
from duelist.evidence.pairs import Pairs, played, rivals_led
from duelist.model import bradley_terry


class RankedOption(NamedTuple):
    option: Name
    rank: int
    """From 1 in each group; equal strengths share a rank."""
    strength: float
    """The log-odds of beating the group's average option."""
    low: float
    high: float
    comparisons: float
    leads: int
    """How many rivals it leads head to head."""
    level: int
    trails: int


def ranking(
    pairs: Pairs, records: Pairs, options: tuple[Name, ...], confidence: float
) -> list[tuple[RankedOption, ...]]:
    """One ranking a group, the largest group first. An option never compared is in none."""
    low, high, wins, ties, losses = played(records)
    comparisons = np.bincount(np.append(low, high), np.tile(wins + ties + losses, 2), pairs.size).tolist()
    scores = rivals_led(records).T.tolist()
    low, high, wins, ties, losses = played(pairs)
    labels, won, lost = group_labels(pairs.size, low, high), wins + ties / 2, losses + ties / 2
    quantile = NormalDist().inv_cdf((1 + confidence) / 2)
    groups, place = [], np.zeros(pairs.size, int)
    linked = [members for members in _split(labels) if len(members) > 1]
    for members, own in zip(linked, _split(labels[low]), strict=True):
        place[members] = range(len(members))
        strengths, errors = bradley_terry.fit(
            len(members), place[low[own]], place[high[own]], won[own], lost[own]
        )
        order = np.argsort(-strengths.round(6), kind="stable")
        ranks = 1 + np.searchsorted(-strengths[order], -strengths[order] - 1e-6)
        bounds = np.stack([strengths, strengths - quantile * errors, strengths + quantile * errors], axis=1)
        rows = zip(members[order].tolist(), ranks.tolist(), bounds[order].tolist(), strict=True)
        groups.append(
            tuple(
                RankedOption._make([options[member], rank, *interval, comparisons[member], *scores[member]])
                for member, rank, interval in rows
            )
        )
    return sorted(groups, key=len, reverse=True)


def group_labels(size: int, first: Ints, second: Ints) -> Ints:
    """For each option, the lowest one that a chain of comparisons links it to.

    Importing SciPy's connected components would add a third to `duelist analyze` in benchmarks/breadth.
    """
    labels = np.arange(size)
    while (labels[first] != labels[second]).any():
        ends = labels[first], labels[second]
        np.minimum.at(labels, np.maximum(*ends), np.minimum(*ends))
        while (labels[labels] != labels).any():
            labels = labels[labels]
    return labels


def _split(labels: Ints) -> list[Ints]:
    """The positions of each distinct label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []
