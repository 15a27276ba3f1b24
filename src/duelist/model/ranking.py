"""A Bradley–Terry ranking within each group of options that comparisons link. It is never evidence."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from duelist.arrays import Ints, Name
from duelist.evidence.records import Records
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


def ranking(records: Records, options: tuple[Name, ...], confidence: float) -> list[tuple[RankedOption, ...]]:
    """One ranking a group, the largest group first. An option never compared is in none."""
    labels = records.group_labels()
    played = records.wins + records.ties + records.losses
    comparisons, scores = records.total(played, played).tolist(), records.pair_scores().T.tolist()
    won, lost = records.wins + records.ties / 2, records.losses + records.ties / 2
    quantile = NormalDist().inv_cdf((1 + confidence) / 2)
    groups, place = [], np.zeros(records.size, int)
    for pairs in _split(labels[records.leader]):
        members = np.flatnonzero(labels == labels[records.leader[pairs[0]]])
        place[members] = range(len(members))
        leader, trailer = place[records.leader[pairs]], place[records.trailer[pairs]]
        strengths, errors = bradley_terry.fit(len(members), leader, trailer, won[pairs], lost[pairs])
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


def _split(labels: Ints) -> list[Ints]:
    """The positions of each distinct label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []
