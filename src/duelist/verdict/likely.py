"""The model's answer to any question, the same for a verdict, a study's stopping rule and a simulated run."""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.claims.registry import claim_named
from duelist.evidence.pairs import Pairs
from duelist.evidence.tallies import Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.model.chances import chance_of_tiers, chance_of_winner
from duelist.model.fitting import Leaning
from duelist.model.places import likeliest_order, tiers_of, upsets
from duelist.model.posterior import Posterior, fit
from duelist.model.records import Records, cautious_results, leaning_of, records_of
from duelist.planning.planner import likeliest_first, new_planner
from duelist.tournament.banks import Undecided
from duelist.tournament.solutions import winner_set

# The winner set's own rule may name the leader once the model's is this unlikely to be unbeaten.
_LIKELY_BEATEN = 0.25
_BANKS_SECONDS = 0.01


class KeptAnswer(NamedTuple):
    """The answer with which a study finished, as plain values that can be stored."""

    order: list[int]
    tiers: list[int]
    chance: float


class LikelyAnswer:
    """Options are indices. Each part is worked out when first read, so `pairs` must not change meanwhile."""

    def __init__(self, pairs: Pairs, thresholds: Thresholds, tallies: Tallies | None) -> None:
        self._pairs, self.thresholds, self._tallies = pairs, thresholds, tallies

    @cached_property
    def records(self) -> Records:
        """The answers as they stand."""
        return records_of(self._pairs, self._pairs.results[: self._pairs.now.rows + 1], self._leaning)

    @cached_property
    def cautious_records(self) -> Records | None:
        """With an allowance for missed duels, shared cases and rows that repeat, if there are any."""
        results = cautious_results(
            self._pairs, self._tallies, self.thresholds, self.posterior, self._single_order
        )
        return None if results is None else records_of(self._pairs, results, self._leaning)

    @cached_property
    def posterior(self) -> Posterior:
        return fit(*self.records)

    @cached_property
    def cautious_posterior(self) -> Posterior:
        """The one that chances come from."""
        return self.posterior if self.cautious_records is None else fit(*self.cautious_records)

    @cached_property
    def _leaning(self) -> Leaning | None:
        return leaning_of(self._pairs, self._tallies, self.thresholds) if self._tallies else None

    @cached_property
    def _single_order(self) -> Ints:
        return likeliest_order(self.posterior, self.thresholds.tolerance)

    @cached_property
    def upsets(self) -> Ints:
        """Rows of (upper, lower): the pairs that likely contradict even the best single order."""
        thresholds = self.thresholds
        return upsets(self.posterior, self._single_order, thresholds.tolerance, thresholds.confidence)

    @cached_property
    def order(self) -> Ints:
        """Every option, best first."""
        order, thresholds = self._single_order, self.thresholds
        if thresholds.seeks_order or not len(upsets(self.posterior, order, 0.0, 1 - _LIKELY_BEATEN)):
            return order
        if chance_of_winner(self.posterior, order[0], 0.0) >= _LIKELY_BEATEN:
            return order
        # Among cycles the targets differ, and the first of the best order need not be a winner.
        leader = likeliest_first(new_planner(self._pairs, thresholds))[0]
        if leader != order[0] and self._chance_of_winner(leader) >= self._chance_of_winner(order[0]):
            return np.append(leader, order[order != leader])
        return order

    @cached_property
    def tiers(self) -> Ints:
        """Each option's tier, from 0. The answer is that each tier beats all the later ones.

        A winner or a top k is tier 0 and the rest are tier 1. A likely cycle across place k widens the top.
        """
        if not self.thresholds.seeks_order:
            return (np.arange(self._pairs.size) != self.order[0]).astype(int)
        tiers, top = tiers_of(self.order, self.upsets), self.thresholds.top
        return tiers if top is None else (tiers > tiers[self.order[top - 1]]).astype(int)

    @cached_property
    def chance(self) -> float:
        """That the answer is right within tolerance."""
        return self.chance_of(self.tiers)

    def keep(self, kept: KeptAnswer) -> None:
        self.order, self.tiers, self.chance = np.array(kept.order), np.array(kept.tiers), kept.chance

    def chance_of(self, tiers: Ints) -> float:
        """Of any answer to the same question."""
        if not self.thresholds.seeks_order:
            return self._chance_of_winner(int(tiers.argmin()))
        return self.chance_of_no_upset(tiers)

    def chance_of_no_upset(self, tiers: Ints) -> float:
        """That no option beats one in an earlier tier by more than the tolerance."""
        if not tiers.any():
            return 1.0
        return chance_of_tiers(self.cautious_posterior, tiers, self.thresholds.tolerance)

    def _chance_of_winner(self, option: int) -> float:
        thresholds = self.thresholds
        must_be_unbeaten = claim_named(thresholds.target).may_have_no_winner
        rule = None if must_be_unbeaten else partial(_in_winner_set, option, thresholds)
        return chance_of_winner(self.cautious_posterior, option, thresholds.tolerance, rule)


def likely_answer(pairs: Pairs, thresholds: Thresholds, tallies: Tallies | None = None) -> LikelyAnswer:
    """Pass the `tallies` behind `pairs` if they hold a log, cases or raters, lest the chance be inflated."""
    return LikelyAnswer(pairs, thresholds, tallies)


def _in_winner_set(option: int, thresholds: Thresholds, chances: Floats) -> bool:
    """Whether the option wins once it is given its own near-ties. Trying other readings would be slow."""
    near = np.abs(chances[option] - 0.5) <= thresholds.tolerance
    near[option] = False
    chances[option, near], chances[near, option] = 1, 0
    try:
        return option in winner_set(chances, thresholds.target, time_limit=_BANKS_SECONDS)
    except Undecided:
        return False
