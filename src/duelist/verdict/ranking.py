"""The model's ranking within each group of options that comparisons link. It is never evidence."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints, Name
from duelist.evidence.pairs import Pairs
from duelist.model.groups import linked_groups
from duelist.model.places import Places, places
from duelist.model.posterior import Posterior, fit
from duelist.verdict.likely import LikelyAnswer

# Intervals on the common scale include the doubt about where a small group lies on it. So this many of the
# groups are fitted again alone, unless they hold this part of the options that were compared.
_FITTED_ALONE, _NEARLY_ALL = 50, 0.95


class RankedOption(NamedTuple):
    option: Name
    rank: int
    """From 1 in each group; equal strengths share a rank."""
    strength: float
    """The average log-odds of beating an option of the group."""
    low: float
    high: float
    comparisons: float
    leads: int
    """How many rivals it leads head to head."""
    level: int
    trails: int
    rank_low: int
    rank_high: int
    chance_best: float
    """Of being first of all the options, with no tolerance."""
    chance_top: float | None
    """Of being in the top k, if one was asked for."""


class Intervals(NamedTuple):
    """For each option."""

    below: Floats
    """How far its strength's interval reaches down."""
    above: Floats
    rank_low: Ints
    rank_high: Ints


class Ranking:
    """Rows are made on request, since a reader sees only a few of many thousands."""

    def __init__(
        self, model: LikelyAnswer, order: Ints, leader: int, records: Pairs, options: tuple[Name, ...]
    ) -> None:
        self._model, self._records, self._options = model, records, options
        groups = linked_groups(order, model.records.first, model.records.second)
        self.groups = sorted(groups, key=lambda group: leader not in group)
        """The leader's, then the largest first. An option never compared is in none."""

    @cached_property
    def places(self) -> Places:
        """Among all the options."""
        thresholds = self._model.thresholds
        return places(self._model.cautious_posterior, thresholds.confidence, thresholds.top or 1)

    def rows(self, number: int, most: int | None = None) -> tuple[RankedOption, ...]:
        """The first rows of one group."""
        group = self.groups[number]
        strengths = self._model.posterior.strengths[group]
        strengths = strengths if self._is_nearly_all(group) else strengths - strengths.mean()
        is_new = np.append(True, np.abs(np.diff(strengths)) > 1e-6)
        ranks = np.maximum.accumulate(is_new * np.arange(1, len(group) + 1))
        below, above, rank_low, rank_high = self.intervals(number)
        columns = [
            *(ranks, strengths, strengths - below, strengths + above),
            *(each[group] for each in self._head_to_head),
            *(np.minimum(rank_low, ranks), rank_high.clip(ranks, len(group))),
            self.places.chance_best[group],
            self.places.chance_top[group] if self._model.thresholds.top else np.full(len(group), None),
        ]
        names = map(self._options.__getitem__, group[:most].tolist())
        return tuple(
            map(RankedOption._make, zip(names, *(each[:most].tolist() for each in columns), strict=True))
        )

    def intervals(self, number: int) -> Intervals:
        group, model = self.groups[number], self._model
        if number >= _FITTED_ALONE or self._is_nearly_all(group):
            return Intervals._make(each[group] for each in self._common_intervals)
        fits = [fit(*records.among(group)) for records in (model.records, model.cautious_records) if records]
        return self._intervals(fits, [places(each, model.thresholds.confidence) for each in fits])

    @cached_property
    def _common_intervals(self) -> Intervals:
        model = self._model
        if model.cautious_records is None:
            return self._intervals([model.posterior], [self.places])
        plain = places(model.posterior, model.thresholds.confidence)
        return self._intervals([model.posterior, model.cautious_posterior], [plain, self.places])

    def _intervals(self, fits: list[Posterior], found: list[Places]) -> Intervals:
        """About the strengths of the first fit, and wide enough for each."""
        lows, highs = zip(*(each.intervals(self._model.thresholds.confidence) for each in fits), strict=True)
        return Intervals(
            fits[0].strengths - np.min(lows, axis=0),
            np.max(highs, axis=0) - fits[0].strengths,
            np.min([each.rank_low for each in found], axis=0),
            np.max([each.rank_high for each in found], axis=0),
        )

    def _is_nearly_all(self, group: Ints) -> bool:
        return len(group) >= _NEARLY_ALL * self._compared

    @cached_property
    def _compared(self) -> int:
        return sum(map(len, self.groups))

    @cached_property
    def _head_to_head(self) -> list[Floats | Ints]:
        """Each option's comparisons, and the rivals that it leads, is level with and trails."""
        size, used = self._records.size, self._records.now.rows + 1
        (low, high), (wins, ties, losses) = self._records.options[:used].T, self._records.results[:used].T
        duels, level = wins + ties + losses, (wins == losses) & (wins + ties > 0)
        counts = (
            (duels, duels),
            (wins > losses, wins < losses),
            (level, level),
            (wins < losses, wins > losses),
        )
        sums = [np.bincount(low, own, size) + np.bincount(high, other, size) for own, other in counts]
        return [sums[0], *(each.astype(int) for each in sums[1:])]
