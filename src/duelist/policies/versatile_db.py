"""Versatile-DB (Saha and Gaillard, ICML 2022): sparring between two Tsallis-INF learners.

The learning rate is `rate` / √t. The default, 2, is Tsallis-INF's own for importance-weighted losses.

Every self-duel changes a learner, by 1 / q. Late in a run q moves so slowly that, over many rounds, 1 / q
changes by less than adding it to the losses would round off. Such rounds are crossed together.
"""

import math
from typing import NamedTuple

from duelist.arrays import Variables
from duelist.chance import Rng, failures_before_success
from duelist.compiling import inlined
from duelist.policies.parts import tsallis_inf as tsallis
from duelist.policies.parts.variates import at_least_one, heads
from duelist.policies.protocol import Policy, Setup, require

_SETTLED = 0.01
"""No stretch is crossed while the chance of straying from the favourite is above this."""
_MOST_DRIFT, _HEADROOM = 0.04, 1.1
"""A stretch ends before that chance can drift by this share, so it stays under this multiple of itself."""


class Now(Variables):
    """`held` is the option of a stretch that ended because a side may stray, with chance `ceiling` each."""

    held: int = -1
    ceiling: float = 0.0


class Versatile(NamedTuple):
    rate: float
    shared: bool
    rounding: float
    """The relative error of an addition."""
    learners: tuple[tsallis.Tsallis, tsallis.Tsallis]
    now: Now


def start(setup: Setup, rng: Rng, *, rate: float = 2.0, shared: bool = False) -> Versatile:
    require(0.001 <= rate <= 1000, "rate", rate, "from 0.001 to 1000")
    left = tsallis.new_tsallis(setup.size)
    right = left if shared else tsallis.new_tsallis(setup.size)
    return Versatile(float(rate), shared, 2.0**-54, (left, right), Now())


@inlined
def select(state: Versatile, t: int, rng: Rng) -> tuple[int, int, int]:
    (left, right), now = state.learners, state.now
    scale = 2 * math.sqrt(t) / state.rate
    tsallis.normalise(left, scale)
    if not state.shared:
        tsallis.normalise(right, scale)
    if now.held < 0:
        a, b = tsallis.sample(left, rng), tsallis.sample(right, rng)
    else:
        left_strays, right_strays = at_least_one(rng, now.ceiling)
        a = tsallis.stray(left, now.held, now.ceiling, rng) if left_strays else now.held
        b = tsallis.stray(right, now.held, now.ceiling, rng) if right_strays else now.held
        now.held = -1
    if a != b:
        return a, b, 1
    rounds = _stretch(state, a, t, rng)
    lost = 0.5 * rounds if state.shared else heads(rng, rounds)
    if lost > 0:
        tsallis.add_loss(left, a, lost)
    if lost < rounds and not state.shared:
        tsallis.add_loss(right, a, rounds - lost)
    return a, a, rounds


@inlined
def _stretch(state: Versatile, option: int, t: int, rng: Rng) -> int:
    """How many self-duels to play now."""
    left, right = state.learners
    chance, scale = max(tsallis.straying(left, option), tsallis.straying(right, option)), left.now.scale
    if not 0 < chance < _SETTLED:
        return 1
    # The chance's relative change in a round, as t grows and as x moves. Rivals are scale / √chance from x.
    drift = 1 / t + 2 * math.sqrt(chance) * (1 / scale + 1 / t)
    rounded_off = state.rounding * min(left.losses[option], right.losses[option])
    if 2 * drift * chance > rounded_off:
        return 1
    room, ceiling = int(min(_MOST_DRIFT, rounded_off / chance) / drift), _HEADROOM * chance
    quiet = failures_before_success(rng, ceiling * (2 - ceiling))
    if quiet < room:
        state.now.held, state.now.ceiling = option, ceiling
    return 1 + min(quiet, room)


@inlined
def observe(state: Versatile, t: int, a: int, b: int, share: float) -> None:
    tsallis.add_loss(state.learners[int(share)], b if share else a, 0.5 if state.shared else 1.0)


POLICIES = (
    Policy(
        "versatile-db",
        "Saha and Gaillard, ICML 2022",
        "a Condorcet winner; or nothing, for the adversarial bound",
        start,
        select,
        observe,
        {
            "rate": "the learning rate in round t is rate / √t",
            "shared": "one learner serves both sides, and counts each loss by half",
        },
    ),
)
