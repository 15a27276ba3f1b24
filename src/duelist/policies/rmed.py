"""RMED1, RMED2 and RMED2FH: Komiyama, Honda, Kashima and Nakagawa, COLT 2015.

An option's divergence I is the evidence that it is not the Condorcet winner, and the leader has least. Each
pass gives one duel to every option whose I came within ln t + f(K) of the leader's during the pass before.

As in the authors' code, RMED2 counts a duel's estimated regret as at least 0.01, since the estimate can be
negative. ln ln t is taken at t ≥ 3. Ties, and the order of the forced sweeps, follow an order drawn once.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from duelist.arrays import Ints, Scalars, scalars
from duelist.chance import FOREVER, Rng, generator
from duelist.compiling import compiled, inlined
from duelist.policies.parts.divergence import (
    Divergences,
    cheapest_rival,
    new_divergences,
    record,
    worst_rival,
)
from duelist.policies.parts.log_clock import last_round_within, log_reaches, loglog_reaches, new_clock
from duelist.policies.protocol import Policy, Setup, require

RMED1, RMED2, RMED2FH = range(3)
IDLE, WAITING, QUEUED = range(3)


class Rmed(NamedTuple):
    table: Divergences
    status: Ints
    queues: Ints
    """This pass in row `now.side` and the next in the other, each in index order."""
    fixed_rivals: Ints
    clock: Scalars
    now: Scalars


def start(
    variant: int, setup: Setup, rng: Rng, *, scale: float = 0.3, power: float = 1.01, alpha: float = 3.0
) -> Rmed:
    require(scale >= 0, "scale", scale, "at least 0")
    require(0 <= power <= 10, "power", power, "from 0 to 10")
    require(alpha > 0, "alpha", alpha, "positive")
    size = setup.size
    loglog_horizon = math.log(math.log(max(setup.known_horizon(), 3))) if variant == RMED2FH else 0.0
    settings = {"variant": variant, "alpha": float(alpha), "allowance": float(scale * size**power)}
    sweeps = {"sweeps": 0, "sweep_at": 0, "sweeping": False, "row": 0, "column": 0}
    passes = {"side": 0, "turn": 0, "length": 0, "queued": size, "a": -1, "b": -1, "least_idle": math.inf}
    return Rmed(
        new_divergences(generator(rng).permutation(size)),
        np.full(size, QUEUED),
        np.arange(2 * size).reshape(2, size) % size,
        np.zeros(size, np.int64),
        new_clock(),
        scalars(**settings, **sweeps, **passes, loglog_horizon=loglog_horizon),
    )


@inlined
def select(state: Rmed, t: int, rng: Rng) -> tuple[int, int, int]:
    now = state.now
    if now.a >= 0:
        admit_candidates(state, t - 1)
    if now.turn == now.length:
        while now.sweeping or t >= now.sweep_at:
            a, b = next_forced(state)
            if a != b:
                return a, b, 1
            end_sweep(state)
        now.side, now.turn, now.length, now.queued = 1 - now.side, 0, now.queued, 0
        for place in range(now.length):
            state.status[state.queues[now.side, place]] = WAITING
    a = state.queues[now.side, now.turn]
    b = opponent(state, a, t)
    now.turn, now.a, now.b = now.turn + 1, a, b
    state.status[a] = IDLE
    if a == b and now.length == 1:
        # The leader stays alone until ln t catches up with an idle option or a sweep is due.
        alone_until = min(last_round_within(now.least_idle - now.allowance), now.sweep_at - 1)
        return a, a, max(1, alone_until - t + 1)
    return a, b, 1


@inlined
def observe(state: Rmed, t: int, a: int, b: int, share: float) -> None:
    winner = b + int(share) * (a - b)
    record(state.table, winner, a + b - winner)


@inlined
def opponent(state: Rmed, a: int, t: int) -> int:
    """Algorithms 2 and 3 of the paper."""
    now, table = state.now, state.table
    wins, leader = table.wins, table.now.leader
    if table.rival_counts[a] == 0:
        return int(leader)
    if now.variant != RMED1 and a != leader:
        b = cheapest_rival(table, a) if now.variant == RMED2 else state.fixed_rivals[a]
        if b != a and wins[a, b] <= wins[b, a]:
            ratio = (wins[a, b] + wins[b, a]) / (wins[a, leader] + wins[leader, a])
            if loglog_reaches(state.clock, t, ratio) if now.variant == RMED2 else now.loglog_horizon >= ratio:
                return int(b)
    if a != leader and wins[a, leader] <= wins[leader, a]:
        return int(leader)
    return worst_rival(table, a)


@inlined
def admit_candidates(state: Rmed, t: int) -> None:
    """After the duel of round t, queue each idle option that meets the paper's condition J.

    `now.least_idle` is at most the divergence of any idle option, so the others are seldom looked at.
    """
    now, table = state.now, state.table
    excused = table.totals[table.now.leader] + now.allowance
    admit(state, now.a, t, excused)
    admit(state, now.b, t, excused)
    now.a = -1
    if log_reaches(state.clock, t, now.least_idle - excused):
        now.least_idle = math.inf
        for option in range(len(state.status)):
            admit(state, option, t, excused)


@inlined
def admit(state: Rmed, option: int, t: int, excused: float) -> None:
    now, queues = state.now, state.queues
    if state.status[option] != IDLE:
        return
    if not log_reaches(state.clock, t, state.table.totals[option] - excused):
        now.least_idle = min(now.least_idle, state.table.totals[option])
        return
    side, place = 1 - now.side, now.queued
    while place > 0 and queues[side, place - 1] > option:
        queues[side, place] = queues[side, place - 1]
        place -= 1
    queues[side, place], state.status[option] = option, QUEUED
    now.queued += 1


@inlined
def next_forced(state: Rmed) -> tuple[int, int]:
    """The next pair that is short of this sweep's count of duels, or (0, 0) after the last."""
    now, order, wins = state.now, state.table.order, state.table.wins
    now.sweeping = True
    while True:
        now.column += 1
        if now.column >= now.row:
            now.row, now.column = now.row + 1, 0
            if now.row == len(order):
                return 0, 0
        a, b = order[now.row], order[now.column]
        if wins[a, b] + wins[b, a] <= now.sweeps:
            return a, b


@compiled
def end_sweep(state: Rmed) -> None:
    now = state.now
    now.sweeps, now.sweeping, now.row, now.column = now.sweeps + 1, False, 0, 0
    now.least_idle = -math.inf
    if now.variant == RMED2:
        last_content = last_round_within(np.exp(now.sweeps / now.alpha))
        now.sweep_at = last_content + 1 if last_content >= 3 else 0
    elif now.sweeps >= now.alpha * now.loglog_horizon:
        now.sweep_at = FOREVER
        for option in range(len(state.status)):
            state.fixed_rivals[option] = cheapest_rival(state.table, option)


def recommend(state: Rmed) -> int:
    return int(state.table.now.leader)


_ALLOWANCE = {"scale": "the factor in f(K) = scale·K^power", "power": "the exponent in f(K)"}
POLICIES = tuple(
    Policy(
        name,
        "Komiyama, Honda, Kashima and Nakagawa, COLT 2015",
        "a Condorcet winner" + ("; a known horizon" if variant == RMED2FH else ""),
        partial(start, variant),
        select,
        observe,
        _ALLOWANCE | forcing,
        recommend,
    )
    for name, variant, forcing in (
        ("rmed1", RMED1, {}),
        ("rmed2", RMED2, {"alpha": "every pair is kept at α ln ln t duels or more"}),
        ("rmed2fh", RMED2FH, {"alpha": "every pair opens with α ln ln T duels"}),
    )
)
