"""Copeland Confidence Bound (Zoghi, Karnin, Whiteson and de Rijke, NeurIPS 2015).

It keeps hypotheses: a shortlist of likely winners and, for each option ruled out, a set of *threats* that
seemed to beat it. Most rounds challenge a *leader*, an option with the best optimistic Copeland score; some
retest a threat. Ties between challengers go by a random order, drawn once.
"""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Flags, Ints, Variables
from duelist.chance import Rng, below, shuffle, uniform
from duelist.compiling import compiled, inlined
from duelist.policies.parts.bounds import (
    ALPHA,
    Bounds,
    add_duel,
    challenger,
    challenger_among,
    due,
    expire,
    new_bounds,
    until_expiry,
)
from duelist.policies.parts.subset import Subset, draw, include, new_subset
from duelist.policies.protocol import Policy, Setup


class Refutations(Variables):
    """`refuted` counts the threats that are surely beaten by the option they threaten."""

    refuted: int = 0


class Threats(NamedTuple):
    lists: Ints
    """Row i begins with its `counts[i]` threats."""
    counts: Ints
    listed: Flags
    untested: Subset
    """iK + j, for each threat j to i whose pair is open."""
    now: Refutations


class Now(Variables):
    """`losses` is how many pairs a winner is thought to lose."""

    losses: int
    leaders: int = 0
    favoured: int = 0
    seen: int = -1


class Ccb(NamedTuple):
    bounds: Bounds
    threats: Threats
    shortlisted: Flags
    leaders: Ints
    """Begins with the `now.leaders` leaders, of which the first `now.favoured` are shortlisted."""
    now: Now


def start(setup: Setup, rng: Rng, *, alpha: float = 0.51) -> Ccb:
    size = setup.size
    threats = Threats(
        np.zeros((size, size), np.int32),
        np.zeros(size, np.int64),
        np.zeros((size, size), np.bool_),
        new_subset(size * size, False),
        Refutations(),
    )
    return Ccb(
        new_bounds(size, alpha, rng, open_only=True),
        threats,
        np.ones(size, np.bool_),
        np.zeros(size, np.int64),
        Now(losses=size),
    )


@inlined
def select(state: Ccb, t: int, rng: Rng) -> tuple[int, int, int]:
    bounds, threats, now = state.bounds, state.threats, state.now
    while due(bounds, t):
        winner, loser = expire(bounds)
        _follow(state, winner, loser)
    if now.seen != bounds.now.changes:
        _revise(state, rng)
    retesting = threats.untested.now.total > 0
    if retesting and uniform(rng) < 1 / 4:
        a, b = divmod(draw(threats.untested, rng), len(state.leaders))
        return a, b, 1
    narrowed = 0 < now.favoured < now.leaders and uniform(rng) < 2 / 3
    a = b = state.leaders[below(rng, now.favoured if narrowed else now.leaders)]
    if threats.counts[a] > 0 and uniform(rng) < 1 / 2:
        b = challenger_among(bounds, a, t, threats.lists[a], threats.counts[a])
    if b == a:
        b = challenger(bounds, a, t)
    certain = a == b and now.leaders == 1 and not retesting and now.seen >= 0
    return a, b, until_expiry(bounds, t) if certain else 1


@inlined
def observe(state: Ccb, t: int, a: int, b: int, share: float) -> None:
    winner, loser = add_duel(state.bounds, t, a, b, share)
    if winner >= 0:
        _follow(state, winner, loser)


@inlined
def _follow(state: Ccb, winner: int, loser: int) -> None:
    """Take in that a pair has become sure, or open."""
    threats, size, sure = state.threats, len(state.leaders), state.bounds.sure[winner, loser]
    if threats.listed[winner, loser]:
        threats.now.refuted += 1 if sure else -1
        include(threats.untested, winner * size + loser, not sure)
    if threats.listed[loser, winner]:
        include(threats.untested, loser * size + winner, not sure)


@inlined
def _revise(state: Ccb, rng: Rng) -> None:
    """The paper's update of the hypotheses. Repeating it changes nothing until the pattern changes."""
    bounds, threats, now, size = state.bounds, state.threats, state.now, len(state.leaders)
    now.seen = bounds.now.changes
    if threats.now.refuted > 0:
        _reset(state)
    most_wins, fewest_losses, remaining = 0, size, 0
    for option in range(size):
        most_wins = max(most_wins, bounds.sure_wins[option])
        fewest_losses = min(fewest_losses, bounds.sure_losses[option])
    for option in range(size):
        if state.shortlisted[option] & (size - 1 - bounds.sure_losses[option] < most_wins):
            state.shortlisted[option] = False
            if threats.counts[option] != now.losses + 1:
                _list_sure_losses(state, option)
        remaining += state.shortlisted[option]
    if remaining == 0:
        _reset(state)
        now.seen = -1  # The new shortlist has yet to be pruned.
    leaders = favoured = 0
    for option in range(size):
        if bounds.sure_losses[option] == fewest_losses:
            if bounds.rival_count[option] == 0:
                _confirm_winner(state, option, rng)
            state.leaders[leaders] = state.leaders[favoured]
            state.leaders[favoured if state.shortlisted[option] else leaders] = option
            leaders, favoured = leaders + 1, favoured + state.shortlisted[option]
    now.leaders, now.favoured = leaders, favoured


@inlined
def _confirm_winner(state: Ccb, winner: int, rng: Rng) -> None:
    """Shortlist a leader that has no open pair. One more loss than it has rules out any other option."""
    threats, needed = state.threats, state.bounds.sure_losses[winner] + 1
    state.shortlisted[winner], state.now.losses = True, needed - 1
    for option in range(len(state.leaders)):
        count = threats.counts[option]
        kept = 0 if option == winner or count < needed else needed
        if kept < count:
            shuffle(rng, threats.lists[option], count)
            _keep_first(threats, state.bounds.sure, option, kept)


@inlined
def _reset(state: Ccb) -> None:
    state.now.losses = len(state.leaders)
    for option in range(len(state.leaders)):
        state.shortlisted[option] = True
        _keep_first(state.threats, state.bounds.sure, option, 0)


@inlined
def _list_sure_losses(state: Ccb, option: int) -> None:
    threats = state.threats
    _keep_first(threats, state.bounds.sure, option, 0)
    threats.counts[option] = state.bounds.sure_losses[option]
    for place in range(threats.counts[option]):
        threats.lists[option, place] = state.bounds.beaten_by[option, place]
        threats.listed[option, threats.lists[option, place]] = True


@compiled
def _keep_first(threats: Threats, sure: Flags, option: int, kept: int) -> None:
    for threat in threats.lists[option, kept : threats.counts[option]]:
        threats.listed[option, threat] = False
        threats.now.refuted -= sure[option, threat]
        include(threats.untested, option * len(sure) + threat, False)
    threats.counts[option] = kept


POLICIES = (
    Policy(
        "ccb",
        "Zoghi, Karnin, Whiteson and de Rijke, NeurIPS 2015",
        "no exact ties; seeks a Copeland winner",
        start,
        select,
        observe,
        {"alpha": ALPHA},
        any_order=True,
    ),
)
