"""All that a verdict states, without its sentences."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import NamedTuple

from duelist.arrays import Ints, Name
from duelist.errors import unknown_name
from duelist.evidence.pairs import Pairs, results_among
from duelist.evidence.tallies import Tallies
from duelist.evidence.thresholds import Thresholds
from duelist.model.position import PositionBias, position_bias
from duelist.model.ranking import RankedOption, ranking
from duelist.verdict import observed_winners
from duelist.verdict.cycles import noise_cycles
from duelist.verdict.samples import KINDS, sample_size, shortfall

_NEXT_PAIRS = 10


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
class Findings:
    winner: Name
    """The best guess, whether or not it is certified."""
    certified: bool
    outright: bool
    """Whether the certificate would hold with no tolerance."""
    witness: tuple[Edge, ...]
    """The wins that prove the winner or, until it is certified, those that would."""
    contenders: tuple[Name, ...]
    """The options not yet ruled out, likeliest first."""
    cycles: tuple[tuple[Name, ...], ...]
    """Cycles whose every edge is significant: each option beats the next, and the last beats the first."""
    impossible: bool
    """The target is a Condorcet winner and the evidence shows that there is none."""
    edges: Ints
    """The witness, as rows of (winner, loser, bar)."""
    needed: Ints
    """Rows of (option, option, comparisons) that would finish the cheapest witness, weakest first."""
    significant: Ints
    """Rows of (winner, loser) that hold with no tolerance."""
    thresholds: Thresholds
    tallies: Tallies
    pairs: Pairs
    """The evidence."""
    records: Pairs
    """The same pairs with their results as recorded."""
    out_of_reach: bool = False
    """Whether a study has given up, for the reason in its notes."""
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
        return str(self.thresholds.target)

    @property
    def tolerance(self) -> float:
        return self.thresholds.tolerance

    @property
    def confidence(self) -> float:
        return self.thresholds.confidence

    @property
    def scope(self) -> str:
        return self.thresholds.scope

    @property
    def skips(self) -> str:
        return self.thresholds.skips

    @property
    def next_pairs(self) -> tuple[tuple[Name, Name], ...]:
        return tuple((self.options[a], self.options[b]) for a, b, _ in self.needed[:_NEXT_PAIRS].tolist())

    @property
    def next_pair_comparisons(self) -> tuple[int, ...]:
        """About how many more comparisons each of `next_pairs` would take."""
        return tuple(self.needed[:_NEXT_PAIRS, 2].tolist())

    @property
    def remaining(self) -> int | None:
        """About how many more comparisons a certificate would take; None when none is in reach."""
        return (
            None
            if self.impossible or (self.out_of_reach and not self.more_needed)
            else int(self.needed[:, 2].sum())
        )

    @cached_property
    def sample_sizes(self) -> dict[str, int]:
        """How many "raters" and "cases" have an answer, where that is known."""
        return {f"{kind}s": size for kind in KINDS if (size := sample_size(self.tallies, kind))}

    @cached_property
    def more_needed(self) -> dict[str, int]:
        """About how many new "raters" and "cases" a certificate would take, if any."""
        kinds = KINDS if self.scope == "general" else ()
        return {
            f"{kind}s": n for kind in kinds if (n := shortfall(self.tallies, kind, self.pairs, self.needed))
        }

    @cached_property
    def position_bias(self) -> PositionBias | None:
        """None unless the order shown was recorded and some pair was shown both ways round."""
        return position_bias(self.tallies, self.confidence)

    @cached_property
    def ranking(self) -> tuple[tuple[RankedOption, ...], ...]:
        """A Bradley–Terry ranking of each linked group: the winner's, then the largest first."""
        groups = ranking(self.pairs, self.records, self.options, self.confidence)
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
        cycles = noise_cycles(self.records, self.indices(self.order), self.significant)
        return tuple(map(self._named, cycles))

    def record(self, option: Name, rival: Name) -> tuple[float, float, float]:
        """One option's wins, ties and losses against another."""
        wins, ties, losses = results_among(self.records, self.indices([option, rival]))[:, 0, 1].tolist()
        return wins, ties, losses

    def indices(self, names: Iterable[Name]) -> list[int]:
        index = {option: place for place, option in enumerate(self.options)}
        try:
            return [index[name] for name in names]
        except KeyError as missing:
            raise unknown_name("option", missing.args[0], self.options) from None

    def _named(self, indices: Iterable[int]) -> tuple[Name, ...]:
        return tuple(self.options[index] for index in indices)
