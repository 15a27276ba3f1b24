"""The model's chance that an answer is right within tolerance."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from duelist.arrays import Floats, Ints
from duelist.model.posterior import Posterior

# The most pairs that are looked at, and how many of the most doubtful are then drawn together.
_MOST_PAIRS, _DRAWN_PAIRS = 200_000, 500
# For the others, the chance is worked out at these standard scores of a strength, and interpolated.
_SCORES = np.linspace(-3, 4, 15)
# Whole matrices are drawn for up to this many options, and a winner set's rule sees at most this many.
_MATRIX_LIMIT, _MOST_CHECKS = 64, 100
# Where every option loses to another, strengths describe the pairs badly: winners that the model gave 95%
# were right in 60 to 80% of studies. So such a winner is never likely until it is certified.
_TRUST_AMONG_CYCLES = 0.7


def chance_of_tiers(posterior: Posterior, tiers: Ints, tolerance: float, links: Ints | None = None) -> float:
    """The chance that no option loses by more than the tolerance to one whose tier has a higher number.

    `links` are rows of (winner, loser) that must hold too: the wins that make each shared tier a cycle.
    """
    upper, lower = asserted_pairs(posterior, np.asarray(tiers))
    if links is not None:
        upper, lower = np.append(upper, links[:, 0]), np.append(lower, links[:, 1])
    if not len(upper):
        return float(posterior.size == 1)
    drawn = np.ones(len(upper), bool)
    if len(upper) > _DRAWN_PAIRS:
        risks = doubts(posterior, upper, lower, tolerance)
        drawn[np.argpartition(risks, -_DRAWN_PAIRS)[:-_DRAWN_PAIRS]] = False
    rng = np.random.default_rng(1)
    options, places = np.unique(np.append(upper[drawn], lower[drawn]), return_inverse=True)
    strengths = posterior.draw_strengths(options, rng)
    upper_places, lower_places = places.reshape(2, -1)
    gaps = strengths[upper_places] - strengths[lower_places]
    log_odds = posterior.draw_log_odds(upper[drawn], lower[drawn], gaps, rng)
    right = (log_odds >= -tolerated_log_odds(tolerance)).all(axis=0).astype(float)
    if right.any() and not drawn.all():
        right *= _chance_of_rest(posterior, upper[~drawn], lower[~drawn], tolerance, options, strengths)
    return float(right.mean())


def _chance_of_rest(
    posterior: Posterior, upper: Ints, lower: Ints, tolerance: float, options: Ints, strengths: Floats
) -> Any:
    """For each draw of the strengths of some options, the chance that none of these other pairs is wrong.

    Pairs count as independent once their upper option's strength is given, if it was drawn.
    """
    means, errors = posterior.log_odds(upper, lower)
    # The part of each error that moves with the upper option's strength.
    shared = np.isin(upper, options) * posterior.errors[upper]
    shared *= errors / np.hypot(np.hypot(shared, posterior.errors[lower]), posterior.quirk)
    margins, own = means + tolerated_log_odds(tolerance), np.sqrt(errors**2 - shared**2)
    surprises = (
        -np.log1p(-normal_tail((margins + score * shared) / own).clip(max=0.999)) for score in _SCORES
    )
    totals = np.array([np.bincount(upper, each, posterior.size) for each in surprises])
    scores = (strengths - strengths.mean(axis=1, keepdims=True)) / strengths.std(axis=1, keepdims=True)
    surprise = np.delete(totals[0], options).sum()
    for option, drawn in zip(options, scores, strict=True):
        surprise += np.interp(drawn, _SCORES, totals[:, option])
    return np.exp(-surprise)


def chance_of_top(posterior: Posterior, members: Ints, tolerance: float) -> float:
    """The chance that no member loses by more than the tolerance to an outsider."""
    tiers = np.ones(posterior.size, int)
    tiers[members] = 0
    return chance_of_tiers(posterior, tiers, tolerance)


def chance_of_winner(
    posterior: Posterior, option: int, tolerance: float, in_winner_set: Callable[[Floats], bool] | None = None
) -> float:
    """The chance that an option loses to nobody by more than the tolerance, or else wins among cycles.

    `in_winner_set` says whether the option is a winner of a matrix of win chances. It decides only the draws
    in which every option loses to another, so that it never excuses a loss where an unbeaten option exists.
    """
    if in_winner_set is None or posterior.size > _MATRIX_LIMIT:
        return chance_of_top(posterior, np.array([option]), tolerance)
    options, rng = np.arange(posterior.size), np.random.default_rng(1)
    log_odds = draw_matrices(posterior, options, posterior.draw_strengths(options, rng), rng)
    unbeaten = log_odds.min(axis=1) >= -tolerated_log_odds(tolerance)
    cyclic = np.flatnonzero(~unbeaten.any(axis=0))
    wins = [in_winner_set((1 + np.tanh(log_odds[:, :, draw] / 2)) / 2) for draw in cyclic[:_MOST_CHECKS]]
    among_cycles = _TRUST_AMONG_CYCLES * len(cyclic) * sum(wins) / max(len(wins), 1)
    return float(unbeaten[option].sum() + among_cycles) / unbeaten.shape[1]


def draw_matrices(posterior: Posterior, options: Ints, strengths: Floats, rng: np.random.Generator) -> Floats:
    """The log-odds of row against column, with draws along the last axis, given draws of the strengths."""
    rows, columns = np.triu_indices(len(options), 1)
    above = posterior.draw_log_odds(
        options[rows], options[columns], strengths[rows] - strengths[columns], rng
    )
    matrices = np.zeros((len(options), *strengths.shape), above.dtype)
    matrices[rows, columns], matrices[columns, rows] = above, -above
    return matrices


def doubts(posterior: Posterior, upper: Ints, lower: Ints, tolerance: float) -> Any:
    """Roughly, for each pair, the chance that `upper` loses by more than the tolerance."""
    means, errors = posterior.log_odds(upper, lower)
    return normal_tail((means + tolerated_log_odds(tolerance)) / errors)


def normal_tail(scores: Floats) -> Any:
    """Page's (Applied Statistics 1977) normal tail, which is within 0.0002 and spares the import of SciPy."""
    return (1 - np.tanh(math.sqrt(2 / math.pi) * scores * (1 + 0.044715 * scores**2))) / 2


def tolerated_log_odds(tolerance: float) -> float:
    return 2 * math.atanh(2 * tolerance)


def asserted_pairs(posterior: Posterior, tiers: Ints) -> tuple[Ints, Ints]:
    """The pairs that span tiers, the upper option first. Of too many, those likeliest to be the wrong way."""
    size = posterior.size
    order = np.lexsort((2 * posterior.errors - posterior.strengths, tiers))
    tier_starts = np.searchsorted(tiers[order], tiers)
    reach = min(max(_MOST_PAIRS // size, 4), tier_starts.max())
    places = tier_starts[:, None] - 1 - np.arange(reach)
    upper, lower = order[places[places >= 0]], np.nonzero(places >= 0)[0]
    if reach == tier_starts.max():
        return upper, lower
    # A pair that is far apart in strength can still be the wrong way round by its own record.
    fitted = posterior.fit
    telling = np.flatnonzero(fitted.precisions * posterior.quirk**2 > 0.5)
    pairs = np.stack([fitted.graph.first[telling], fitted.graph.second[telling]])
    above, below = np.hstack([pairs, pairs[::-1]])
    far = np.argsort(order)[above] < tier_starts[below] - reach
    return np.append(upper, above[far]), np.append(lower, below[far])
