"""A rough copy of the model for compiled code, kept current duel by duel. It only guides the choice of pairs.

Strengths are taken as independent. Each result nudges two of them, and `refit` mends the drift now and then.
"""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Ints, Variables
from duelist.compiling import compiled, inlined
from duelist.evidence.pairs import Pairs, results_in, row_of

# The variances of strengths and of quirks: where each starts, and how many observations that start is worth.
_USUAL_SPREAD, _USUAL_SPREAD_WORTH = 1.0, 2.0
_USUAL_QUIRK, _USUAL_QUIRK_WORTH = 0.2**2, 2.0
_LEAST_QUIRK, _MOST_QUIRK = 0.05**2, 4.0
# Every strength moves at once, so that full Newton steps would overshoot.
_DAMPING = 0.8
# How many of the strongest options are put in order by their head-to-head results.
_REORDERED = 32


class Variances(Variables):
    spread: float = _USUAL_SPREAD
    quirk: float = _USUAL_QUIRK


class RunningFit(NamedTuple):
    pairs: Pairs
    strengths: Floats
    precisions: Floats
    slopes: Floats
    curvatures: Floats
    now: Variances


def new_fit(pairs: Pairs) -> RunningFit:
    size = pairs.size
    strengths, slopes, curvatures = np.zeros((3, size))
    return RunningFit(pairs, strengths, np.full(size, 1 / _USUAL_SPREAD), slopes, curvatures, Variances())


@inlined
def nudge(fit: RunningFit, a: int, b: int, share: float) -> None:
    """Take in a's share of a duel that the table does not hold yet."""
    wins, ties, losses = _record(fit, a, b)
    slope_before, curvature_before = _pull(fit, a, b, wins + ties / 2, wins + ties + losses)
    slope, curvature = _pull(fit, a, b, wins + ties / 2 + share, wins + ties + losses + 1)
    slope, curvature = slope - slope_before, curvature - curvature_before
    slope /= 1 + curvature * (1 / fit.precisions[a] + 1 / fit.precisions[b])
    fit.strengths[a] += slope / fit.precisions[a]
    fit.strengths[b] -= slope / fit.precisions[b]
    fit.precisions[a] += curvature
    fit.precisions[b] += curvature


@inlined
def information(fit: RunningFit, a: int, b: int) -> float:
    """The precision that one more duel adds to the gap in strength. It fades as the quirk takes over."""
    wins, ties, losses = _record(fit, a, b)
    _, each = _expected(fit, a, b)
    return each / (1 + fit.now.quirk * each * (wins + ties + losses)) ** 2


@compiled
def margin(fit: RunningFit, a: int, b: int, tolerance: float) -> tuple[float, float]:
    """How many standard errors a is from losing to b past the tolerance, and how many duels that rests on."""
    wins, ties, losses = _record(fit, a, b)
    score, duels = wins + ties / 2, wins + ties + losses
    chance, variance = _from_other_pairs(fit, a, b, score, duels)
    worth = 1 / (chance * (1 - chance) * (variance + fit.now.quirk))
    total = duels + worth
    share = (score + worth * chance) / total
    each = share * (1 - share)
    dispersion = max(1 - ties / (4 * total * each), 0.05)
    log_odds = math.log(share / (1 - share) * (0.5 + tolerance) / (0.5 - tolerance))
    return log_odds * math.sqrt(total * each / dispersion), total


@inlined
def doubt(fit: RunningFit, upper: int, lower: int, tolerance: float) -> float:
    """The chance that `upper` loses by more than the tolerance."""
    return math.erfc(margin(fit, upper, lower, tolerance)[0] / math.sqrt(2)) / 2


@inlined
def part_from_strengths(fit: RunningFit, a: int, b: int) -> float:
    """How much of the variance of a pair's log-odds is from the strengths, not from its quirk."""
    variance = 1 / fit.precisions[a] + 1 / fit.precisions[b]
    return variance / (variance + fit.now.quirk)


@compiled
def reorder(fit: RunningFit, order: Ints, tolerance: float) -> None:
    """Sort by strength, best first. Then move each leader up as far as leaves the least doubt."""
    _sort(order, fit.strengths)
    for source in range(1, min(len(order), _REORDERED)):
        option, target, gain, most = order[source], source, 0.0, 0.01
        for place in range(source - 1, -1, -1):
            gain += doubt(fit, order[place], option, tolerance) - doubt(fit, option, order[place], tolerance)
            if gain > most:
                target, most = place, gain
        _move_up(order, source, target)


@compiled
def promote_winner(fit: RunningFit, order: Ints, tolerance: float) -> None:
    """Put first the leader that is likeliest to lose to none of the others."""
    leaders, best, most = min(len(order), _REORDERED), 0, 0.0
    for place in range(leaders):
        chance = 1.0
        for rival in range(leaders):
            if rival != place and chance > most:
                chance *= 1 - doubt(fit, order[place], order[rival], tolerance)
        if chance > most:
            best, most = place, chance
    _move_up(order, best, 0)


@inlined
def _move_up(order: Ints, source: int, target: int) -> None:
    for place in range(source, target, -1):
        order[place], order[place - 1] = order[place - 1], order[place]


@inlined
def _sort(order: Ints, strengths: Floats) -> None:
    """Shellsort, since Numba's own sorts allocate."""
    gap = len(order)
    while gap > 1:
        gap = (gap + 1) // 3
        for end in range(gap, len(order)):
            option, place = order[end], end
            while place >= gap and strengths[order[place - gap]] < strengths[option]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = option


@compiled
def refit(fit: RunningFit) -> None:
    """One Newton step on every strength and on both variances."""
    now, size = fit.now, len(fit.strengths)
    for option in range(size):
        fit.slopes[option], fit.curvatures[option] = -fit.strengths[option] / now.spread, 1 / now.spread
    weight = _USUAL_QUIRK_WORTH / (now.quirk + _USUAL_QUIRK) ** 2
    excess = weight * (_USUAL_QUIRK - now.quirk)
    for row in range(1, fit.pairs.now.rows + 1):
        a, b = fit.pairs.options[row, 0], fit.pairs.options[row, 1]
        wins, ties, losses = results_in(fit.pairs, row, 0)
        score, duels = wins + ties / 2, wins + ties + losses
        slope, curvature = _pull(fit, a, b, score, duels)
        fit.slopes[a] += slope
        fit.slopes[b] -= slope
        fit.curvatures[a] += curvature
        fit.curvatures[b] += curvature
        if duels > 1.5:
            chance, variance = _from_other_pairs(fit, a, b, score, duels)
            each = chance * (1 - chance)
            variance += now.quirk + max(each - ties / duels / 4, 0.0) / (duels * each**2)
            excess += (((score / duels - chance) / each) ** 2 - variance) / variance**2
            weight += 1 / variance**2
    now.quirk = min(max(now.quirk + excess / weight / 2, _LEAST_QUIRK), _MOST_QUIRK)
    total = squares = known = 0.0
    for option in range(size):
        fit.precisions[option] = fit.curvatures[option]
        fit.strengths[option] += min(max(_DAMPING * fit.slopes[option] / fit.precisions[option], -1.0), 1.0)
        total += fit.strengths[option]
        squares += fit.strengths[option] ** 2
        known += 1 - 1 / (now.spread * fit.precisions[option])
    # The best fit sums to zero, which those steps alone would reach slowly.
    for option in range(size):
        fit.strengths[option] -= total / size
    now.spread = (squares + _USUAL_SPREAD_WORTH * _USUAL_SPREAD) / (known + _USUAL_SPREAD_WORTH)


@inlined
def _logistic(log_odds: float) -> float:
    """A judge that never errs drives log-odds past where `math.exp` overflows."""
    return 1 / (1 + math.exp(min(-log_odds, 100.0)))


@inlined
def _record(fit: RunningFit, a: int, b: int) -> tuple[float, float, float]:
    return results_in(fit.pairs, row_of(fit.pairs, a, b), int(a > b))


@inlined
def _expected(fit: RunningFit, a: int, b: int) -> tuple[float, float]:
    """a's share by the strengths, averaged over their errors, and its slope in their gap."""
    flattening = 1 / math.sqrt(1 + math.pi / 8 * (1 / fit.precisions[a] + 1 / fit.precisions[b]))
    chance = _logistic(flattening * (fit.strengths[a] - fit.strengths[b]))
    return chance, flattening * max(chance * (1 - chance), 0.005)


@inlined
def _pull(fit: RunningFit, a: int, b: int, score: float, duels: float) -> tuple[float, float]:
    """The slope and curvature of a record's log likelihood, in the gap of the strengths."""
    chance, each = _expected(fit, a, b)
    kept = 1 / (1 + fit.now.quirk * duels * each)
    return kept * (score - duels * chance), kept * duels * each


@inlined
def _from_other_pairs(fit: RunningFit, a: int, b: int, score: float, duels: float) -> tuple[float, float]:
    """a's chance and the variance of the gap with the pair's own record taken out, lest it count twice."""
    slope, curvature = _pull(fit, a, b, score, duels)
    least = 1 / fit.now.spread
    variance = 1 / max(fit.precisions[a] - curvature, least) + 1 / max(fit.precisions[b] - curvature, least)
    chance = _logistic(fit.strengths[a] - fit.strengths[b] - slope * variance)
    return min(max(chance, 0.02), 0.98), variance
