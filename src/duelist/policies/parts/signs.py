"""A whole tournament drawn at once: which side of ½ each pair's posterior draw falls on.

Each 64-bit word decides four pairs, in a loop that compiles to vector instructions. A pair whose chance is p
is won if 15 random bits and its threshold ⌊p (2¹⁵ + 1)⌋ carry into the sixteenth. Once in 2¹⁵ + 1 draws it is
decided by the threshold's dropped fraction instead, which makes the chance exactly p.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from duelist.arrays import Floats, Ints, Variables, Words
from duelist.chance import Rng, bits, failures_before_success, uniform
from duelist.compiling import inlined

_LEVELS = 2**15
_ONES = np.uint64(0x0001_0001_0001_0001)
_LOW_BITS = _ONES * np.uint64(_LEVELS - 1)


class Now(Variables):
    """`refined` is the next cell of the matrix to be decided by its fraction, or −1 before the first draw."""

    refined: int = -1


class Signs(NamedTuple):
    """Word [j // 4, i] has a lane for whether i beats j, for each j < i."""

    thresholds: Words
    drawn: Words
    threshold_lanes: NDArray[np.uint16]
    drawn_lanes: NDArray[np.uint16]
    row_wins: Words
    losses: Ints
    """Of each option, in the last draw."""
    now: Now


def new_signs(size: int) -> Signs:
    columns = np.arange(-(-size // 4) * 4).reshape(-1, 1, 4)
    thresholds = (columns < np.arange(size)[:, None]) * np.uint16(_LEVELS // 2)
    drawn = np.zeros_like(thresholds)
    words = (lanes.view(np.uint64)[..., 0] for lanes in (thresholds, drawn))
    return Signs(
        next(words),
        next(words),
        thresholds,
        drawn,
        np.zeros(size, np.uint64),
        np.zeros(size, np.int64),
        Now(),
    )


@inlined
def set_chance(signs: Signs, chances: Floats, a: int, b: int) -> None:
    """Take in a change to one pair of `chances`."""
    i, j = max(a, b), min(a, b)
    signs.threshold_lanes[j >> 2, i, j & 3] = min(int(chances[i, j] * (_LEVELS + 1)), _LEVELS)


@inlined
def draw_signs(signs: Signs, chances: Floats, rng: Rng) -> None:
    size = len(signs.losses)
    signs.row_wins.fill(0)
    for block in range(len(signs.thresholds)):
        first, seed = 4 * block, bits(rng)
        thresholds, drawn = signs.thresholds[block, first:], signs.drawn[block, first:]
        row_wins, column_losses = signs.row_wins[first:], np.uint64(0)
        for row in range(size - first):
            won = ((thresholds[row] + (_split_mix(seed, row) & _LOW_BITS)) >> np.uint64(15)) & _ONES
            drawn[row] = won
            row_wins[row] += won
            column_losses += won
        for option in range(first, min(first + 4, size)):
            wins = np.int64((signs.row_wins[option] * _ONES) >> np.uint64(48))
            signs.losses[option] = option - wins + np.int64(column_losses & np.uint64(0xFFFF))
            column_losses >>= np.uint64(16)
    _refine(signs, chances, rng)


@inlined
def _split_mix(seed: np.uint64, step: int) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood, OOPSLA 2014), whose steps do not wait for each other."""
    word = seed + np.uint64(step) * np.uint64(0x9E37_79B9_7F4A_7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58_476D_1CE4_E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D0_49BB_1331_11EB)
    return word ^ (word >> np.uint64(31))


@inlined
def _refine(signs: Signs, chances: Floats, rng: Rng) -> None:
    size, cell = len(signs.losses), signs.now.refined
    while cell < size * size:
        i, j = divmod(cell, size)
        if j < i:
            fraction = chances[i, j] * (_LEVELS + 1) - signs.threshold_lanes[j >> 2, i, j & 3]
            impose(signs, i, j, uniform(rng) < fraction)
        cell += 1 + failures_before_success(rng, 1 / (_LEVELS + 1))
    signs.now.refined = cell - size * size


@inlined
def beats(signs: Signs, a: int, b: int) -> bool:
    i, j = max(a, b), min(a, b)
    return signs.drawn_lanes[j >> 2, i, j & 3] == (a > b)


@inlined
def impose(signs: Signs, a: int, b: int, won: bool) -> None:
    """Overrule the last draw on whether a beat b."""
    i, j = max(a, b), min(a, b)
    change = int(won) - int(beats(signs, a, b))
    signs.drawn_lanes[j >> 2, i, j & 3] = won == (a > b)
    signs.losses[a] -= change
    signs.losses[b] += change
