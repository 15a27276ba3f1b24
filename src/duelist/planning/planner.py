"""What each edge would cost, and so which witness to pursue and how strong each of its edges is."""

import math
from typing import NamedTuple

import numpy as np

from duelist.arrays import Floats, Scalars, scalars
from duelist.compiling import Kernel, compiled, inlined
from duelist.evidence.betting import bets_for, log_wealth
from duelist.evidence.cheapest import cheapest_witness
from duelist.evidence.costs import BAND, Costs, new_costs
from duelist.evidence.counts import Counts, record
from duelist.evidence.thresholds import Thresholds
from duelist.evidence.witness import CODES, CONDORCET, COPELAND, DIRECT, TOP_CYCLE, Witness, new_witness
from duelist.model.pair_guess import Model, guess, new_model, refit

# What an edge's cost measures: duels until it is proven, with some luck; the same without, to tell the user;
# regret until it is safe for a while; or doubt.
DUELS, FORECAST, REGRET, DOUBT = range(4)

FULL_FIT = 200
"""Enough fitting steps to start from nothing."""

# An edge is costed as if its gap were a little wider than it looks. One that looks narrow or lost gets a
# further benefit of the doubt, growing with its duels, so that an unlucky option is tried again.
_OPTIMISM, _GROWING_OPTIMISM, _NARROW_GAP = 1.0, 4.0, 0.04
# An edge is played again once (chance that it is wrong) × (regret that would then have built up by now) is
# worth as many duels as it has had: sooner if they are cheap, as they are between the best options. Regret is
# counted in units of one wrong edge's: a Copeland point, or `_TYPICAL_GAP` of a chance. No duel is taken to
# be free.
_EAGERNESS, _THRIFT = 0.8, 1.3
_TYPICAL_GAP, _LEAST_GAP, _LEAST_POINTS = 0.05, 0.012, 0.2
# Witnesses are compared on their regret up to this far ahead, in log rounds.
_FORESIGHT = 2.5


class Planner(NamedTuple):
    counts: Counts
    model: Model
    bets: Floats
    regrets: Floats
    points: Floats
    """Expected Copeland scores, as of the last plan."""
    costs: Costs
    witness: Witness
    now: Scalars


def new_planner(counts: Counts, thresholds: Thresholds, currency: int = DUELS) -> Planner:
    thresholds.require_certifiable()
    size = counts.size
    direct_bar, full_bar = thresholds.bars(size)
    target = CODES[thresholds.target]
    if currency == REGRET and target == CONDORCET:
        # This regret presumes a Condorcet winner, which is then the whole top cycle: a cheaper thing to show.
        target = TOP_CYCLE
    now = scalars(
        currency=currency,
        target=target,
        line=0.5 - thresholds.tolerance,
        direct_bar=direct_bar,
        full_bar=full_bar,
        log_t=0.0,
    )
    bets, regrets, points = bets_for(thresholds.tolerance), np.zeros(size), np.zeros(size)
    return Planner(counts, new_model(size), bets, regrets, points, new_costs(size), new_witness(size), now)


@compiled
def replan(planner: Planner, fitting_steps: int) -> None:
    costs, size = planner.costs, len(planner.regrets)
    for _ in range(fitting_steps):
        if refit(planner.model, planner.counts) < 0.003:
            break
    _estimate_regrets(planner)
    for band in range(0, size, BAND):
        for b in range(min(band + BAND, size)):
            for a in range(max(band, b + 1), min(band + BAND, size)):
                _cost_pair(planner, a, b)
    costs.now.work = 2 * size * size
    cheapest_witness(costs, planner.now.target, planner.witness)


@inlined
def _cost_pair(planner: Planner, a: int, b: int) -> None:
    wins, ties, losses = record(planner.counts, a, b)
    mean, variance, noise = guess(planner.model, a, b, wins + ties / 2, ties, wins + ties + losses)
    point = min(max(0.5 + (mean - 0.5) / math.sqrt(variance) / 3, 0.0), 1.0)
    for _ in range(2):
        direct, full, _ = _cost(planner, a, b, wins, ties, losses, mean, variance, noise)
        planner.costs.direct[a, b], planner.costs.full[a, b] = direct, full
        planner.points[a] += point
        a, b, wins, losses, mean, point = b, a, losses, wins, 1 - mean, 1 - point


@compiled
def appraise(planner: Planner, row: int) -> tuple[float, float]:
    """The cost and the strength of one edge of the witness."""
    edges = planner.witness.edges
    a, b = edges[row, 0], edges[row, 1]
    wins, ties, losses = record(planner.counts, a, b)
    mean, variance, noise = guess(planner.model, a, b, wins + ties / 2, ties, wins + ties + losses)
    direct, full, strength = _cost(planner, a, b, wins, ties, losses, mean, variance, noise)
    return direct if edges[row, 2] == DIRECT else full, strength


@inlined
def _cost(
    planner: Planner,
    a: int,
    b: int,
    wins: float,
    ties: float,
    losses: float,
    mean: float,
    variance: float,
    noise: float,
) -> tuple[float, float, float]:
    """The cost of a's win over b to the direct bar and to the full one, and its strength.

    Strength is in standard errors or, when the currency is regret, the log of the round when it is next due.
    """
    now, duels = planner.now, wins + ties + losses
    certifying = now.currency in (DUELS, FORECAST)
    gap = mean - (now.line if certifying else 0.5)
    z = gap / math.sqrt(variance)
    if now.currency == DOUBT:
        doubt = max(3 - z, 0.0) ** 3 / 39  # Close to −ln Φ(z), and much quicker.
        return doubt, doubt, z
    assumed_gap = _hoped(gap, _OPTIMISM * variance)
    if assumed_gap < _NARROW_GAP:
        optimism = _OPTIMISM + _GROWING_OPTIMISM * math.log(1 + duels / 10)
        assumed_gap = min(_hoped(gap, optimism * variance), _NARROW_GAP)
    if now.currency == FORECAST:
        # Narrow gaps cost the most, but some witness has none narrower than the tolerance.
        narrowest = min(max(0.5 - now.line, assumed_gap / 3), assumed_gap)
        assumed_gap = max(gap - math.sqrt(variance) / 3, narrowest)
    duels_per_nat = 2 * noise / assumed_gap**2
    if certifying:
        wealth = log_wealth(planner.bets, wins, ties, losses) if duels > 0 else 0.0
        direct, full = max(now.direct_bar - wealth, 0.0), max(now.full_bar - wealth, 0.0)
        return direct * duels_per_nat, full * duels_per_nat, z
    regret = (planner.regrets[a] + planner.regrets[b]) / 2
    due = z * z / 2 + math.log((duels + 1) / _EAGERNESS) + _THRIFT * math.log(regret) if z > 0 else z
    cost = max(now.log_t + _FORESIGHT - due, 0.0) * duels_per_nat * regret
    return cost, cost, due


@inlined
def _hoped(gap: float, variance: float) -> float:
    """Smoothly, the larger of the gap and half a standard error; it stays above zero however bad the gap."""
    return (gap + math.sqrt(gap * gap + variance)) / 2


@inlined
def _estimate_regrets(planner: Planner) -> None:
    """Each option's regret, taking the last plan's leader to be the winner."""
    leader = planner.witness.now.leader
    most_points = 0.0
    for points in planner.points:
        most_points = max(most_points, points)
    for option in range(len(planner.regrets)):
        if planner.now.target == COPELAND:
            planner.regrets[option] = most_points - planner.points[option] + _LEAST_POINTS
        else:
            wins, ties, losses = record(planner.counts, leader, option)
            mean, _, _ = guess(planner.model, leader, option, wins + ties / 2, ties, wins + ties + losses)
            planner.regrets[option] = (max(mean - 0.5, 0.0) + _LEAST_GAP) / _TYPICAL_GAP
        planner.points[option] = 0.0


def _plan_and_forecast(planner: Planner, fitting_steps: int, forecasts: Floats) -> None:
    replan(planner, fitting_steps)
    planner.now.currency = FORECAST
    for row in range(min(planner.witness.now.length, len(forecasts))):
        forecasts[row, 0], forecasts[row, 1] = appraise(planner, row)


_plan = Kernel(_plan_and_forecast, "the planner")


def best_guess(planner: Planner) -> int:
    """The leader of the likeliest witness."""
    planner.now.currency = DOUBT
    _plan(planner, FULL_FIT, np.zeros((0, 2)))
    return int(planner.witness.now.leader)


def still_needed(planner: Planner) -> list[tuple[int, int, int]]:
    """The cheapest witness's unproven edges, weakest first, each with the duels that it would take."""
    planner.now.currency = DUELS
    forecasts = np.zeros((len(planner.witness.edges), 2))
    _plan(planner, FULL_FIT, forecasts)
    duels, strength = forecasts[: planner.witness.now.length].T
    rows = np.flatnonzero(duels)[np.argsort(strength[duels > 0], kind="stable")]
    winners, losers, _ = planner.witness.edges[rows].T.tolist()
    return list(zip(winners, losers, map(math.ceil, duels[rows].tolist()), strict=True))
