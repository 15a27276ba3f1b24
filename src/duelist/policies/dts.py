"""Double Thompson Sampling, D-TS and D-TS+ (Wu and Liu, NeurIPS 2016).

The candidates have the highest optimistic Copeland score. The first option is the candidate that wins most in
a posterior draw. The second does best against it in a fresh draw, among those not sure to beat it, and may be
the same. D-TS+ breaks a tie for first by the regret that proving each would cost; as in the authors' code,
that regret is measured from the best score among the candidates.

The steps skip draws whose result is known, which changes no distribution. tests/policies/twins/thompson.py
has them without shortcuts.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from duelist.arrays import Flags, Floats, Ints, Variables
from duelist.chance import FOREVER, Rng, below, failures_before_success, shuffle, uniform
from duelist.compiling import inlined
from duelist.policies.parts import decisive_pairs
from duelist.policies.parts.bounds import ALPHA, Bounds, add_duel, advance, new_bounds
from duelist.policies.parts.kl import kl
from duelist.policies.parts.posterior import Posterior, add_result, new_posterior
from duelist.policies.parts.signs import Signs, beats, draw_signs, new_signs, set_chance
from duelist.policies.parts.variates import beta_above_half, either, first_event
from duelist.policies.protocol import Policy, Setup

_DRAWS_PER_LOSS = 8
"""Finding the decisive pairs costs about this many whole draws for each pair that the leader trails in."""


class Now(Variables):
    """`version` counts changes to the evidence, and `draws` the whole tournaments drawn since the last."""

    first: int
    version: int = 0
    draws: int = 0
    skipping: bool = False
    pattern: int = 0


class Dts(NamedTuple):
    plus: bool
    bounds: Bounds
    posterior: Posterior
    signs: Signs
    decisive: decisive_pairs.DecisivePairs
    candidates: Flags
    shortlist: Ints
    threats: Floats
    """Row a: the chance that some option up to each one draws above ½ against a."""
    unchallenged: Ints
    """How many more times each option will be first before another draws above ½ against it."""
    assessed: Ints
    """The `now.version` at which `threats` and `unchallenged` were worked out."""
    now: Now


def start(plus: bool, setup: Setup, rng: Rng, *, alpha: float = 0.51) -> Dts:
    size = setup.size
    return Dts(
        plus,
        new_bounds(size, alpha, rng),
        new_posterior(size),
        new_signs(size),
        decisive_pairs.new_decisive_pairs(size),
        np.ones(size, np.bool_),
        np.zeros(size, np.int64),
        np.zeros((size, size)),
        np.zeros(size, np.int64),
        np.full(size, -1),
        Now(first=size - 1),
    )


@inlined
def select(state: Dts, t: int, rng: Rng) -> tuple[int, int, int]:
    _find_candidates(state, t)
    a = state.now.first = _first_option(state, rng)
    if _is_challenged(state, a, rng):
        return a, _draw_second(state, a, rng), 1
    return a, a, 1 + _skip_self_duels(state, a, t)


@inlined
def _find_candidates(state: Dts, t: int) -> None:
    """Those with the fewest sure losses. They change only with the pattern of the bounds."""
    bounds = state.bounds
    advance(bounds, t)
    if state.now.pattern != bounds.now.changes:
        fewest = min(bounds.sure_losses)
        for option in range(len(state.candidates)):
            state.candidates[option] = bounds.sure_losses[option] == fewest
        state.now.pattern = bounds.now.changes
        _forget_shortcuts(state.now)


@inlined
def _first_option(state: Dts, rng: Rng) -> int:
    """The candidate that wins most in a draw. Until a decisive pair is upset, that is a likely leader."""
    decisive, now = state.decisive, state.now
    if not now.skipping and now.draws >= _DRAWS_PER_LOSS * decisive.likely_losses[now.first]:
        decisive_pairs.find_decisive_pairs(decisive, state.posterior.above, state.candidates, rng)
        # D-TS+ needs a whole draw to choose among tied leaders.
        now.skipping, now.draws = not state.plus or decisive.now.leaders == 1, -FOREVER
    if now.skipping and decisive.now.until_upset > 0:
        decisive.now.until_upset -= 1
        return decisive.leaders[below(rng, decisive.now.leaders)]
    return _draw_first(state, rng)


@inlined
def _is_challenged(state: Dts, a: int, rng: Rng) -> bool:
    """Whether some option draws above ½ against a. The wait for that is geometric, and is drawn at once."""
    if state.assessed[a] != state.now.version:
        _assess_threats(state, a, rng)
    if state.unchallenged[a] == 0:
        state.assessed[a] = -1
        return True
    state.unchallenged[a] -= 1
    return False


@inlined
def _skip_self_duels(state: Dts, a: int, t: int) -> int:
    """Pass the further rounds in which a is sure to be first and unchallenged, and count them."""
    decisive = state.decisive
    if not (state.now.skipping and decisive.now.leaders == 1 and decisive.leaders[0] == a):
        return 0
    rounds = min(decisive.now.until_upset, state.unchallenged[a], state.bounds.now.expiry - t - 1)
    decisive.now.until_upset -= rounds
    state.unchallenged[a] -= rounds
    return rounds


@inlined
def _forget_shortcuts(now: Now) -> None:
    now.version += 1
    now.draws, now.skipping = 0, False


@inlined
def _draw_first(state: Dts, rng: Rng) -> int:
    draw_signs(state.signs, state.posterior.above, rng)
    if state.now.skipping:
        decisive_pairs.upset(state.decisive, state.signs, rng)
    state.now.draws += 1
    losses, fewest, tied = state.signs.losses, FOREVER, 0
    for option in range(len(losses)):
        fewest = min(fewest, losses[option] if state.candidates[option] else FOREVER)
    for option in range(len(losses)):
        state.shortlist[tied] = option
        tied += state.candidates[option] & (losses[option] == fewest)
    first, least = state.shortlist[below(rng, tied)], math.inf
    if state.plus and tied > 1:
        shuffle(rng, state.shortlist, tied)
        for option in state.shortlist[:tied]:
            cost = _proving_cost(state, option, rng)
            if cost < least:
                first, least = option, cost
    return first


@inlined
def _proving_cost(state: Dts, option: int, rng: Rng) -> float:
    """In proportion to Σ regret / kl(θ, ½) over the option's pairs, with each θ on the side already drawn."""
    losses, shapes, cost = state.signs.losses, state.posterior.shapes, 0.0
    for rival in range(len(losses)):
        if losses[rival] != losses[option]:
            i, j = (option, rival) if beats(state.signs, option, rival) else (rival, option)
            drawn = beta_above_half(rng, shapes[i, j], shapes[j, i])
            cost += (losses[rival] - losses[option]) / max(kl(drawn, 0.5), 1e-300)
    return cost


@inlined
def _threat(state: Dts, a: int, rival: int) -> float:
    return 0.0 if (rival == a) | state.bounds.sure[rival, a] else 1 - state.posterior.above[a, rival]


@inlined
def _assess_threats(state: Dts, a: int, rng: Rng) -> None:
    risk = 0.0
    for rival in range(len(state.threats)):
        risk = either(risk, _threat(state, a, rival))
        state.threats[a, rival] = risk
    state.unchallenged[a], state.assessed[a] = failures_before_success(rng, risk), state.now.version


@inlined
def _draw_second(state: Dts, a: int, rng: Rng) -> int:
    """The best draw against a, given that some are above ½. Only those need a magnitude."""
    shortlist, shapes = state.shortlist, state.posterior.shapes
    second = first_event(state.threats[a], rng)
    shortlist[0], count = second, 1
    for rival in range(second + 1, len(shortlist)):
        shortlist[count] = rival
        count += uniform(rng) < _threat(state, a, rival)
    if count > 1:
        best = 0.0
        for rival in shortlist[:count]:
            drawn = beta_above_half(rng, shapes[rival, a], shapes[a, rival])
            if drawn > best:
                second, best = rival, drawn
    return second


@inlined
def observe(state: Dts, t: int, a: int, b: int, share: float) -> None:
    above = state.posterior.above
    add_duel(state.bounds, t, a, b, share)
    led = decisive_pairs.likely_beats(above, a, b)
    add_result(state.posterior, a, b, share)
    gain = int(decisive_pairs.likely_beats(above, a, b)) - int(led)
    state.decisive.likely_losses[a] -= gain
    state.decisive.likely_losses[b] += gain
    set_chance(state.signs, above, a, b)
    _forget_shortcuts(state.now)


POLICIES = tuple(
    Policy(
        name,
        "Wu and Liu, NeurIPS 2016",
        "no tied pair; seeks a Copeland winner",
        partial(start, name == "dts+"),
        select,
        observe,
        {"alpha": ALPHA},
        any_order=True,
    )
    for name in ("dts", "dts+")
)
