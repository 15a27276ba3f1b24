"""Exact comparisons with ln t and ln ln t that seldom take a logarithm.

Both are increasing and concave, so each lies between its value at an earlier round and its tangent there.
"""

import math

import numpy as np

from duelist.arrays import Scalars, scalars
from duelist.chance import FOREVER
from duelist.compiling import compiled, inlined


def new_clock() -> Scalars:
    return scalars(wound=1, slope=1.0, log=0.0, loglog=math.log(math.log(3)))


@inlined
def log_reaches(clock: Scalars, t: int, level: float) -> bool:
    """Whether ln t ≥ level."""
    if clock.log < level <= clock.log + (t - clock.wound) * clock.slope:
        wind(clock, t)
    return bool(clock.log >= level)


@inlined
def loglog_reaches(clock: Scalars, t: int, level: float) -> bool:
    """Whether ln ln max(t, 3) ≥ level."""
    if clock.loglog < level <= clock.loglog + (t - clock.wound) * clock.slope:
        wind(clock, t)
    return bool(clock.loglog >= level)


@compiled
def wind(clock: Scalars, t: int) -> None:
    clock.wound, clock.slope, clock.log = t, 1 / t, math.log(t)
    if t > 3:
        clock.loglog = math.log(clock.log)


@inlined
def last_round_within(level: float) -> int:
    """The last t with ln t ≤ level, at most `FOREVER`."""
    return int(min(np.exp(level), float(FOREVER)))
