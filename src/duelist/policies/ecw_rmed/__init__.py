"""ECW-RMED: Komiyama, Honda and Nakagawa, ICML 2016.

Each pass first duels, once, every pair that is too seldom played or too near a tie as the pass begins, and
then the queued pairs. After each of those it queues an empirical Copeland winner against itself and, unless
the evidence proves that winner, the pairs that are short of the cheapest plan for a proof.

ln t and ln ln t count as at least 1, and ties go to the lower index.
"""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Flags, Floats, Ints, Variables
from duelist.chance import Rng
from duelist.compiling import inlined
from duelist.policies import uniform
from duelist.policies.ecw_rmed.empirical import Empirical, find_winners, new_empirical, update
from duelist.policies.ecw_rmed.plan import Plans, cheapest_winner, forget_rival, new_plans, piece_for, reprice
from duelist.policies.ecw_rmed.proof import Proofs, forget_proofs, new_proofs, proved_until
from duelist.policies.parts.log_clock import last_round_within
from duelist.policies.protocol import Policy, Setup, require


class Now(Variables):
    """A pair is forced if it has under `quota` duels, or a win rate within `band` of ½."""

    alpha: float
    beta: float
    quota: float = 0.0
    band: float = 0.0
    listed: int = 0
    forced: int = 0
    head: int = 0
    tail: int
    waiting: int = 0
    follow_up: bool = False
    outdated: bool = True
    planned: int = -1
    plan_until: float = 0.0
    proved_until: float = 0.0


class EcwRmed(NamedTuple):
    table: Empirical
    proofs: Proofs
    plans: Plans
    wins: Floats
    pairs: Ints
    listed: Ints
    """The first `now.listed` include every pair that the next pass could force."""
    is_listed: Flags
    queue: Ints
    """A ring: this pass's `now.waiting` pairs from `now.head` on, then the next pass's up to `now.tail`."""
    queued: Flags
    now: Now


def start(setup: Setup, rng: Rng, *, alpha: float = 3.0, beta: float = 0.01) -> EcwRmed:
    require(alpha > 0, "alpha", alpha, "positive")
    require(beta >= 0, "beta", beta, "at least 0")
    size = setup.size
    pairs = uniform.start(setup, rng).pairs
    return EcwRmed(
        new_empirical(size),
        new_proofs(size),
        new_plans(size),
        np.zeros((size, size)),
        pairs,
        np.empty_like(pairs),
        np.zeros((size, size), bool),
        np.resize(pairs, (len(pairs) + size + 1, 2)),
        ~np.eye(size, dtype=bool),
        Now(alpha=alpha, beta=beta, tail=len(pairs)),
    )


@inlined
def select(state: EcwRmed, t: int, rng: Rng) -> tuple[int, int, int]:
    now = state.now
    if now.follow_up:
        queue_next(state, max(1.0, math.log(t - 1)))
    alone = False
    if now.waiting == 0:
        begin_pass(state, max(1.0, math.log(t)))
        alone = now.forced == 0 and now.waiting == 1
    if now.forced > 0:
        now.forced, now.planned = now.forced - 1, -1
        return int(state.listed[now.forced, 0]), int(state.listed[now.forced, 1]), 1
    a, b = int(state.queue[now.head, 0]), int(state.queue[now.head, 1])
    now.head = now.head + 1 if now.head + 1 < len(state.queue) else 0
    now.waiting, now.follow_up = now.waiting - 1, True
    state.queued[a, b] = state.queued[b, a] = False
    if alone and a == b:
        # Nothing changes until the proof runs out or the quota rises.
        return a, a, max(1, last_round_within(min(now.proved_until, (now.quota / now.alpha) ** 2)) - t)
    return a, b, 1


@inlined
def observe(state: EcwRmed, t: int, a: int, b: int, share: float) -> None:
    state.wins[a, b] += share
    state.wins[b, a] += 1 - share
    flipped = update(state.table, a, b, state.wins[a, b], state.wins[b, a])
    if not state.now.outdated:
        revise(state, a, b, flipped)
    if not state.is_listed[a, b] and is_forced(state, a, b):
        list_pair(state, a, b)


@inlined
def revise(state: EcwRmed, a: int, b: int, flipped: bool) -> None:
    """Forget what a duel may have changed: everything, if it may have changed the winners."""
    table, plans = state.table, state.plans
    ahead, behind = (a, b) if table.signs[a, b] > 0 else (b, a)
    plans.now.changed = 0
    forget_rival(plans, table, behind)
    if not flipped:
        return
    if not state.now.follow_up or min(table.losses[ahead], table.losses[behind] - 1) <= table.now.fewest:
        state.now.outdated = True
        return
    find_winners(table)
    forget_proofs(state.proofs, table)
    forget_rival(plans, table, ahead)
    reprice(plans, table, ahead, -1)
    reprice(plans, table, behind, 1)


@inlined
def is_forced(state: EcwRmed, a: int, b: int) -> bool:
    duels, lead = state.wins[a, b] + state.wins[b, a], state.wins[a, b] - state.wins[b, a]
    return bool(duels < state.now.quota or abs(lead) < 2 * duels * state.now.band)


@inlined
def list_pair(state: EcwRmed, a: int, b: int) -> None:
    state.listed[state.now.listed, 0], state.listed[state.now.listed, 1] = a, b
    state.is_listed[a, b] = state.is_listed[b, a] = True
    state.now.listed += 1


@inlined
def begin_pass(state: EcwRmed, log_t: float) -> None:
    """The band only narrows, so a pair becomes forced only by being played or when the quota rises."""
    now = state.now
    quota = np.ceil(now.alpha * math.sqrt(log_t))
    pairs, count = (state.pairs, len(state.pairs)) if quota > now.quota else (state.listed, now.listed)
    now.quota, now.band, now.listed = quota, now.beta / max(1.0, math.log(log_t)), 0
    for place in range(count):
        a, b = pairs[place, 0], pairs[place, 1]
        state.is_listed[a, b] = state.is_listed[b, a] = False
        if is_forced(state, a, b):
            list_pair(state, a, b)
    now.forced, now.waiting = now.listed, (now.tail - now.head) % len(state.queue)


@inlined
def queue_next(state: EcwRmed, log_t: float) -> None:
    """Follow the duel of a queued pair.

    Every pair short of the plan for `now.planned` is queued already. Until ln t passes `now.plan_until`, that
    can have ceased to hold only for the rivals that the duel changed.
    """
    now, table, plans = state.now, state.table, state.plans
    size = len(table.losses)
    if now.outdated:
        find_winners(table)
        forget_proofs(state.proofs, table)
        plans.now.changed = 0
        for v in range(size):
            forget_rival(plans, table, v)
        now.outdated, now.planned = False, -1
    now.follow_up = False
    for w in table.winners[: table.now.winners]:
        now.proved_until = proved_until(state.proofs, table, w, log_t)
        if now.proved_until > 0:
            now.planned = -1
            enqueue(state, w, w)
            return
    w = cheapest_winner(plans, table)
    enqueue(state, w, w)
    afresh = w != now.planned or log_t > now.plan_until
    if afresh:
        now.planned, now.plan_until = w, math.inf
    for place in range(size if afresh else plans.now.changed):
        queue_piece(state, w, place if afresh else plans.changed[place], log_t)
    plans.now.changed = 0


@inlined
def queue_piece(state: EcwRmed, w: int, v: int, log_t: float) -> None:
    if state.table.signs[w, v] > 0:
        queue_if_short(state, w, v, 1, log_t)
    piece = piece_for(state.plans, state.table, w, v)
    left = piece.h
    for other in state.plans.orders[v]:
        if left == 0:
            break
        if other != w:
            queue_if_short(state, v, other, piece.parts, log_t)
            left -= 1


@inlined
def queue_if_short(state: EcwRmed, a: int, b: int, parts: int, log_t: float) -> None:
    """Queue a pair that has less than one part in `parts` of a proof."""
    enough_until = state.table.evidence[a, b] * parts
    if enough_until < log_t:
        enqueue(state, a, b)
    else:
        state.now.plan_until = min(state.now.plan_until, enough_until)


@inlined
def enqueue(state: EcwRmed, a: int, b: int) -> None:
    now = state.now
    if not state.queued[a, b]:
        state.queued[a, b] = state.queued[b, a] = True
        state.queue[now.tail, 0], state.queue[now.tail, 1] = a, b
        now.tail = now.tail + 1 if now.tail + 1 < len(state.queue) else 0


POLICIES = (
    Policy(
        "ecw-rmed",
        "Komiyama, Honda and Nakagawa, ICML 2016",
        "no exact ties; seeks a Copeland winner",
        start,
        select,
        observe,
        {
            "alpha": "a pair with under α√(ln t) duels is played in every pass",
            "beta": "so is a pair within β/ln ln t of a tie",
        },
    ),
)
