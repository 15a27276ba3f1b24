"""The witness policy: pursue the leader whose proof is cheapest to finish, and play its weakest edge.

To identify a winner, the weakest edge is the unproven one that is fewest standard errors above the line. To
keep regret low, it is the one due soonest, and until then the leader plays itself. The plan is only a cache
of what the counts and the pending duels imply, so answers may come in any order, or from an old log.
"""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints, Scalars, scalars
from duelist.chance import Rng
from duelist.compiling import compiled, inlined
from duelist.evidence.counts import add, add_all, new_counts, record
from duelist.evidence.tallies import Tallies
from duelist.planning.planner import DUELS, FULL_FIT, REGRET, Planner, appraise, new_planner, replan
from duelist.policies.protocol import Goal, Policy, Setup

# A plan takes K² steps. It is remade when the duels have grown by a part, or when it has become dearer than
# the runner-up by a margin, but never so often as to average more than a fixed number of steps a duel.
_GROWTH, _MARGIN, _WORK_PER_DUEL = 0.015, 1.02, 2500
_REFITTING_STEPS = 2
# Added to a strength to put an edge behind all that still need duels.
_SETTLED = 1000.0
_LOG_FOREVER = 42.0


class Pursuit(NamedTuple):
    planner: Planner
    pending: Ints
    row_of: Ints
    """For a pair (lower option first), its row in the witness, if that row still holds it."""
    cost: Floats
    strength: Floats
    weakest: Ints
    """A knockout tree over the witness's rows, with the weakest at node 1."""
    now: Scalars


def start(setup: Setup, rng: Rng) -> Pursuit:
    size, pairs = setup.size, setup.size * (setup.size - 1) // 2
    planner = new_planner(
        new_counts(size), setup.thresholds, DUELS if setup.goal is Goal.IDENTIFY else REGRET
    )
    pending, row_of = np.zeros((2, size, size), np.int64)
    cost, strength = np.zeros((2, pairs))
    now = scalars(cost=0.0, answers=0, least_answers=0, most_answers=0.0, fitting_steps=_REFITTING_STEPS)
    return Pursuit(planner, pending, row_of, cost, strength, np.zeros(2 * pairs, np.int32), now)


@inlined
def select(state: Pursuit, t: int, rng: Rng) -> tuple[int, int, int]:
    planner, now = state.planner, state.now
    overtaken = now.cost > planner.costs.now.runner_up * _MARGIN
    if now.answers >= now.least_answers and (now.answers >= now.most_answers or overtaken):
        _replan(state, t)
    row = state.weakest[1]
    if planner.now.currency == REGRET:
        due = int(math.exp(min(state.strength[row], _LOG_FOREVER)))
        if due > t:
            return planner.witness.now.leader, planner.witness.now.leader, due - t
    return planner.witness.edges[row, 0], planner.witness.edges[row, 1], 1


@inlined
def observe(state: Pursuit, t: int, a: int, b: int, share: float) -> None:
    add(state.planner.counts, a, b, share, 1.0)
    state.now.answers += 1
    _review_pair(state, min(a, b), max(a, b))


@inlined
def pend(state: Pursuit, a: int, b: int, change: int) -> None:
    state.pending[min(a, b), max(a, b)] += change
    _review_pair(state, min(a, b), max(a, b))


def absorb(state: Pursuit, tallies: Tallies) -> None:
    add_all(state.planner.counts, tallies.records)
    state.now.least_answers, state.now.most_answers, state.now.fitting_steps = 0, 0.0, FULL_FIT


def recommend(state: Pursuit) -> int:
    return int(state.planner.witness.now.leader)


@compiled
def _replan(state: Pursuit, t: int) -> None:
    planner, now = state.planner, state.now
    planner.now.log_t = math.log(t)
    replan(planner, now.fitting_steps)
    edges, length = planner.witness.edges, planner.witness.now.length
    for row in range(length):
        state.cost[row], state.weakest[row], state.weakest[length + row] = 0.0, 0, row
        state.row_of[min(edges[row, 0], edges[row, 1]), max(edges[row, 0], edges[row, 1])] = row
    now.cost, now.answers, now.fitting_steps = 0.0, 0, _REFITTING_STEPS
    for row in range(length):
        _review(state, row)
    now.least_answers = 1 + planner.costs.now.work // _WORK_PER_DUEL
    now.most_answers = planner.counts.now.duels * _GROWTH


@inlined
def _review_pair(state: Pursuit, low: int, high: int) -> None:
    witness, row = state.planner.witness, state.row_of[low, high]
    a, b = witness.edges[row, 0], witness.edges[row, 1]
    if row < witness.now.length and min(a, b) == low and max(a, b) == high:
        _review(state, row)


@compiled
def _review(state: Pursuit, row: int) -> None:
    planner = state.planner
    a, b = planner.witness.edges[row, 0], planner.witness.edges[row, 1]
    cost, strength = appraise(planner, row)
    # Pending duels are counted as likely to go well, which spreads parallel workers over the weak edges.
    pending = state.pending[min(a, b), max(a, b)]
    wins, ties, losses = record(planner.counts, a, b)
    strength += pending / (2 * math.sqrt(wins + ties + losses + 1))
    if planner.now.currency == DUELS and cost <= pending:
        strength += _SETTLED * (1 + (cost == 0))
    state.now.cost += cost - state.cost[row]
    state.cost[row], state.strength[row] = cost, strength
    node = (row + planner.witness.now.length) // 2
    while node:
        left, right = state.weakest[2 * node], state.weakest[2 * node + 1]
        state.weakest[node] = left if state.strength[left] <= state.strength[right] else right
        node //= 2


POLICIES = (
    Policy(
        "witness",
        "duelist's own",
        "nothing",
        start,
        select,
        observe,
        recommend=recommend,
        any_order=True,
        absorb=absorb,
        pend=pend,
    ),
)
