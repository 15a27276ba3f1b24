"""MergeRUCB (Zoghi, Whiteson and de Rijke, WSDM 2015) and MergeDTS (Li, Markov, de Rijke and Zoghi, 2020).

Small batches take turns, and an option leaves for good once a batch-mate surely beats it. Batches merge each
time that half the options are gone. The two differ in how they choose a pair within a batch.

Our choices: in both, an option left alone joins the next batch; a merge never makes a batch more than one
and a half times the first size; MergeRUCB's ties between challengers go by a random order, drawn once.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from duelist.arrays import Ints
from duelist.chance import FOREVER, Rng, below, uniform
from duelist.compiling import inlined
from duelist.policies.parts.batches import Batches, new_batches, row_for
from duelist.policies.parts.bounds import ALPHA, Bounds, add_duel, advance, challenger_among, new_bounds
from duelist.policies.parts.posterior import Posterior, add_result, new_posterior
from duelist.policies.parts.variates import beta
from duelist.policies.protocol import Policy, Setup, require


class Merge(NamedTuple):
    bounds: Bounds
    batches: Batches
    posterior: Posterior
    """Empty in MergeRUCB."""
    scores: Ints


def start(
    thompson: bool,
    setup: Setup,
    rng: Rng,
    *,
    alpha: float = 1.01,
    batch: int = 4,
    delta: float = 0.01,
    offset: float | None = None,
) -> Merge:
    size = setup.size
    require(batch >= 2, "batch", batch, "at least 2")
    require(0 < delta < 1, "delta", delta, "between 0 and 1")
    if offset is None:
        require(alpha > 0.5, "alpha", alpha, "above 0.5 unless an offset is given")
        exponent = math.log((4 * alpha - 1) * size**2 / (2 * alpha - 1) / delta) / (2 * alpha - 1)
        require(exponent < 700, "alpha", alpha, "larger for this delta, unless an offset is given")
        offset = math.exp(exponent)
    require(offset >= 0, "offset", offset, "0 or more")
    bounds, posterior = new_bounds(size, alpha, rng, offset), new_posterior(size * thompson)
    return Merge(bounds, new_batches(bounds.order, batch), posterior, np.zeros(size, np.int64))


@inlined
def select(state: Merge, t: int, rng: Rng) -> tuple[int, int, int]:
    bounds = state.bounds
    advance(bounds, t)
    row = row_for(state.batches, t, bounds.sure, bounds.sure_losses)
    batch = state.batches.members[row, : state.batches.sizes[row]]
    if len(batch) <= 2:
        return int(batch[0]), int(batch[-1]), FOREVER if len(batch) == 1 else 1
    if len(state.posterior.shapes):
        a = _drawn_leader(state, batch, rng)
        return a, _drawn_weakest(state.posterior, batch, a, rng), 1
    a = int(batch[below(rng, len(batch))])
    return a, challenger_among(bounds, a, t, batch, len(batch)), 1


@inlined
def observe(state: Merge, t: int, a: int, b: int, share: float) -> None:
    add_duel(state.bounds, t, a, b, share)
    if len(state.posterior.shapes):
        add_result(state.posterior, a, b, share)


@inlined
def _drawn_leader(state: Merge, batch: Ints, rng: Rng) -> int:
    """The option that wins most pairs in a posterior draw. Random low bits in each score break ties."""
    scores, best = state.scores, 0
    for place in range(len(batch)):
        scores[place] = below(rng, 1 << 40)
        for earlier in range(place):
            won = int(uniform(rng) < state.posterior.above[batch[place], batch[earlier]])
            scores[place] += won << 40
            scores[earlier] += (1 - won) << 40
    for place in range(1, len(batch)):
        best = place if scores[place] > scores[best] else best
    return int(batch[best])


@inlined
def _drawn_weakest(posterior: Posterior, batch: Ints, a: int, rng: Rng) -> int:
    weakest, lowest = a, math.inf
    for b in batch:
        if b != a:
            drawn = beta(rng, posterior.shapes[b, a], posterior.shapes[a, b])
            if drawn < lowest:
                weakest, lowest = b, drawn
    return int(weakest)


def recommend(state: Merge) -> int:
    """Of the options not eliminated, the one that leads most pairs."""
    members, wins = state.batches.members, state.bounds.wins
    alive = members[np.arange(len(wins)) < state.batches.sizes[:, None]]
    return int(alive[np.sum(wins > wins.T, axis=1)[alive].argmax()])


POLICIES = tuple(
    Policy(
        name,
        paper,
        "a Condorcet winner, and few ties",
        partial(start, name == "merge-dts"),
        select,
        observe,
        {
            "alpha": ALPHA,
            "batch": "options in a batch at first",
            "delta": "chance of eliminating the winner",
            "offset": "C in ln(t + C); by default the least that delta allows",
        },
        recommend,
        any_order=True,
    )
    for name, paper in {
        "merge-rucb": "Zoghi, Whiteson and de Rijke, WSDM 2015",
        "merge-dts": "Li, Markov, de Rijke and Zoghi, TOIS 2020",
    }.items()
)
