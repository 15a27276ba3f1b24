"""Relative Upper Confidence Bound (Zoghi, Whiteson, Munos and de Rijke, ICML 2014).

A candidate is an option that nothing surely beats. Each round one of them, more often the remembered
favourite, meets the option with the largest upper bound against it. The paper leaves ties between
challengers open: they go by a random order, drawn once.

An unplayed pair's bound is 1, as in Komiyama's duelingbanditlib, whose regrets we reproduce. The paper's 2
gives a few percent more regret.
"""

from typing import NamedTuple

from duelist.arrays import Variables
from duelist.chance import Rng, below
from duelist.compiling import inlined
from duelist.policies.parts.bounds import ALPHA, Bounds, add_duel, challenge, due, expire, new_bounds
from duelist.policies.parts.subset import Subset, include, new_subset
from duelist.policies.protocol import Policy, Setup

NOBODY = -1


class Now(Variables):
    favourite: int = NOBODY


class Rucb(NamedTuple):
    bounds: Bounds
    candidates: Subset
    now: Now


def start(setup: Setup, rng: Rng, *, alpha: float = 0.51, unplayed: float = 1.0) -> Rucb:
    bounds = new_bounds(setup.size, alpha, rng, unplayed=unplayed)
    return Rucb(bounds, new_subset(setup.size, True), Now())


@inlined
def select(state: Rucb, t: int, rng: Rng) -> tuple[int, int, int]:
    bounds, candidates, now = state
    while due(bounds, t):
        _, loser = expire(bounds)
        include(candidates, loser, bounds.sure_losses[loser] == 0)
    if now.favourite != NOBODY and bounds.sure_losses[now.favourite] > 0:
        now.favourite = NOBODY
    count = candidates.now.total
    if count == 0:
        a = below(rng, len(bounds.order))
    elif count == 1:
        a = now.favourite = int(candidates.items[0])
    elif now.favourite == NOBODY:
        a = int(candidates.items[below(rng, count)])
    else:
        # Half of these draws name the favourite, and the rest each other candidate once.
        drawn, own = below(rng, 2 * (count - 1)), candidates.place[now.favourite]
        a = int(candidates.items[own if drawn >= count - 1 else drawn + (drawn >= own)])
    # Only a sole candidate can surely beat all the others, so a self-duel leaves nothing to chance.
    return challenge(bounds, a, t)


@inlined
def observe(state: Rucb, t: int, a: int, b: int, share: float) -> None:
    _, loser = add_duel(state.bounds, t, a, b, share)
    if loser >= 0:
        include(state.candidates, loser, state.bounds.sure_losses[loser] == 0)


POLICIES = (
    Policy(
        "rucb",
        "Zoghi, Whiteson, Munos and de Rijke, ICML 2014",
        "a Condorcet winner",
        start,
        select,
        observe,
        {"alpha": ALPHA, "unplayed": "upper bound of a pair never played; the paper has 2"},
        any_order=True,
    ),
)
