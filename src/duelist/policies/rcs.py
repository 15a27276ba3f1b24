"""Relative Confidence Sampling (Zoghi, Whiteson, de Rijke and Munos, WSDM 2014).

The first option is the one that beats all others in a posterior draw or, if none does, the one least often
first. The second has the highest upper bound against it, and may be the same.

No draw need be made: at most one option beats all others, with the product of its chances against them.
"""

from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints, Variables
from duelist.chance import FOREVER, Rng, below, failures_before_success, uniform
from duelist.compiling import inlined
from duelist.policies.parts.bounds import ALPHA, Bounds, add_duel, advance, challenger, new_bounds
from duelist.policies.parts.posterior import Posterior, add_result, new_posterior
from duelist.policies.parts.sum_tree import draw_except, item_at, new_tree, set_weight, total, weight_of
from duelist.policies.protocol import Policy, Setup


class Now(Variables):
    """`excluded` is an option known not to beat all others in the next draw, or −1."""

    least_first: int
    fewest: int = 0
    excluded: int = -1


class Rcs(NamedTuple):
    bounds: Bounds
    posterior: Posterior
    products: Floats
    """For each option, a binary tree of products over its row of `posterior.above`."""
    beats_all: Floats
    """A sum tree of each option's chance to beat all others."""
    times_first: Ints
    least_first: Ints
    """Its first `now.least_first` include every option that has been first only `now.fewest` times."""
    now: Now


def start(setup: Setup, rng: Rng, *, alpha: float = 0.501) -> Rcs:
    size = setup.size
    products = np.ones((size, 2 * size))
    products[:, size:] = 0.5 + 0.5 * np.eye(size)
    end = size
    while end > 1:
        first = (end + 1) // 2
        children = products[:, 2 * first : 2 * end]
        products[:, first:end] = children[:, ::2] * children[:, 1::2]
        end = first
    return Rcs(
        new_bounds(size, alpha, rng),
        new_posterior(size),
        products,
        new_tree(size, products[0, 1]),
        np.zeros(size, np.int64),
        np.arange(size),
        Now(least_first=size),
    )


@inlined
def select(state: Rcs, t: int, rng: Rng) -> tuple[int, int, int]:
    advance(state.bounds, t)
    a = _drawn_winner(state, rng)
    if a < 0:
        a = _least_often_first(state, rng)
    b, rounds = challenger(state.bounds, a, t), 1
    state.now.excluded = -1
    if a == b:
        rounds += failures_before_success(rng, 1 - weight_of(state.beats_all, a))
        if t + rounds < state.bounds.now.expiry:
            state.now.excluded = a
        else:
            rounds = state.bounds.now.expiry - t
    state.times_first[a] = min(state.times_first[a], FOREVER - rounds) + rounds
    return a, b, rounds


@inlined
def _drawn_winner(state: Rcs, rng: Rng) -> int:
    """The option that beats all others in a posterior draw, or −1."""
    beats_all, excluded = state.beats_all, state.now.excluded
    position = uniform(rng)
    if excluded < 0:
        return item_at(beats_all, position) if position < total(beats_all) else -1
    own = weight_of(beats_all, excluded)
    return draw_except(beats_all, rng, excluded) if position * (1 - own) < total(beats_all) - own else -1


@inlined
def _least_often_first(state: Rcs, rng: Rng) -> int:
    now, least_first = state.now, state.least_first
    while True:
        if now.least_first == 0:
            now.fewest = min(state.times_first)
            for option in range(len(least_first)):
                least_first[now.least_first] = option
                now.least_first += state.times_first[option] == now.fewest
        place = below(rng, now.least_first)
        option = least_first[place]
        now.least_first -= 1
        least_first[place] = least_first[now.least_first]
        if state.times_first[option] == now.fewest:
            return option


@inlined
def observe(state: Rcs, t: int, a: int, b: int, share: float) -> None:
    add_duel(state.bounds, t, a, b, share)
    add_result(state.posterior, a, b, share)
    _multiply_out(state, a, b)
    _multiply_out(state, b, a)
    state.now.excluded = -1


@inlined
def _multiply_out(state: Rcs, option: int, rival: int) -> None:
    tree, product = state.products[option], state.posterior.above[option, rival]
    node = len(state.times_first) + rival
    while node > 1:
        tree[node] = product
        product *= tree[node ^ 1]
        node >>= 1
    set_weight(state.beats_all, option, product)


POLICIES = (
    Policy(
        "rcs",
        "Zoghi, Whiteson, de Rijke and Munos, WSDM 2014",
        "a Condorcet winner",
        start,
        select,
        observe,
        {"alpha": ALPHA},
        any_order=True,
    ),
)
