"""Doubler (Ailon, Karnin and Joachims, ICML 2014).

Epoch e has 2^e rounds and a fresh bandit learner, which picks the second option. The first is drawn from the
multiset of the last epoch's second options; in the first epoch it is one random option.
"""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from typing import NamedTuple, Protocol

import numpy as np

from duelist.arrays import Floats, Ints, Variables
from duelist.chance import Rng, below, failures_before_success, generator
from duelist.compiling import inlined
from duelist.errors import DuelistError
from duelist.policies.parts import ucb_learner as ucb
from duelist.policies.parts.sum_tree import add_up, draw, draw_except, new_tree, put_weight, total, weight_of
from duelist.policies.protocol import Policy, Setup


class Now(Variables):
    """`length` is the epoch's; `excluded` is an option known not to be drawn next, or −1."""

    length: int = 0
    excluded: int = -1


class Doubler(NamedTuple):
    learner: ucb.Learners
    multiset: Floats
    now: Now


def start(setup: Setup, rng: Rng, *, alpha: float = 3.0) -> Doubler:
    return Doubler(ucb.new_learners(1, setup.size, alpha, rng), new_tree(setup.size), Now())


@inlined
def select(state: Doubler, t: int, rng: Rng) -> tuple[int, int, int]:
    learner, multiset, now = state
    if learner.rounds[0] == now.length:
        _begin_epoch(state, rng)
    a = draw(multiset, rng) if now.excluded < 0 else draw_except(multiset, rng, now.excluded)
    b, rounds = ucb.choose(learner, 0), 1
    now.excluded = -1
    if a == b:
        room = min(ucb.rounds_fixed(learner, 0), now.length - learner.rounds[0])
        if room > 1:
            rounds = min(1 + failures_before_success(rng, 1 - weight_of(multiset, a) / total(multiset)), room)
            if rounds < room:
                now.excluded = a
        ucb.self_duel(learner, 0, rounds, rng)
    return a, b, rounds


@inlined
def _begin_epoch(state: Doubler, rng: Rng) -> None:
    learner, multiset, now = state
    size = learner.order.shape[1]
    for place in range(size):
        put_weight(multiset, learner.order[0, place], learner.pulls[0, place])
    if now.length == 0:
        put_weight(multiset, below(rng, size), 1.0)
    add_up(multiset)
    ucb.restart(learner, 0, rng)
    now.length = max(2 * now.length, 2)


@inlined
def observe(state: Doubler, t: int, a: int, b: int, share: float) -> None:
    ucb.reward(state.learner, 0, 1 - share, 1)


DOUBLER = Policy(
    "doubler",
    "Ailon, Karnin and Joachims, ICML 2014",
    "linear utilities",
    start,
    select,
    observe,
    {"alpha": ucb.ALPHA},
)
POLICIES = (DOUBLER,)


class Learner(Protocol):
    """An ordinary bandit algorithm, in plain Python."""

    def choose(self) -> int: ...

    def learn(self, option: int, reward: float) -> None: ...


MakeLearner = Callable[[int, np.random.Generator], Learner]


def doubler_with(make_learner: MakeLearner) -> Policy:
    """Doubler around a learner of your own. Each epoch calls `make_learner(size, rng)`."""
    return replace(
        DOUBLER,
        name=f"doubler({getattr(make_learner, '__name__', 'learner')})",
        start=lambda setup, rng: _PlainDoubler(make_learner, setup.size, generator(rng)),
        select=_PlainDoubler.select,
        observe=_PlainDoubler.observe,
        parameters={},
    )


class _PlainDoubler:
    def __init__(self, make_learner: MakeLearner, size: int, rng: np.random.Generator) -> None:
        self._make_learner, self._size, self._rng = make_learner, size, rng
        self._begin_epoch(np.bincount([rng.integers(size)], minlength=size))

    def _begin_epoch(self, multiset: Ints) -> None:
        self._cumulative, self._pulls = multiset.cumsum(), np.zeros_like(multiset)
        self._remaining = 2 * multiset.sum()
        self._learner = self._make_learner(self._size, self._rng)

    def select(self, t: int, rng: Rng) -> tuple[int, int, int]:
        if self._remaining == 0:
            self._begin_epoch(self._pulls)
        a = int(self._cumulative.searchsorted(self._rng.random() * self._cumulative[-1], side="right"))
        b = self._learner.choose()
        if not (isinstance(b, Integral) and 0 <= b < self._size):
            raise DuelistError(f"Doubler's learner must choose from 0 to {self._size - 1}, not {b!r}")
        if a == b:
            self.observe(t, a, b, float(self._rng.random() < 0.5))
        return a, b, 1

    def observe(self, t: int, a: int, b: int, share: float) -> None:
        self._learner.learn(b, 1 - share)
        self._pulls[b] += 1
        self._remaining -= 1
