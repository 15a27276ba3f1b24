"""RMED1, RMED2 and RMED2FH: Komiyama, Honda, Kashima and Nakagawa, COLT 2015.

An option's divergence I is the evidence that it is not the Condorcet winner, and the leader has least. Each
pass gives one duel to every option whose I came within ln t + f(K) of the leader's during the pass before.

As in the authors' code, RMED2 counts a duel's estimated regret as at least 0.01, since the estimate can be
negative. ln ln t is taken at t ≥ 3. Ties, and the order of the forced sweeps, follow an order drawn once.
tests/policies/twins/rmed.py has the same steps without shortcuts.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from duelist.arrays import Ints, Variables
from duelist.chance import FOREVER, Rng, generator
from duelist.compiling import compiled, inlined
from duelist.policies.parts import divergence
from duelist.policies.parts.log_clock import Logs, last_round_within, log_reaches, loglog_reaches
from duelist.policies.protocol import Policy, Setup, require

RMED1, RMED2, RMED2FH = range(3)
IDLE, WAITING, QUEUED = range(3)


class Now(Variables):
    """`allowance` is f(K). The next forced sweep is due in round `sweep_at`, and is at `row` and `column`.

    This pass has `length` options and is at `turn`; the next has `queued`. `a` and `b` were the last to duel.
    """

    variant: int
    alpha: float
    allowance: float
    loglog_horizon: float
    sweeps: int = 0
    sweep_at: int = 0
    row: int = 0
    column: int = 0
    side: int = 0
    turn: int = 0
    length: int = 0
    queued: int
    a: int = -1
    b: int = -1
    least_idle: float = math.inf


class Rmed(NamedTuple):
    table: divergence.Divergences
    status: Ints
    queues: Ints
    """This pass in row `now.side` and the next in the other, each in index order."""
    fixed_rivals: Ints
    logs: Logs
    now: Now


def start(
    variant: int, setup: Setup, rng: Rng, *, scale: float = 0.3, power: float = 1.01, alpha: float = 3.0
) -> Rmed:
    require(scale >= 0, "scale", scale, "at least 0")
    require(0 <= power <= 10, "power", power, "from 0 to 10")
    require(alpha > 0, "alpha", alpha, "positive")
    size, allowance = setup.size, scale * setup.size**power
    loglog_horizon = math.log(math.log(max(setup.known_horizon(), 3))) if variant == RMED2FH else 0.0
    return Rmed(
        divergence.new_divergences(generator(rng).permutation(size)),
        np.full(size, QUEUED),
        np.arange(2 * size).reshape(2, size) % size,
        np.zeros(size, np.int64),
        Logs(),
        Now(variant=variant, alpha=alpha, allowance=allowance, loglog_horizon=loglog_horizon, queued=size),
    )


@inlined
def select(state: Rmed, t: int, rng: Rng) -> tuple[int, int, int]:
    now = state.now
    queue_candidates(state, t - 1)
    if now.turn == now.length:
        a, b = forced_pair(state, t)
        if a != b:
            return a, b, 1
        begin_pass(state)
    a = now.a = next_in_pass(state)
    b = now.b = opponent(state, a, t)
    return a, b, rounds_alone(state, t) if a == b and now.length == 1 else 1


@inlined
def begin_pass(state: Rmed) -> None:
    now = state.now
    now.side, now.turn, now.length, now.queued = 1 - now.side, 0, now.queued, 0
    for place in range(now.length):
        state.status[state.queues[now.side, place]] = WAITING


@inlined
def next_in_pass(state: Rmed) -> int:
    option = state.queues[state.now.side, state.now.turn]
    state.now.turn += 1
    state.status[option] = IDLE
    return option


@inlined
def rounds_alone(state: Rmed, t: int) -> int:
    """The leader is the only candidate until ln t catches up with an idle option, or a sweep is due."""
    now = state.now
    return max(1, min(last_round_within(now.least_idle - now.allowance), now.sweep_at - 1) - t + 1)


@inlined
def observe(state: Rmed, t: int, a: int, b: int, share: float) -> None:
    winner = b + int(share) * (a - b)
    divergence.add_win(state.table, winner, a + b - winner)


@inlined
def opponent(state: Rmed, a: int, t: int) -> int:
    """Algorithms 2 and 3 of the paper."""
    now, table = state.now, state.table
    wins, leader = table.wins, table.now.leader
    if table.rival_counts[a] == 0:
        return int(leader)
    if now.variant != RMED1 and a != leader:
        b = divergence.cheapest_rival(table, a) if now.variant == RMED2 else state.fixed_rivals[a]
        if b != a and wins[a, b] <= wins[b, a]:
            ratio = (wins[a, b] + wins[b, a]) / (wins[a, leader] + wins[leader, a])
            if loglog_reaches(state.logs, t, ratio) if now.variant == RMED2 else now.loglog_horizon >= ratio:
                return int(b)
    if a != leader and wins[a, leader] <= wins[leader, a]:
        return int(leader)
    return divergence.worst_rival(table, a)


@inlined
def queue_candidates(state: Rmed, t: int) -> None:
    """After the duel of round t, queue each idle option that meets the paper's condition J.

    `now.least_idle` is at most the divergence of any idle option, so the others are seldom looked at.
    """
    now, table = state.now, state.table
    if now.a < 0:  # That duel was forced, or there was none.
        return
    allowed = table.totals[table.now.leader] + now.allowance
    queue_if_candidate(state, now.a, t, allowed)
    queue_if_candidate(state, now.b, t, allowed)
    now.a = -1
    if log_reaches(state.logs, t, now.least_idle - allowed):
        now.least_idle = math.inf
        for option in range(len(state.status)):
            queue_if_candidate(state, option, t, allowed)


@inlined
def queue_if_candidate(state: Rmed, option: int, t: int, allowed: float) -> None:
    now, queues = state.now, state.queues
    if state.status[option] != IDLE:
        return
    if not log_reaches(state.logs, t, state.table.totals[option] - allowed):
        now.least_idle = min(now.least_idle, state.table.totals[option])
        return
    side, place = 1 - now.side, now.queued
    while place > 0 and queues[side, place - 1] > option:
        queues[side, place] = queues[side, place - 1]
        place -= 1
    queues[side, place], state.status[option] = option, QUEUED
    now.queued += 1


@inlined
def forced_pair(state: Rmed, t: int) -> tuple[int, int]:
    """The next pair that is short of the duels that every pair must have by now, or else (0, 0)."""
    now, order, wins = state.now, state.table.order, state.table.wins
    while t >= now.sweep_at:
        now.column += 1
        if now.column >= now.row:
            now.row, now.column = now.row + 1, 0
        if now.row == len(order):
            end_sweep(state)
            continue
        a, b = order[now.row], order[now.column]
        if wins[a, b] + wins[b, a] <= now.sweeps:
            return a, b
    return 0, 0


@compiled
def end_sweep(state: Rmed) -> None:
    now = state.now
    now.sweeps, now.row, now.column = now.sweeps + 1, 0, 0
    now.least_idle = -math.inf
    if now.variant == RMED2:
        enough_until = last_round_within(np.exp(now.sweeps / now.alpha))
        now.sweep_at = enough_until + 1 if enough_until >= 3 else 0
    elif now.sweeps >= now.alpha * now.loglog_horizon:
        now.sweep_at = FOREVER
        for option in range(len(state.status)):
            state.fixed_rivals[option] = divergence.cheapest_rival(state.table, option)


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
