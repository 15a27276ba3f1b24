"""The few pairs that decide who wins a drawn tournament, as long as each goes its likelier way.

They are all pairs of the *leaders*, the candidates likely to lose least, and enough of each other candidate's
surest losses to put it behind them. The number of draws before one of these pairs is upset is geometric, and
those draws need not be made.
"""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Flags, Floats, Ints, Variables
from duelist.chance import FOREVER, Rng, failures_before_success
from duelist.compiling import inlined
from duelist.policies.parts.signs import Signs, impose
from duelist.policies.parts.variates import either, first_event


class Now(Variables):
    """The numbers of leaders, of pairs, and of draws before the next upset."""

    leaders: int = 0
    pairs: int = 0
    until_upset: int = 0


class DecisivePairs(NamedTuple):
    likely_losses: Ints
    """How many pairs each option is likely to lose."""
    leaders: Ints
    pairs: Ints
    """Rows of (likely winner, likely loser)."""
    risks: Floats
    """The chance of an upset among the pairs up to each one."""
    eligible: Flags
    now: Now


def new_decisive_pairs(size: int) -> DecisivePairs:
    most = size * (size - 1) // 2
    return DecisivePairs(
        np.arange(size),
        np.zeros(size, np.int64),
        np.zeros((most, 2), np.int32),
        np.zeros(most),
        np.zeros(size, np.bool_),
        Now(),
    )


@inlined
def likely_beats(chances: Floats, i: int, j: int) -> bool:
    """A level pair goes to the lower index."""
    return chances[i, j] >= 0.5 if i < j else chances[j, i] < 0.5


@inlined
def find_decisive_pairs(decisive: DecisivePairs, chances: Floats, candidates: Flags, rng: Rng) -> None:
    now, size, fewest = decisive.now, len(candidates), FOREVER
    for option in range(size):
        if candidates[option]:
            fewest = min(fewest, decisive.likely_losses[option])
    now.leaders = now.pairs = 0
    for option in range(size):
        if candidates[option] and decisive.likely_losses[option] == fewest:
            decisive.leaders[now.leaders] = option
            now.leaders += 1
    for loser in range(size):
        needed = min(fewest + 1, decisive.likely_losses[loser]) if candidates[loser] else 0
        for leader in decisive.leaders[: now.leaders]:
            if likely_beats(chances, leader, loser) and leader != loser:
                _add(decisive, chances, leader, loser)
                needed -= 1
        if needed > 0:
            _add_surest_losses(decisive, chances, loser, needed)
    now.until_upset = failures_before_success(rng, decisive.risks[now.pairs - 1])


@inlined
def _add_surest_losses(decisive: DecisivePairs, chances: Floats, loser: int, count: int) -> None:
    """Losses to the leaders are left out, since they are listed already."""
    eligible = decisive.eligible
    for option in range(len(eligible)):
        eligible[option] = option != loser and likely_beats(chances, option, loser)
    for leader in decisive.leaders[: decisive.now.leaders]:
        eligible[leader] = False
    for _ in range(count):
        surest, least = 0, 1.0
        for option in range(len(eligible)):
            if eligible[option] and chances[loser, option] < least:
                surest, least = option, chances[loser, option]
        eligible[surest] = False
        _add(decisive, chances, surest, loser)


@inlined
def _add(decisive: DecisivePairs, chances: Floats, winner: int, loser: int) -> None:
    place = decisive.now.pairs
    decisive.pairs[place, 0], decisive.pairs[place, 1] = winner, loser
    decisive.risks[place] = either(decisive.risks[place - 1] if place else 0.0, chances[loser, winner])
    decisive.now.pairs = place + 1


@inlined
def upset(decisive: DecisivePairs, signs: Signs, rng: Rng) -> None:
    """Turn a plain draw into one in which a decisive pair is upset, and draw the wait for the next."""
    risks = decisive.risks[: decisive.now.pairs]
    first = first_event(risks, rng)
    for place in range(first + 1):
        impose(signs, decisive.pairs[place, 0], decisive.pairs[place, 1], place < first)
    decisive.now.until_upset = failures_before_success(rng, risks[-1])
