"""Who wins, how surely, and what to compare next."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import isfinite, sqrt
from typing import Any, NamedTuple

import numpy as np

from duelist.arrays import Name
from duelist.errors import unknown_name
from duelist.evidence.records import Records
from duelist.evidence.tallies import Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.model.position import PositionBias, position_bias
from duelist.model.ranking import RankedOption, ranking
from duelist.verdict import observed_winners, summary

_EXPORTED = (
    *("winner", "certified", "impossible", "target", "tolerance", "confidence", "summary", "comparisons"),
    *("options", "contenders", "witness", "cycles", "noise_cycles", "position_bias", "next_pairs"),
    *("next_pair_comparisons", "remaining", "round_robin", "winner_sets", "groups", "ranking", "notes"),
)


class Edge(NamedTuple):
    """One head-to-head claim in a witness, with the record behind it."""

    winner: Name
    loser: Name
    wins: float
    ties: float
    losses: float
    proven: bool

    @property
    def margin(self) -> float:
        """The lead in standard errors, which orders edges from weak to strong."""
        return (self.wins - self.losses) / sqrt(max(self.wins + self.losses, 1))


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    winner: Name
    """The best guess, whether or not it is certified."""
    certified: bool
    witness: tuple[Edge, ...]
    """The wins that prove the winner or, until it is certified, those that would."""
    contenders: tuple[Name, ...]
    """The options not yet ruled out, likeliest first."""
    cycles: tuple[tuple[Name, ...], ...]
    """Cycles whose every edge is significant: each option beats the next, and the last beats the first."""
    impossible: bool
    """The target is a Condorcet winner and the evidence shows that there is none."""
    next_pairs: tuple[tuple[Name, Name], ...]
    next_pair_comparisons: tuple[int, ...]
    """About how many more comparisons each of `next_pairs` would take."""
    remaining: int | None
    """About how many more comparisons a certificate would take; None when none is in reach."""
    thresholds: Thresholds
    tallies: Tallies
    notes: tuple[str, ...] = ()
    """Sentences about where the data came from that a reader of the verdict should know."""

    @property
    def options(self) -> tuple[Name, ...]:
        return self.tallies.options

    @property
    def comparisons(self) -> int:
        return self.tallies.comparisons

    @property
    def target(self) -> str:
        return self.thresholds.target.value

    @property
    def tolerance(self) -> float:
        return self.thresholds.tolerance

    @property
    def confidence(self) -> float:
        return self.thresholds.confidence

    @cached_property
    def position_bias(self) -> PositionBias | None:
        """None unless the order shown was recorded and some pair was shown both ways round."""
        return position_bias(self.tallies, self.confidence)

    @cached_property
    def ranking(self) -> tuple[tuple[RankedOption, ...], ...]:
        """A Bradley–Terry ranking of each linked group: the winner's, then the largest first."""
        groups = ranking(self.records, self.options, self.confidence)
        return tuple(sorted(groups, key=lambda group: all(row.option != self.winner for row in group)))

    @cached_property
    def groups(self) -> tuple[tuple[Name, ...], ...]:
        """The options as `ranking` groups and orders them, then each one never compared by itself."""
        linked = [tuple(row.option for row in group) for group in self.ranking]
        ranked = {option for group in linked for option in group}
        return (*linked, *((option,) for option in self.options if option not in ranked))

    @cached_property
    def order(self) -> tuple[Name, ...]:
        """Every option: the winner, then the rest as `groups` lists them."""
        return (self.winner, *(option for group in self.groups for option in group if option != self.winner))

    @cached_property
    def round_robin(self) -> tuple[Name, ...]:
        """Top options that have all met one another: the winner, then each in the ranking that fits."""
        taken = observed_winners.round_robin(self.records, self.indices(self.order))
        return self._named(sorted(taken))

    @cached_property
    def winner_sets(self) -> dict[str, tuple[Name, ...] | None]:
        """By target, who wins `round_robin` on the records so far. These carry no confidence."""
        found = observed_winners.winner_sets(self.records, self.indices(self.round_robin))
        return {target: None if each is None else self._named(each) for target, each in found.items()}

    @cached_property
    def noise_cycles(self) -> tuple[tuple[Name, ...], ...]:
        """A few cycles in the records so far that hold a lead too slim to be significant."""
        cycles = observed_winners.noise_cycles(self.records, self.indices(self.order), self.thresholds)
        return tuple(map(self._named, cycles))

    @property
    def summary(self) -> tuple[str, ...]:
        return (f"{summary.headline(self)}.", *summary.sentences(self))

    @property
    def records(self) -> Records:
        return self.tallies.records

    def record(self, option: Name, rival: Name) -> tuple[float, float, float]:
        """One option's wins, ties and losses against another."""
        wins, ties, losses = self.records.among(self.indices([option, rival]))[:, 0, 1].tolist()
        return wins, ties, losses

    def indices(self, names: Iterable[Name]) -> list[int]:
        index = {option: place for place, option in enumerate(self.options)}
        try:
            return [index[name] for name in names]
        except KeyError as missing:
            raise unknown_name("option", missing.args[0], self.options) from None

    def _named(self, indices: Iterable[int]) -> tuple[Name, ...]:
        return tuple(self.options[index] for index in indices)

    def to_dict(self) -> dict[str, Any]:
        """The attributes, by name, as data that JSON can hold."""
        return {name: _as_json(getattr(self, name)) for name in _EXPORTED}

    def __str__(self) -> str:
        return "\n".join(self.summary)

    def __repr__(self) -> str:
        return (
            f"Verdict(winner={self.winner!r}, certified={self.certified}, target={self.target!r}, "
            f"comparisons={self.comparisons})"
        )

    def _repr_html_(self) -> str:
        return summary.notebook(self)


def _as_json(value: Any) -> Any:
    if isinstance(value, Edge | RankedOption | PositionBias):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _as_json(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return [_as_json(each) for each in value]
    if isinstance(value, np.generic):
        value = value.item()
    native = value is None or isinstance(value, str | int) or (isinstance(value, float) and isfinite(value))
    return value if native else str(value)
