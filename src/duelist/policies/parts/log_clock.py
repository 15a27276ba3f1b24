"""Exact comparisons with ln t and ln ln t that seldom take a logarithm.

Both are increasing and concave, so each lies between its value at an earlier round and its tangent there.
"""

import math

import numpy as np

from duelist.arrays import Variables
from duelist.chance import FOREVER
from duelist.compiling import compiled, inlined


class Logs(Variables):
    """ln t, its slope and ln ln max(t, 3), as of round `taken_at`."""

    taken_at: int = 1
    log: float = 0.0
    slope: float = 1.0
    loglog: float = math.log(math.log(3))


@inlined
def log_reaches(logs: Logs, t: int, level: float) -> bool:
    """Whether ln t ≥ level."""
    if logs.log < level <= logs.log + (t - logs.taken_at) * logs.slope:
        _retake(logs, t)
    return bool(logs.log >= level)


@inlined
def loglog_reaches(logs: Logs, t: int, level: float) -> bool:
    """Whether ln ln max(t, 3) ≥ level."""
    if logs.loglog < level <= logs.loglog + (t - logs.taken_at) * logs.slope:
        _retake(logs, t)
    return bool(logs.loglog >= level)


@compiled
def _retake(logs: Logs, t: int) -> None:
    logs.taken_at, logs.slope, logs.log = t, 1 / t, math.log(t)
    if t > 3:
        logs.loglog = math.log(logs.log)


@inlined
def last_round_within(level: float) -> int:
    """The last t with ln t ≤ level, at most `FOREVER`."""
    return int(min(np.exp(level), float(FOREVER)))
